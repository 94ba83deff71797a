//! When a timer rings, and how far a tween has got. What they call and change is in Lua, which keeps it as their `data`.

use super::{Field, Id, Kind, Props, Scene, Value};
use std::f64::consts::TAU;

pub const EASES: &[&str] = &["linear", "in", "out", "in_out", "back", "bounce", "elastic"];

/// What a tick brings a timer or a tween.
pub struct Due {
    /// For a tween, how far from its start to its end it is. Some eases go beyond 1.
    pub share: Option<f64>,
    pub rings: bool,
    pub is_last: bool,
}

pub(super) fn check_timer(props: &Props) -> Result<(), String> {
    let is_set = props.get(Field::After).or(props.get(Field::Every)).is_some();
    is_set.then_some(()).ok_or("Timer needs after or every, a number of ticks".into())
}

fn eased(name: &[u8], t: f64) -> f64 {
    let left = 1.0 - t;
    match name {
        _ if t >= 1.0 => 1.0,
        b"in" => t * t,
        b"out" => 1.0 - left * left,
        b"in_out" => t * t * (3.0 - 2.0 * t),
        // It overshoots by a tenth.
        b"back" => 1.0 - left * left * (2.7 * left - 1.7),
        // A fall and then three hops, each half as long and a quarter as high as the last.
        b"bounce" => {
            let hops = [(1.0, 0.0, 1.0), (2.0, 1.5, 0.5), (2.5, 2.25, 0.25), (2.75, 2.625, 0.125)];
            let (_, top, half) = hops.into_iter().find(|(end, ..)| 2.75 * t < *end).unwrap_or(hops[3]);
            1.0 - (half * half - (2.75 * t - top) * (2.75 * t - top))
        }
        b"elastic" => 1.0 - left * left * left * libm::cos(3.0 * TAU * t),
        _ => t,
    }
}

impl Scene {
    /// In order of creation.
    pub fn timers(&self) -> Vec<Id> {
        self.timed
            .iter()
            .copied()
            .filter(|id| matches!(self.in_slot(id.slot).kind, Kind::Timer | Kind::Tween))
            .collect()
    }

    /// Counts a tick. Gives nothing for one that is gone or stands still.
    pub fn count_tick(&mut self, id: Id) -> Option<Due> {
        let (object, is_paused) = (self.object(id)?, self.setting(Kind::World, Field::Paused).is_true());
        let is = |field| self.resolve(object, field).is_true();
        if !is(Field::Active) || (is_paused && is(Field::Pausable)) {
            return None;
        }
        let mut elapsed = self.number(object, Field::Elapsed) + 1.0;
        let due = if object.kind == Kind::Tween {
            let (ticks, ease) = (self.number(object, Field::Ticks), self.resolve(object, Field::Ease));
            Due {
                share: Some(eased(ease.as_text()?, elapsed / ticks)),
                rings: elapsed >= ticks,
                is_last: elapsed >= ticks,
            }
        } else {
            let [after, every] = [Field::After, Field::Every].map(|field| object.props.number(field));
            let wait = if is(Field::HasRung) { every.or(after) } else { after.or(every) }?;
            let rings = elapsed >= wait;
            // A fraction of a tick is carried over, so that a beat of 2.5 keeps time.
            elapsed = if rings { (elapsed - wait).fract() } else { elapsed };
            Due { share: None, rings, is_last: rings && every.is_none() }
        };
        let props = &mut self.in_slot_mut(id.slot).props;
        props.set(Field::Elapsed, super::access::whole_if_possible(elapsed));
        due.rings.then(|| props.set(Field::HasRung, Value::Bool(true)));
        Some(due)
    }
}

#[cfg(test)]
#[test]
fn every_ease_goes_from_0_to_1_without_a_jump() {
    for name in EASES {
        let shares: Vec<_> = (0..=1000).map(|step| eased(name.as_bytes(), f64::from(step) / 1000.0)).collect();
        assert!(shares[0].abs() < 1e-12 && shares.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.02), "{name}");
        assert_eq!(shares.iter().any(|share| *share > 1.01), ["back", "elastic"].contains(name), "{name}");
    }
}
