//! Where `scene.saved` is kept between runs.
//!
//! The file is only ever replaced whole. So after a crash or a full disk it is as it was, and of two copies of a game the
//! last to write wins.

use super::console;
use super::output::Output;
use crate::files::{Content, Source};
use crate::script::{Saved, Unusable};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// The least time between two writes, for a script that changes the table on every tick.
const REST: Duration = Duration::from_millis(200);

/// Writes on a thread of its own, so that no tick waits for the disk. Dropping it waits for the last write.
pub struct Store(Option<(Sender<Saved>, JoinHandle<()>)>);

/// In the user's data folder. A scene is known by its place on disk, and a packed one by its program's name.
pub fn usual_place(source: &Source) -> Option<PathBuf> {
    let (identity, name) = match source.has_disk {
        true => (dunce::canonicalize(&source.path).unwrap_or(source.path.clone()), source.name()),
        false if source.is_bundled() => (source.path.clone(), source.name()),
        false => {
            let program = PathBuf::from(std::env::current_exe().ok()?.file_stem()?);
            (program.clone(), program.to_string_lossy().into_owned())
        }
    };
    let mut checksum = flate2::Crc::new();
    checksum.update(identity.to_string_lossy().replace('\\', "/").as_bytes());
    let name = crate::spelling::shortened(&name, 40);
    Some(dirs::data_dir()?.join("carom").join(format!("{name}-{:08x}.json", checksum.sum())))
}

/// What the file has, and whether it may be written. One that is damaged is set aside.
pub fn load(path: &Path) -> (Saved, bool) {
    let warn = |what: String| console::say(&format!("{}: warning: {what}", path.display()));
    let why = match Content::read(path) {
        Content::Missing => return (Saved::default(), true),
        Content::Unreadable(why) => format!("can't read the saved data: {why}"),
        Content::Bytes(bytes) => match Saved::from_file(&bytes) {
            Ok(saved) => return (saved, true),
            Err(Unusable::Newer(format)) => format!("the saved data has format {format}, which needs a later Carom"),
            Err(Unusable::Damaged(why)) => {
                let mut names = (1..).map(|number| path.with_added_extension(format!("damaged-{number}")));
                let aside = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
                match std::fs::rename(path, &aside) {
                    Ok(()) => {
                        warn(format!(
                            "the saved data is damaged ({why}), and has been set aside as {}",
                            aside.display()
                        ));
                        return (Saved::default(), true);
                    }
                    Err(error) => format!("the saved data is damaged ({why}), and can't be set aside: {error}"),
                }
            }
        },
    };
    warn(format!("{why}. This run starts with none, and stores none"));
    (Saved::default(), false)
}

impl Store {
    /// With no path it keeps nothing.
    pub fn new(path: Option<PathBuf>) -> Self {
        Self(path.map(|path| {
            let (post, inbox) = channel::<Saved>();
            let write = move || {
                let mut last_failure = None;
                while let Ok(first) = inbox.recv() {
                    let saved = inbox.try_iter().last().unwrap_or(first);
                    _ = path.parent().map(std::fs::create_dir_all);
                    let failure = Output::new(&path).and_then(|output| output.save(saved.to_file().as_bytes())).err();
                    if let Some(why) = failure.as_ref().filter(|_| failure != last_failure) {
                        console::say(&format!("warning: scene.saved is not stored: {why}"));
                    }
                    last_failure = failure;
                    std::thread::park_timeout(REST);
                }
            };
            (post, std::thread::spawn(write))
        }))
    }

    pub fn keep(&self, saved: Saved) {
        _ = self.0.as_ref().map(|(post, _)| post.send(saved));
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some((post, thread)) = self.0.take() {
            drop(post);
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}
