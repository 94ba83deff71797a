//! Reports each save of a scene's files once, when it is whole.
//!
//! It watches folders, since a watch on a file dies when an editor saves by renaming. It also looks for itself now and
//! then, for folders that are replaced and for drives that raise no events. In the end only content counts.

use super::Message;
use crate::app::console;
use crate::files::{Content, Files};
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{EventKind, RecursiveMode, Watcher as _};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

/// How long after the last event a file is read.
const QUIET: Duration = Duration::from_millis(10);
/// How long a file that was written to may pause before it is closed. Only Linux reports the closing.
const STILL_OPEN: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 1500 } else { 30 });
/// How long a file must be gone before that is reported. Some editors remove a file as they save it.
const GONE: Duration = Duration::from_millis(700);
const LOOK_AGAIN: Duration = Duration::from_millis(250);

enum News {
    Event(notify::Event),
    Live(Arc<Files>),
    Stop,
}

pub struct Watcher(Sender<News>);

impl Watcher {
    pub fn new(files: Arc<Files>, post: Sender<Message>) -> Self {
        let (sender, inbox) = channel();
        let events = sender.clone();
        // Without events, as when the system has no watches left, looking for itself still works.
        let notifier = notify::recommended_watcher(move |event: notify::Result<_>| {
            _ = event.map(|event| events.send(News::Event(event)))
        });
        let mut watch = Watch {
            notifier: notifier.ok(),
            versions: [files.clone(), files],
            paths: BTreeSet::new(),
            stamps: BTreeMap::new(),
            open: BTreeSet::new(),
            missing: BTreeMap::new(),
            reported: Vec::new(),
            post,
        };
        std::thread::spawn(move || watch.run(&inbox));
        Self(sender)
    }

    /// These files are now the running scene's, and have shown what they need.
    pub fn follow(&self, live: Arc<Files>) {
        _ = self.0.send(News::Live(live));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.send(News::Stop);
    }
}

type Stamp = Option<(SystemTime, u64, Option<PathBuf>)>;

struct Watch {
    notifier: Option<notify::RecommendedWatcher>,
    /// The files last tried, and those of the running scene, which may read more as it goes.
    versions: [Arc<Files>; 2],
    /// Each path as it was asked for, and with links followed.
    paths: BTreeSet<PathBuf>,
    stamps: BTreeMap<PathBuf, Stamp>,
    /// Those that have been written to and not closed.
    open: BTreeSet<PathBuf>,
    /// Those that the running scene has read and that are gone, each since when, and what was last said of them.
    missing: BTreeMap<PathBuf, Instant>,
    reported: Vec<String>,
    post: Sender<Message>,
}

impl Watch {
    fn run(&mut self, inbox: &Receiver<News>) {
        let (mut due, mut is_stirred) = (Instant::now(), false);
        loop {
            match inbox.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(News::Stop) => return,
                Ok(News::Live(files)) => {
                    self.versions[1] = files;
                    self.watch_folders();
                }
                Ok(News::Event(event)) if self.heed(&event) => {
                    (due, is_stirred) = (Instant::now() + if self.open.is_empty() { QUIET } else { STILL_OPEN }, true);
                }
                _ if Instant::now() < due => {}
                _ => {
                    self.open.clear();
                    self.watch_folders();
                    let next = self.look(std::mem::take(&mut is_stirred));
                    // A write that began while the files were being read makes them suspect.
                    let news: Vec<_> = if next.is_some() { inbox.try_iter().collect() } else { Vec::new() };
                    for news in news {
                        match news {
                            News::Stop => return,
                            News::Live(files) => self.versions[1] = files,
                            News::Event(event) => is_stirred |= self.heed(&event),
                        }
                    }
                    if let Some(next) = next.filter(|_| !is_stirred) {
                        self.versions[0] = next.clone();
                        _ = self.post.send(Message::Saved(next));
                    }
                    due = Instant::now()
                        + if !is_stirred {
                            LOOK_AGAIN
                        } else if self.open.is_empty() {
                            QUIET
                        } else {
                            STILL_OPEN
                        };
                }
            }
        }
    }

    /// Whether the event may have changed one of the files. Our own reads raise events too.
    fn heed(&mut self, event: &notify::Event) -> bool {
        let ours: Vec<_> = event.paths.iter().filter(|path| self.paths.contains(*path)).cloned().collect();
        match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => {
                self.open.retain(|path| !ours.contains(path));
            }
            EventKind::Access(_) => return false,
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any) | EventKind::Create(CreateKind::File) => {
                self.open.extend(ours.iter().filter(|path| !path.is_symlink()).cloned());
            }
            _ => {}
        }
        !ours.is_empty()
    }

    fn known(&self) -> BTreeMap<PathBuf, Content> {
        let source = &self.versions[0].source;
        _ = self.versions[0].main();
        let mut known: BTreeMap<_, _> = self.versions.iter().rev().flat_map(|files| files.reads()).collect();
        known.retain(|path, _| !source.memory.contains_key(path));
        known
    }

    fn watch_folders(&mut self) {
        let in_real_folder = |path: &Path| Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        let spellings = |path: PathBuf| [in_real_folder(&path), dunce::canonicalize(path).ok()];
        self.paths = self.known().into_keys().flat_map(spellings).flatten().collect();
        let folders: BTreeSet<_> = self.paths.iter().filter_map(|path| path.parent()).collect();
        for (notifier, folder) in self.notifier.iter_mut().flat_map(|notifier| [(notifier, &folders)]) {
            folder.iter().for_each(|folder| _ = notifier.watch(folder, RecursiveMode::NonRecursive));
        }
    }

    fn report_missing(&mut self) {
        let (running, now) = (&self.versions[1], Instant::now());
        let is_gone = |(path, content): &(PathBuf, Content)| {
            matches!(content, Content::Bytes(_)) && self.stamps.get(path) == Some(&None)
        };
        let gone = running.reads().into_iter().filter(is_gone);
        self.missing = gone.map(|(path, _)| (path.clone(), self.missing.get(&path).copied().unwrap_or(now))).collect();
        let describe = |(path, _): (&PathBuf, _)| {
            let within = running.folders().iter().find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
            let shown = if *path == running.source.path {
                running.source.shown.clone()
            } else {
                running.source.shown.with_file_name(within)
            };
            format!("{} has been deleted or moved", shown.display())
        };
        let report: Vec<_> = self.missing.iter().filter(|(_, since)| now >= **since + GONE).map(describe).collect();
        if report != self.reported {
            report
                .iter()
                .filter(|line| !self.reported.contains(line))
                .for_each(|line| console::say(&format!("warning: {line}")));
            _ = self.post.send(Message::Missing(report.clone()));
            self.reported = report;
        }
    }

    /// The next version, if any file has new content. Unless something has stirred, only a new stamp gets a file read.
    fn look(&mut self, is_stirred: bool) -> Option<Arc<Files>> {
        let (mut stamps, mut is_changed) = (BTreeMap::new(), false);
        for (path, old) in self.known() {
            let stamp = std::fs::metadata(&path)
                .ok()
                .and_then(|about| Some((about.modified().ok()?, about.len(), dunce::canonicalize(&path).ok())));
            if is_stirred || self.stamps.get(&path) != Some(&stamp) {
                is_changed |= Some(Content::read(&path)).is_some_and(|new| new != old && !is_in_mid_save(&new));
            }
            stamps.insert(path, stamp);
        }
        self.stamps = stamps;
        self.report_missing();
        let next = is_changed.then(|| Files::reread(&self.versions[0].source, &self.versions))?;
        next.main()
            .is_ok_and(|text| !text.is_empty() || self.versions[0].main().is_ok_and(|old| old.is_empty()))
            .then_some(next)
    }
}

fn is_in_mid_save(content: &Content) -> bool {
    matches!(content, Content::Missing) || matches!(content, Content::Bytes(bytes) if bytes.is_empty())
}
