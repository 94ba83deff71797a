//! When ticks are due: 60 a second at a speed of 1, whatever the frame rate.

use std::time::Duration;

/// The most that is caught up after a delay. The rest of the lost time is let go.
const MOST_DEBT: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Pacer {
    next_tick: Duration,
}

impl Pacer {
    /// Whether to run a tick now. `speed` is `None` while ticks can't run.
    pub fn is_due(&mut self, speed: Option<f64>, now: Duration) -> bool {
        let period = speed.map(|speed| Duration::from_secs_f64(1.0 / 60.0 / speed));
        let is_due = period.is_some() && now >= self.next_tick;
        self.next_tick = match period {
            Some(period) if is_due => (self.next_tick + period).max(now.saturating_sub(MOST_DEBT)),
            Some(period) => self.next_tick.min(now + period),
            // A reload takes less than a tick, and shouldn't make the next one come early or late.
            None => self.next_tick.max(now),
        };
        is_due
    }

    pub fn until_tick(&self, now: Duration) -> Duration {
        self.next_tick.saturating_sub(now)
    }
}
