//! What a strike does to the velocities and paths of the bodies that it reaches.

use crate::physics::body::limited;
use crate::physics::body::sim::{self, BodySim, Flags};
use crate::physics::collide::time_of_impact::GUARD_DEPTH;
use crate::physics::continuous::impulse::{Party, Strike, motions};
use crate::physics::joint::linkage::Linkage;
use crate::physics::shape::{ContactPoint, Side};
use crate::physics::{Hit, TOP_SPEED, TOP_SPIN, World};
use glam::{DMat3, DVec2, DVec3};

/// After this many impacts in a tick a body stops bouncing. After twice as many it keeps pace with what it hit.
pub const MOST_BOUNCES: u16 = 48;
/// After this many lossy impacts with free bodies in a tick, a body is in a crowd and the solver takes over.
const MOST_JOSTLES: u8 = 5;
/// With this share of a tick's curving for each impact so far, a turning shape hops about 7 times in a tick.
const LIFT: f64 = 0.02;

/// Whether an impact with `other` changes the body's path. One that is hemmed in keeps its path and takes only the
/// velocity, for the solver to pass on in the next tick. Nothing stands up to a surface.
#[inline]
pub fn gives_way(mover: &BodySim, other: &BodySim) -> bool {
    match other.is(Flags::FIXED) {
        true => {
            !mover.is(Flags::FIXED | Flags::ASLEEP)
                && (!mover.is(Flags::CRUSHED) || (other.sweep.path, other.sweep.turn) == (DVec2::ZERO, 0.0))
        }
        false => mover.is_free() && !mover.is_hemmed_in(),
    }
}

/// Step 6 of the ball's law. Says whether the ball rebounds.
pub fn bounce_by_law(world: &mut World, side: Side, hit: &mut Hit) -> bool {
    let (ball, wall) = (&world.bodies[hit.a as usize], &world.bodies[hit.b as usize]);
    let (mover, axis, inward) = (&mut world.sims[hit.a as usize], side.axis(), side.normal()[side.axis()]);
    hit.speed = (-mover.vel[axis] * inward).max(0.0);
    let rebound = hit.speed * if wall.owns_bounce { wall.bounce } else { ball.bounce };
    let rebound = if rebound > -ball.gravity[axis] * inward { rebound } else { 0.0 };
    if hit.speed > 0.0 {
        mover.vel[axis] = rebound * inward + 0.0;
    }
    (mover.sweep.centre[axis], mover.sweep.path[axis]) = (wall.pos[axis] + inward * mover.reach, 0.0);
    (mover.impacts, mover.backing) = (mover.impacts + 1, side.normal().as_vec2());
    hit.impulse = (hit.speed + rebound) * ball.mass;
    rebound > 0.0
}

/// Bounces two bodies at `touches`, and bends their paths. Says whether they rebound.
/// It adds to `jolted` the other bodies whose paths it bends.
pub fn bounce(world: &mut World, touches: &[ContactPoint], hit: &mut Hit, jolted: &mut Vec<u32>) -> bool {
    let (slots, time) = ([hit.a as usize, hit.b as usize], hit.time);
    let (first, second) = (&world.sims[slots[0]], &world.sims[slots[1]]);
    let mut after = [party_of(first, time), party_of(second, time)];
    let (before, mut strike) = (motions(&after), Strike::new(&after, touches));

    let lags = [first.lag(time), second.lag(time)];
    let is_backed =
        [back_up(first, second, hit.normal, &mut after[0]), back_up(second, first, -hit.normal, &mut after[1])];
    let held = motions(&after);
    (0..2).for_each(|side| after[side].motion += lags[side]);
    hit.speed = strike.approach(&after).max(0.0);
    let is_fast = hit.speed > f64::from(first.calm.max(second.calm));
    let mut linkages = [None, None];
    if is_fast && (first.flags | second.flags).contains(Flags::JOINTED) {
        let blow = hit.normal * hit.speed / f64::from(first.inv_mass + second.inv_mass);
        for (side, blow) in [(0, blow), (1, -blow)] {
            let blow = blow.extend((hit.point - after[side].centre).perp_dot(blow));
            linkages[side] = world.linkage(slots[side] as u32, slots[1 - side] as u32, time, blow);
            if let Some(Linkage(members)) = &linkages[side] {
                after[side].lightness = members[0].1;
            }
        }
    }
    let Ok([first, second]) = world.sims.get_disjoint_mut(slots) else { return false };
    let (bounciness, is_tired) =
        (f64::from(sim::bounce(first, second)), first.impacts.max(second.impacts) >= MOST_BOUNCES);
    // What is caught in a crowd would be thrown back into others that no longer give way.
    let is_caught = first.jostles >= MOST_JOSTLES && second.is(Flags::ASLEEP) && second.is(Flags::FIXED);
    let rebounds = is_fast && bounciness > 0.0 && (!is_tired || bounciness == 1.0) && !is_caught;
    if rebounds {
        hit.impulse = strike.resolve(&mut after, bounciness);
        (0..2).for_each(|side| after[side].motion -= lags[side]);
    } else {
        [after[0].motion, after[1].motion] = held;
        hit.impulse = strike.resolve(&mut after, 0.0);
    }
    strike.rub(&mut after, touches, sim::grip(first, second).into());

    if bounciness > 1.0 {
        for party in after.iter_mut().filter(|party| party.lightness != DMat3::ZERO) {
            party.motion =
                limited(party.motion.truncate(), TOP_SPEED).extend(party.motion.z.clamp(-TOP_SPIN, TOP_SPIN));
        }
    }

    let gives = [gives_way(first, second), gives_way(second, first)];
    let is_jostle = first.is_free() && second.is_free() && bounciness < 1.0;
    let sims = [first, second];
    // The paths take the same change, and whatever more it needs for them to stop closing.
    let path = |side: usize| {
        // Sliding alone can't clear a path that doesn't give way, short of a boundless speed.
        let slides = is_backed[side] && gives[1 - side];
        let lightness = if slides { after[side].lightness } else { Party::lightness_of(sims[side]) };
        path_of(sims[side], lightness, gives[side].then(|| after[side].motion - before[side]), time)
    };
    let mut paths = [path(0), path(1)];
    let lift = lift(sims[0], sims[1], touches, time);
    if strike.approach(&paths) > -lift {
        strike.part(&mut paths, lift);
    }
    let is_wall = [is_backed[0], is_backed[1] || (sims[1].is(Flags::FIXED) && before[1] == DVec3::ZERO)];
    for (side, mover) in sims.into_iter().enumerate() {
        if is_wall[1 - side] {
            mover.backing = hit.normal.as_vec2() * [1.0, -1.0][side];
        }
        if mover.is_free() {
            (mover.vel, mover.spin) = (after[side].motion.truncate(), after[side].motion.z);
        }
        if gives[side] {
            // A path that went on in another direction would tear it from its pin.
            let is_stopped = mover.is(Flags::ANCHORED) && paths[1 - side].motion == DVec3::ZERO;
            let is_carried = (is_stopped || mover.impacts >= 2 * MOST_BOUNCES) && !gives[1 - side];
            let motion =
                if is_carried { paths[1 - side].carrying(paths[side].centre, 1.0 - time) } else { paths[side].motion };
            mover.bend(time, motion.truncate(), motion.z);
            count_impact(mover, is_jostle, gives[1 - side], bounciness);
        } else if mover.is(Flags::ASLEEP) && mover.is_free() {
            world.sleepers.struck.push(slots[side] as u32);
        }
    }
    for side in 0..2 {
        if let Some(linkage) = &linkages[side] {
            jolt(world, linkage, after[side].taken, gives[side].then_some(time), jolted);
        }
    }
    rebounds
}

#[inline(always)]
fn party_of(mover: &BodySim, time: f64) -> Party {
    Party {
        motion: if mover.is_free() { mover.vel.extend(mover.spin) } else { mover.sweep.path.extend(mover.sweep.turn) },
        lightness: Party::lightness_of(mover),
        taken: DVec3::ZERO,
        centre: mover.sweep.centre_at(time),
        is_round: mover.is(Flags::CIRCLE),
    }
}

/// A body's path as a party to a strike, after `change`. With none it doesn't give way.
#[inline(always)]
fn path_of(mover: &BodySim, lightness: DMat3, change: Option<DVec3>, time: f64) -> Party {
    let lightness = match change {
        None => DMat3::ZERO,
        Some(_) if mover.is_free() => lightness,
        Some(_) => DMat3::from_diagonal(DVec3::new(1.0, 1.0, 0.0)),
    };
    Party {
        motion: mover.sweep.path.extend(mover.sweep.turn) + change.unwrap_or_default(),
        lightness,
        ..party_of(mover, time)
    }
}

/// Counts a strike that has bent a body's path. Too many show that it is in a crowd, or crushed.
#[inline(always)]
fn count_impact(mover: &mut BodySim, is_jostle: bool, other_gives: bool, bounciness: f64) {
    mover.flags |= Flags::DEFLECTED;
    mover.impacts += 1;
    mover.jostles = mover.jostles.saturating_add(is_jostle.into());
    let is_spent = mover.impacts > if bounciness == 1.0 { 2 * MOST_BOUNCES } else { MOST_BOUNCES };
    mover.flags.set(Flags::CRUSHED, mover.impacts >= 2 * MOST_BOUNCES + 16);
    if mover.jostles >= MOST_JOSTLES || (is_jostle && !other_gives) || is_spent {
        mover.flags |= Flags::LOADED;
    }
}

/// Hands the impulse that a linkage's first member has `taken` on to the others, and bends their paths at `time`.
fn jolt(world: &mut World, Linkage(members): &Linkage, taken: DVec3, time: Option<f64>, jolted: &mut Vec<u32>) {
    for (slot, effect) in &members[1..] {
        let (mover, change) = (&mut world.sims[*slot as usize], effect * taken);
        (mover.vel, mover.spin) = (mover.vel + change.truncate(), mover.spin + change.z);
        if let Some(time) = time.filter(|_| mover.impacts < MOST_BOUNCES) {
            mover.bend(time, mover.sweep.path + change.truncate(), mover.sweep.turn + change.z);
            mover.flags |= Flags::DEFLECTED;
            mover.impacts += 1;
            jolted.push(*slot);
        }
    }
}

/// A light body that is driven against what stands behind it would rattle there for more strikes than a tick has, and
/// the heavy one would go on through it. So it stops, and can only slide along its backing. Says whether that is so.
#[inline]
fn back_up(light: &BodySim, heavy: &BodySim, normal: DVec2, party: &mut Party) -> bool {
    let backing = light.backing.as_dvec2();
    let is_backed =
        light.jostles >= 2 && heavy.is_free() && light.inv_mass > 4.0 * heavy.inv_mass && normal.dot(backing) < -0.5;
    if is_backed {
        let along = backing.perp().extend(0.0);
        party.motion = along * along.dot(party.motion) + DVec3::Z * if party.is_round { party.motion.z } else { 0.0 };
        party.lightness = DMat3::from_cols(along * along.x, along * along.y, DVec3::ZERO) * f64::from(light.inv_mass);
    }
    is_backed
}

/// The least speed at which the paths leave a strike. What turns curves back into what it has just left, so each new
/// strike gives it more room, in step with that curving. Otherwise they would come ever sooner and never end.
#[inline]
fn lift(a: &BodySim, b: &BodySim, touches: &[ContactPoint], time: f64) -> f64 {
    let turn_of = |mover: &BodySim| if mover.is(Flags::CIRCLE) { 0.0 } else { mover.sweep.turn.abs() };
    let turn = turn_of(a) + turn_of(b);
    let Some(touch) = touches.first().filter(|_| turn > 0.0 || !a.is(Flags::CIRCLE)) else { return 0.0 };
    let arm = |mover: &BodySim| touch.point.distance(mover.sweep.centre_at(time));
    let curving = turn * (a.sweep.path.distance(b.sweep.path) + turn_of(a) * arm(a) + turn_of(b) * arm(b));
    let count = f64::from(a.impacts.max(b.impacts).min(16));
    let sunk = touches.iter().fold(0.0f64, |sunk, touch| sunk.max(-touch.gap));
    1e-4 + LIFT * count * curving.min(count) + (sunk - GUARD_DEPTH).clamp(0.0, 1.0)
}
