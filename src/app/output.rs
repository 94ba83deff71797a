//! Files that are written whole or not at all, and that are known to be writable before a run starts.

use super::console;
use crate::files::{Content, Files};
use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub struct Output {
    shown: PathBuf,
    target: Target,
}

enum Target {
    Stdout,
    /// A pipe or a device, which can't be replaced.
    Direct(BufWriter<File>),
    /// It takes the place of the path, with links followed, once it is whole.
    Draft(BufWriter<NamedTempFile>, PathBuf),
}

/// `mode` is as on Unix, before the user's mask.
pub fn draft_in(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let open = |path: &Path| {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        #[cfg(not(unix))]
        let _ = mode;
        options.write(true).create_new(true).open(path)
    };
    tempfile::Builder::new().prefix(".carom-").make_in(folder, open)
}

impl Output {
    /// `-` is standard output.
    pub fn new(path: &Path) -> Result<Self, String> {
        Self::open(path, 0o666)
    }

    pub fn executable(path: &Path) -> Result<Self, String> {
        Self::open(path, 0o777)
    }

    fn open(path: &Path, mode: u32) -> Result<Self, String> {
        let target = || {
            if path == "-" || path == "/dev/stdout" {
                return Ok(Target::Stdout);
            } else if path == "/dev/stderr" || path.starts_with("/dev/fd") {
                // The shell may have opened a log there, which must be added to and not replaced.
                return Ok(Target::Direct(BufWriter::new(OpenOptions::new().append(true).open(path)?)));
            } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(io::Error::other("it is a folder"));
            }
            let existing = match OpenOptions::new().write(true).open(path) {
                Ok(file) if !file.metadata()?.is_file() => return Ok(Target::Direct(BufWriter::new(file))),
                Ok(file) => Some(file.metadata()?.permissions()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                Err(error) => return Err(error),
            };
            let place = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let folder = place.parent().and_then(|folder| dunce::canonicalize(folder).ok());
            let folder = folder.ok_or(io::Error::other("its folder doesn't exist"))?;
            let draft = draft_in(&folder, mode)?;
            existing
                .filter(|_| mode == 0o666)
                .map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
            Ok(Target::Draft(BufWriter::new(draft), folder.join(place.file_name().unwrap_or_default())))
        };
        target()
            .map(|target| Self { shown: path.to_owned(), target })
            .map_err(|error| format!("can't write {}: {error}", path.display()))
    }

    /// The first of `stem-1.ending`, `stem-2.ending` and so on that is free in the working directory.
    pub fn numbered(stem: &str, ending: &str) -> Result<Self, String> {
        let mut paths = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.{ending}")));
        Self::new(&paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default())
    }

    pub fn shown(&self) -> &Path {
        &self.shown
    }

    /// The file that it will replace.
    pub fn place(&self) -> Option<&Path> {
        if let Target::Draft(_, place) = &self.target { Some(place) } else { None }
    }

    /// Fails if it would replace the scene, a file that the scene has read, or one of `others`.
    pub fn refuse_to_replace(&self, files: &Files, others: &[PathBuf]) -> Result<(), String> {
        let Some(place) = self.place() else { return Ok(()) };
        let read = files.reads().into_iter().filter(|(_, content)| *content != Content::Missing).map(|(path, _)| path);
        let scene = Some(files.source.shown.clone()).filter(|_| files.source.has_disk);
        let mut in_use = read.chain(scene).chain(others.iter().cloned()).chain(std::env::current_exe());
        match in_use.any(|path| path == place || dunce::canonicalize(&path).is_ok_and(|real| real == place)) {
            true => Err(format!("won't write {}: this run uses that file for something else", self.shown.display())),
            false => Ok(()),
        }
    }

    /// Has all that was written so far reach the disk.
    pub fn sync(&mut self) -> io::Result<()> {
        let Target::Draft(draft, _) = &mut self.target else { return Ok(()) };
        draft.flush().and_then(|()| draft.get_ref().as_file().sync_all())
    }

    /// Puts the file in its place, unless writing it has failed.
    pub fn commit(self, written: io::Result<()>) -> Result<(), String> {
        let result = written.and_then(|()| match self.target {
            Target::Stdout => Ok(()),
            Target::Direct(mut file) => file.flush(),
            Target::Draft(draft, place) => {
                let draft = draft.into_inner().map_err(io::IntoInnerError::into_error)?;
                draft.as_file().sync_all()?;
                draft.persist(place).map(drop).map_err(|failed| failed.error)
            }
        });
        result.map_err(|error| format!("can't write {}: {}", self.shown.display(), cause(&error)))
    }

    pub fn save(mut self, bytes: &[u8]) -> Result<(), String> {
        let written = self.write_all(bytes);
        self.commit(written)
    }
}

/// Without the name of the draft, which means nothing to the user.
fn cause(error: &io::Error) -> String {
    error.to_string().split(" at path ").next().unwrap_or_default().to_owned()
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.target {
            Target::Stdout => {
                console::print(bytes);
                Ok(bytes.len())
            }
            Target::Direct(file) => file.write(bytes),
            Target::Draft(draft, _) => draft.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
