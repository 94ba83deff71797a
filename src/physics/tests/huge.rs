//! Islands and swarms so large that they take short cuts of their own.

use super::rig::{HINGE, Rig, pin, v};
use crate::geometry::{Generator, unit};
use crate::physics::{Freedom, Ignore, Preset};
use glam::DVec2;

/// Gives each box with its place.
pub fn pyramid(rig: &mut Rig, corner: DVec2, rows: i32) -> Vec<(u32, DVec2)> {
    let places =
        (0..rows).flat_map(|row| (0..rows - row).map(move |at| corner + v(15 + 30 * at + 15 * row, -15 - 30 * row)));
    places.map(|place| (rig.block(place, v(30, 30)), place)).collect()
}

/// Makes the bodies that are added from now on pass through those with any of the `ignored` tags.
pub fn tag(rig: &mut Rig, tag: &str, ignored: &[&str]) {
    rig.like.tag = Some(tag.as_bytes().into());
    rig.like.ignore =
        Some(Box::new(Ignore { tags: ignored.iter().map(|tag| tag.as_bytes().into()).collect(), serials: Vec::new() }));
}

/// A square of balls 30 px apart that hangs by its top row. `link` gives the joint from a ball to the one above it or
/// before it, by the ball's number. Gives the joints.
pub fn net(rig: &mut Rig, corner: DVec2, side: u32, link: impl Fn(u32) -> Preset) -> Vec<u32> {
    tag(rig, "knot", &["knot"]);
    let (mut knots, mut joints) = (Vec::new(), Vec::new());
    for number in 0..side * side {
        let (column, row) = (number % side, number / side);
        let knot = rig.ball(corner + v(30 * column, 30 * row), 12.0);
        rig[knot].fixed = row == 0;
        knots.push(knot);
        for back in [(row > 0).then_some(side), (column > 0).then_some(1)].into_iter().flatten() {
            let (other, preset) = (knots[(number - back) as usize], link(number));
            let ends = [rig[knot].pos, rig[other].pos];
            let ends = if matches!(preset, Preset::Pin { .. }) { [ends[0].midpoint(ends[1]); 2] } else { ends };
            joints.push(rig.join(knot, Some(other), ends, preset));
        }
    }
    (rig.like.tag, rig.like.ignore) = (None, None);
    joints
}

pub fn any_link(number: u32) -> Preset {
    match number % 7 {
        0 | 1 => HINGE,
        2 => pin(None, 0.0, Some([-0.3, 0.3])),
        3 => pin(Some(0.0), 100.0, None),
        4 => Preset::Rod { length: 30.0 },
        5 => Preset::Rope { length: 30.0 },
        _ => Preset::Spring { length: 30.0, stiffness: 4000.0, damping: 0.3 },
    }
}

#[test]
fn a_huge_pyramid_stands_and_sleeps() {
    let mut rig = Rig::new(0.1, 0.0, 0.6);
    rig.sides(2000.0, 0.0);
    let boxes = pyramid(&mut rig, v(100, 0), 50);
    rig.run(400);
    let worst = boxes.iter().map(|(slot, place)| rig[*slot].pos.distance(*place)).fold(0.0, f64::max);
    assert!(rig.all_sleep() && worst < 4.5, "moved {worst}, speed {}", rig.top_speed());
}

#[test]
fn a_light_pyramid_stands_and_sleeps() {
    for (gravity, rows) in [(0.12, 10), (0.03, 20)] {
        let mut rig = Rig::new(gravity, 0.9, 0.5);
        rig.sides(2000.0, 0.0);
        let boxes = pyramid(&mut rig, v(100, 0), rows);
        rig.run(150);
        let worst = boxes.iter().map(|(slot, place)| rig[*slot].pos.distance(*place)).fold(0.0, f64::max);
        assert!(rig.all_sleep() && worst < 15.0 / 70.0, "{rows} rows: moved {worst}, speed {}", rig.top_speed());
    }
}

#[test]
fn a_huge_net_of_every_kind_of_joint_holds() {
    let mut rig = Rig::new(0.1, 0.0, 0.0);
    let joints = net(&mut rig, v(0, 0), 40, any_link);
    rig.free().collect::<Vec<_>>().into_iter().for_each(|knot| rig[knot].vel.x = rig[knot].pos.y / 300.0);
    let start = rig.energy(1200.0);
    for tick in (0..300).step_by(10) {
        rig.run(10);
        for joint in joints.iter().filter_map(|slot| rig.world.joint(*slot)) {
            let ([a, b], turn) =
                (rig.world.joint_ends(joint), rig[joint.a].angle - joint.b.map_or(0.0, |b| rig[b].angle));
            let error = match *joint.preset {
                Preset::Pin { turn: Freedom { limits, .. } } => {
                    a.distance(b).max(limits.map_or(0.0, |[_, high]| 10.0 * (turn.abs() - high)))
                }
                Preset::Rod { length } => (a.distance(b) - length).abs(),
                Preset::Rope { length } => a.distance(b) - length,
                Preset::Spring { length, .. } => (a.distance(b) - length).abs() - 3.0,
                _ => a.distance(b),
            };
            assert!(error < 1.5, "tick {tick}: {:?} is off by {error}", joint.preset);
        }
        assert!(rig.energy(1200.0) < 1.0001 * start, "tick {tick}: {}", rig.energy(1200.0) / start);
    }
}

#[test]
fn a_swarm_meets_just_what_it_would_as_single_bodies() {
    let run = |has_swarms: bool| {
        let (mut rig, mut generator) = (Rig::new(0.0, 1.0, 0.0), Generator::new(1));
        for (own, ignored) in
            [("spark", &["spark"][..]), ("ember", &["ember", "spark"]), ("shot", &["shot"]), ("rock", &[])]
        {
            for _ in 0..80 {
                tag(&mut rig, own, ignored);
                let ball = rig.ball(v(generator.between(0.0, 900.0), generator.between(0.0, 900.0)), 5.0);
                rig[ball].vel = unit(generator.between(0.0, 7.0)) * 6.0;
                if let Some(ignore) = rig[ball].ignore.as_mut().filter(|_| !has_swarms) {
                    // The same bodies, by their serial numbers.
                    let group = u64::from(ball) / 80;
                    ignore.tags.clear();
                    ignore.serials =
                        (0..240).filter(|other| other / 80 == group || (group, other / 80) == (1, 0)).collect();
                }
            }
        }
        rig.run(100);
        assert!(rig.hits.len() > 200);
        rig.free().map(|slot| rig[slot].pos).collect::<Vec<_>>()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn a_burst_of_sparks_on_one_spot_makes_no_pairs() {
    let mut rig = Rig::new(0.0, 1.0, 0.0);
    tag(&mut rig, "spark", &["spark"]);
    let sparks: Vec<_> = (0..5000).map(|_| rig.ball(v(0, 0), 3.0)).collect();
    sparks.iter().for_each(|spark| rig[*spark].vel = unit(f64::from(*spark)));
    rig.run(3);
    assert!(sparks.iter().all(|spark| (rig[*spark].pos.length() - 3.0).abs() < 1e-9));
}
