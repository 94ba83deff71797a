//! The work of the five scenes that follow Box2D's own benchmarks, number for number, and their checks of quality.

use crate::workload::{Body, Pin, Room, Shape};
use rapier2d::math::Vector;

fn at(x: i32, y: i32) -> Vector {
    Vector::new(x as f32, y as f32)
}

fn square(pos: Vector, side: f32) -> Body {
    Body::new(pos, Vector::ZERO, Shape::Box(Vector::splat(side / 2.0)))
}

/// The settings of `stacks.lua`.
fn room(bodies: Vec<Body>, judge: fn(&Room, &[Body]) -> String) -> Room {
    Room { gravity: 300.0 / 3600.0, grip: 0.6, ticks: 300, ..Room::new(bodies, judge) }
}

fn verdict(holds: bool, figures: String) -> String {
    format!("{}: {figures}", if holds { "ok" } else { "short" })
}

/// Its top box comes last.
fn pyramid_at(x: i32, y: i32, base: i32) -> impl Iterator<Item = Body> {
    let row =
        move |row| (0..base - row).map(move |place| square(at(x + 30 * place + 15 * row, y - 15 - 30 * row), 30.0));
    (0..base).flat_map(row)
}

/// The furthest that the top of a pyramid of `count` boxes has moved.
fn worst_top(room: &Room, end: &[Body], count: usize) -> f32 {
    let tops = room.bodies.iter().zip(end).skip(count - 1).step_by(count);
    tops.map(|(start, end)| start.pos.distance(end.pos)).fold(0.0, f32::max)
}

pub fn pyramid() -> Room {
    let judge = |room: &Room, end: &[Body]| {
        let moved = worst_top(room, end, 5050);
        verdict(moved <= 15.0, format!("the top moved {moved:.1} px"))
    };
    Room { walls: vec![(at(1500, 30), at(3000, 30))], ..room(pyramid_at(0, 0, 100).collect(), judge) }
}

pub fn pyramids() -> Room {
    let judge = |room: &Room, end: &[Body]| {
        let moved = worst_top(room, end, 55);
        verdict(moved <= 1.0, format!("the worst top moved {moved:.2} px"))
    };
    let bodies = (0..400).flat_map(|index| pyramid_at(330 * (index % 20), -330 * (index / 20), 10));
    let walls = (0..20).map(|shelf| (at(3300, 5 - 330 * shelf), at(3360, 5))).collect();
    Room { walls, ..room(bodies.collect(), judge) }
}

pub fn net() -> Room {
    let judge = |room: &Room, end: &[Body]| {
        let gap = |pin: &Pin| {
            let place = |index: usize| {
                end[index].pos + Vector::from_angle(end[index].angle).rotate(pin.at - room.bodies[index].pos)
            };
            place(pin.a).distance(place(pin.b))
        };
        let worst = room.pins.iter().map(gap).fold(0.0, f32::max);
        verdict(worst <= 15.0, format!("the worst pin is {worst:.1} px apart"))
    };
    let (mut knots, mut pins) = (Vec::new(), Vec::new());
    for a in 0..10_000 {
        let (column, row) = (a as i32 / 100, a as i32 % 100);
        let knot = Body::new(at(30 * column, 30 * row), Vector::ZERO, Shape::Ball(12.0));
        pins.extend((row > 0).then(|| Pin { a, b: a - 1, at: knot.pos + at(0, -15) }));
        pins.extend((column > 0).then(|| Pin { a, b: a - 100, at: knot.pos + at(-15, 0) }));
        knots.push(Body { is_fixed: row == 0 && (column - 50).abs() <= 3, ..knot });
    }
    Room { pins, do_bodies_collide: false, ..room(knots, judge) }
}

pub fn tumbler() -> Room {
    let judge = |room: &Room, end: &[Body]| {
        let back = Vector::from_angle(-room.wall_spin * room.ticks as f32);
        let out = end.iter().filter(|body| back.rotate(body.pos).abs().max_element() > 285.0).count();
        verdict(out == 0, format!("{out} got out"))
    };
    let walls = [-300, 300].into_iter().flat_map(|side| [(at(side, 0), at(15, 315)), (at(0, side), at(315, 15))]);
    let boxes = (0..2025).map(|i| square(at(12 * (i % 45) - 270, 270 - 12 * (i / 45)), 7.5));
    Room { walls: walls.collect(), wall_spin: -25f32.to_radians() / 60.0, ..room(boxes.collect(), judge) }
}

pub fn smash() -> Room {
    let judge = |room: &Room, end: &[Body]| {
        let share = |of: fn(Vector) -> f32| {
            let mass = |body: &Body| match body.shape {
                Shape::Box(half) => body.density * half.element_product(),
                _ => 0.0,
            };
            let sum = |bodies: &[Body]| bodies.iter().map(|body| f64::from(mass(body) * of(body.vel))).sum::<f64>();
            sum(end) / sum(&room.bodies)
        };
        let (momentum, energy) = (share(|vel| vel.x), share(Vector::length_squared));
        let holds = (momentum - 1.0).abs() < 0.001 && energy <= 1.0;
        verdict(holds, format!("momentum {momentum:.4}, energy {energy:.3} of the start"))
    };
    let block = Body { vel: at(20, 0), density: 8.0, ..square(at(-600, 0), 240.0) };
    let boxes = (0..9600).map(|i| square(at(900 + 12 * (i / 80), 480 - 12 * (i % 80)), 12.0));
    Room { gravity: 0.0, ..room([block].into_iter().chain(boxes).collect(), judge) }
}
