//! Drives a session in a page: it passes on the messages and the time, and turns the effects into a reply.

use super::address::Options;
use super::gestures::{Gesture, Keyboard};
use super::screen::Screen;
use super::slices::Slices;
use super::versions::{Log, Numbered, Version};
use super::{Reply, describe, stopwatch};
use crate::files::text::readable;
use crate::files::{Bytes, Files};
use crate::input::Event;
use crate::runner::options::{DEFAULT_TIMEOUT, check_sets, input_file, opening};
use crate::runner::{Run, Stats, Tape};
use crate::script::watchdog::Watchdog;
use crate::script::{self, Fault, Saved, Unusable};
use crate::session::{Editing, Effect, Message, Purpose, Rewrite, Session, Setup};
use crate::sound::{Feed, Speaker};
use crate::view::Show;
use glam::DVec2;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// How long a turn goes on starting more work, so that a frame is shown between. A headless run shows none.
const TURN: Duration = Duration::from_millis(11);
const HEADLESS_TURN: Duration = Duration::from_millis(200);
/// What a scene prints in one turn is cut at about this many bytes.
const MOST_PRINTED: usize = 1 << 16;

#[derive(Deserialize)]
pub struct Launch {
    version: Version,
    /// The saves of a run that was shared, each with its clock.
    saves: Vec<(u64, Version)>,
    address: Vec<(String, String)>,
    /// The name and the content of an input file, which the user can take over from.
    recording: Option<(String, usize)>,
    has_editor: bool,
    /// What the browser has stored of `scene.saved`.
    stored: Option<String>,
}

#[derive(Deserialize)]
pub struct Turn {
    /// In seconds.
    now: f64,
    /// The canvas in CSS pixels, and how many of the screen's go to one.
    size: [f64; 2],
    density: f64,
    gestures: Vec<Gesture>,
    /// How many frames of sound are wanted.
    sound: usize,
}

pub struct Driver {
    session: Session<Slices>,
    run: Run,
    options: Options,
    watchdog: Rc<Watchdog>,
    log: Log,
    keyboard: Keyboard,
    screen: Screen,
    speaker: Arc<Speaker>,
    feed: Feed,
    printed: Arc<Mutex<String>>,
    /// Files for the user, each with its ending.
    downloads: Vec<(&'static str, Vec<u8>)>,
    /// Edits by hand, for the page to make in its editor.
    rewrites: Vec<Json>,
    /// Whether `scene.saved` is to be stored, and what it has become since the last turn.
    stores: bool,
    to_store: Option<Saved>,
    /// Whether what was stored is damaged, so that the page must set it aside.
    pub has_damaged_store: bool,
    now: Duration,
    /// The canvas's size and density.
    canvas: (DVec2, f64),
    stats: Stats,
    /// The exit status, once the run has ended.
    ended: Option<u8>,
    /// A wrong option, which ends the run.
    misuse: Option<Fault>,
}

impl Driver {
    pub fn new(launch: Launch, contents: &[Bytes]) -> Result<Self, String> {
        let options = Options::read(&launch.address)?;
        let recording =
            launch.recording.as_ref().and_then(|(name, number)| Some((name.as_str(), &**contents.get(*number)?)));
        let (name, text) =
            recording.or(options.input.as_ref().map(|text| ("input", text.as_bytes()))).unwrap_or_default();
        let input = input_file(Path::new(name), text).map_err(|fault| fault.to_string())?;
        let is_played = !options.headless && options.input.is_none() && recording.is_none();
        let stored =
            launch.stored.filter(|_| is_played).map_or(Ok(Saved::default()), |text| Saved::from_file(text.as_bytes()));
        let (stores, has_damaged_store) =
            (is_played && !matches!(stored, Err(Unusable::Newer(_))), matches!(stored, Err(Unusable::Damaged(_))));
        let opening = opening(&input, options.seed.is_some(), stored.unwrap_or_default());
        let (input_end, tape) = (input.events.last().map(|(tick, _)| *tick), Tape::new(input.events, opening));
        tape.add(0, options.sets.iter().map(|set| Event::Set(Box::new(set.clone()))));

        let ((speaker, feed), printed) = (Speaker::wired(), Arc::default());
        let speaker = Arc::new(speaker);
        let (seed, sink) = (options.seed.or(input.seed).unwrap_or(1), sink(speaker.clone(), Arc::clone(&printed)));
        let run = Run { seed, reload: options.reload, tape: Arc::new(tape), sink: Some(sink) };
        let mut log = Log::default();
        for (clock, version) in &launch.saves {
            log.due.push_back((*clock, version.source(contents)?));
        }
        let setup = Setup {
            run: run.clone(),
            files: Files::new(log.admit(launch.version.source(contents)?)),
            input_end,
            last_tick: options.ticks.or(input_end.filter(|_| options.headless)),
            input_yields: recording.is_some(),
            editing: if launch.has_editor { Editing::InPage } else { Editing::Never },
        };
        let timeout = options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        Ok(Self {
            session: Session::new(setup, Slices::new(), Duration::ZERO),
            run,
            options,
            watchdog: Rc::new(Watchdog::timing_itself(timeout)),
            log,
            keyboard: Keyboard::default(),
            screen: Screen::new(timeout),
            speaker,
            feed,
            printed,
            downloads: Vec::new(),
            rewrites: Vec::new(),
            stores,
            to_store: None,
            has_damaged_store,
            now: Duration::ZERO,
            canvas: (DVec2::ZERO, 1.0),
            stats: Stats::default(),
            ended: None,
            misuse: None,
        })
    }

    /// An edit takes over from a run that was shared.
    pub fn save(&mut self, version: Numbered) {
        self.log.due.clear();
        self.session.end_input();
        self.load(version);
    }

    fn load(&mut self, version: Numbered) {
        self.session.handle(Message::Saved(Files::new(self.log.admit(version))), self.now);
    }

    /// The page's answer to a rewrite.
    pub fn written(&mut self, refusal: Option<String>) {
        self.session.handle(Message::Written(refusal.map_or(Ok(()), Err)), self.now);
    }

    pub fn take_over(&mut self) {
        self.session.end_input();
    }

    fn clock(&self) -> u64 {
        self.session.summary().map_or(0, |summary| summary.moment.clock)
    }

    pub fn turn(&mut self, turn: Turn) -> Reply {
        self.watchdog.clone().hold(|| {
            self.hear(&turn);
            if self.ended.is_none() {
                let messages: Vec<_> = turn.gestures.into_iter().flat_map(|it| self.keyboard.translate(it)).collect();
                messages.into_iter().for_each(|message| self.session.handle(message, self.now));
                self.work();
            }
            self.reply(turn.sound)
        })
    }

    fn hear(&mut self, turn: &Turn) {
        if !self.options.headless {
            self.now = self.now.max(Duration::try_from_secs_f64(turn.now).unwrap_or_default());
        }
        let canvas = (DVec2::from(turn.size).round().max(DVec2::ONE), turn.density);
        if std::mem::replace(&mut self.canvas, canvas) != canvas {
            self.session.handle(Message::Sized(canvas.0), self.now);
        }
    }

    fn work(&mut self) {
        let end = stopwatch() + if self.options.headless { HEADLESS_TURN } else { TURN };
        loop {
            self.make_due_save();
            self.session.work(self.now).into_iter().for_each(|effect| self.carry_out(effect));
            if self.options.headless {
                self.now += self.session.patience(self.now);
            }
            let has_more = self.session.has_work(self.now) || (self.options.headless && self.session.fault().is_none());
            if self.ended.is_some() || !has_more || stopwatch() > end {
                return;
            }
        }
    }

    /// Once the user has taken over from a shared run, its last version is due at once, since the editor shows that.
    fn make_due_save(&mut self) {
        if self.log.due.is_empty() || !self.session.is_settled() {
            return;
        }
        let clock = self.clock();
        if let Some((_, version)) = self.log.due.pop_front_if(|(due, _)| *due <= clock) {
            self.load(version);
        } else if !self.session.plays_input()
            && let Some((_, last)) = self.log.due.pop_back()
        {
            self.save(last);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Ticked { timings, .. } => self.stats.add(timings),
            Effect::WentBack(clock) => self.log.cut_after(clock),
            Effect::Arrived { files, params, purpose, is_replay } => {
                self.log.note_arrival(&files.source, self.clock(), is_replay);
                if purpose == Purpose::Open {
                    self.misuse = check_sets(&self.options.sets, &params, &files).err();
                    self.ended = self.misuse.as_ref().map(|_| 2);
                }
            }
            Effect::Rewrite(Rewrite { path, old, new }) => {
                self.rewrites.push(json!({ "path": path, "old": readable(&old), "new": readable(&new) }))
            }
            Effect::Store(saved) => self.to_store = self.stores.then_some(saved),
            Effect::Sound(cue) => self.speaker.play(cue),
            Effect::Screenshot(frame) => self.downloads.push(("png", self.screen.png(&Show::plain(frame)))),
            Effect::ToggleGif => {
                self.downloads.extend(self.screen.toggle_gif(self.canvas.0, self.now).map(|gif| ("gif", gif)))
            }
            Effect::Quit(code) => self.ended = self.ended.or(Some(code)),
            Effect::Show(_) | Effect::Reloaded { .. } | Effect::Notices(_) | Effect::Failed(_) | Effect::ToMenu => {}
        }
    }

    fn reply(&mut self, sound_frames: usize) -> Reply {
        let mut reply = Reply::from(json!({
            "printed": std::mem::take(&mut *self.printed.lock().unwrap_or_else(PoisonError::into_inner)),
            "fault": self.misuse.as_ref().or(self.session.fault()).map(describe),
            "plays_input": self.session.plays_input(),
            "clock": self.clock(),
            "has_tools": self.session.has_tools(),
            "store": self.to_store.take().map(|saved| saved.to_file()),
            "rewrites": std::mem::take(&mut self.rewrites),
        }));
        if !self.options.headless || self.ended.is_some() || self.session.fault().is_some() {
            self.add_picture(&mut reply);
        }
        let mut samples = vec![0.0_f32; 2 * sound_frames];
        self.feed.fill(&mut samples);
        if samples.iter().any(|sample| *sample != 0.0) {
            reply.json["sound"] = reply.attach(samples.into_iter().flat_map(f32::to_le_bytes).collect());
        }
        let downloads = self.downloads.drain(..).map(|(ending, bytes)| json!([ending, reply.attach(bytes)]));
        reply.json["downloads"] = downloads.collect();
        reply.json["ended"] = json!(self.ended);
        reply
    }

    fn add_picture(&mut self, reply: &mut Reply) {
        let Some(mut showing) = self.session.show(self.now) else { return };
        self.speaker.set_paused(!showing.is_playing);
        self.downloads.extend(self.screen.add_to_gif(&mut showing.show, self.now).map(|gif| ("gif", gif)));
        let (began, is_moving) = (stopwatch(), showing.is_playing && self.ended.is_none());
        let (picture, is_whole) = self.screen.paint(&showing.show, self.canvas.1, is_moving);
        reply.json["picture"] = reply.attach_picture(picture);
        reply.json["title"] = showing.title.into();
        reply.json["fullscreen"] = showing.is_fullscreen.into();
        let spent = (stopwatch() - began).as_secs_f64() * 1e3;
        self.session.handle(if is_whole { Message::Painted(spent) } else { Message::TooSlow }, self.now);
    }

    pub fn report(&mut self) -> Json {
        let end = self.session.summary().map_or(0, |summary| summary.recording_end());
        json!({
            "recording": self.run.tape.recording(self.run.seed, end),
            "saves": self.log.past,
            "dump": self.watchdog.clone().hold(|| if self.ended.is_some() { self.session.dump() } else { self.session.dump_if_ready() }),
            "stats": self.stats.to_json(self.screen.painted),
        })
    }
}

fn sink(speaker: Arc<Speaker>, printed: Arc<Mutex<String>>) -> script::Sink {
    Arc::new(move |effect| match effect {
        script::Effect::Print(text) | script::Effect::Warn(text) => {
            let mut printed = printed.lock().unwrap_or_else(PoisonError::into_inner);
            let room = MOST_PRINTED.saturating_sub(printed.len());
            *printed += &readable(&text[..text.len().min(room)]);
        }
        script::Effect::Sound(cue) => speaker.play(cue),
    })
}
