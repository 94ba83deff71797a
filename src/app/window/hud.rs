//! Puts together what the window shows, and saves it on F10 and F12.

use super::Message;
use super::conductor::Conductor;
use super::easel::Wishes;
use super::reloading::Purpose;
use super::time_travel::share_done;
use crate::app::console;
use crate::app::darkroom::{Darkroom, Show};
use crate::app::output::Output;
use crate::app::recorder::{GIF_BACKLOG, Timings};
use crate::files::text::{lua_source, readable};
use crate::frame::{Frame, Projection, Sketch};
use crate::picture::{Color, encode_png};
use crate::runner::{Moment, TICKS_AHEAD};
use crate::view::overlay::{self, Banner, PLOT_TICKS, Series, Tense, sliders, timeline};
use glam::DVec2;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Work that takes longer than this shows its progress.
pub const SLOW: Duration = Duration::from_millis(300);
const NOTE_TIME: Duration = Duration::from_millis(2500);
/// The least time between two shows, for a scene that ticks faster than any display.
const LEAST_INTERVAL: Duration = Duration::from_millis(7);
const MOST_SERIES: usize = 18;

pub struct Hud {
    pub shows_help: bool,
    pub shows_debug: bool,
    pub shows_sliders: bool,
    /// Whether the window shows something that is no longer so.
    pub is_stale: bool,
    note: Option<(String, Instant)>,
    /// Running means in milliseconds, of the script and of physics.
    means: [f64; 2],
    /// The easel's count at the last look, and the mean since the one before.
    painting: ((u64, Duration), f64),
    shown: Option<Instant>,
    /// With when it began, and its file's name.
    gif: Option<(Darkroom, Instant, String)>,
    saving: Vec<JoinHandle<()>>,
}

impl Default for Hud {
    fn default() -> Self {
        let (means, painting) = Default::default();
        Self {
            shows_help: false,
            shows_debug: false,
            shows_sliders: true,
            is_stale: false,
            note: None,
            means,
            painting,
            shown: None,
            gif: None,
            saving: Vec::new(),
        }
    }
}

impl Hud {
    pub fn tell(&mut self, note: String) {
        (self.note, self.is_stale) = (Some((note, Instant::now())), true);
    }

    pub fn note_tick(&mut self, timings: Timings) {
        for (mean, spent) in self.means.iter_mut().zip([timings.script, timings.physics]) {
            *mean += 0.05 * (spent.as_secs_f64() * 1e3 - *mean);
        }
        self.is_stale = true;
    }

    pub fn finish_saving(&mut self) {
        self.saving.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Conductor<'_> {
    fn shown_moment(&self) -> Option<&Arc<Moment>> {
        self.history.back_from(self.shown_clock()).next()
    }

    pub(super) fn present(&mut self) {
        self.hud.is_stale |= self.hud.note.take_if(|(_, since)| since.elapsed() > NOTE_TIME).is_some();
        if !self.hud.is_stale
            || self.exit.is_some()
            || self.hud.shown.is_some_and(|shown| shown.elapsed() < LEAST_INTERVAL)
        {
            return;
        }
        (self.hud.is_stale, self.hud.shown) = (false, Some(Instant::now()));
        let (size, background) = (DVec2::new(800.0, 600.0), Color::rgb(0x14181f));
        let empty = || Arc::new(Frame { size, background, camera: Projection::IDENTITY, sketch: Sketch::default() });
        let frame = self.shown_moment().map_or_else(empty, |moment| moment.frame.clone());
        let title = self.status.as_ref().map_or_else(|| self.plan.source.name(), |status| status.title.clone());
        let wishes =
            Wishes::new(&title, self.history.newest().map_or(size, |moment| moment.frame.size), !self.is_playing());
        let mut show = Show { size: self.stage.size.unwrap_or(wishes.size), ..Show::plain(frame) };
        self.add_debug(&mut show);
        self.add_paths(&mut show);
        self.add_panels(&mut show.overlay, show.size, &title);
        if let Some((darkroom, began, _)) = &mut self.hud.gif {
            let is_well = darkroom.add(Arc::new(show.clone()), began.elapsed().as_secs_f64(), false);
            overlay::recording_badge(&mut show.overlay, show.size);
            if !is_well {
                self.stop_gif();
            }
        }
        // A frame that has stopped the scene by being slow is shown only as far as it gets.
        let timeout = if self.halt.is_some() { SLOW } else { self.plan.timeout() };
        self.stage.easel.show(Arc::new(show), wishes, timeout);
        self.speaker.set_paused(!self.is_playing());
        if self.plan.threads() == 1 {
            self.stage.easel.wait_until_idle(timeout);
        }
    }

    fn add_debug(&mut self, show: &mut Show) {
        let Some(live) = self.live.as_ref().filter(|_| self.hud.shows_debug) else { return };
        let Ok((marks, counts, heap)) = live.call(|desk| {
            let (heap, scene) = (desk.runner().lua_bytes(), desk.runner().scene());
            Ok((crate::view::debug_sketch(&scene), scene.census(), heap))
        }) else {
            return;
        };
        let (now, (before, mean)) = (self.stage.easel.painted(), &mut self.hud.painting);
        if now.0 >= before.0 + 20 {
            (*mean, *before) = ((now.1 - before.1).as_secs_f64() * 1e3 / (now.0 - before.0) as f64, now);
        }
        let ([script, physics], megabytes) = (self.hud.means, |bytes: usize| bytes as f64 / f64::from(1 << 20));
        let mut figures = vec![
            format!("{} bodies, {} asleep", counts.0, counts.1),
            format!("{} contacts", counts.2),
            format!("script  {script:6.2} ms"),
            format!("physics {physics:6.2} ms"),
            format!("drawing {mean:6.2} ms"),
            format!("Lua     {:6.1} MiB", megabytes(heap)),
            format!("history {:6.1} MiB", megabytes(self.history.bytes())),
        ];
        match self.cursor {
            Some(_) => figures.push("shapes show on the newest tick".into()),
            None => show.marks = marks,
        }
        overlay::debug_panel(&mut show.overlay, &figures);
    }

    fn add_paths(&self, show: &mut Show) {
        let Some(moment) = self.shown_moment().filter(|_| self.future.is_shown) else { return };
        let is_same_life = |past: &&Arc<Moment>| past.clock - past.tick == moment.clock - moment.tick;
        let past = self.history.back_from(moment.clock).take(TICKS_AHEAD as usize).take_while(is_same_life);
        let past: Vec<_> = past.map(|past| &past.places[..]).collect();
        let future: Vec<_> = self.future.places.iter().map(Vec::as_slice).collect();
        overlay::paths(&mut show.marks, &past, Tense::Past, moment.wrap, &show.frame);
        overlay::paths(&mut show.marks, &future, Tense::Future, moment.wrap, &show.frame);
    }

    fn series(&self) -> Vec<Series> {
        let (clock, mut all) = (self.shown_clock(), Vec::<(&crate::scene::Text, Series)>::new());
        for moment in self.history.back_from(clock).take_while(|moment| clock - moment.clock <= PLOT_TICKS as u64) {
            for (name, value) in &moment.plots {
                let point = ((clock - moment.clock) as usize, *value);
                match all.iter().position(|(known, _)| *known == name) {
                    Some(index) => all[index].1.points.push(point),
                    None if all.len() < MOST_SERIES => {
                        all.push((name, Series { name: readable(name).into_owned(), points: vec![point] }))
                    }
                    None => break,
                }
            }
        }
        all.into_iter().map(|(_, series)| series).collect()
    }

    fn add_panels(&self, sketch: &mut Sketch, window: DVec2, title: &str) {
        if self.hud.shows_sliders {
            let below = sliders::draw(sketch, window, &self.shown_params());
            overlay::plots(sketch, window, below, &self.series());
        }
        if let (Some(span), Some(moment), true) = (self.history.span(), self.shown_moment(), self.is_paused) {
            let (reloads, shows_paths) = (self.history.reloads().collect(), self.future.is_shown);
            timeline::draw(
                sketch,
                window,
                &timeline::Timeline { span, cursor: moment.clock, tick: moment.tick, reloads, shows_paths },
            );
        }
        if let Some(fault) = self.refusal.as_ref().or(self.halt.as_ref()) {
            let status = match (&self.halt, &self.status) {
                _ if self.watcher.is_none() => "F5 starts again.",
                (None, _) => "The last good version runs on. Fix it and save.",
                (_, None) => "Fix it and save, and the scene will start.",
                _ => "The scene has stopped here. Fix it and save to go on, or press F5 to start again.",
            };
            let (source, hint) = (fault.line.zip(fault.source.as_deref()), fault.hint.as_deref());
            let banner =
                Banner { status, place: fault.place(), message: &fault.message, source, hint, callers: &fault.callers };
            overlay::banner(sketch, window, &banner);
        }
        if let Some(job) = self.job.as_ref().filter(|job| job.began.elapsed() > SLOW) {
            match job.progress.2 > job.progress.1 {
                true => overlay::progress(sketch, window, "Catching up · Esc cancels", Some(share_done(&job.progress))),
                false if job.purpose == Purpose::Open => overlay::progress(sketch, window, "Loading…", None),
                false => overlay::toast(sketch, window, "Loading…", self.is_paused),
            }
        } else if let Some((_, share)) = self.future.progress().filter(|(spent, _)| *spent > SLOW) {
            overlay::toast(
                sketch,
                window,
                &format!("Working out the future: {:.0}% · F9 cancels", 100.0 * share),
                true,
            );
        } else if let Some((note, _)) = &self.hud.note {
            overlay::toast(sketch, window, note, self.is_paused);
        }
        if self.hud.shows_help {
            self.add_help(sketch, window, title);
        }
    }

    /// A scene describes itself in its opening comment.
    fn add_help(&self, sketch: &mut Sketch, window: DVec2, title: &str) {
        let (source, text) = (&self.plan.source, self.tried.main().unwrap_or_default());
        let opening = lua_source(&text[..text.len().min(4096)]);
        let opening = readable(&opening);
        let comments =
            opening.lines().filter(|line| !line.starts_with("-- #!")).map_while(|line| line.strip_prefix("--"));
        let about = comments.map(|line| line.trim_start_matches(['-', '[']).trim()).collect::<Vec<_>>().join("\n");
        let editing = match source.is_bundled() {
            true => format!("To edit a copy of this scene:  carom new my-{0} --from {0}", source.name()),
            false if self.watcher.is_some() => {
                format!("Save {} and the change takes effect at once.", source.shown.display())
            }
            false => String::new(),
        };
        overlay::help(sketch, window, title, &about, &editing, source.is_bundled());
    }

    /// Writes a file beside the running scene, and says how that went.
    fn save(&mut self, write: impl FnOnce() -> Result<String, String> + Send + 'static) {
        let post = self.stage.post.clone();
        self.hud.saving.retain(|thread| !thread.is_finished());
        self.hud.saving.push(std::thread::spawn(move || {
            let note = write().map_or_else(|why| why, |name| format!("saved {name}"));
            console::say(&note);
            _ = post.send(Message::Note(note));
        }));
    }

    pub(super) fn take_screenshot(&mut self) {
        // So that two in quick succession get different numbers.
        self.hud.finish_saving();
        let Some(frame) = self.shown_moment().map(|moment| moment.frame.clone()) else { return };
        let (output, timeout) = (Output::numbered(&self.plan.source.name(), "png"), self.plan.timeout());
        self.save(move || {
            let (output, picture) = (output?, Show::plain(frame).picture(timeout)?);
            let name = output.shown().display().to_string();
            output.save(&encode_png(&picture)).map(|()| name)
        });
    }

    pub(super) fn toggle_gif(&mut self) {
        if self.hud.gif.is_some() {
            return self.stop_gif();
        }
        self.hud.finish_saving();
        match Output::numbered(&self.plan.source.name(), "gif") {
            Ok(output) => {
                let name = output.shown().display().to_string();
                self.hud.gif = Some((
                    Darkroom::new(Some(output), false, self.plan.timeout(), Some(GIF_BACKLOG)),
                    Instant::now(),
                    name,
                ));
                self.hud.shown = None;
            }
            Err(why) => self.save(|| Err(why)),
        }
    }

    pub(super) fn stop_gif(&mut self) {
        if let Some((darkroom, began, name)) = self.hud.gif.take() {
            let seconds = began.elapsed().as_secs_f64();
            self.save(move || darkroom.finish(seconds).map(|_| name));
        }
    }
}
