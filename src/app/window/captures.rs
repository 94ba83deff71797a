//! The screenshots and GIFs of F12 and F10. Each is written beside the running scene, on a thread of its own.

use crate::app::console;
use crate::app::frame_writer::{FrameWriter, render};
use crate::app::output::Output;
use crate::app::plan::Plan;
use crate::app::recorder::GIF_BACKLOG;
use crate::frame::Frame;
use crate::picture::encode_png;
use crate::session::Message;
use crate::view::{Show, overlay};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;
use std::time::Instant;

pub struct Captures {
    plan: Arc<Plan>,
    post: Sender<Message>,
    /// With when it began, and its file's name.
    gif: Option<(FrameWriter, Instant, String)>,
    saving: Vec<JoinHandle<()>>,
}

impl Captures {
    pub fn new(plan: Arc<Plan>, post: Sender<Message>) -> Self {
        Self { plan, post, gif: None, saving: Vec::new() }
    }

    /// Writes a file, and says how that went.
    fn save(&mut self, write: impl FnOnce() -> Result<String, String> + Send + 'static) {
        let post = self.post.clone();
        self.saving.retain(|thread| !thread.is_finished());
        self.saving.push(std::thread::spawn(move || {
            let note = write().map_or_else(|why| why, |name| format!("saved {name}"));
            console::say(&note);
            _ = post.send(Message::Note(note));
        }));
    }

    fn wait(&mut self) {
        self.saving.drain(..).for_each(|thread| _ = thread.join());
    }

    /// It waits for the files in hand, so that two in quick succession get different numbers.
    fn next_output(&mut self, ending: &str) -> Result<Output, String> {
        self.wait();
        Output::numbered(&self.plan.source.name(), ending)
    }

    pub fn take_screenshot(&mut self, frame: Arc<Frame>) {
        let (output, timeout) = (self.next_output("png"), self.plan.timeout());
        self.save(move || {
            let (output, picture) = (output?, render(&Show::plain(frame), timeout)?);
            let name = output.shown().display().to_string();
            output.save(&encode_png(&picture)).map(|()| name)
        });
    }

    pub fn toggle_gif(&mut self) {
        if self.gif.is_some() {
            return self.stop_gif();
        }
        match self.next_output("gif") {
            Ok(output) => {
                let name = output.shown().display().to_string();
                let frame_writer = FrameWriter::new(Some(output), false, self.plan.timeout(), Some(GIF_BACKLOG));
                self.gif = Some((frame_writer, Instant::now(), name));
            }
            Err(why) => self.save(|| Err(why)),
        }
    }

    /// Adds the show to the GIF, if one is being made, and then the badge that says so to the show.
    pub fn add_to_gif(&mut self, show: &mut Show) {
        let Some((frame_writer, began, _)) = &mut self.gif else { return };
        let is_well = frame_writer.add(Arc::new(show.clone()), began.elapsed().as_secs_f64(), false);
        overlay::recording_badge(&mut show.overlay, show.badge_corner);
        if !is_well {
            self.stop_gif();
        }
    }

    fn stop_gif(&mut self) {
        if let Some((frame_writer, began, name)) = self.gif.take() {
            let seconds = began.elapsed().as_secs_f64();
            self.save(move || frame_writer.finish(seconds).map(|_| name));
        }
    }

    pub fn finish(&mut self) {
        self.stop_gif();
        self.wait();
    }
}
