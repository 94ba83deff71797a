//! Turns frames into pixels for a GIF or for timing, on a thread of its own if it may have one.

use super::output::Output;
use crate::picture::{GifWriter, Picture};
use crate::raster::Painter;
use crate::view::{Show, TOO_SLOW};
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Paints a show at its own size.
pub fn render(show: &Show, timeout: Duration) -> Result<Picture, String> {
    let (mut picture, start) = (show.blank_picture(), Instant::now());
    let is_whole = show.paint(&mut Painter::default(), &mut picture, &|| start.elapsed() < 5 * timeout);
    if is_whole { Ok(picture) } else { Err(TOO_SLOW.into()) }
}

/// A show, and the second at which it starts.
type Job = (Arc<Show>, f64);

struct Encoder {
    painter: Painter,
    picture: Option<Picture>,
    /// The GIF's file, until the first frame gives its size.
    output: Option<Output>,
    gif: Option<GifWriter<Output>>,
    name: String,
    paints_all: bool,
    timeout: Duration,
    spent: Duration,
    failure: Option<String>,
}

impl Encoder {
    fn render(&mut self, (show, second): Job) -> bool {
        let unwritable = |error: io::Error| format!("can't write {}: {error}", self.name);
        let mut attempt = || {
            let picture = self.picture.get_or_insert_with(|| show.blank_picture());
            if let Some(output) = self.output.take() {
                self.gif = Some(GifWriter::new(output, picture.width, picture.height).map_err(unwritable)?);
            }
            let (gif, start) = (self.gif.as_mut().filter(|gif| gif.wants(second)), Instant::now());
            if (gif.is_some() || self.paints_all)
                && !show.paint(&mut self.painter, picture, &|| start.elapsed() < 5 * self.timeout)
            {
                return Err(TOO_SLOW.to_owned());
            }
            self.spent += start.elapsed();
            gif.map_or(Ok(()), |gif| gif.push(picture, second).map_err(unwritable))
        };
        if self.failure.is_none() {
            self.failure = attempt().err();
        }
        self.failure.is_none()
    }
}

pub struct FrameWriter(Place);

enum Place {
    Here(Box<Encoder>),
    Beside(SyncSender<Job>, JoinHandle<Encoder>),
}

impl FrameWriter {
    /// With `paints_all` it also paints the frames that the GIF passes over. `backlog` is how many may wait for its
    /// thread, or `None` for it to have none.
    pub fn new(gif: Option<Output>, paints_all: bool, timeout: Duration, backlog: Option<usize>) -> Self {
        let (name, painter) =
            (gif.as_ref().map(|gif| gif.shown().display().to_string()).unwrap_or_default(), Painter::default());
        let mut encoder = Encoder {
            painter,
            picture: None,
            output: gif,
            gif: None,
            name,
            paints_all,
            timeout,
            spent: Duration::ZERO,
            failure: None,
        };
        let Some(backlog) = backlog else { return Self(Place::Here(Box::new(encoder))) };
        let (sender, inbox): (_, Receiver<Job>) = sync_channel(backlog);
        let work = move || {
            _ = inbox.into_iter().all(|job| encoder.render(job));
            encoder
        };
        Self(Place::Beside(sender, std::thread::spawn(work)))
    }

    /// Unless it `waits`, a frame is left out when too many are waiting. Says whether all is well.
    pub fn add(&mut self, show: Arc<Show>, second: f64, waits: bool) -> bool {
        match &mut self.0 {
            Place::Here(encoder) => encoder.render((show, second)),
            Place::Beside(sender, _) if waits => sender.send((show, second)).is_ok(),
            Place::Beside(sender, _) => !matches!(sender.try_send((show, second)), Err(TrySendError::Disconnected(_))),
        }
    }

    /// Ends the GIF at that second, and gives the time spent painting.
    pub fn finish(self, second: f64) -> Result<Duration, String> {
        let encoder = match self.0 {
            Place::Here(encoder) => *encoder,
            Place::Beside(sender, thread) => {
                drop(sender);
                thread.join().map_err(|_| "Carom itself failed while drawing; please report it")?
            }
        };
        match (encoder.failure, encoder.gif.map(|gif| gif.finish(second))) {
            (Some(failure), _) => Err(failure),
            (_, Some(Err(error))) => Err(format!("can't write {}: {error}", encoder.name)),
            (_, Some(Ok(output))) => output.commit(Ok(())).map(|()| encoder.spent),
            (_, None) => Ok(encoder.spent),
        }
    }
}
