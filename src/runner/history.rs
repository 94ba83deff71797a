//! The recent past: a moment for each tick, to look at, and the start of each script. It also decides which checkpoints stay.

use super::{Moment, Sizes, Start};
use std::collections::VecDeque;
use std::sync::Arc;

/// An estimate, so it leaves room below the 256 MiB that history may really take.
pub(super) const MOST_BYTES: usize = 200 << 20;
/// Five minutes.
const MOST_MOMENTS: usize = 18_000;
const MOST_STARTS: usize = 20;

#[derive(Default)]
pub struct History {
    /// In order of clock, each with its size.
    moments: VecDeque<(Arc<Moment>, usize)>,
    /// The first is no later than the first moment.
    starts: VecDeque<(Start, usize)>,
    /// Their clocks and sizes. They are kept where the runner is, which drops those that `oldest` has passed.
    checkpoints: VecDeque<(u64, usize)>,
    bytes: usize,
}

impl History {
    /// It replaces any moment at its clock.
    pub fn add(&mut self, moment: Arc<Moment>) {
        while let Some((_, bytes)) = self.moments.pop_back_if(|(last, _)| last.clock >= moment.clock) {
            self.bytes -= bytes;
        }
        let frame = moment.frame.bytes_apart_from(self.newest().map(|last| &*last.frame));
        let bytes =
            frame + size_of::<Moment>() + size_of_val(&moment.plots[..]) + size_of_val(&moment.places[..]) + 128;
        self.bytes += bytes;
        self.moments.push_back((moment, bytes));
        self.trim();
    }

    pub fn add_start(&mut self, start: Start) {
        while let Some((_, bytes)) = self.starts.pop_back_if(|(last, _)| last.clock() >= start.clock()) {
            self.bytes -= bytes;
        }
        let files = self.starts.back().map_or(0, |(last, _)| last.files().bytes_apart_from(start.files()));
        let bytes = start.bytes() + files;
        self.bytes += bytes;
        self.starts.push_back((start, bytes));
    }

    /// Takes in a new present, with its script's start if that is new. A replay brings a history of its own.
    pub fn take_in(&mut self, replayed: Option<History>, start: Option<Start>, mut moment: Moment) {
        match replayed {
            Some(replayed) => *self = replayed,
            None => start.into_iter().for_each(|start| self.add_start(start)),
        }
        // The new runner has not run this tick, so it has plotted nothing.
        moment.plots =
            self.newest().filter(|it| it.clock == moment.clock).map(|it| it.plots.clone()).unwrap_or_default();
        self.add(Arc::new(moment));
    }

    pub fn set_checkpoints(&mut self, sizes: Sizes) {
        self.bytes -= self.checkpoints.iter().map(|(_, bytes)| bytes).sum::<usize>();
        self.bytes += sizes.iter().map(|(_, bytes)| bytes).sum::<usize>();
        self.checkpoints = sizes.into();
    }

    fn trim(&mut self) {
        while let Some((oldest, bytes)) = self.moments.front() {
            if self.starts.get(1).is_some_and(|(second, _)| second.clock() <= oldest.clock) {
                self.bytes -= self.starts.pop_front().map_or(0, |(_, bytes)| bytes);
            } else if self.checkpoints.get(1).is_some_and(|(second, _)| *second <= oldest.clock) {
                self.bytes -= self.checkpoints.pop_front().map_or(0, |(_, bytes)| bytes);
            } else if self.moments.len() > 1 && self.is_over_a_cap() {
                self.bytes -= bytes;
                self.moments.pop_front();
            } else {
                break;
            }
        }
    }

    fn is_over_a_cap(&self) -> bool {
        self.bytes > MOST_BYTES || self.moments.len() > MOST_MOMENTS || self.starts.len() > MOST_STARTS
    }

    pub fn cut_after(&mut self, clock: u64) {
        while let Some((_, bytes)) = self.moments.pop_back_if(|(last, _)| last.clock > clock) {
            self.bytes -= bytes;
        }
        while let Some((_, bytes)) = self.starts.pop_back_if(|(last, _)| last.clock() > clock) {
            self.bytes -= bytes;
        }
    }

    pub fn newest(&self) -> Option<&Arc<Moment>> {
        self.moments.back().map(|(moment, _)| moment)
    }

    /// The first clock that can be gone back to.
    pub fn oldest(&self) -> u64 {
        self.span().map_or(0, |(first, _)| first)
    }

    /// The first clock that can be gone back to, and the last.
    pub fn span(&self) -> Option<(u64, u64)> {
        Some((self.moments.front()?.0.clock, self.newest()?.clock))
    }

    /// The moments up to and including `clock`, newest first.
    pub fn back_from(&self, clock: u64) -> impl Iterator<Item = &Arc<Moment>> + Clone {
        self.moments
            .range(..self.moments.partition_point(|(moment, _)| moment.clock <= clock))
            .rev()
            .map(|(moment, _)| moment)
    }

    /// The start from which the run came to `clock`.
    pub fn start_before(&self, clock: u64) -> Option<&Start> {
        self.starts.iter().rev().map(|(start, _)| start).find(|start| start.clock() <= clock)
    }

    /// When each reload was.
    pub fn reloads(&self) -> impl Iterator<Item = u64> {
        self.starts.iter().map(|(start, _)| start.present()).filter(|clock| *clock > 0)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
