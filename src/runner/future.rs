//! Going back to a past tick, and on from there. All of it is silent, and leaves the live runner alone.

use super::{Run, Runner, Start};
use crate::files::Files;
use crate::input::Event;
use crate::script::Fault;
use glam::Vec2;
use std::sync::Arc;

/// Three seconds.
pub const TICKS_AHEAD: u64 = 180;

/// The runner as it was at `clock`, under the `newest` files. If those are new to it, also how they took over.
pub fn revisit(
    run: &Run,
    start: &Start,
    clock: u64,
    newest: &Arc<Files>,
    progress: &dyn Fn(u64),
) -> Result<(Runner, Option<Start>), Fault> {
    let (mut runner, _) = Runner::start(&run.muted(), start, None)?;
    runner.catch_up(clock, &mut |runner, _| progress(runner.clock))?;
    let mut takeover = None;
    if !Arc::ptr_eq(runner.files(), newest) {
        let (next, start, _) = runner.reloaded(newest.clone())?;
        (runner, takeover) = (next, Some(start));
    }
    runner.take_quit();
    runner.set_sink(run.sink.clone());
    Ok((runner, takeover))
}

/// Where the bodies are on each tick after `clock`, if no input comes but `next`. An error ends the list early.
pub fn foresee(
    run: &Run,
    start: &Start,
    (clock, next): (u64, Vec<Event>),
    newest: &Arc<Files>,
    progress: &dyn Fn(u64),
) -> Result<Vec<Vec<(u32, Vec2)>>, Fault> {
    let run = Run { tape: Arc::new(run.tape.copy_until(clock)), ..run.muted() };
    run.tape.add(clock + 1, next);
    let (mut runner, _) = revisit(&run, start, clock, newest, progress)?;
    let mut places = vec![runner.places()];
    while runner.clock < clock + TICKS_AHEAD && !runner.wants_restart && runner.tick(&mut |_| {}).is_ok() {
        progress(runner.clock);
        places.push(runner.places());
    }
    Ok(places)
}
