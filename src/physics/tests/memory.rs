//! A steady tick asks for no memory, its stages share what it has, and no result depends on what is kept between ticks.

use super::huge::{any_link, net, pyramid};
use super::rig::{Rig, v};
use crate::allocation::ALLOCATIONS;
use crate::crew::Crew;
use crate::physics::memory::{Reserve, renew};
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

#[test]
fn an_arena_gives_the_same_memory_to_one_scope_after_another() {
    let mut reserve = Reserve::default();
    reserve.lend(100, |arena| {
        let mut kept = arena.filled(10, 7u32);
        let first = arena.scoped(|arena| arena.filled(1000, 1u32).as_ptr());
        let second = arena.filled(1000, 2u32);
        assert_eq!(second.as_ptr(), first);
        arena.take_back(second);
        assert_eq!(arena.list::<u32>(5).as_ptr(), first);
        arena.grow(&mut kept, 50_000);
        kept.extend(0..50_000);
        assert_eq!(kept[9..12], [7, 0, 1]);
    });
    let before = ALLOCATIONS.get();
    reserve.lend(100, |arena| assert_eq!(arena.filled(50_000, 0u32).len(), 50_000));
    assert_eq!(ALLOCATIONS.get(), before);
}

#[test]
fn pairs_are_found_afresh_when_as_many_bodies_wake_as_fall_asleep() {
    let mut rig = Rig::new(0.2, 0.0, 0.5);
    rig.sides(1000.0, 0.0);
    let stack = [-10, -30].map(|y| rig.block(v(100, y), v(20, 20)));
    rig.run(100);
    assert!(rig.all_sleep());
    [300, 400].into_iter().for_each(|x| _ = rig.block(v(x, -10), v(20, 20)));
    while !rig.all_sleep() {
        rig.run(1);
    }
    // A force wakes the stack without editing it, and a clone has kept no pairs.
    rig.world.apply(stack[1], v(0, 1e-6), 0.0);
    let mut fresh = rig.clone();
    for rig in [&mut rig, &mut fresh] {
        rig.run(1);
    }
    assert_eq!(rig[stack[1]].vel, fresh[stack[1]].vel);
    assert!(!rig.world.is_asleep(stack[0]) && rig[stack[1]].vel.length() < 0.01);
}
