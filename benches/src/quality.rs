//! Judges a peer's last state by the checks that the scenes make of Carom's.

use crate::workload::{Body, HEIGHT, Room, Shape, WIDTH};
use rapier2d::math::Vector;

/// For bodies in a closed box.
pub fn judge(room: &Room, end: &[Body]) -> String {
    let mean = |bodies: &[Body], of: fn(&Body) -> f32| bodies.iter().map(of).sum::<f32>() / bodies.len() as f32;
    let energy = |bodies| mean(bodies, |body| body.vel.length_squared());
    let (rms, mean_y, depths) = (energy(end).sqrt(), mean(end, |body| body.pos.y), overlaps(end));
    let depth = depths.iter().sum::<f32>() / depths.len().max(1) as f32;
    let worst = depths.iter().copied().fold(0.0, f32::max);
    let (holds, figures) = match end[0].shape {
        _ if room.gravity == 0.0 => {
            let kept = energy(end) / energy(&room.bodies);
            let has_changed = |(old, new): &(&Body, &Body)| (new.vel.length() / old.vel.length() - 1.0).abs() > 0.01;
            let (pairs, changed) = (depths.len(), room.bodies.iter().zip(end).filter(has_changed).count());
            (
                (kept - 1.0).abs() < 0.01 && pairs < 300 && changed > 9000,
                format!("energy kept {:.2}%; {pairs} pairs overlap; {changed} balls changed speed", 100.0 * kept),
            )
        }
        Shape::Ball(radius) => {
            let (depth, worst) = (100.0 * depth / radius, 100.0 * worst / radius);
            (
                depth <= 4.0 && worst <= 30.0 && rms <= 0.01 && mean_y > 575.0,
                format!("overlap mean {depth:.1}%, worst {worst:.0}% of the radius; rms speed {rms:.4}"),
            )
        }
        Shape::Star(_) | Shape::Box(_) => (
            depth <= 1.0 && worst <= 6.0 && rms <= 0.01 && mean_y > 600.0,
            format!("overlap mean {depth:.2} px, worst {worst:.1} px; rms speed {rms:.4}"),
        ),
    };
    let is_inside = |body: &&Body| (0.0..WIDTH).contains(&body.pos.x) && (0.0..HEIGHT).contains(&body.pos.y);
    match end.len() - end.iter().filter(is_inside).count() {
        0 => format!("{}: {figures}", if holds { "ok" } else { "short" }),
        escaped => format!("short: {escaped} bodies escaped; {figures}"),
    }
}

/// The depth of each pair that overlaps.
fn overlaps(bodies: &[Body]) -> Vec<f32> {
    const REACH: f32 = 32.0;
    let mut sorted: Vec<_> = bodies.iter().collect();
    sorted.sort_by(|a, b| a.pos.x.total_cmp(&b.pos.x));
    let pairs = sorted.iter().enumerate().flat_map(|(index, a)| {
        sorted[index + 1..].iter().take_while(|b| b.pos.x - a.pos.x <= REACH).map(move |b| (*a, *b))
    });
    let depth = |(a, b): (&Body, &Body)| match (&a.shape, &b.shape) {
        (Shape::Ball(first), Shape::Ball(second)) => first + second - a.pos.distance(b.pos),
        _ => deepest_corner(&corners(a), &corners(b)).max(deepest_corner(&corners(b), &corners(a))),
    };
    pairs.filter(|(a, b)| (a.pos.y - b.pos.y).abs() < REACH).map(depth).filter(|depth| *depth > 0.0).collect()
}

fn corners(body: &Body) -> Vec<Vector> {
    let Shape::Star(star) = &body.shape else { return Vec::new() };
    star.iter().map(|corner| body.pos + Vector::from_angle(body.angle).rotate(*corner)).collect()
}

fn deepest_corner(corners: &[Vector], ring: &[Vector]) -> f32 {
    let sides = || ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| (*from, *to));
    let is_inside = |point: &&Vector| {
        let passes_right = |(p, q): &(Vector, Vector)| {
            (p.y > point.y) != (q.y > point.y) && point.x < p.x + (q.x - p.x) * (point.y - p.y) / (q.y - p.y)
        };
        sides().filter(passes_right).count() % 2 == 1
    };
    let depth = |point: &Vector| {
        let along = |p: Vector, q: Vector| ((*point - p).dot(q - p) / p.distance_squared(q)).clamp(0.0, 1.0);
        sides().map(|(p, q)| point.distance(p.lerp(q, along(p, q)))).fold(f32::INFINITY, f32::min)
    };
    corners.iter().filter(is_inside).map(depth).fold(0.0, f32::max)
}
