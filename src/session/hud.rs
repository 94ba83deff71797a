//! Puts together what the window shows: the moment's frame, and all that Carom lays over it.

use super::Editing;
use super::editor::Editor;
use super::future::TICKS_AHEAD;
use super::layout::{Contents, Layout};
use super::mode::{Playhead, Purpose};
use super::state::PlayerState;
use crate::files::text::{lua_source, readable};
use crate::frame::{Frame, Projection, Sketch};
use crate::geometry::Bounds;
use crate::limits;
use crate::picture::Color;
use crate::runner::{Moment, Runner, Timings};
use crate::scene::{Param, Text};
use crate::script::Plot;
use crate::view::Show;
use crate::view::overlay::bar::Tool;
use crate::view::overlay::{self, Banner, PLOT_TICKS, Series, Tense, sliders, timeline};
use glam::DVec2;
use std::sync::Arc;
use std::time::Duration;

/// Work that takes longer than this shows its progress.
pub const SLOW: Duration = Duration::from_millis(300);
const NOTE_TIME: Duration = Duration::from_millis(2500);
const NOTICE_TIME: Duration = Duration::from_secs(15);
/// In window pixels: how near the bar's top edge the pointer brings it out, and how far from it the pointer may then go.
const BAR_CALL: f64 = 22.0;
const BAR_SLACK: f64 = 24.0;
const DEFAULT_SIZE: DVec2 = DVec2::new(800.0, 600.0);

#[derive(Clone, Copy)]
pub enum Panel {
    Help,
    Debug,
    Sliders,
}

/// What the debug view needs of the newest tick.
pub struct Inspection {
    marks: Sketch,
    /// As `Scene::census` gives them.
    counts: (usize, usize, usize),
    lua_bytes: usize,
}

impl Inspection {
    pub fn of(runner: &Runner) -> Self {
        let scene = runner.scene();
        Self { marks: crate::view::debug_sketch(&scene), counts: scene.census(), lua_bytes: runner.lua_bytes() }
    }
}

#[derive(Default)]
pub struct Hud {
    /// By `Panel`, whether it is the other way from how it starts.
    is_toggled: [bool; 3],
    /// A passing note, and what the last reload could not carry. Each has the time at which it goes.
    note: Option<(String, Duration)>,
    notices: Option<(Vec<String>, Duration)>,
    /// What is to be said of files that have been deleted.
    pub missing: Vec<String>,
    pub inspection: Option<Inspection>,
    /// Whether the pointer has brought the bar out, and the button that it is on.
    is_near_bar: bool,
    hovered: Option<Tool>,
    is_on_timeline: bool,
    /// Whether the user has selected something, and so needs no more advice on what a pause is for.
    has_selected: bool,
    /// Whether the last show had the bar. A tap that brings it out presses nothing.
    pub has_shown_bar: bool,
    /// Running means in milliseconds.
    script_time: f64,
    physics_time: f64,
    pub painting_time: f64,
}

fn shown_moment(state: &PlayerState) -> Option<&Arc<Moment>> {
    state.history.back_from(state.shown_clock()).next()
}

/// The editor's preview of the moment, if it has one.
pub fn shown_frame(state: &PlayerState) -> Option<Arc<Frame>> {
    let preview = state.future.preview.as_ref().map(|preview| &preview.frame);
    preview.or(shown_moment(state).map(|moment| &moment.frame)).cloned()
}

pub fn title(state: &PlayerState) -> String {
    state.status.as_ref().map_or_else(|| state.tried.source.name(), |status| status.title.clone())
}

pub fn scene_size(state: &PlayerState) -> DVec2 {
    state.history.newest().map_or(DEFAULT_SIZE, |moment| moment.frame.size)
}

impl Hud {
    pub fn shows(&self, panel: Panel) -> bool {
        self.is_toggled[panel as usize] != matches!(panel, Panel::Sliders)
    }

    pub fn toggle(&mut self, panel: Panel) {
        self.is_toggled[panel as usize] ^= true;
    }

    pub fn tell(&mut self, note: String, now: Duration) {
        self.note = Some((note, now + NOTE_TIME));
    }

    pub fn set_notices(&mut self, notices: Vec<String>, now: Duration) {
        self.notices = (!notices.is_empty()).then_some((notices, now + NOTICE_TIME));
    }

    pub fn notices(&self) -> &[String] {
        self.notices.as_ref().map_or(&[], |(notices, _)| notices)
    }

    /// Takes down what has had its time. Says whether there was any.
    pub fn expire(&mut self, now: Duration) -> bool {
        self.note.take_if(|(_, end)| now >= *end).is_some() | self.notices.take_if(|(_, end)| now >= *end).is_some()
    }

    pub fn note_tick(&mut self, timings: Timings) {
        for (mean, spent) in [(&mut self.script_time, timings.script), (&mut self.physics_time, timings.physics)] {
            *mean += 0.05 * (spent.as_secs_f64() * 1e3 - *mean);
        }
    }

    pub fn sliders(&self, state: &PlayerState) -> Vec<Param> {
        self.shows(Panel::Sliders)
            .then(|| state.params())
            .flatten()
            .map(|(params, _)| params.declared)
            .unwrap_or_default()
    }

    pub fn layout(&self, state: &PlayerState, editor: &Editor, window: DVec2) -> Layout {
        use Tool::*;
        let has_timeline = state.playhead != Playhead::Playing;
        let mut tools = vec![if has_timeline { Play } else { Pause }, Back, Step, Future, Restart, Replay];
        tools.extend([Sliders, Shapes, Photo, Gif, Help]);
        tools.extend(state.tried.source.is_bundled().then_some(Menu));
        tools.extend((has_timeline && editor.offers().contains(&true)).then_some([Undo, Redo]).into_iter().flatten());
        let params = state.status.iter().flat_map(|status| &status.load_inputs.params.declared);
        let has_plots = || recent(state).any(|moment| !moment.plots.is_empty());
        let has_gauges = self.shows(Panel::Sliders) && (params.into_iter().any(sliders::has_control) || has_plots());
        let trouble = self.add_trouble(state, &mut Sketch::default(), window);
        Layout::new(window, Contents { trouble, has_timeline, has_gauges, has_debug: self.shows(Panel::Debug), tools })
    }

    /// Follows the pointer, which is `None` during a drag. Says whether what it points at has changed.
    pub fn point(&mut self, pointer: Option<DVec2>, layout: &Layout) -> bool {
        let area = layout.bar.area;
        let call = Bounds { min: DVec2::ZERO, max: DVec2::new(area.max.x, area.min.y + BAR_CALL) };
        let zone = if self.is_near_bar { call.union(&area.grown(BAR_SLACK)) } else { call };
        let is_near = pointer.is_some_and(|pointer| zone.distance_squared(pointer) == 0.0);
        let hovered = pointer.and_then(|pointer| layout.bar.under(pointer));
        let is_on_timeline = pointer.is_some_and(|pointer| timeline::is_under(layout.window, pointer));
        let before = (self.is_near_bar, self.hovered, self.is_on_timeline);
        (self.is_near_bar, self.hovered, self.is_on_timeline) = (is_near, hovered, is_on_timeline);
        before != (is_near, hovered, is_on_timeline)
    }

    pub fn show(&mut self, state: &PlayerState, editor: &Editor, layout: &Layout, now: Duration) -> Show {
        let (window, size, background) = (layout.window, DEFAULT_SIZE, Color::rgb(0x14181f));
        let empty = || Arc::new(Frame { size, background, camera: Projection::IDENTITY, sketch: Sketch::default() });
        let card = editor.card(state).map(|card| (card, editor.card_room(layout)));
        self.has_selected |= card.is_some();
        let badge_corner = layout.badge_corner(card.as_ref().map(|(_, room)| *room));
        let mut show = Show { size: window, badge_corner, ..Show::plain(shown_frame(state).unwrap_or_else(empty)) };
        self.add_debug(state, &mut show, layout.debug_corner);
        add_paths(state, &mut show);
        editor.mark(&mut show.marks, state, window);
        let sketch = &mut show.overlay;
        if self.shows(Panel::Sliders) {
            let below = sliders::draw(sketch, layout.gauges, &self.sliders(state));
            overlay::plots(sketch, Bounds { min: DVec2::Y * below, ..layout.gauges }, &series(state));
        }
        card.iter().for_each(|(card, room)| card.draw(sketch, *room));
        self.add_bar(state, sketch, layout);
        add_timeline(state, sketch, window);
        self.add_trouble(state, sketch, window);
        self.add_progress(state, editor, sketch, window, now);
        if self.shows(Panel::Help) {
            add_help(state, sketch, window);
        }
        show
    }

    /// In the playground it is always there, since nothing else tells a newcomer of it.
    fn add_bar(&mut self, state: &PlayerState, sketch: &mut Sketch, layout: &Layout) {
        self.has_shown_bar = (self.is_near_bar && state.has_tools())
            || state.playhead != Playhead::Playing
            || state.setup.editing == Editing::InPage;
        let is_on = |tool| match tool {
            Tool::Future => state.future.is_shown,
            Tool::Shapes => self.shows(Panel::Debug),
            _ => false,
        };
        self.has_shown_bar.then(|| layout.bar.draw(sketch, self.hovered, is_on));
    }

    fn add_debug(&self, state: &PlayerState, show: &mut Show, corner: DVec2) {
        let Some(Inspection { marks, counts, lua_bytes }) =
            self.inspection.as_ref().filter(|_| self.shows(Panel::Debug))
        else {
            return;
        };
        let megabytes = |bytes: usize| bytes as f64 / f64::from(1 << 20);
        let mut figures = vec![
            format!("bodies: {}, asleep: {}", counts.0, counts.1),
            format!("contacts: {}", counts.2),
            format!("script  {:6.2} ms", self.script_time),
            format!("physics {:6.2} ms", self.physics_time),
            format!("drawing {:6.2} ms", self.painting_time),
            format!("Lua     {:6.1} MiB", megabytes(*lua_bytes)),
            format!("history {:6.1} MiB", megabytes(state.history.bytes())),
        ];
        match state.playhead.cursor() {
            Some(_) => figures.push("shapes show on the newest tick".into()),
            None if state.future.draft.is_some() => {}
            None => show.marks = marks.clone(),
        }
        overlay::debug_panel(&mut show.overlay, corner, &figures);
    }

    /// An error comes before a notice, and that before word of a missing file. Gives the height that it takes.
    fn add_trouble(&self, state: &PlayerState, sketch: &mut Sketch, window: DVec2) -> f64 {
        if let Some(fault) = state.fault() {
            let fix = if state.setup.editing == Editing::InPage { "Fix it" } else { "Fix it and save" };
            let status = &match (state.mode.halt(), &state.status) {
                _ if state.setup.editing == Editing::Never => "F5 starts again.".into(),
                (None, _) => format!("The last good version runs on. {fix}."),
                (_, None) => format!("{fix}, and the scene will start."),
                _ => format!("The scene has stopped here. {fix} to go on, or press F5 to start again."),
            };
            let (source, hint) = (fault.line.zip(fault.source.as_deref()), fault.hint.as_deref());
            let banner =
                Banner { status, place: fault.place(), message: &fault.message, source, hint, callers: &fault.callers };
            overlay::banner(sketch, window, &banner)
        } else if !self.notices().is_empty() {
            let offer = "Shift+F5 replays your input under the new script  ·  F5 restarts  ·  Esc closes this";
            overlay::notice(sketch, window, self.notices(), offer)
        } else if !self.missing.is_empty() {
            overlay::notice(sketch, window, &self.missing, "The last good version runs on.")
        } else {
            0.0
        }
    }

    fn add_progress(&self, state: &PlayerState, editor: &Editor, sketch: &mut Sketch, window: DVec2, now: Duration) {
        let (is_slow, has_timeline) = (|began: Duration| now > began + SLOW, state.playhead != Playhead::Playing);
        let catch_up = state.mode.catch_up().filter(|it| is_slow(it.began));
        let is_loading = catch_up.is_some() || state.loading.as_ref().is_some_and(|it| is_slow(it.began));
        if let Some(share) = catch_up.and_then(|it| it.progress.share()) {
            overlay::progress(sketch, window, "Catching up · Esc cancels", Some(share));
        } else if is_loading && (state.status.is_none() || catch_up.is_some_and(|it| it.purpose == Purpose::Open)) {
            overlay::progress(sketch, window, "Loading…", None);
        } else if is_loading {
            overlay::toast(sketch, window, "Loading…", has_timeline);
        } else if editor.busy_since().is_some_and(is_slow) {
            overlay::toast(sketch, window, "Searching · Esc cancels", true);
        } else if let Some((_, share)) = state.future.progress().filter(|(began, _)| is_slow(*began)) {
            let key = if state.future.is_shown { "F9" } else { "Esc" };
            let text = format!("Working out the future: {:.0}% · {key} cancels", 100.0 * share);
            overlay::toast(sketch, window, &text, true);
        } else if let Some((note, _)) = &self.note {
            overlay::toast(sketch, window, note, has_timeline);
        } else if let Some(tool) = self.hovered.filter(|_| self.has_shown_bar) {
            overlay::toast(sketch, window, tool.words().1, has_timeline);
        } else if has_timeline && self.is_on_timeline {
            overlay::toast(
                sketch,
                window,
                "Drag to move in time · a yellow mark is a reload · F6 goes on from here",
                true,
            );
        } else if state.has_future() && !self.has_selected {
            let paths = if state.future.is_shown { "dots show the next 3 s" } else { "F9 shows the future" };
            let advice = format!("Click anything to edit it · drag the line below to go back · {paths} · F6 goes on");
            overlay::toast(sketch, window, &advice, true);
        }
    }
}

fn add_paths(state: &PlayerState, show: &mut Show) {
    let Some(moment) = shown_moment(state).filter(|_| state.future.request().paths) else { return };
    let is_same_life = |past: &&Arc<Moment>| past.clock - past.tick == moment.clock - moment.tick;
    let past = state.history.back_from(moment.clock).take(TICKS_AHEAD as usize).take_while(is_same_life);
    let past: Vec<_> = match state.future.preview.as_ref().and_then(|preview| preview.past.as_ref()) {
        Some(replayed) => replayed.iter().rev().map(Vec::as_slice).collect(),
        None => past.map(|past| &past.places[..]).collect(),
    };
    let future: Vec<_> = state.future.places.iter().map(Vec::as_slice).collect();
    // A selection shows the paths of bodies, to aim with. Those of drops would be in its way.
    if state.future.is_shown {
        overlay::streaks(&mut show.marks, &future, &show.frame);
    }
    overlay::paths(&mut show.marks, &past, Tense::Past, moment.wrap, &show.frame);
    overlay::paths(&mut show.marks, &future, Tense::Future, moment.wrap, &show.frame);
}

/// The moments that plots reach back over, newest first.
fn recent(state: &PlayerState) -> impl Iterator<Item = &Arc<Moment>> {
    let clock = state.shown_clock();
    state.history.back_from(clock).take_while(move |moment| clock - moment.clock <= PLOT_TICKS as u64)
}

/// A plot's newest value says which kind it is.
fn series(state: &PlayerState) -> Vec<Series> {
    let (clock, mut all) = (state.shown_clock(), Vec::<(&Text, Series)>::new());
    for moment in recent(state) {
        for Plot { name, value, x, panel } in &moment.plots {
            let (point, has_x) = (DVec2::new(x.unwrap_or(moment.clock as f64 - clock as f64), *value), x.is_some());
            match all.iter().position(|(known, _)| *known == name) {
                Some(index) if all[index].1.has_x == has_x => all[index].1.points.push(point),
                Some(_) => {}
                None if all.len() < limits::GRAPHED_PLOTS => {
                    let (title, panel) = (readable(name).into_owned(), panel.clone());
                    all.push((name, Series { name: title, panel, has_x, points: vec![point] }))
                }
                None => break,
            }
        }
    }
    all.into_iter().map(|(_, series)| series).collect()
}

fn add_timeline(state: &PlayerState, sketch: &mut Sketch, window: DVec2) {
    if let Some((span, moment)) =
        state.history.span().zip(shown_moment(state)).filter(|_| state.playhead != Playhead::Playing)
    {
        let reloads = state.history.reloads().collect();
        timeline::draw(sketch, window, &timeline::Timeline { span, cursor: moment.clock, tick: moment.tick, reloads });
    }
}

/// A scene describes itself in its opening comment.
fn add_help(state: &PlayerState, sketch: &mut Sketch, window: DVec2) {
    let (source, text) = (&state.tried.source, state.tried.main().unwrap_or_default());
    let opening = lua_source(&text[..text.len().min(4096)]);
    let opening = readable(&opening);
    let comments = opening.lines().filter(|line| !line.starts_with("-- #!")).map_while(|line| line.strip_prefix("--"));
    let about = comments.map(|line| line.trim_start_matches(['-', '[']).trim()).collect::<Vec<_>>().join("\n");
    let editing = match source.is_bundled() {
        true => format!("To edit a copy of this scene:  carom new my-{0} --from {0}", source.name()),
        false if source.is_picture() => {
            format!("To make a scene of it:  carom new mine --from {}", source.shown.display())
        }
        false if state.setup.editing == Editing::OnDisk => {
            format!("Save {} and the change takes effect at once.", source.shown.display())
        }
        false => String::new(),
    };
    overlay::help(sketch, window, &title(state), &about, &editing, source.is_bundled());
}
