//! The input of a whole run.

use crate::input::{Event, Input, recording};
use crate::scene::Params;
use crate::script::Saved;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Events in order of the run's clock, which unlike `world.tick` goes on through a restart.
#[derive(Default)]
pub struct Tape {
    events: RwLock<Vec<(u64, Event)>>,
    pub opening: Opening,
    /// The seed that the script has in use, which it may have chosen itself.
    seed: Mutex<Option<u64>>,
}

/// What a run starts with, besides its seed and params.
#[derive(Clone, Default)]
pub struct Opening {
    pub saved: Saved,
    /// What `seed = "random"` comes to. There is none if the run was given its seed.
    pub spare_seed: Option<u64>,
}

impl Tape {
    pub fn new(events: Vec<(u64, Event)>, opening: Opening) -> Self {
        Self { events: RwLock::new(events), opening, seed: Mutex::default() }
    }

    pub(super) fn note_seed(&self, seed: u64) {
        *self.seed.lock().unwrap_or_else(PoisonError::into_inner) = Some(seed);
    }

    fn read(&self) -> RwLockReadGuard<'_, Vec<(u64, Event)>> {
        self.events.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Vec<(u64, Event)>> {
        self.events.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The events of one tick. Those of tick 0 come with tick 1, except for params, which are set before loading.
    pub fn at(&self, clock: u64) -> Vec<Event> {
        let events = self.read();
        let start = if clock == 1 { 0 } else { events.partition_point(|(tick, _)| *tick < clock) };
        let due = events[start..].iter().take_while(|(tick, _)| *tick <= clock);
        due.filter(|event| !matches!(event, (0, Event::Set(_)))).map(|(_, event)| event.clone()).collect()
    }

    /// The params that are set up to and including a tick.
    pub fn sets(&self, until: u64) -> Vec<(String, String)> {
        let set = |(_, event): &(u64, Event)| if let Event::Set(set) = event { Some((**set).clone()) } else { None };
        self.read().iter().take_while(|(tick, _)| *tick <= until).filter_map(set).collect()
    }

    /// The pointer, and what is held, once the clock reads this.
    pub fn input_at(&self, clock: u64) -> Input {
        let mut input = Input::default();
        self.read()
            .iter()
            .take_while(|(tick, _)| *tick <= clock && clock > 0)
            .for_each(|(_, event)| input.apply(event));
        input.begin_tick();
        input
    }

    /// Has a playing of the tape restart when the clock reads this.
    pub fn restart_at(&self, clock: u64) {
        if !self.at(clock + 1).contains(&Event::Restart) {
            self.add(clock + 1, [Event::Restart]);
        }
    }

    pub fn first_params(&self) -> Params {
        let mut params = Params::default();
        self.sets(0).iter().for_each(|(name, typed)| params.preset(name, typed));
        params
    }

    pub fn add(&self, clock: u64, added: impl IntoIterator<Item = Event>) {
        let mut events = self.write();
        let end = events.partition_point(|(tick, _)| *tick <= clock);
        events.splice(end..end, added.into_iter().map(|event| (clock, event)));
    }

    pub fn cut_after(&self, clock: u64) {
        let mut events = self.write();
        let end = events.partition_point(|(tick, _)| *tick <= clock);
        events.truncate(end);
    }

    /// A copy up to `end`, with `sets` at `clock` in place of all later changes to the same params.
    pub fn supposing(&self, clock: u64, sets: Vec<Event>, end: u64) -> Self {
        let name = |event: &Event| if let Event::Set(set) = event { Some(set.0.clone()) } else { None };
        let (copy, names): (_, Vec<_>) = (self.copy_until(end), sets.iter().filter_map(name).collect());
        copy.write().retain(|(tick, event)| *tick < clock || name(event).is_none_or(|name| !names.contains(&name)));
        copy.add(clock, sets);
        copy
    }

    fn copy_until(&self, clock: u64) -> Self {
        Self::new(self.read().iter().take_while(|(tick, _)| *tick <= clock).cloned().collect(), self.opening.clone())
    }

    /// An input file that plays the run up to `end`.
    pub fn recording(&self, seed: u64, end: u64) -> String {
        let mut events = self.copy_until(end).events.into_inner().unwrap_or_default();
        // A headless run lasts until the last event, so one that does nothing marks the end.
        events.extend(events.last().is_none_or(|(tick, _)| *tick < end).then_some((end, Event::Wheel(0.0))));
        let seed = self.seed.lock().unwrap_or_else(PoisonError::into_inner).unwrap_or(seed);
        recording(seed, self.opening.saved.json(), &events)
    }
}
