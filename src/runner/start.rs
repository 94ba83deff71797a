//! The ways in which a runner comes to be: afresh, merged with a live scene, or to replay the input.

use super::{Run, Runner};
use crate::files::Files;
use crate::input::Input;
use crate::scene::{Declared, Generators, Params, ReloadMode, Scene};
use crate::script::{Fault, Legacy, LoadInputs, Saved, Script};
use crate::view::Drawing;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

/// All of a running scene that lives through a reload.
pub struct Snapshot {
    scene: Scene,
    legacy: Legacy,
    declared: Arc<Declared>,
    params: Params,
    input: Input,
    /// That of the last tick, which stands in until the new script has drawn.
    drawing: Drawing,
    birth_generators: Generators,
    /// As this life of the scene began, and as it is.
    saved: [Saved; 2],
    clock: u64,
    wants_restart: bool,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "there is one for each load")]
pub enum Start {
    Fresh {
        files: Arc<Files>,
        params: Params,
        saved: Saved,
        clock: u64,
        input: Input,
    },
    Merged {
        files: Arc<Files>,
        live: Arc<Snapshot>,
    },
    /// It starts as a restart would when the clock reads `from`. `params` are those of the present, which is at `until`.
    Replayed {
        files: Arc<Files>,
        params: Params,
        saved: Saved,
        from: u64,
        until: u64,
    },
}

impl Start {
    pub fn first(run: &Run, files: Arc<Files>) -> Self {
        Self::Fresh {
            files,
            params: run.tape.first_params(),
            saved: run.tape.opening.saved.clone(),
            clock: 0,
            input: Input::default(),
        }
    }

    /// Of the whole run.
    pub fn replay(run: &Run, files: Arc<Files>, params: Params, until: u64) -> Self {
        Self::Replayed { files, params, saved: run.tape.opening.saved.clone(), from: 0, until }
    }

    pub fn files(&self) -> &Arc<Files> {
        let (Self::Fresh { files, .. } | Self::Merged { files, .. } | Self::Replayed { files, .. }) = self;
        files
    }

    pub fn with_files(&self, other: Arc<Files>) -> Self {
        let mut start = self.clone();
        let (Self::Fresh { files, .. } | Self::Merged { files, .. } | Self::Replayed { files, .. }) = &mut start;
        *files = other;
        start
    }

    /// What the clock reads at first.
    pub fn clock(&self) -> u64 {
        match self {
            Self::Fresh { clock, .. } => *clock,
            Self::Merged { live, .. } => live.clock,
            Self::Replayed { from, .. } => *from,
        }
    }

    /// What it reads once the runner has caught up.
    pub fn present(&self) -> u64 {
        if let Self::Replayed { until, .. } = self { *until } else { self.clock() }
    }

    /// About how much memory it keeps alive, apart from its files.
    pub fn bytes(&self) -> usize {
        let Self::Merged { live, .. } = self else { return size_of::<Self>() };
        live.scene.bytes() + live.legacy.plain.bytes() + live.declared.bytes() + live.drawing.bytes()
    }

    fn load_inputs(&self, seed: u64) -> LoadInputs {
        let (generators, params, saved) = match self {
            Self::Fresh { params, saved, .. } | Self::Replayed { params, saved, .. } => {
                (Generators::new(seed), params, saved)
            }
            Self::Merged { live, .. } => (live.birth_generators.clone(), &live.params, &live.saved[0]),
        };
        LoadInputs { files: self.files().clone(), seed, generators, params: params.clone(), saved: saved.clone() }
    }
}

/// A script whose top level has run, and which has not yet met the live scene.
pub struct Loaded {
    load_inputs: LoadInputs,
    script: Script,
    declared: Declared,
}

impl Loaded {
    pub fn new(run: &Run, load_inputs: LoadInputs) -> Result<Self, Fault> {
        let (script, declared) = Script::load(&load_inputs, run.tape.opening.spare_seed, run.sink.clone())?;
        Ok(Self { load_inputs, script, declared })
    }

    /// The mode that the script itself asks for.
    pub fn mode(&self) -> ReloadMode {
        self.script.host().scene.borrow().reload_mode()
    }

    fn has(&self, load_inputs: &LoadInputs) -> bool {
        (&self.load_inputs.generators, &self.load_inputs.saved) == (&load_inputs.generators, &load_inputs.saved)
            && self.load_inputs.params.overrides().eq(load_inputs.params.overrides())
    }

    pub(super) fn into_runner(self, run: &Run, clock: u64, input: Input) -> Runner {
        self.script.settle();
        run.tape.note_seed(self.script.seed());
        let host = self.script.host();
        host.input.set(input);
        host.sink.replace(run.sink.clone());
        Runner {
            run: run.clone(),
            backdrop: Rc::new(host.drawing.take()),
            script: Rc::new(self.script),
            declared: Arc::new(self.declared),
            is_newborn: self.load_inputs.generators == Generators::new(run.seed),
            birth_generators: self.load_inputs.generators,
            birth_saved: self.load_inputs.saved.clone(),
            saved: self.load_inputs.saved,
            clock,
            wants_restart: false,
            passed_over: Default::default(),
        }
    }
}

impl Runner {
    /// Also says what a merge changed. A script that was loaded ahead is used if its inputs still hold.
    pub fn start(run: &Run, start: &Start, ahead: Option<Loaded>) -> Result<(Self, Vec<String>), Fault> {
        let load_inputs = start.load_inputs(run.seed);
        let mut loaded = match ahead {
            Some(loaded) if loaded.has(&load_inputs) => loaded,
            // What it printed the first time is enough.
            Some(_) => Loaded::new(&run.muted(), load_inputs)?,
            None => Loaded::new(run, load_inputs)?,
        };
        match start {
            Start::Fresh { clock, input, .. } => {
                Ok((loaded.into_runner(run, *clock, *input), vec!["restarted".into()]))
            }
            Start::Merged { live, .. } => {
                let changes =
                    loaded.script.take_over(live.scene.clone(), &live.legacy, &live.declared, &mut loaded.declared)?;
                let runner = loaded.into_runner(run, live.clock, live.input);
                runner.script.host().drawing.replace(live.drawing.clone());
                Ok((
                    Self {
                        wants_restart: live.wants_restart,
                        is_newborn: false,
                        saved: live.saved[1].clone(),
                        ..runner
                    },
                    changes,
                ))
            }
            Start::Replayed { from, until, .. } => {
                Ok((Self::for_replay(run, loaded, *from, *until)?, vec![format!("replayed {} ticks", until - from)]))
            }
        }
    }

    /// A param that the top level reads has its present value from the start. Any other changes when it did before.
    /// One whose default was edited has that default throughout.
    fn for_replay(run: &Run, mut loaded: Loaded, from: u64, until: u64) -> Result<Self, Fault> {
        let present = loaded.script.host().params.borrow().clone();
        let is_overridden = |name: &str| present.overrides().any(|(overridden, _)| overridden == name);
        let is_fixed =
            |name: &String| !is_overridden(name) || present.find(name).is_some_and(|param| param.shapes_scene);
        // The change that called for this replay is not yet on that part of the tape.
        let latest = present.overrides().map(|(name, _)| name.to_owned());
        let passed_over: BTreeSet<_> =
            run.tape.sets(until).into_iter().map(|(name, _)| name).chain(latest).filter(is_fixed).collect();
        let mut params = Params::default();
        let at_first = run.tape.sets(from).into_iter().filter(|(name, _)| !passed_over.contains(name));
        at_first.for_each(|(name, typed)| params.preset(&name, &typed));
        present
            .overrides()
            .filter(|(name, _)| passed_over.contains(*name))
            .for_each(|(name, typed)| params.preset(name, typed));
        if !params.overrides().eq(present.overrides()) {
            loaded = Loaded::new(&run.muted(), LoadInputs { params, ..loaded.load_inputs })?;
        }
        Ok(Self { passed_over: (passed_over, until), ..loaded.into_runner(run, from, run.tape.input_at(from)) })
    }

    /// What the next script will most likely be loaded with.
    pub fn load_inputs(&self) -> LoadInputs {
        let (generators, saved) = match self.mode() {
            ReloadMode::Keep => (self.birth_generators.clone(), &self.birth_saved),
            ReloadMode::Replay => (Generators::new(self.run.seed), &self.run.tape.opening.saved),
            _ => (Generators::new(self.run.seed), &self.saved),
        };
        LoadInputs {
            files: self.files().clone(),
            seed: self.run.seed,
            generators,
            params: self.params(),
            saved: saved.clone(),
        }
    }

    /// How other files take over from this runner.
    pub fn next_start(&self, files: Arc<Files>, mode: ReloadMode) -> Result<Start, Fault> {
        Ok(match mode {
            ReloadMode::Restart => Start::Fresh {
                files,
                params: self.params(),
                saved: self.saved.clone(),
                clock: self.clock,
                input: self.input(),
            },
            ReloadMode::Replay => Start::replay(&self.run, files, self.params(), self.clock),
            ReloadMode::Keep | ReloadMode::Off => {
                let live = Snapshot {
                    legacy: self.script.legacy()?,
                    scene: self.scene().clone(),
                    declared: self.declared.clone(),
                    params: self.params(),
                    input: self.input(),
                    drawing: self.script.host().drawing.borrow().clone(),
                    birth_generators: self.birth_generators.clone(),
                    saved: [self.birth_saved.clone(), self.saved.clone()],
                    clock: self.clock,
                    wants_restart: self.wants_restart,
                };
                Start::Merged { files, live: Arc::new(live) }
            }
        })
    }

    /// A whole reload on this thread: the new runner, how it started, and what changed.
    pub fn reloaded(&self, files: Arc<Files>) -> Result<(Self, Start, Vec<String>), Fault> {
        let loaded = Loaded::new(&self.run, LoadInputs { files: files.clone(), ..self.load_inputs() })?;
        let start = self.next_start(files, self.run.reload.unwrap_or(loaded.mode()))?;
        let (mut next, changes) = Self::start(&self.run, &start, Some(loaded))?;
        next.catch_up(start.present())?;
        Ok((next, start, changes))
    }
}
