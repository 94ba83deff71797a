//! An index changes no answer.

use super::rig::{Rig, v};
use crate::geometry::{Generator, unit};
use crate::physics::Preset;

#[test]
fn a_ray_finds_the_same_with_the_index_and_without() {
    let (mut rig, mut generator) = (Rig::new(0.0, 0.5, 0.0), Generator::new(1));
    let mut place = || v(generator.between(-500.0, 500.0), generator.between(-500.0, 500.0));
    (0..300).for_each(|i| _ = rig.any(place(), 3.0 + (i % 9) as f64, i));
    (0..5).for_each(|_| _ = rig.wall(place(), &[v(0, 0), place()], false, 2.0));
    rig.sides(3000.0, 3000.0);
    let mut hits = 0;
    for number in 0..500 {
        let from = place() * if number % 5 == 0 { 30.0 } else { 1.0 };
        let to = from + unit(f64::from(number)) * [0.0, 30.0, 2000.0, 1e9][number as usize % 4];
        // A clone has asked no question yet, so it looks at every body.
        let answers = [rig.world.clone().ray(from, to, |_| true), rig.world.ray(from, to, |_| true)];
        let [plain, indexed] = answers.map(|answer| answer.map(|(slot, at)| (slot, at.point)));
        assert_eq!(plain.map(|hit| hit.0), indexed.map(|hit| hit.0), "ray {number}");
        assert!(plain.zip(indexed).is_none_or(|(plain, indexed)| plain.1.distance(indexed.1) < 1e-6), "ray {number}");
        hits += usize::from(plain.is_some());
    }
    assert!(hits > 150, "{hits}");
}

#[test]
fn touching_leaves_out_a_body_from_the_moment_that_a_joint_links_it() {
    let mut rig = Rig::new(0.0, 0.5, 0.0);
    let [a, b] = [0, 10].map(|x| rig.ball(v(x, 0), 5.0));
    assert_eq!(rig.world.touching(a, a), [b]);
    let rod = rig.join(b, Some(a), [v(10, 0), v(0, 0)], Preset::Rod { length: 10.0 });
    assert!(rig.world.touching(a, a).is_empty() && rig.world.touching(b, b).is_empty());
    rig.world.set_joint(rod, None);
    assert_eq!(rig.world.touching(b, b), [a]);
}
