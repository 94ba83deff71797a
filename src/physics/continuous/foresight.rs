//! Finds the first meeting of a pair on its present paths. It changes no body, so many pairs can be looked at at once.

use super::View;
use super::guard::gives_way;
use crate::geometry::Bounds;
use crate::physics::body::{BodyKind, BodySim, Owner, Traits, ball_law};
use crate::physics::broad::{Entry, GrowingIndex, ordered};
use crate::physics::collide::{ContactPoint, SweptShape, ball_impact, buried_impact, overlap, time_of_impact};
use crate::physics::contact::{Hit, PairState, Touch};
use crate::physics::memory::List;
use crate::physics::shape::Shape;
use crate::physics::tuning::{EXACT_IMPACT_BUDGET, GUARD_DEPTH, IMPACT_BUDGET, MARGIN};
use glam::{DVec2, Vec2};

#[derive(Clone, Copy)]
pub struct Meeting {
    pub pair: [u32; 2],
    /// Each body's count of bends when this was foreseen. If either has changed, it will not happen.
    pub bends: [u16; 2],
    pub contact: ContactPoint,
}

/// What is left of a body's path, as far as the first surface on it.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub slot: u32,
    pub span: [f64; 2],
    pub bounds: Bounds,
}

impl Stretch {
    #[inline]
    pub fn of(view: &View, slot: u32, span: [f64; 2]) -> Self {
        Self { slot, span, bounds: view.sims[slot as usize].swept_bounds(&view.space.body(slot).shape, span) }
    }
}

/// What one task has foreseen, and its buffers.
#[derive(Default)]
pub struct Foresight {
    /// Each has a key: the bits of its time, which sort as it does, and the pair's serials, which break ties.
    pub meetings: Vec<(u128, Meeting)>,
    /// With this many, it foresees only meetings with fixed things.
    pub most_meetings: usize,
    /// Those of the pairs that sense each other from the start.
    pub touches: Vec<Touch>,
    pub hits: Vec<Hit>,
    found: Vec<ContactPoint>,
    nearby: Vec<u32>,
}

/// Whether a body's velocity is the continuous stage's to change.
#[inline]
fn is_in_flight(sim: &BodySim) -> bool {
    let is_supported = if sim.is_asleep() { sim.is_constrained() } else { sim.owner != Owner::Flight };
    !sim.is_free()
        || (!is_supported && sim.bends < if sim.has(Traits::EXACT) { EXACT_IMPACT_BUDGET } else { IMPACT_BUDGET })
}

#[inline]
pub fn is_impact(a: &BodySim, b: &BodySim) -> bool {
    is_in_flight(a) && is_in_flight(b) && (a.is_free() || b.is_free())
}

#[inline]
pub fn is_by_law(a: &BodySim, b: &BodySim) -> bool {
    ball_law::governs(a, b) && matches!(a.owner, Owner::Flight | Owner::Guard)
}

/// Whether the two are balls that surely don't meet within the span. Most pairs in flight don't, and this tells so with
/// one branch.
#[inline(always)]
fn are_balls_that_miss(a: &BodySim, b: &BodySim, [start, end]: [f64; 2]) -> bool {
    let are_plain = (a.traits & b.traits).contains(Traits::ROUND)
        & !(a.traits | b.traits).contains(Traits::SENSOR)
        & a.is_free()
        & b.is_free();
    let offset = a.sweep.centre_at(start) - b.sweep.centre_at(start);
    let drift = (a.sweep.path - b.sweep.path) * (end - start);
    let (toward, speed_squared) = (-offset.dot(drift), drift.length_squared());
    let radius_squared = 1.000_001 * (a.radius + b.radius).powi(2);
    let passes_wide = offset.perp_dot(drift).powi(2) > radius_squared * speed_squared;
    let falls_short = (toward > speed_squared) & ((offset + drift).length_squared() > radius_squared);
    are_plain & ((toward < 0.0) | passes_wide | falls_short)
}

impl Foresight {
    /// Looks at pairs through the whole tick.
    pub fn look_at(&mut self, view: &View, pairs: &[(u32, u32)]) {
        for (index, &(a, b)) in pairs.iter().enumerate() {
            if let Some(&(a, b)) = pairs.get(index + 8) {
                view.sims[a as usize].prefetch();
                view.sims[b as usize].prefetch();
            }
            if !are_balls_that_miss(&view.sims[a as usize], &view.sims[b as usize], [0.0, 1.0]) {
                self.foresee(view, a, b, [0.0, 1.0]);
            }
        }
    }

    /// Finds those of these bodies that a solver has sent out of their boxes, and their meetings with surfaces. Each is
    /// listed with the time of the first.
    pub fn find_strays(&mut self, view: &View, slots: &[u32], strays: &mut List<(u32, f64)>) {
        for &slot in slots {
            let sim = &view.sims[slot as usize];
            // Its box has a margin, and the guard has nothing to do until it is this far beyond that.
            let (depth, travel) =
                (GUARD_DEPTH * f64::from(sim.size), sim.sweep.path.abs().max_element() + sim.rim_speed());
            let bounds = || sim.swept_bounds(&view.space.body(slot).shape, [0.0, 1.0]).grown(-depth);
            if sim.owner != Owner::Flight
                && travel > depth
                && !Entry::of_corners(sim.fat_box, 0).encloses(&Entry::new(&bounds(), 0))
            {
                let stretch = self.look_for_surfaces(view, slot, crate::physics::NONE, 0.0);
                strays.push((slot, stretch.span[1]));
            }
        }
    }

    /// Foresees a body's meetings from `time` on with what stands still, other than `except`.
    #[inline]
    pub fn look_for_surfaces(&mut self, view: &View, slot: u32, except: u32, time: f64) -> Stretch {
        let (space, sim, mut nearby) = (view.space, &view.sims[slot as usize], std::mem::take(&mut self.nearby));
        let (shape, span) = (&space.body(slot).shape, [time, 1.0]);
        let bounds = sim.swept_bounds(shape, span);
        nearby.clear();
        if !view.room.encloses(&bounds) {
            space.visit_sides(&bounds, |other| nearby.push(other));
        }
        space.visit_fixed(&bounds, |other| nearby.push(other));
        // The path ends at the first surface on it, which spares a very fast body from meeting everything beyond.
        let mut end = 1.0f64;
        for &other in &nearby {
            if other != except && !space.pass_through(view.sims, slot, other) {
                end = self.foresee(view, slot, other, span).map_or(end, |time| time.min(end));
            }
        }
        self.nearby = nearby;
        if end < 1.0 { Stretch::of(view, slot, [time, end]) } else { Stretch { slot, span, bounds } }
    }

    /// Foresees its meetings with all else but `except`.
    #[inline]
    pub fn look_for_bodies(
        &mut self,
        view: &View,
        index: &GrowingIndex,
        Stretch { slot, span, bounds }: Stretch,
        except: u32,
    ) {
        let (sims, mut nearby) = (view.sims, std::mem::take(&mut self.nearby));
        nearby.clear();
        index.visit(&Entry::new(&bounds, slot), |other| {
            sims[other as usize].prefetch();
            nearby.push(other);
        });
        view.space.still.free.visit(&bounds, |other| nearby.push(other));
        nearby.retain(|&other| {
            other != slot && other != except && !are_balls_that_miss(&sims[slot as usize], &sims[other as usize], span)
        });
        nearby.sort_unstable();
        nearby.dedup();
        for &other in &nearby {
            if !view.space.pass_through(sims, slot, other) {
                let (a, b) = ordered(sims, slot, other);
                self.foresee(view, a, b, span);
            }
        }
        self.nearby = nearby;
    }

    /// Notes the pair's first meeting within the span. Gives its time, unless they only sense each other.
    #[inline]
    fn foresee(&mut self, view: &View, a: u32, b: u32, span: [f64; 2]) -> Option<f64> {
        let space = view.space;
        let senses = space.only_senses(view.sims, a, b);
        let is_carried = view.sims[a as usize].kind == BodyKind::Held && view.sims[b as usize].is_fixed();
        let overlaps = (senses || is_carried) && span[0] == 0.0 && self.sense_overlap(view, a, b, !senses);
        if overlaps && senses {
            return None;
        }
        let (first, second) = (&view.sims[a as usize], &view.sims[b as usize]);
        let size = f64::from(first.size_with(second));
        let depth = if senses || is_by_law(first, second) || is_impact(first, second) {
            0.0
        } else if needs_guard(first, second) {
            GUARD_DEPTH * size
        } else {
            return None;
        };
        if self.meetings.len() >= self.most_meetings && !second.is_fixed() {
            return None;
        }
        let (time, contact) = if depth > 0.0 && view.buried.binary_search(&(a, b)).is_ok() {
            buried_impact(space.swept(view.sims, a), space.swept(view.sims, b), span, &mut self.found)
        } else if (first.traits & second.traits).contains(Traits::ROUND) && !second.has(Traits::ONE_WAY) {
            // Their shapes are told by the sims, which spares fetching the bodies.
            let shapes = [first, second].map(|sim| Shape::Circle(sim.radius));
            let swept = |shape, sweep| SweptShape { shape, sweep };
            ball_impact(swept(&shapes[0], &first.sweep), swept(&shapes[1], &second.sweep), span, depth)
        } else {
            let (own, other) = (space.swept(view.sims, a), space.swept(view.sims, b));
            space.with_cover(view.sims, a, b, |cover| {
                time_of_impact(own, other, span, depth, cover.filter(|_| !senses), &mut self.found)
            })
        }?;
        let key = u128::from(time.abs().to_bits()) << 64 | u128::from(first.serial) << 32 | u128::from(second.serial);
        self.meetings.push((key, Meeting { pair: [a, b], bends: [first.bends, second.bends], contact }));
        (!senses).then_some(time)
    }

    /// Records a pair that overlaps at the start of the tick, or with `is_near_enough` one that touches. Says whether it does.
    fn sense_overlap(&mut self, view: &View, a: u32, b: u32, is_near_enough: bool) -> bool {
        let (first, second) = (&view.sims[a as usize], &view.sims[b as usize]);
        let (here, there) = (view.space.swept(view.sims, a).at(0.0), view.space.swept(view.sims, b).at(0.0));
        if !overlap(here, there, if is_near_enough { MARGIN * f64::from(first.size_with(second)) } else { 0.0 }) {
            return false;
        }
        let normal = there.nearest(here.pose.pos, f64::INFINITY).map_or(DVec2::NEG_Y, |nearest| nearest.normal);
        let point = here
            .nearest(here.pose.pos - normal * first.radius, f64::INFINITY)
            .map_or(here.pose.pos, |nearest| nearest.point);
        let speed = (second.sweep.path - first.sweep.path).dot(normal).max(0.0);
        let colliders = [here, there].map(|placed| placed.collider_at(point));
        let hit = Hit { speed, colliders, ..Hit::at([a, b], &ContactPoint::plain(point, normal, 0.0), 0.0) };
        view.record(&mut self.touches, &mut self.hits, hit, PairState::Sensing);
        true
    }
}

/// Whether a pair that can't have an impact may need its paths kept apart.
#[inline]
fn needs_guard(a: &BodySim, b: &BodySim) -> bool {
    // The direct solver has followed its bodies among each other and among the fixed things, and the hand has gone
    // round those that stand still.
    let is_followed = |sim: &BodySim, other: &BodySim| {
        let is_solved =
            sim.owner == Owner::Direct && (!other.is_free() || (other.island == sim.island && other.is_awake()));
        let is_steered = sim.kind == BodyKind::Held && other.is_asleep() && other.is_fixed();
        (is_solved || is_steered) && sim.bends == 0 && other.bends == 0
    };
    // Two that are both being moved out of overlaps would only get in each other's way.
    let are_parting = a.shifted != Vec2::ZERO && b.shifted != Vec2::ZERO;
    (gives_way(a, b) || gives_way(b, a)) && !is_followed(a, b) && !is_followed(b, a) && !are_parting
}
