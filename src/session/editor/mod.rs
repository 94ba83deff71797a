//! Editing by hand, while the scene is paused.
//!
//! A drag never touches the running scene. It makes a draft of the script, and the future shows that draft as a save would
//! run it. On release the driver writes the file, and the change arrives as any other save does.

mod aim;
mod card;
mod figures;
mod handles;
mod picking;
mod subject;
mod undo_stack;

pub use undo_stack::Rewrite;

use super::executor::Executor;
use super::future::{Draft, Preview, Request};
use super::layout::Layout;
use super::mode::{Playhead, Purpose};
use super::player::Player;
use super::state::PlayerState;
use super::{Editing, Effect};
use crate::files::Files;
use crate::frame::{Projection, Sketch};
use crate::geometry::Bounds;
use crate::scene::{Field, Id, ReloadMode, kinds};
use crate::view::overlay::handles::Marker;
use crate::view::overlay::inspector::{Card, Control};
use aim::{Aim, Finding};
use glam::DVec2;
use handles::{Handle, Role};
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use subject::Subject;
use undo_stack::{Edit, UndoStack};

/// A press that moves by fewer of the window's pixels is a click.
const CLICK_SLACK: f64 = 3.0;

/// Points are in the window's pixels.
#[derive(Clone, Copy)]
pub enum Gesture {
    Press(DVec2),
    Move(DVec2),
    Release,
    Undo,
    Redo,
}

#[derive(Default)]
pub struct Editor {
    /// Those that wait for a preview of the scene, or for an edit before them to be done.
    gestures: VecDeque<Gesture>,
    selection: Option<Selection>,
    act: Act,
    /// What the draft would write.
    edit: Option<Edit>,
    undo_stack: UndoStack,
    /// Whether the future is working for it.
    is_requesting: bool,
    /// The params to aim with.
    ticked: BTreeSet<String>,
    /// Why the last gesture did less than it asked for.
    remark: Option<String>,
    /// To be told at once, and when the editor's own save has taken effect.
    pub note: Option<String>,
    pub receipt: Option<String>,
}

struct Selection {
    subject: Subject,
    /// Whether a save from elsewhere has come since it was found.
    have_lines_moved: bool,
    /// The panel keeps clear of where the object was clicked.
    is_panel_right: bool,
    scroll: usize,
}

#[derive(Default)]
enum Act {
    #[default]
    Idle,
    Dragging(Box<Drag>),
    Aiming(Box<Aim>, Projection),
    /// The gesture is over, and its draft is written once it has been seen to run.
    Checking,
}

struct Drag {
    /// As it was at the press. So was `view`, which takes the world to the window.
    subject: Subject,
    view: Projection,
    from: DVec2,
    hold: Hold,
    has_moved: bool,
}

enum Hold {
    Handle(Handle),
    Number(Field),
    /// A point of the future path, this many ticks ahead.
    Path(usize),
}

fn view_of(preview: &Preview, window: DVec2) -> Projection {
    preview.frame.camera.then(&Projection::fitting(preview.frame.size, window))
}

/// Why no edit can be written.
fn obstacle(state: &PlayerState) -> Option<String> {
    let source = &state.tried.source;
    if source.is_picture() {
        Some(format!("A picture has no script. To make one:  carom new mine --from {}", source.shown.display()))
    } else if state.setup.editing == Editing::Never && !source.has_disk && !source.is_bundled() {
        Some("This scene is packed, so changes are shown but not kept.".into())
    } else if state.status.as_ref().is_some_and(|status| status.mode == ReloadMode::Off) {
        Some("Reloading is off, so changes are shown but not written.".into())
    } else {
        state.refusal.as_ref().map(|_| "The last save has an error. Nothing is written until it is fixed.".into())
    }
}

impl Editor {
    pub fn has_selection(&self) -> bool {
        self.selection.is_some()
    }

    /// Whether `follow` has anything to do.
    pub fn is_awake(&self) -> bool {
        self.is_requesting || !self.gestures.is_empty() || self.note.is_some()
    }

    /// When the search in hand began.
    pub fn busy_since(&self) -> Option<Duration> {
        if let Act::Aiming(aim, _) = &self.act { aim.busy_since() } else { None }
    }

    /// Whether there is something to undo, and to redo.
    pub fn offers(&self) -> [bool; 2] {
        self.undo_stack.offers()
    }

    pub fn hear(&mut self, gesture: Gesture) {
        self.gestures.pop_back_if(|last| matches!((*last, gesture), (Gesture::Move(_), Gesture::Move(_))));
        self.gestures.push_back(gesture);
    }

    pub fn scroll(&mut self, notches: f64, layout: &Layout, state: &PlayerState) {
        let most = self.card(state).map_or(0, |card| card.hidden_rows(self.card_room(layout)));
        if let Some(selection) = &mut self.selection {
            selection.scroll = (selection.scroll as f64 - 2.0 * notches).round().clamp(0.0, most as f64) as usize;
        }
    }

    /// Gives up the gesture in hand, or else the selection.
    pub fn escape(&mut self) {
        if matches!(std::mem::take(&mut self.act), Act::Idle) {
            self.selection = None;
        }
        self.gestures.clear();
        (self.edit, self.remark) = (self.edit.take().filter(|_| self.undo_stack.is_busy()), None);
    }

    pub fn written(&mut self, result: Result<(), String>) {
        self.undo_stack.written(result).into_iter().for_each(|refusal| self.explain(refusal));
    }

    /// Says how a save is to take effect. One that comes during a gesture ends that, since its draft is of the old text.
    pub fn saved(&mut self, files: &Files, state: &PlayerState) -> Purpose {
        let (replays, receipt) = self.undo_stack.recognize(files).unzip();
        self.selection.iter_mut().for_each(|selection| selection.have_lines_moved |= receipt.is_none());
        self.receipt = receipt;
        if !matches!(std::mem::take(&mut self.act), Act::Idle) {
            self.edit = None;
            self.explain("The script was saved meanwhile, so the drag is dropped.".into());
        }
        if replays == Some(true) { state.aim_purpose() } else { Purpose::Save }
    }

    fn explain(&mut self, why: String) {
        (self.note, self.remark) = (Some(why.clone()), Some(why));
    }

    /// Sees to the gestures and the work in hand. Says whether there is anything new to show.
    pub fn follow<E: Executor>(&mut self, player: &mut Player<E>, layout: &Layout, now: Duration) -> bool {
        let state = player.state();
        if !state.has_future() {
            (self.selection, self.act, self.edit, self.remark) = (None, Act::Idle, None, None);
            self.gestures
                .retain(|it| matches!(it, Gesture::Undo | Gesture::Redo) && state.playhead != Playhead::Playing);
        }
        let mut is_new = self.follow_preview(state);
        while let Some(gesture) = self.next_gesture(player.state()) {
            self.obey(gesture, player, layout, now);
            is_new = true;
        }
        is_new |= self.follow_aim(player, now);
        self.follow_check(player);
        let state = player.state();
        if self.is_at_rest(state) {
            self.edit = None;
        }
        let is_wanted = self.has_selection() || !self.gestures.is_empty() || self.undo_stack.is_busy();
        let request = Request { preview: is_wanted || state.future.preview.is_some(), paths: self.has_selection() };
        let draft = self.edit.as_ref().map(|edit| Draft { rewrite: edit.rewrite.clone(), replays: edit.replays });
        self.is_requesting = request.preview || draft.is_some();
        player.suppose(request, draft) | is_new | self.note.is_some()
    }

    /// Whether no edit is on its way.
    fn is_at_rest(&self, state: &PlayerState) -> bool {
        matches!(self.act, Act::Idle) && !self.undo_stack.is_busy() && state.is_settled()
    }

    fn follow_preview(&mut self, state: &PlayerState) -> bool {
        let (Some(selection), Some(preview)) = (&mut self.selection, &state.future.preview) else { return false };
        if Arc::ptr_eq(preview, &selection.subject.preview) {
            return false;
        }
        let is_saved = state.status.as_ref().is_some_and(|status| Arc::ptr_eq(status.files(), &preview.files));
        match selection.subject.id_in(preview, selection.have_lines_moved) {
            Some(id) if is_saved => {
                selection.subject = Subject::new(preview.clone(), id, Some(&selection.subject));
                selection.have_lines_moved &= !state.is_settled();
            }
            Some(id) => selection.subject = selection.subject.in_draft(preview.clone(), id),
            None if is_saved && matches!(self.act, Act::Idle) => self.selection = None,
            None => return false,
        }
        true
    }

    /// A press waits for a preview of the scene as it is saved, and any new gesture for the one before.
    fn next_gesture(&mut self, state: &PlayerState) -> Option<Gesture> {
        let is_at_rest = self.is_at_rest(state) && self.edit.is_none();
        self.gestures.pop_front_if(|gesture| match gesture {
            Gesture::Move(_) | Gesture::Release => true,
            Gesture::Press(_) => is_at_rest && state.future.outcome().is_some(),
            Gesture::Undo | Gesture::Redo => is_at_rest,
        })
    }

    fn obey<E: Executor>(&mut self, gesture: Gesture, player: &mut Player<E>, layout: &Layout, now: Duration) {
        match (gesture, &mut self.act) {
            (Gesture::Press(at), _) => self.press(at, player.state(), layout),
            (Gesture::Move(to), Act::Dragging(drag)) if drag.has_moved || to.distance(drag.from) >= CLICK_SLACK => {
                drag.has_moved = true;
                self.drag(to, player);
            }
            (Gesture::Move(to), Act::Aiming(aim, view)) => aim.point_at(view.undo(to)),
            (Gesture::Release, Act::Aiming(aim, _)) => aim.release(now),
            (Gesture::Release, Act::Dragging(_)) => {
                self.act = Act::Checking;
                self.uncover_selection(player.state(), layout);
            }
            (Gesture::Move(_) | Gesture::Release, _) => {}
            (Gesture::Undo | Gesture::Redo, _) => {
                let is_undo = matches!(gesture, Gesture::Undo);
                let none = || format!("There is nothing to {}.", if is_undo { "undo" } else { "redo" });
                let rewrite = obstacle(player.state()).map_or_else(
                    || if is_undo { self.undo_stack.undo() } else { self.undo_stack.redo() }.ok_or_else(none),
                    Err,
                );
                self.remark = None;
                rewrite.map_or_else(|why| self.explain(why), |rewrite| player.effects.push(Effect::Rewrite(rewrite)));
            }
        }
    }

    fn press(&mut self, at: DVec2, state: &PlayerState, layout: &Layout) {
        let preview = match state.future.outcome() {
            Some(Ok(preview)) => preview,
            Some(Err(why)) => return self.explain(format!("This moment can't be edited: {why}")),
            None => return,
        };
        self.remark = None;
        let (view, room) = (view_of(preview, layout.window), self.card_room(layout));
        let hold = match self.card(state).filter(|card| card.area(room).distance_squared(at) == 0.0) {
            Some(card) => card.row_at(room, at).and_then(|row| self.press_row(&row.label, row.control)),
            None => self.press_scene(preview, view.undo(at), 1.0 / view.scale, state).map(|(id, hold)| {
                self.select(preview, id, layout.left_card().grown(30.0).distance_squared(at) == 0.0);
                hold
            }),
        };
        if let Some((hold, selection)) = hold.zip(self.selection.as_ref()) {
            let subject = selection.subject.clone();
            self.act = Act::Dragging(Box::new(Drag { subject, view, from: at, hold, has_moved: false }));
        }
    }

    fn press_row(&mut self, label: &str, control: Control) -> Option<Hold> {
        match control {
            Control::Number(field) | Control::Computed(field) => return Some(Hold::Number(field)),
            Control::Tick(true) => _ = self.ticked.remove(label),
            Control::Tick(false) => _ = self.ticked.insert(label.to_owned()),
            Control::None | Control::Heading => {}
        }
        None
    }

    /// A handle comes first, then a path, and then an object. But a body comes before its own path.
    fn press_scene(&mut self, preview: &Preview, point: DVec2, pixel: f64, state: &PlayerState) -> Option<(Id, Hold)> {
        let (scene, place) = (&preview.scene, |at| Handle { role: Role::Place, at });
        let handle = self.selection.as_ref().and_then(|Selection { subject, .. }| {
            let centre = Some(scene.body(subject.object()).pos).filter(|_| subject.is_free_body());
            let handles = subject.handles(pixel).into_iter().chain(centre.map(place));
            let near = handles.filter(|handle| handle.at.distance(point) <= picking::REACH * pixel);
            let nearest = near.min_by(|a, b| a.at.distance(point).total_cmp(&b.at.distance(point)));
            Some((subject.object().id, Hold::Handle(nearest?)))
        });
        let object = picking::object_at(scene, point, pixel);
        let path = picking::path_at(&state.future.places, point, pixel).and_then(|(serial, ticks)| {
            let body = scene.bodies().find(|body| body.id.serial as u32 == serial && !scene.body(body).fixed)?;
            let is_on_free_body = object
                .map(|id| scene.in_slot(id.slot))
                .is_some_and(|it| it.kind.is(kinds::BODIES) && !scene.body(it).fixed);
            (!is_on_free_body).then_some((body.id, Hold::Path(ticks)))
        });
        let found = handle.or(path).or(object.map(|id| (id, Hold::Handle(place(point)))));
        self.selection.take_if(|_| found.is_none());
        found
    }

    fn select(&mut self, preview: &Arc<Preview>, id: Id, is_panel_right: bool) {
        let earlier = self.selection.as_ref().map(|selection| &selection.subject);
        if earlier.is_none_or(|subject| subject.object().id != id) {
            let subject = Subject::new(preview.clone(), id, earlier);
            self.selection = Some(Selection { subject, have_lines_moved: false, is_panel_right, scroll: 0 });
        }
    }

    fn drag<E: Executor>(&mut self, to: DVec2, player: &mut Player<E>) {
        let Act::Dragging(drag) = &self.act else { return };
        let Drag { subject, view, from, hold, .. } = &**drag;
        let pixel = 1.0 / view.scale;
        let changes = match *hold {
            Hold::Handle(handle) => subject.dragged(handle, view.undo(to) - view.undo(*from), pixel),
            Hold::Number(field) => subject.scrubbed(field, to.x - from.x, pixel),
            Hold::Path(ticks) => {
                self.ticked.iter().for_each(|name| player.forget_param(name));
                match Aim::new(subject, &self.ticked, player.state(), ticks, view.undo(to), pixel) {
                    Ok(aim) => self.act = Act::Aiming(Box::new(aim), *view),
                    Err(why) => (self.act, _) = (Act::Idle, self.explain(why)),
                }
                return;
            }
        };
        self.edit = subject.source.as_ref().ok().and_then(|source| source.edit(&changes, false));
        let refusal = subject.source.as_ref().err().cloned().or(changes.refusal);
        if let Some(why) = refusal.filter(|why| self.remark.as_ref() != Some(why)) {
            self.explain(why);
        }
    }

    fn follow_aim<E: Executor>(&mut self, player: &mut Player<E>, now: Duration) -> bool {
        let Act::Aiming(aim, _) = &mut self.act else { return false };
        match aim.follow(player.executor(), now) {
            None => return false,
            Some(Finding::Nearer(edit, remark)) => (self.edit, self.remark) = (edit, remark),
            Some(Finding::Hit(edit)) => (self.act, self.edit, self.remark) = (Act::Checking, edit, None),
            Some(Finding::Miss(why)) => (self.act, self.edit, _) = (Act::Idle, None, self.explain(why)),
        }
        true
    }

    fn follow_check<E: Executor>(&mut self, player: &mut Player<E>) {
        let (Act::Checking, state) = (&self.act, player.state()) else { return };
        let Some(edit) = &self.edit else { return self.act = Act::Idle };
        let refusal = match state.future.outcome().filter(|_| state.future.has_draft(&edit.rewrite)) {
            None => return,
            Some(Err(why)) => Some(format!("Not written, since the scene would fail: {why}")),
            Some(Ok(preview)) => obstacle(state)
                .or(preview.is_unchanged.then(|| "Not written: a later line of the script sets it again.".into())),
        };
        self.act = Act::Idle;
        match refusal {
            Some(why) => self.explain(why),
            None => player.effects.push(Effect::Rewrite(self.undo_stack.write(edit.clone()))),
        }
    }

    /// Moves the panel to the other side if what it describes has been dragged under it.
    fn uncover_selection(&mut self, state: &PlayerState, layout: &Layout) {
        let area = self.card(state).map(|card| card.area(self.card_room(layout)));
        if let Some((area, selection)) = area.zip(self.selection.as_mut()) {
            let subject = &selection.subject;
            let place = view_of(&subject.preview, layout.window).apply(subject.scene().body(subject.object()).pos);
            selection.is_panel_right ^= subject.object().kind.is(kinds::BODIES) && area.distance_squared(place) == 0.0;
        }
    }

    pub fn card_room(&self, layout: &Layout) -> Bounds {
        if self.selection.as_ref().is_some_and(|it| it.is_panel_right) {
            layout.right_card()
        } else {
            layout.left_card()
        }
    }

    pub fn card(&self, state: &PlayerState) -> Option<Card> {
        let Selection { subject, scroll, .. } = self.selection.as_ref()?;
        let warning = self.remark.clone().or(subject.source.as_ref().err().cloned()).or_else(|| obstacle(state));
        let advice = match (subject.source.is_ok(), subject.is_free_body()) {
            (true, true) => "Drag it, a handle, a blue number or its dotted path, and the script is rewritten.",
            _ => "Drag it, a handle or a blue number, and the script is rewritten.",
        };
        let source = &state.tried.source;
        let copy =
            format!(" That lasts until you leave. For a copy to keep:  carom new my-{0} --from {0}", source.name());
        let advice = advice.to_owned() + if source.is_bundled() { &copy } else { "" };
        let (is_warning, footnote) = (warning.is_some(), warning.unwrap_or(advice));
        Some(Card { footnote, is_warning, scroll: *scroll, ..subject.card(&self.ticked) })
    }

    /// In world coordinates.
    pub fn mark(&self, sketch: &mut Sketch, state: &PlayerState, window: DVec2) {
        let (Some(Selection { subject, .. }), Some(preview)) = (&self.selection, &state.future.preview) else { return };
        let pixel = 1.0 / view_of(preview, window).scale;
        let target = if let Act::Aiming(aim, _) = &self.act { Some(aim.target()) } else { None };
        subject.mark(sketch, pixel, target.is_none().then_some(&state.future.places));
        target.into_iter().for_each(|target| Marker { sketch, pixel }.target(target, ""));
    }
}
