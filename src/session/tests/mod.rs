//! A session with no window and no threads, whose time is what the test says.

mod editing;
mod errors;
mod saves;
mod time;

use super::*;
use crate::files::Source;
use crate::runner::{Runner, Start};
use crate::scene::ReloadMode;
use crate::script::Sink;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Mutex;

const TICK: Duration = Duration::from_nanos(16_666_667);
const WINDOW: DVec2 = DVec2::new(800.0, 600.0);

thread_local! {
    static STOPWATCH: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Each reading takes 10 ms, so a checkpoint is due about every eighth tick.
fn stopwatch() -> Duration {
    STOPWATCH.replace(STOPWATCH.get() + Duration::from_millis(10))
}

/// Runs one slice at each poll.
#[derive(Clone)]
struct Slices {
    owner: Rc<RefCell<RunnerOwner>>,
    count: Rc<Cell<u64>>,
    /// Whether the next call is to get stuck.
    sticks: Rc<Cell<bool>>,
}

impl Executor for Slices {
    fn call<T>(&mut self, work: impl FnOnce(&mut RunnerOwner) -> Result<T, Fault>) -> Result<T, Failed> {
        if self.sticks.take() {
            return Err(Failed { fault: Fault { message: "stuck".into(), ..Fault::default() }.into(), is_lost: true });
        }
        Ok(work(&mut self.owner.borrow_mut())?)
    }

    fn spawn<T: 'static>(
        &mut self,
        mut slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + 'static,
    ) -> Box<dyn Job<T>> {
        let Self { owner, count, .. } = self.clone();
        Box::new(move || {
            count.set(count.get() + 1);
            slice(&mut owner.borrow_mut())
        })
    }

    fn spawn_aside<T: 'static>(
        &mut self,
        mut slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + 'static,
    ) -> Box<dyn Job<T>> {
        let mut owner = RunnerOwner::new(stopwatch);
        Box::new(move || slice(&mut owner))
    }

    fn replace_owner(&mut self) {
        self.owner.replace(RunnerOwner::new(stopwatch));
    }
}

/// Someone at a session, whose scene is in a folder of its own.
struct User {
    session: Session<Slices>,
    slices: Slices,
    folder: tempfile::TempDir,
    source: Arc<Source>,
    now: Duration,
    /// All that was printed or warned of, and the effects that are not shows or ticks.
    said: Arc<Mutex<String>>,
    effects: Vec<Effect>,
}

impl User {
    fn opens(script: &str) -> Self {
        Self::opens_with(script, &[], None)
    }

    fn opens_with(script: &str, others: &[(&str, &[u8])], reload: Option<ReloadMode>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in others.iter().chain([&("scene.lua", script.as_bytes())]) {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        let (source, said) =
            (Arc::new(Source::on_disk(&folder.path().join("scene.lua"))), Arc::<Mutex<String>>::default());
        let log = said.clone();
        let sink: Sink = Arc::new(move |effect| {
            if let crate::script::Effect::Print(text) | crate::script::Effect::Warn(text) = effect {
                *log.lock().unwrap() += &String::from_utf8_lossy(text);
            }
        });
        let run = Run { seed: 1, reload, tape: Arc::default(), sink: Some(sink) };
        let setup = Setup {
            run,
            files: Files::new(source.clone()),
            input_end: None,
            last_tick: None,
            input_yields: false,
            editing: Editing::OnDisk,
        };
        let slices = Slices {
            owner: Rc::new(RefCell::new(RunnerOwner::new(stopwatch))),
            count: Rc::default(),
            sticks: Rc::default(),
        };
        let session = Session::new(setup, slices.clone(), Duration::ZERO);
        let mut user = Self { session, slices, folder, source, now: Duration::ZERO, said, effects: Vec::new() };
        user.waits().sends(Message::Sized(WINDOW));
        user
    }

    fn state(&self) -> &state::PlayerState {
        self.session.player.state()
    }

    fn clock(&self) -> u64 {
        self.state().status.as_ref().unwrap().clock
    }

    fn sends(&mut self, message: Message) -> &mut Self {
        self.session.handle(message, self.now);
        self
    }

    fn holds(&mut self, key: &str, is_down: bool) -> &mut Self {
        self.sends(Message::Key(Key::named(key).unwrap(), is_down))
    }

    fn presses(&mut self, key: &str) -> &mut Self {
        self.holds(key, true).holds(key, false)
    }

    fn obeys(&mut self, command: Command) -> &mut Self {
        self.session.obey(command, self.now);
        self
    }

    fn advances(&mut self, time: Duration) -> &mut Self {
        self.now += time;
        let effects = self.session.advance(self.now).into_iter();
        self.effects.extend(effects.filter(|effect| !matches!(effect, Effect::Show(_) | Effect::Ticked { .. })));
        self
    }

    /// Lets time pass until that many ticks have run, or the scene has stopped.
    fn plays(&mut self, ticks: u64) -> &mut Self {
        let end = self.waits().clock() + ticks;
        while self.clock() < end && self.state().is_playing() {
            self.advances(TICK);
        }
        self
    }

    /// Has the work in hand done, with no tick.
    fn waits(&mut self) -> &mut Self {
        self.session.player.follow(self.now);
        while self.session.busy_since().is_some() {
            self.session.player.follow(self.now);
        }
        let window = self.session.window.take();
        self.advances(Duration::ZERO).session.window = window;
        self
    }

    fn writes(&mut self, name: &str, text: &str) -> &mut Self {
        std::fs::write(self.folder.path().join(name), text).unwrap();
        self.sends(Message::Saved(Files::new(self.source.clone())))
    }

    fn saves(&mut self, script: &str) -> &mut Self {
        self.writes("scene.lua", script).waits()
    }

    fn goes_back_to(&mut self, clock: u64) -> &mut Self {
        self.obeys(Command::Seek(clock)).presses("f6").waits()
    }

    fn dump(&mut self) -> String {
        self.session.dump().unwrap()
    }

    fn take_said(&mut self) -> String {
        std::mem::take(&mut self.said.lock().unwrap())
    }

    /// The dump of a run with no session and no checkpoint, with the same input. Each version is saved at its clock.
    fn straight_dump(&self, versions: &[(u64, Arc<Files>)]) -> String {
        let run = self.state().setup.run.muted();
        let (mut runner, _) = Runner::start(&run, &Start::first(&run, versions[0].1.clone()), None).unwrap();
        for (clock, files) in &versions[1..] {
            runner.catch_up(*clock).unwrap();
            runner = runner.reloaded(files.clone()).unwrap().0;
        }
        runner.catch_up(self.clock()).unwrap();
        runner.scene().dump()
    }

    fn files(&self) -> Arc<Files> {
        self.state().status.as_ref().unwrap().files().clone()
    }
}
