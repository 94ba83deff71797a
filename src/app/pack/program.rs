//! A program that plays a scene: a `carom`, followed by the scene's files.
//!
//! Each file is a length and a path, then a length and its bytes. The first is the scene. Then come the length of all
//! that, and `MAGIC`. Lengths are 64 bits, little end first.

use super::gather::Bundle;
use crate::files::{Bytes, Source};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const MAGIC: &[u8; 8] = b"carompk1";
const TRAILER: usize = 16;
/// How far from the end the trailer is looked for, since a signature may follow it.
const MOST_APPENDED: u64 = 1 << 20;
/// Every `carom` of this version has this text in it.
static VERSION_MARK: &str = concat!("carom program, version ", env!("CARGO_PKG_VERSION"), ";");

/// The scene that this executable carries, if any.
pub fn own_scene() -> Result<Option<Source>, String> {
    std::env::current_exe().and_then(File::open).map_or(Ok(None), |mut file| scene_in(&mut file))
}

fn scene_in(file: &mut (impl Read + Seek)) -> Result<Option<Source>, String> {
    let mut tail = Vec::new();
    let start = file.seek(SeekFrom::End(0)).unwrap_or(0).saturating_sub(MOST_APPENDED);
    _ = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut tail));
    let mut trailers = tail.windows(TRAILER).enumerate().rev().filter(|(_, trailer)| trailer.ends_with(MAGIC));
    match trailers.find_map(|(at, trailer)| read(file, start + at as u64, u64::from_le_bytes(*trailer.first_chunk()?)))
    {
        None if tail.ends_with(MAGIC) => Err("the scene in this executable is damaged".into()),
        found => Ok(found),
    }
}

fn read(file: &mut (impl Read + Seek), end: u64, length: u64) -> Option<Source> {
    let mut payload = Vec::new();
    file.seek(SeekFrom::Start(end.checked_sub(length)?)).ok()?;
    file.take(length).read_to_end(&mut payload).ok()?;
    let (mut rest, mut files) = (&payload[..], Vec::new());
    while !rest.is_empty() {
        files.push((PathBuf::from(str::from_utf8(take(&mut rest)?).ok()?), Bytes::from(take(&mut rest)?)));
    }
    Some(Source::in_memory(files.first()?.0.clone(), files.into_iter().collect()))
}

fn take<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
    rest.split_off(..usize::try_from(length).ok()?)
}

/// Reads a `carom.exe`, and makes sure that it is one.
pub fn windows_player(path: &Path) -> Result<Vec<u8>, String> {
    let refuse = |why: &str| format!("can't use {} as the player: {why}", path.display());
    let bytes = match crate::files::Content::read(path) {
        crate::files::Content::Bytes(bytes) => bytes.to_vec(),
        crate::files::Content::Missing => return Err(refuse("there is no such file")),
        crate::files::Content::Unreadable(why) => return Err(refuse(&why)),
    };
    let mark = std::hint::black_box(VERSION_MARK).as_bytes();
    if !bytes.starts_with(b"MZ") {
        Err(refuse("it is not a Windows program"))
    } else if !bytes.windows(mark.len()).any(|text| text == mark) {
        Err(refuse(&format!("it is not carom.exe of version {}", env!("CARGO_PKG_VERSION"))))
    } else if !matches!(scene_in(&mut io::Cursor::new(&bytes)), Ok(None)) {
        Err(refuse("it is a packed scene already"))
    } else {
        Ok(bytes)
    }
}

pub fn write(player: &[u8], Bundle { main, files }: &Bundle, out: &mut impl Write) -> io::Result<()> {
    out.write_all(player)?;
    let mut length = 0;
    let in_order = files.get_key_value(main).into_iter().chain(files.iter().filter(|(path, _)| *path != main));
    for part in in_order.flat_map(|(path, bytes)| [path.as_bytes(), bytes]) {
        out.write_all(&(part.len() as u64).to_le_bytes())?;
        out.write_all(part)?;
        length += 8 + part.len() as u64;
    }
    out.write_all(&[length.to_le_bytes(), *MAGIC].concat())
}
