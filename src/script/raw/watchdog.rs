//! Stops a script that runs too long.
//!
//! A standing hook halves Lua's speed. So none is set until time is up: then another thread trips the watchdog, and a
//! signal sets the hook on the coroutine that is running. Where there are no signals, the interpreter polls.

use super::heap;
use mlua::ffi;
use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// What the thread is doing, which decides how long it may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Idle,
    Load,
    Callback,
    Step,
}

impl Task {
    /// How long it may take, given the limit for a callback.
    pub fn limit(self, timeout: Duration) -> Duration {
        if self == Self::Load { 5 * timeout } else { timeout }
    }
}

/// The link between one thread that runs scripts and whoever watches it.
#[derive(Default)]
pub struct Watchdog {
    /// Counts the tasks begun.
    pulse: AtomicU64,
    task: AtomicU8,
    /// The pulse of the last task that must stop.
    tripped: AtomicU64,
    /// The number of the job that the tasks belong to. Every job below `first_wanted` must stop.
    job: AtomicU64,
    first_wanted: AtomicU64,
    /// If no other thread watches, the limit for a callback. Polls then trip the watchdog.
    own_timeout: Option<Duration>,
    #[cfg(has_signals)]
    thread: std::sync::Mutex<Option<usize>>,
}

/// A file's name within Lua, and a line.
pub type Place = ([u8; 64], usize);

thread_local! {
    /// The coroutine that runs now. The signal's handler reads it.
    static RUNNING: AtomicPtr<ffi::lua_State> = const { AtomicPtr::new(null_mut()) };
    static WATCHDOG: Cell<*const Watchdog> = const { Cell::new(null()) };
    static WANTS_COLLECTION: Cell<bool> = const { Cell::new(false) };
    static IS_FULL: Cell<bool> = const { Cell::new(false) };
    static PLACE: Cell<Option<Place>> = const { Cell::new(None) };
    /// The pulse at the last poll, and when that was first seen.
    static POLLED: Cell<Option<(u64, Instant)>> = const { Cell::new(None) };
    static PATTERN_STEPS: Cell<u8> = const { Cell::new(0) };
}

impl Watchdog {
    /// For a program with one thread.
    #[cfg(any(in_page, test))]
    pub fn timing_itself(timeout: Duration) -> Self {
        POLLED.set(None);
        Self { own_timeout: Some(timeout), ..Self::default() }
    }

    fn time_itself(&self) {
        let (Some(timeout), (task, pulse)) = (self.own_timeout, self.pulse()) else { return };
        match POLLED.get().filter(|(polled, _)| *polled == pulse) {
            Some((_, since)) if since.elapsed() > task.limit(timeout) => self.trip(pulse),
            Some(_) => {}
            None => POLLED.set(Some((pulse, Instant::now()))),
        }
    }

    /// Runs `work` on this thread, with every script in it under this watchdog.
    pub fn hold<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Held<'a>(#[cfg_attr(not(has_signals), expect(dead_code))] &'a Watchdog);
        impl Drop for Held<'_> {
            fn drop(&mut self) {
                WATCHDOG.set(null());
                #[cfg(has_signals)]
                self.0.thread.lock().iter_mut().for_each(|thread| **thread = None);
            }
        }
        #[cfg(has_signals)]
        self.thread.lock().iter_mut().for_each(|thread| **thread = Some(signal::prepare()));
        WATCHDOG.set(self);
        let _held = Held(self);
        begin(Task::Idle);
        work()
    }

    /// The task in hand, and a number that changes with each new one.
    pub fn pulse(&self) -> (Task, u64) {
        let pulse = self.pulse.load(Relaxed);
        ([Task::Idle, Task::Load, Task::Callback, Task::Step][usize::from(self.task.load(Relaxed))], pulse)
    }

    /// Stops every task up to that pulse.
    pub fn trip(&self, pulse: u64) {
        self.tripped.fetch_max(pulse, Relaxed);
        self.tug();
    }

    /// Stops every task of the jobs up to that number.
    pub fn cancel(&self, job: u64) {
        self.first_wanted.fetch_max(job + 1, Relaxed);
        self.tug();
    }

    fn tug(&self) {
        // The lock keeps the thread from ending meanwhile.
        #[cfg(has_signals)]
        self.thread.lock().iter().flat_map(|thread| **thread).for_each(signal::send);
    }
}

#[cfg(has_signals)]
mod signal {
    /// It is ignored by default, and nothing else here uses it.
    const SIGNAL: libc::c_int = libc::SIGURG;

    extern "C" fn handle(_: libc::c_int) {
        super::arm();
    }

    /// Installs the handler, and names this thread.
    pub fn prepare() -> usize {
        // SAFETY: the handler only calls `lua_sethook`, which Lua allows in one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (handle as *const () as usize, libc::SA_RESTART);
            libc::sigaction(SIGNAL, &action, std::ptr::null_mut());
            libc::pthread_self() as usize
        }
    }

    pub fn send(thread: usize) {
        // SAFETY: the caller knows that the thread is alive.
        unsafe { libc::pthread_kill(thread as libc::pthread_t, SIGNAL) };
    }
}

fn with_watchdog<T>(use_it: impl FnOnce(&Watchdog) -> T) -> Option<T> {
    // SAFETY: the pointer is set only while `hold` borrows the watchdog.
    unsafe { WATCHDOG.get().as_ref() }.map(use_it)
}

/// Starts the clock afresh for a task of this thread.
pub fn begin(task: Task) {
    with_watchdog(|watchdog| {
        watchdog.task.store(task as u8, Relaxed);
        watchdog.pulse.store(watchdog.pulse.load(Relaxed) + 1, Relaxed);
    });
}

pub fn begin_job(number: u64) {
    with_watchdog(|watchdog| watchdog.job.store(number, Relaxed));
    begin(Task::Idle);
}

/// Whether the job in hand is no longer wanted.
pub fn is_cancelled() -> bool {
    with_watchdog(|watchdog| watchdog.job.load(Relaxed) < watchdog.first_wanted.load(Relaxed)).unwrap_or(false)
}

/// Runs something that may wait on the outside world, such as a full pipe, without its time counting.
pub fn off_the_clock<T>(wait: impl FnOnce() -> T) -> T {
    let task = with_watchdog(|watchdog| watchdog.task.swap(Task::Idle as u8, Relaxed));
    let result = wait();
    with_watchdog(|watchdog| watchdog.task.store(task.unwrap_or_default(), Relaxed));
    result
}

/// Whether the task in hand has been told to stop.
pub fn is_pulled() -> bool {
    with_watchdog(|watchdog| watchdog.tripped.load(Relaxed) >= watchdog.pulse.load(Relaxed)).unwrap_or(false)
        || is_cancelled()
}

pub fn must_stop() -> bool {
    is_pulled() || IS_FULL.get()
}

/// Runs `work`, which calls into `state`. Also says whether Lua's memory filled up, and where it was stopped.
pub fn run<T>(state: *mut ffi::lua_State, work: impl FnOnce() -> T) -> (T, bool, Option<Place>) {
    RUNNING.with(|running| running.store(state, Relaxed));
    if is_pulled() {
        arm();
    }
    let result = work();
    RUNNING.with(|running| running.store(null_mut(), Relaxed));
    (result, IS_FULL.take(), PLACE.take())
}

fn arm() {
    let state = RUNNING.with(|running| running.load(Relaxed));
    if !state.is_null() {
        // SAFETY: a running coroutine is alive.
        unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1) };
    }
}

unsafe fn disarm(state: *mut ffi::lua_State) {
    // SAFETY: the caller has a live state.
    unsafe { ffi::lua_sethook(state, None, 0, 0) };
}

/// Does what a signal would. See `lua_config.h`.
#[unsafe(no_mangle)]
extern "C" fn carom_poll() {
    with_watchdog(Watchdog::time_itself);
    if must_stop() || WANTS_COLLECTION.get() {
        arm();
    }
}

/// Ends the match of a pattern once the script must stop. See `lua_config.h`.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn carom_poll_pattern() {
    if PATTERN_STEPS.replace(PATTERN_STEPS.get().wrapping_add(1)) != 0 {
        return;
    }
    carom_poll();
    let state = RUNNING.with(|running| running.load(Relaxed));
    if must_stop() && !state.is_null() {
        note_place();
        // SAFETY: the string library calls this on the running coroutine, only where it may raise an error itself.
        unsafe { ffi::luaL_error(state, c"the script was stopped".as_ptr()) };
    }
}

/// Has the memory looked at before the script's next instruction.
pub fn ask_for_collection() {
    WANTS_COLLECTION.set(true);
    arm();
}

/// Notes the innermost line of the user's own that is running.
pub fn note_place() {
    let state = RUNNING.with(|running| running.load(Relaxed));
    // SAFETY: neither call allocates, and `short_src` is always terminated.
    unsafe {
        let mut frame: ffi::lua_Debug = std::mem::zeroed();
        let mut level = 0;
        while !state.is_null() && level < 20 && ffi::lua_getstack(state, level, &mut frame) != 0 {
            ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut frame);
            if *frame.source as u8 == b'@' && frame.currentline > 0 {
                let (mut name, given) = ([0; 64], CStr::from_ptr(frame.short_src.as_ptr()).to_bytes());
                name.iter_mut().zip(given).for_each(|(letter, given)| *letter = *given);
                return PLACE.set(Some((name, frame.currentline as usize)));
            }
            level += 1;
        }
    }
}

/// Once the script must stop, this raises an error before every instruction, so `pcall` can't hold it.
unsafe extern "C-unwind" fn hook(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Lua calls this with a live state, and nothing here needs dropping when the error jumps out.
    unsafe {
        let was_stopped = IS_FULL.get() || PLACE.get().is_some();
        if WANTS_COLLECTION.take() && !IS_FULL.get() {
            IS_FULL.set(heap::is_full(state));
        }
        if !must_stop() {
            return disarm(state);
        }
        if !was_stopped {
            note_place();
        }
        ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1);
        ffi::lua_pushstring(state, c"the script was stopped".as_ptr());
        ffi::lua_error(state);
    }
}

/// `within(coroutine, function, ...)` calls a function that runs that coroutine's code, such as `resume`.
pub(super) unsafe extern "C-unwind" fn within(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: the coroutine stays on the stack while it is `RUNNING`, and the call is protected, so that it is put back.
    unsafe {
        let inner = ffi::lua_tothread(state, 1);
        RUNNING.with(|running| running.store(if inner.is_null() { state } else { inner }, Relaxed));
        let status = ffi::lua_pcall(state, ffi::lua_gettop(state) - 2, ffi::LUA_MULTRET, 0);
        RUNNING.with(|running| running.store(state, Relaxed));
        if must_stop() || WANTS_COLLECTION.get() {
            arm();
        }
        if status != ffi::LUA_OK {
            ffi::lua_error(state);
        }
        ffi::lua_gettop(state) - 1
    }
}
