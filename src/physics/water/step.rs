//! One tick of a fluid.

use super::boundary::{Solids, Surroundings};
use super::kernel::{self, Block, Law, Lists, Motion, REST_CROWDING};
use super::neighbours::{Order, RANGE};
use super::proxies::{Proxies, Rigid};
use super::shore::{Shore, Stuff, grip, response};
use super::{Drop, FURTHEST, Fluid, Grid, uplift};
use crate::crew::{Crew, Parts, task_size};
use crate::geometry::Bounds;
use crate::physics::body::Body;
use crate::physics::tuning::{
    DROPS_A_TASK, FASTEST_DROP, THINNEST_WATER, WATER_COURANT, WATER_INTERVALS, WATER_RELAXATION, WATER_SOUND,
    WATER_STRAIN,
};
use crate::simd::LANES;
use fearless_simd::{Level, dispatch};
use glam::{DVec2, DVec3, Vec2};

/// The most viscosity times time that one explicit step can bear.
const DRAG_LIMIT: f32 = 0.06;
/// Thicker liquids take their drag as a running mean over up to this many ticks, as a Maxwell fluid does.
const LONGEST_MEMORY: f32 = 3.0;
const NOWHERE: Vec2 = Vec2::splat(1e9);

/// Buffers that no result depends on.
#[derive(Default)]
pub struct Workspace {
    order: Order,
    motion: Motion,
    pressures: Vec<f32>,
    tasks: Parts<Task>,
    shores: Parts<Shore>,
    proxies: Proxies,
}

#[derive(Default)]
struct Task {
    blocks: Vec<Block>,
    lists: Lists,
    /// How many drops would have liked each number of intervals, and the sum of their mean strains.
    wishes: [u32; WATER_INTERVALS as usize],
    strain: f64,
}

/// What holds for one interval.
#[derive(Clone, Copy)]
struct Interval<'a> {
    crew: Crew<'a>,
    level: Level,
    stuffs: &'a [Stuff<'a>],
    grid: Grid,
    /// The drops in a task, which are whole blocks.
    size: usize,
    span: f32,
    substeps: u32,
}

impl Fluid {
    /// Moves the drops by one tick, and adds to `forces` the force and the torque on each body that they touch.
    pub fn step(
        &mut self,
        crew: Crew,
        level: Level,
        rigid: &impl Rigid,
        work: &mut Workspace,
        forces: &mut Vec<(u32, DVec3)>,
    ) {
        let (bodies, grid) = (rigid.bodies(), self.grid());
        self.give_way(bodies);
        if self.drops.is_empty() {
            return self.wet.clear();
        }
        let stuffs = self.stuffs(bodies);
        let (low, high) =
            self.drops.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), it| (low.min(it.pos), high.max(it.pos)));
        let area = Bounds::around([low, high].map(|pos| grid.to_world(pos)))
            .grown(f64::from(FASTEST_DROP + RANGE) * grid.spacing);
        work.proxies.gather(rigid, &area, &self.wet, grid.spacing);

        self.stiffness = self.stiffness.clamp(WATER_SOUND[0] * WATER_SOUND[0], WATER_SOUND[1] * WATER_SOUND[1]);
        let substeps = (self.stiffness.sqrt() / WATER_COURANT / self.intervals as f32).ceil() as u32;
        let size = task_size(self.drops.len(), DROPS_A_TASK).next_multiple_of(LANES);
        let interval =
            Interval { crew, level, stuffs: &stuffs, grid, size, span: 1.0 / self.intervals as f32, substeps };
        let stiffness = self.stiffness * self.lightest();
        let (mut afloat, unit) = (work.proxies.afloat(&self.wet), self.pressure_of_strain());
        for _ in 0..self.intervals {
            let drops = self.drops_mut();
            work.order.sort(drops, interval.span);
            work.seep(interval, bodies, drops, std::mem::take(&mut afloat), unit);
            work.prepare(interval, rigid, drops);
            work.run(interval, stiffness, drops);
            work.finish(interval, bodies, drops);
        }
        self.adapt(&work.tasks);
        if low.min(-high).min_element() < FASTEST_DROP - FURTHEST {
            self.retain(|_, drop| drop.pos.abs().max_element() < FURTHEST);
        }
        self.wet = work.proxies.wet().map(|it| (it.slot, (bodies[it.slot as usize].serial, it.pose))).collect();
        forces.extend(work.proxies.impulses());
    }

    /// Its sound is the fastest, so it sets the stiffness for all.
    pub(super) fn lightest(&self) -> f32 {
        self.liquids.iter().flatten().map(|it| it.density as f32).fold(f32::MAX, f32::min)
    }

    fn stuffs<'a>(&self, bodies: &'a [Body]) -> Vec<Stuff<'a>> {
        let any = self.liquids.iter().flatten().next();
        let liquids = self.liquids.iter().filter_map(|liquid| liquid.as_ref().or(any));
        let stuff = |liquid: &super::Liquid| Stuff {
            slot: liquid.slot,
            body: &bodies[liquid.slot as usize],
            mass: liquid.density as f32,
            viscosity: ((liquid.viscosity / (self.spacing * self.spacing)) as f32).max(THINNEST_WATER),
        };
        liquids.map(stuff).collect()
    }

    /// Deeper water gets stiffer, so that it keeps its volume. Wilder water gets more intervals, enough for all but its spray.
    fn adapt(&mut self, tasks: &[Task]) {
        let strain = tasks.iter().map(|task| task.strain).sum::<f64>() / self.drops.len() as f64;
        self.stiffness *= 1.0 + 0.03 * (strain as f32 / WATER_STRAIN - 1.0).min(1.0);
        let left_wanting =
            |intervals: &u32| tasks.iter().flat_map(|task| &task.wishes[*intervals as usize..]).sum::<u32>();
        self.intervals = (1..WATER_INTERVALS)
            .find(|it| left_wanting(it) as usize <= self.drops.len() / 100)
            .unwrap_or(WATER_INTERVALS);
    }
}

impl Workspace {
    /// Gives some proxies their uplift for the tick. `unit` is the pressure of a unit of strain.
    fn seep(
        &mut self,
        Interval { stuffs, grid, .. }: Interval,
        bodies: &[Body],
        drops: &[Drop],
        afloat: Vec<u32>,
        unit: f64,
    ) {
        if afloat.is_empty() {
            return;
        }
        let pressure = |point: DVec2, samples: &[DVec2]| {
            let near = |sample: &DVec2| {
                let at = grid.to_own(*sample);
                self.order.near(at).map(move |index| (&drops[index], at))
            };
            let weighed = samples.iter().flat_map(near).map(|(drop, at)| {
                // The drops lie to one side of the point, so each is asked what its pressure would be there.
                let (stuff, offset) = (&stuffs[drop.liquid as usize], point - grid.to_world(drop.pos));
                let own = f64::from(drop.mean_strain) * unit + f64::from(stuff.mass) * stuff.body.gravity.dot(offset);
                DVec2::new(own, 1.0) * f64::from(1.0 - drop.pos.distance_squared(at) / (RANGE * RANGE)).max(0.0)
            });
            let sum: DVec2 = weighed.sum();
            (sum.x / sum.y.max(1.0)).max(0.0)
        };
        let (solids, mut found) = (Solids::new(bodies, &self.proxies.list, grid, 0.0), Surroundings::default());
        let lifts: Vec<_> =
            afloat.iter().map(|proxy| uplift::on(&solids, *proxy, stuffs[0].body, pressure, &mut found)).collect();
        afloat.into_iter().zip(lifts).for_each(|(proxy, lift)| self.proxies.take_steady(proxy, lift));
    }

    /// Finds each drop's faces and neighbours.
    fn prepare(&mut self, interval: Interval, rigid: &impl Rigid, drops: &mut [Drop]) {
        let Interval { crew, level, stuffs, grid, size, span, substeps } = interval;
        let (count, padded) = (drops.len().div_ceil(size), drops.len().next_multiple_of(LANES) + 1);
        let Motion { pos, vel, viscosity } = &mut self.motion;
        pos.truncate(drops.len());
        pos.resize(padded, NOWHERE);
        vel.truncate(drops.len());
        vel.resize(padded, Vec2::ZERO);
        viscosity.truncate(drops.len());
        viscosity.resize(padded, 0.0);
        self.pressures.resize(padded, 0.0);
        self.pressures[padded - 1] = 0.0;
        let solids = Solids::new(rigid.bodies(), &self.proxies.list, grid, span.into());
        let thickest = DRAG_LIMIT * LONGEST_MEMORY * (substeps as f32 / span).powi(2);

        let own = drops.chunks_mut(size).zip(self.order.keys.chunks(size));
        let motions = pos.chunks_mut(size).zip(vel.chunks_mut(size)).zip(viscosity.chunks_mut(size));
        let parts = self.tasks.resize(count).iter_mut().zip(self.shores.resize(count));
        crew.each(own.zip(motions).zip(parts), |(((drops, keys), ((pos, vel), viscosity)), (task, shore))| {
            shore.find(&solids, stuffs, span, drops, keys);
            task.blocks.clear();
            task.blocks.resize(drops.len().div_ceil(LANES), Block::default());
            for (index, drop) in drops.iter().enumerate() {
                let (block, lane, stuff) =
                    (&mut task.blocks[index / LANES], index % LANES, &stuffs[drop.liquid as usize]);
                (pos[index], vel[index], viscosity[index]) =
                    (drop.pos, drop.vel, stuff.viscosity.min(thickest) * stuff.mass);
                let field = rigid.field_at(stuff.slot, grid.to_world(drop.pos), grid.spacing);
                let pull = grid.shrunk(stuff.body.gravity + field.unwrap_or_default()).clamp_length_max(FASTEST_DROP);
                (block.inv_mass[lane], block.pull[0][lane], block.pull[1][lane]) = (1.0 / stuff.mass, pull.x, pull.y);
                (block.strain[lane], block.mean_strain[lane], block.slack[lane]) =
                    (drop.strain, drop.mean_strain, drop.slack);
                (block.drag[0][lane], block.drag[1][lane]) = drop.drag.into();
            }
        });

        let (shores, order, pos) = (&self.shores[..], &self.order, &self.motion.pos);
        let contacts_of = |drop: usize| {
            let shore = &shores[(drop as u32 / size as u32) as usize];
            let range = &shore.berths[(drop as u32 % size as u32) as usize].0;
            &shore.contacts[range.start as usize..range.end as usize]
        };
        crew.each(self.tasks.iter_mut().enumerate(), |(number, task)| {
            let sift = |drop: usize, others: &mut [u32]| {
                if !shores[number].berths[drop - number * size].1 {
                    return others.len();
                }
                let (own, mut kept) = (contacts_of(drop), 0);
                for index in 0..others.len() {
                    let other = others[index] as usize;
                    let theirs = contacts_of(other);
                    let is_parted = own.iter().any(|contact| contact.parts(pos[drop], pos[other], theirs))
                        || theirs.iter().any(|contact| contact.parts(pos[other], pos[drop], own));
                    others[kept] = other as u32;
                    kept += usize::from(!is_parted);
                }
                kept
            };
            let own = (number * size, &mut task.blocks[..], &mut task.lists);
            dispatch!(level, simd => order.list(simd, own, padded as u32 - 1, sift));
        });

        let contacts = shores.iter().zip(drops.chunks(size)).flat_map(|(shore, drops)| {
            shore.contacts.iter().map(|contact| {
                let (drop, substep) = (&drops[contact.drop as usize], span / substeps as f32);
                let stuff = &stuffs[drop.liquid as usize];
                (contact, drop.pos, stuff.mass, grip(stuff.viscosity, substep))
            })
        });
        let least_density = stuffs.iter().map(|stuff| stuff.mass).fold(f32::MAX, f32::min);
        self.proxies.start_interval(rigid.bodies(), grid, least_density, contacts);
    }

    /// The substeps of one interval.
    fn run(&mut self, interval: Interval, stiffness: f32, drops: &[Drop]) {
        let Interval { crew, level, stuffs, grid, size, substeps, .. } = interval;
        let span = interval.span / substeps as f32;
        let thickest = stuffs.iter().map(|stuff| stuff.viscosity).fold(0.0, f32::max);
        let share = (DRAG_LIMIT / (thickest * span)).clamp(span / LONGEST_MEMORY, 1.0);
        for substep in 0..substeps {
            // A thin liquid can take the drag of a whole interval at once.
            let (drag_share, drag_span) = match (thickest * interval.span <= DRAG_LIMIT, substep) {
                (true, 0) => (Some(1.0), interval.span),
                (true, _) => (None, 0.0),
                (false, _) => (Some(share), span),
            };
            let (law, frames, motion) = (
                Law { span, stiffness, drag_share, drag_span, is_first: substep == 0 },
                &self.proxies.frames[..],
                &self.motion,
            );
            let parts = self.tasks.iter_mut().zip(self.shores.iter_mut()).enumerate();
            crew.each(parts.zip(self.pressures.chunks_mut(size)), |((number, (task, shore)), pressures)| {
                shore.shelter(&mut task.blocks, &motion.pos[number * size..], frames);
                let own = (number * size, &mut task.blocks[..], &mut task.lists);
                match drag_share {
                    Some(_) => dispatch!(level, simd => kernel::press::<_, true>(simd, own, motion, pressures, law)),
                    None => dispatch!(level, simd => kernel::press::<_, false>(simd, own, motion, pressures, law)),
                }
            });

            let (pressures, Motion { pos, vel, .. }) = (&self.pressures[..], &mut self.motion);
            let parts = self.tasks.iter().zip(self.shores.iter_mut()).zip(drops.chunks(size)).enumerate();
            crew.each(parts.zip(pos.chunks_mut(size).zip(vel.chunks_mut(size))), |((number, ((task, shore), drops)), (pos, vel))| {
                dispatch!(level, simd => kernel::push(simd, (number * size, &task.blocks, &task.lists), pressures, vel, law));
                for contact in &mut shore.contacts {
                    let (index, frame) = (contact.drop as usize, &frames[contact.proxy as usize]);
                    let (stuff, arm) = (&stuffs[drops[index].liquid as usize], pos[index] - frame.centre);
                    let relative = vel[index] - frame.vel - arm.perp() * frame.spin;
                    let change = response(contact, relative, pressures[number * size + index] / stuff.mass, stuff.viscosity, span);
                    vel[index] += change;
                    let given = change * -stuff.mass;
                    contact.given = [given.x, given.y, arm.perp_dot(given)];
                }
                pos[..drops.len()].iter_mut().zip(vel).for_each(|(pos, vel)| *pos += *vel * span);
            });

            for contact in self.shores.iter().flat_map(|shore| &shore.contacts) {
                if self.proxies.frames[contact.proxy as usize].is_free {
                    self.proxies.take_from_water(contact.proxy, contact.felt(), grid.spacing);
                }
            }
            self.proxies.advance(grid, span.into());
        }
    }

    /// Hands the results back to the drops, past the guard.
    fn finish(
        &mut self,
        Interval { crew, stuffs, grid, size, span, .. }: Interval,
        bodies: &[Body],
        drops: &mut [Drop],
    ) {
        let (motion, solids) = (&self.motion, Solids::new(bodies, &self.proxies.list, grid, span.into()));
        let parts = self.tasks.iter_mut().zip(self.shores.iter_mut()).enumerate();
        crew.each(parts.zip(drops.chunks_mut(size)), |((number, (task, shore)), drops)| {
            (task.wishes, task.strain) = Default::default();
            for (index, drop) in drops.iter_mut().enumerate() {
                let (block, lane) = (&task.blocks[index / LANES], index % LANES);
                let (pos, vel) = (motion.pos[number * size + index], motion.vel[number * size + index]);
                (drop.strain, drop.mean_strain, drop.slack) =
                    (block.strain[lane], block.mean_strain[lane], block.slack[lane]);
                drop.drag = Vec2::new(block.drag[0][lane], block.drag[1][lane]);
                // Between its middle and either end, an interval should move no neighbour by more than half a spacing.
                task.wishes[(block.unrest[lane].sqrt() as usize).min(task.wishes.len() - 1)] += 1;
                task.strain += f64::from(drop.mean_strain);
                let from = std::mem::replace(&mut drop.pos, pos);
                // Drops are small, so the air takes its share of their speed twice in a tick.
                let lost = 2.0 * span * (1.0 - stuffs[drop.liquid as usize].body.air_friction as f32);
                drop.vel = (vel * (1.0 - lost).max(0.0)).clamp_length_max(FASTEST_DROP);
                shore.guard(&solids, &stuffs[drop.liquid as usize], span, index, from, drop);
            }
        });
        self.shores.iter_mut().flat_map(|shore| shore.blows.drain(..)).for_each(|blow| self.proxies.take_blow(blow));
    }
}

/// The square of the speed of sound that keeps water of this depth, under this gravity, at its usual strain.
pub fn stiffness_for(depth: f64, gravity: DVec2, spacing: f64) -> f32 {
    let pressure = (gravity.length() * depth / (2.0 * spacing * spacing)) as f32;
    pressure * REST_CROWDING / (WATER_STRAIN * (1.0 - WATER_RELAXATION[0]))
}
