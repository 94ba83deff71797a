//! A steady tick asks for no memory, and a task's list doesn't keep the most that it ever had.

use super::huge::{any_link, net, pyramid};
use super::rig::{Rig, v};
use crate::allocation::ALLOCATIONS;
use crate::crew::Crew;
use crate::physics::memory::renew;
use fearless_simd::Level;

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut rig = Rig::new(0.2, 0.2, 0.5);
    rig.world.allow_sleep(false);
    rig.world.is_mute = true;
    rig.sides(2000.0, 0.0);
    [(400, 20), (1100, 5), (1400, 2)].into_iter().for_each(|(x, rows)| _ = pyramid(&mut rig, v(x, 0), rows));
    rig.wall(v(300, 0), &[v(0, 0), v(0, -500)], false, 4.0);
    (0..600).for_each(|i| _ = rig.ball(v(6 + i % 29 * 10 + i / 29 % 2, -5 - i / 29 * 10), 4.5));
    net(&mut rig, v(0, -3000), 36, any_link);
    let mut last = None;
    for i in 0..6 {
        let link = rig.block(v(1710 + 20 * i, -500), v(20, 6));
        rig.join(link, last.replace(link), [v(1700 + 20 * i, -500); 2], any_link(0));
    }
    let before = ALLOCATIONS.get();
    rig.run(300);
    assert!(ALLOCATIONS.get() > before);
    let before = ALLOCATIONS.get();
    for _ in 0..40 {
        rig.world.step_with(Crew::ALONE, Level::new()).unwrap();
    }
    assert_eq!(ALLOCATIONS.get() - before, 0);
}

#[test]
fn a_list_keeps_its_room_while_it_is_used_alike_and_then_gives_it_back() {
    let mut list = vec![0u32; 10_000];
    let mut use_for = |count| {
        renew(&mut list);
        list.resize(count, 0);
        list.capacity()
    };
    let before = ALLOCATIONS.get();
    assert!([8000, 10_000, 7000, 9000].into_iter().all(|count| use_for(count) == 10_000));
    assert_eq!(ALLOCATIONS.get(), before);
    use_for(1000);
    assert!(use_for(1000) < 2000);
}
