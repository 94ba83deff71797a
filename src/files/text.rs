//! Text as editors really save it.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// UTF-16, UTF-32, or bytes that have ASCII as it is.
#[derive(Clone, Copy)]
pub struct Encoding {
    /// Of a code unit, in bytes.
    pub width: usize,
    is_big_endian: bool,
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        let (width, is_big_endian) = match bytes {
            [0xff, 0xfe, 0, 0, ..] => (4, false),
            [0, 0, 0xfe, 0xff, ..] => (4, true),
            // Without a mark, UTF-16 shows by the zeros between its first letters.
            [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => (2, false),
            [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => (2, true),
            _ => (1, false),
        };
        Self { width, is_big_endian }
    }

    pub fn units(self, bytes: &[u8]) -> impl Iterator<Item = u32> {
        let join = |high: u32, low: &u8| high << 8 | u32::from(*low);
        let unit =
            move |unit: &[u8]| if self.is_big_endian { unit.iter().fold(0, join) } else { unit.iter().rfold(0, join) };
        bytes.chunks_exact(self.width).map(unit)
    }

    /// As UTF-8, if it is UTF-16 or UTF-32.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let text = match self.width {
            1 => return Cow::Borrowed(bytes),
            2 => if self.is_big_endian { UTF_16BE } else { UTF_16LE }
                .decode_without_bom_handling(&bytes[..bytes.len() & !1])
                .0
                .into_owned(),
            // encoding_rs has no UTF-32, whose units are the letters themselves.
            _ => self.units(bytes).map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
        };
        Cow::Owned(text.into_bytes())
    }

    pub fn encode(self, ascii: u8) -> impl Iterator<Item = u8> {
        let low = if self.is_big_endian { self.width - 1 } else { 0 };
        (0..self.width).map(move |index| if index == low { ascii } else { 0 })
    }
}

/// The file as UTF-8, if it was UTF-16 or UTF-32, without its byte-order mark. Bytes that are not UTF-8 stay as they are.
pub fn normalized(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut text = Encoding::of(bytes).decode(bytes);
    while text.starts_with("\u{feff}".as_bytes()) {
        text.to_mut().drain(..3);
    }
    // DOS ends a file with Ctrl-Z, and a crashed save may pad it with zeros.
    while matches!(text.last(), Some(0x1a | 0)) {
        text.to_mut().pop();
    }
    text
}

/// Any bytes as text. What is not UTF-8 is read as Windows-1252, which is what such a file most often is.
pub fn readable(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let parts = bytes
            .utf8_chunks()
            .map(|chunk| [chunk.valid().into(), WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0]);
        parts.flatten().collect::<String>().into()
    })
}

/// Any text file as UTF-8, with each line ended by a newline alone.
pub fn plain_text(bytes: &[u8]) -> String {
    readable(&normalized(bytes)).replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

/// A Lua file as the compiler takes it, with every line ended by a newline alone and keeping its number.
pub fn lua_source(bytes: &[u8]) -> Vec<u8> {
    let text = normalized(bytes);
    let mut source = Vec::with_capacity(text.len() + 2);
    if text.starts_with(b"#") {
        source.extend(b"-- ");
    }
    let mut rest = &text[..];
    while let [first, after @ ..] = rest {
        source.push(if *first == b'\r' { b'\n' } else { *first });
        // A file that was converted twice has CR CR LF.
        rest = if *first == b'\r' {
            after.strip_prefix(b"\n").or(after.strip_prefix(b"\r\n")).unwrap_or(after)
        } else {
            after
        };
    }
    source
}
