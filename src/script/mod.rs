//! One Lua state running one version of a scene's script.

pub mod api;
mod carry;
mod convert;
mod fault;
mod handles;
mod hints;
mod host;
#[expect(unsafe_code)]
mod raw;
mod roots;
mod sandbox;
mod saved;
mod structures;
mod timers;

pub use carry::{Legacy, Loop};
pub use fault::Fault;
pub use host::{Effect, Host, Plot, Requests, Sink};
pub use raw::image::ScriptImage;
pub use raw::watchdog;
pub use saved::{Saved, Unusable};

use crate::files::Files;
use crate::files::text::{lua_source, readable};
use crate::limits;
use crate::scene::{Declared, Generators, Happenings, Listening, Params, Scene, kinds};
use crate::spelling::in_units;
use carry::{Past, Succession};
use host::{Answer, Call, Complaint};
use mlua::{Function, IntoLuaMulti, RegistryKey, Value};
use raw::heap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use watchdog::Task;

/// What a script's top level can see. The same inputs give the same declarations.
#[derive(Clone)]
pub struct LoadInputs {
    pub files: Arc<Files>,
    pub seed: u64,
    pub generators: Generators,
    pub params: Params,
    pub saved: Saved,
}

/// The name in the registry of the list of what the top level made, in the order of its declaration's graph.
const DECLARED: &str = "carom.declared";

pub struct Script {
    /// First, so that it is closed while its finalizers still have the host.
    heap: heap::Heap,
    host: Rc<Host>,
    /// Calls a function, and notes in `frames` where it failed.
    caller: RegistryKey,
    frames: Rc<RefCell<Vec<fault::Frame>>>,
}

impl Script {
    /// Runs the top level in a fresh state, against an empty scene. With a `spare_seed`, the script may choose its seed.
    pub fn load(
        load_inputs: &LoadInputs,
        spare_seed: Option<u64>,
        sink: Option<Sink>,
    ) -> Result<(Self, Declared), Fault> {
        watchdog::begin(Task::Load);
        let source = &load_inputs.files.source;
        let text = load_inputs.files.main().map_err(|why| Fault::in_file(&source.shown, why))?;
        let script = Self::new(load_inputs, spare_seed, sink)
            .map_err(|error| Fault::in_file(&source.shown, fault::message_of(&error)))?;
        script.attempt(|call| call.install_saved(&load_inputs.saved))?;
        let name = source.path.file_name().unwrap_or_default().to_string_lossy();
        let top_level = script.attempt(|call| call.host.compile(call.lua, &name, &source.shown, lua_source(&text)))?;
        script.heap.collect_eagerly();
        script.run(Task::Load, Value::Function(top_level), ())?;
        script.paint_canvases()?;
        script.heap.collect_as_usual();
        script.host.is_loading.set(false);
        for (place, warning) in hints::misnamed_callbacks(script.heap.lua()) {
            script.host.warn(place, &warning);
        }
        let (lua, text) = (script.heap.lua(), readable(&lua_source(&text)).into_owned());
        let slips =
            [hints::local_callbacks(lua, &text), hints::assigned_settings(lua, &text), hints::idle_setups(&text)];
        for (line, warning) in slips.concat() {
            script.host.warn(Some((name.to_string(), line)), &warning);
        }
        watchdog::begin(Task::Load);
        let plain = script.attempt(|call| {
            let (plain, values) = carry::export(call)?;
            call.lua.set_named_registry_value(DECLARED, values)?;
            roots::scope(call.lua, roots::LOCALS)?.clear()?;
            Ok(plain)
        })?;
        script.host.notes.borrow_mut().past.first_in_play = plain.next_serial;
        let declared = Declared::of(&script.host.scene.borrow(), plain);
        Ok((script, declared))
    }

    fn new(load_inputs: &LoadInputs, spare_seed: Option<u64>, sink: Option<Sink>) -> mlua::Result<Self> {
        let heap = heap::Heap::new()?;
        let lua = heap.lua();
        let host = Rc::new(Host {
            scene: RefCell::new(Scene::new(load_inputs.generators.clone(), &load_inputs.files.source.name())),
            input: Cell::default(),
            params: RefCell::new(load_inputs.params.undeclared()),
            drawing: RefCell::default(),
            requests: RefCell::default(),
            files: load_inputs.files.clone(),
            sink: RefCell::new(sink),
            seed: Cell::new(load_inputs.seed),
            spare_seed,
            first_generators: load_inputs.generators.clone(),
            is_loading: Cell::new(true),
            has_bad_override: Cell::new(false),
            handles: handles::Handles::new(lua)?,
            notes: RefCell::default(),
        });
        let frames = Rc::<RefCell<Vec<_>>>::default();
        let noted = frames.clone();
        let note_frames = host::keep(lua, move |lua, ()| {
            noted.replace(fault::user_frames(lua, 0..60).collect());
            Ok(watchdog::must_stop())
        })?;
        let caller: Function =
            lua.load(include_str!("caller.lua")).set_name(format!("={}", fault::PRELUDE)).call(note_frames)?;
        sandbox::install(lua, &host)?;
        api::install(lua, &host)?;
        timers::install(lua, &host)?;
        host.notes.borrow_mut().past.first_own = heap::next_serial(lua);
        lua.globals().raw_set("state", lua.create_table()?)?;
        Ok(Self { host, caller: lua.create_registry_value(caller)?, frames, heap })
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The size of Lua's heap.
    pub fn bytes(&self) -> usize {
        self.heap.used()
    }

    fn attempt<T>(&self, work: impl FnOnce(Call) -> Answer<T>) -> Result<T, Fault> {
        work(Call { lua: self.heap.lua(), host: &self.host }).map_err(|complaint| {
            let (Complaint::AtCaller(message) | Complaint::Placed(message)) = complaint;
            self.fault(&message, None)
        })
    }

    fn fault(&self, message: &str, stopped_at: Option<(String, usize)>) -> Fault {
        let (sources, frames) = (self.host.notes.borrow().sources.clone(), self.frames.take());
        let fault = sources.fault(&self.host.files.source.shown, message, &frames, stopped_at);
        Fault { hint: hints::hint(self.heap.lua(), &fault), is_usage: self.host.has_bad_override.take(), ..fault }
    }

    fn run(&self, task: Task, function: Value, args: impl IntoLuaMulti) -> Result<(), Fault> {
        let lua = self.heap.lua();
        watchdog::begin(task);
        let call = || lua.registry_value::<Function>(&self.caller)?.call::<(bool, Value)>((function, args));
        let (result, is_full, place) = watchdog::run(self.heap.state(), call);
        let message = match result {
            Ok((true, _)) => return Ok(()),
            Ok((_, Value::String(text))) => readable(&text.as_bytes()).into_owned(),
            Ok((_, Value::Error(error))) => fault::message_of(&error),
            Ok((_, other)) => format!("an error was raised with {}", convert::describe(&other)),
            Err(error) => fault::message_of(&error),
        };
        let (message, hint) =
            if is_full || message.ends_with("not enough memory") || message.ends_with("string too large") {
                let message =
                    format!("the script is past the limit of {} for Lua's memory", in_units(limits::LUA_HEAP_BYTES));
                (message, "does a table or a string grow without end?")
            } else if watchdog::is_pulled() {
                let what = if task == Task::Load { "loading" } else { "a callback" };
                (
                    format!("{what} ran past its time limit and was stopped"),
                    "is this an endless loop? If it is only slow, raise --timeout",
                )
            } else {
                return Err(self.fault(&message, None));
            };
        let place = place.map(|(name, line)| (String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned(), line));
        Err(Fault { hint: Some(hint.into()), ..self.fault(&message, place) })
    }

    fn callback(&self, name: &str) -> Result<Option<Value>, Fault> {
        self.attempt(|call| match call.lua.globals().raw_get(name)? {
            Value::Nil => Ok(None),
            callable @ (Value::Function(_) | Value::Table(_)) => Ok(Some(callable)),
            other => Err(format!("{name} must be a function, not {}", convert::describe(&other)).into()),
        })
    }

    /// Calls `update` or `draw`, if the script has it.
    pub fn call(&self, name: &str) -> Result<(), Fault> {
        self.callback(name)?.map_or(Ok(()), |function| self.run(Task::Callback, function, ()))
    }

    /// `on_leave` or `on_break`. A scene may keep something else under those names.
    fn listener(&self, name: &str) -> Option<Value> {
        self.heap.lua().globals().raw_get(name).ok().filter(Value::is_function)
    }

    pub fn listening(&self) -> Result<Listening, Fault> {
        Ok(Listening { hits: self.callback("on_hit")?.is_some(), leaves: self.listener("on_leave").is_some() })
    }

    /// Calls `on_hit` and `on_leave`, unless either party is gone. Then removes each broken joint, and calls `on_break`.
    pub fn tell(&self, happenings: &Happenings) -> Result<(), Fault> {
        for hit in &happenings.hits {
            if let (Some(function), Some(args)) =
                (self.callback("on_hit")?, self.attempt(|call| api::hit_arguments(call, hit))?)
            {
                self.run(Task::Callback, function, args)?;
            }
        }
        for [a, b] in &happenings.leaves {
            let (a, b) = self.attempt(|call| Ok((call.handle(*a)?, call.handle(*b)?)))?;
            if let Some(function) = self.listener("on_leave").filter(|_| !a.is_nil() && !b.is_nil()) {
                self.run(Task::Callback, function, (a, b))?;
            }
        }
        for joint in &happenings.broken {
            let handle = self.attempt(|call| call.handle(*joint))?;
            self.change(|scene| {
                scene.remove(*joint);
                Ok(())
            })?;
            if let Some(function) = self.listener("on_break").filter(|_| !handle.is_nil()) {
                self.run(Task::Callback, function, handle)?;
            }
        }
        Ok(())
    }

    /// Puts on each canvas what has been drawn for it.
    pub fn paint_canvases(&self) -> Result<(), Fault> {
        self.host.drawing.borrow_mut().paint_canvases(&mut self.host.scene.borrow_mut(), || !watchdog::is_pulled());
        let too_slow = || Fault::in_file(&self.host.files.source.shown, crate::view::TOO_SLOW);
        if self.host.scene.borrow().kinds_present() & kinds::CANVAS != 0 && watchdog::is_pulled() {
            Err(too_slow())
        } else {
            Ok(())
        }
    }

    pub fn saved(&self) -> Result<Saved, Fault> {
        self.attempt(|call| call.saved())
    }

    /// The one in use, which the script may have chosen.
    pub fn seed(&self) -> u64 {
        self.host.seed.get()
    }

    /// For the coming tick.
    pub fn set_typed(&self, text: String) {
        self.host.notes.borrow_mut().typed = text;
    }

    /// Changes the scene from outside the script.
    pub fn change<T>(&self, change: impl FnOnce(&mut Scene) -> Result<T, String>) -> Result<T, Fault> {
        self.attempt(|call| call.change(change))
    }

    /// The sounds that it has set looping.
    pub fn loops(&self) -> Vec<Loop> {
        self.host.notes.borrow().past.loops.clone()
    }

    /// Lets the loops that play started in an earlier life of the scene go on.
    pub fn keep_loops(&self, earlier: &[Loop]) {
        self.host.notes.borrow_mut().past.keep_loops(earlier.iter());
    }

    /// What the reload that brought it in could not carry. It is given once.
    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.host.notes.borrow_mut().notices)
    }

    /// What it would hand on to another script now.
    pub fn legacy(&self) -> Result<Legacy, Fault> {
        let (plain, _) = self.attempt(carry::export)?;
        Ok(Legacy { plain, past: self.host.notes.borrow().past.clone() })
    }

    /// Takes over a live scene, which `old` declared, and its script's legacy. Says what changed.
    /// `new` is this script's declaration, and afterward is in terms of the live scene.
    pub fn take_over(
        &self,
        scene: Scene,
        legacy: &Legacy,
        old: &Declared,
        new: &mut Declared,
    ) -> Result<Vec<String>, Fault> {
        watchdog::begin(Task::Load);
        let run = |function: Value, argument: &str| {
            let result = self.run(Task::Load, function, argument);
            watchdog::begin(Task::Load);
            result.map_err(|fault| format!("{}: {}", fault.place(), fault.message))
        };
        self.attempt(|call| {
            let declared = call.lua.named_registry_value(DECLARED)?;
            carry::take_over(call, scene, legacy, Succession { old, new, declared }, &run)
        })
    }

    /// Ends the chance to take over, and lets go of what was kept for it.
    pub fn settle(&self) {
        _ = self.attempt(|call| {
            call.lua.unset_named_registry_value(DECLARED)?;
            Ok(call.early_dead()?.clear()?)
        });
    }
}
