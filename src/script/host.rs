//! What the bindings of one Lua state share.

use super::fault::{self, Sources};
use super::handles::Handles;
use super::raw::tombstones::Register;
use super::{Past, roots, watchdog};
use crate::files::Files;
use crate::frame::font::Font;
use crate::input::Input;
use crate::picture::Picture;
use crate::scene::{Generators, Params, Scene, Sites, Text};
use crate::sound::{Clip, Cue};
use crate::view::Drawing;
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// After this many different warnings a script gives no more.
const MOST_WARNINGS: usize = 100;

/// What a scene does to the world outside it.
pub enum Effect<'a> {
    Print(&'a [u8]),
    /// For standard error, with its newline.
    Warn(&'a [u8]),
    Sound(Cue),
}

pub type Sink = Arc<dyn Fn(Effect) + Send + Sync>;

/// What a script has asked for in one tick.
#[derive(Clone, Debug, Default)]
pub struct Requests {
    pub quit: Option<u8>,
    pub restart: bool,
    pub plots: Vec<Plot>,
    /// How many sounds it has played.
    pub sounds: u64,
}

/// One value of a plot.
#[derive(Clone, Debug)]
pub struct Plot {
    pub name: Text,
    pub value: f64,
    /// Without it, the value is plotted against time.
    pub x: Option<f64>,
    pub panel: Option<Text>,
}

impl Plot {
    /// It takes the place of an earlier value of the same plot.
    pub fn put_in(self, plots: &mut Vec<Self>) {
        match plots.iter_mut().find(|earlier| earlier.name == self.name) {
            Some(earlier) => *earlier = self,
            None => plots.push(self),
        }
    }
}

pub struct Host {
    pub scene: RefCell<Scene>,
    pub input: Cell<Input>,
    pub params: RefCell<Params>,
    pub drawing: RefCell<Drawing>,
    pub requests: RefCell<Requests>,
    pub files: Arc<Files>,
    /// `None` mutes the script.
    pub sink: RefCell<Option<Sink>>,
    pub(super) seed: Cell<u64>,
    /// What `seed = "random"` comes to. There is none if the run was given its seed.
    pub(super) spare_seed: Option<u64>,
    /// As the top level began.
    pub(super) first_generators: Generators,
    pub(super) is_loading: Cell<bool>,
    /// Whether a param was given a value of the wrong type from outside.
    pub(super) has_bad_override: Cell<bool>,
    pub(super) handles: Handles,
    pub(super) notes: RefCell<Notes>,
}

/// What the bindings remember from one call to the next. No borrow of it may span another call.
#[derive(Clone, Default)]
pub(super) struct Notes {
    pub sources: Sources,
    pub sites: Sites,
    /// Those that `gfx` and `sound` have used, so that each is decoded once.
    pub pictures: HashMap<String, Arc<Picture>>,
    pub clips: HashMap<String, Arc<Clip>>,
    pub fonts: HashMap<String, Font>,
    /// What was typed in this tick.
    pub typed: String,
    pub plot_names: BTreeSet<Text>,
    pub warned: BTreeSet<String>,
    pub past: Past,
    /// `scene.saved` as it was last written, after the fingerprint that its table had.
    pub saved: Option<(u64, super::Saved)>,
    /// What the last reload could not carry, until the window takes it.
    pub notices: Vec<String>,
}

/// All of a host that changes in play.
pub(super) struct HostImage {
    pub scene: Scene,
    input: Input,
    params: Params,
    pub drawing: Drawing,
    requests: Requests,
    pub tombstones: Register,
    pub notes: Notes,
}

impl Host {
    pub(super) fn emit(&self, effect: Effect) {
        if let Some(sink) = &*self.sink.borrow() {
            watchdog::off_the_clock(|| sink(effect));
        }
    }

    pub(super) fn write(&self, text: &[u8], is_warning: bool) {
        self.emit(if is_warning { Effect::Warn(text) } else { Effect::Print(text) });
    }

    pub(super) fn copy(&self) -> HostImage {
        // Every field is named, so that the compiler points here for a new one.
        let Self {
            scene,
            input,
            params,
            drawing,
            requests,
            handles,
            notes,
            files: _,
            sink: _,
            seed: _,
            spare_seed: _,
            first_generators: _,
            is_loading: _,
            has_bad_override: _,
        } = self;
        HostImage {
            scene: scene.borrow().clone(),
            input: input.get(),
            params: params.borrow().clone(),
            drawing: drawing.borrow().clone(),
            requests: requests.borrow().clone(),
            tombstones: handles.tombstones.register().clone(),
            notes: notes.borrow().clone(),
        }
    }

    pub(super) fn restore(&self, HostImage { scene, input, params, drawing, requests, tombstones, notes }: &HostImage) {
        self.scene.replace(scene.clone());
        self.input.set(*input);
        self.params.replace(params.clone());
        self.drawing.replace(drawing.clone());
        self.requests.replace(requests.clone());
        self.handles.tombstones.restore(tombstones);
        self.notes.replace(notes.clone());
    }

    /// Says something once. `place` is a file's name within Lua and a line.
    pub(super) fn warn(&self, place: Option<(String, usize)>, message: &str) {
        let mut notes = self.notes.borrow_mut();
        if notes.warned.len() < MOST_WARNINGS && notes.warned.insert(message.to_owned()) {
            let place = place.and_then(|(name, line)| Some(format!("{}:{line}", notes.sources.shown(&name)?)));
            let place = place.unwrap_or_else(|| self.files.source.shown.display().to_string());
            self.write(format!("{place}: warning: {message}\n").as_bytes(), true);
        }
    }

    /// Compiles one of the user's files, and keeps its text for errors.
    pub(super) fn compile(&self, lua: &Lua, name: &str, shown: &Path, text: Vec<u8>) -> Result<Function, Complaint> {
        if text.starts_with(b"\x1b[") {
            return Err(format!("{name} starts with a terminal's colour code; save it as plain text").into());
        } else if text.starts_with(b"\x1b") {
            return Err(format!("{name} is bytecode, which can't be loaded: scenes are sandboxed").into());
        }
        let listing = self.notes.borrow_mut().sources.add(name, shown, text.into());
        Ok(roots::compile(lua, &listing)?)
    }
}

/// Why a binding refuses.
#[derive(Debug)]
pub enum Complaint {
    /// It gets the file and line of the call.
    AtCaller(String),
    /// It has its own.
    Placed(String),
}

pub type Answer<T> = Result<T, Complaint>;

impl From<String> for Complaint {
    fn from(message: String) -> Self {
        Self::AtCaller(message)
    }
}

impl From<&str> for Complaint {
    fn from(message: &str) -> Self {
        Self::AtCaller(message.to_owned())
    }
}

impl From<mlua::Error> for Complaint {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::SyntaxError { message, .. } => Self::Placed(message),
            other => Self::AtCaller(fault::message_of(&other)),
        }
    }
}

/// One call from Lua into the engine. No borrow taken here may last while Lua code runs.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub host: &'a Host,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn scene(&self) -> Ref<'a, Scene> {
        self.host.scene.borrow()
    }

    #[inline]
    pub fn scene_mut(&self) -> RefMut<'a, Scene> {
        self.host.scene.borrow_mut()
    }

    /// Changes the scene, then sees to the handles of what that removed and to its warnings.
    #[inline]
    pub fn change<T>(&self, change: impl FnOnce(&mut Scene) -> Result<T, String>) -> Answer<T> {
        let mut scene = self.scene_mut();
        let result = change(&mut scene);
        if !scene.removed.is_empty() || !scene.warnings.is_empty() {
            let (removed, warnings) = (std::mem::take(&mut scene.removed), std::mem::take(&mut scene.warnings));
            drop(scene);
            warnings.iter().for_each(|warning| self.host.warn(self.place(), warning));
            self.bury(removed)?;
        }
        Ok(result?)
    }

    /// The innermost line of the user's own that is running.
    pub fn place(&self) -> Option<(String, usize)> {
        fault::user_frames(self.lua, 0..20).next().map(|frame| (frame.file, frame.line))
    }

    #[inline]
    pub fn answer<T>(&self, answer: Answer<T>) -> mlua::Result<T> {
        answer.map_err(|complaint| {
            mlua::Error::runtime(match (complaint, self.place()) {
                (Complaint::AtCaller(message), Some((file, line))) => format!("{file}:{line}: {message}"),
                (Complaint::AtCaller(message) | Complaint::Placed(message), _) => message,
            })
        })
    }
}

/// Makes a function that lives as long as the state does, whatever the script lets go of. See `mirror.rs`.
pub fn keep<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    run: impl Fn(&Lua, A) -> mlua::Result<R> + 'static,
) -> mlua::Result<Function> {
    #[expect(clippy::disallowed_methods)]
    let function = lua.create_function(run)?;
    roots::scope(lua, roots::BINDINGS)?.raw_push(&function)?;
    Ok(function)
}

pub fn bind<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
    lua: &Lua,
    host: &Rc<Host>,
    run: impl Fn(Call, A) -> Answer<R> + 'static,
) -> mlua::Result<Function> {
    let host = host.clone();
    keep(lua, move |lua, args| {
        let call = Call { lua, host: &host };
        call.answer(run(call, args))
    })
}
