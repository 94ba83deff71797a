//! What the top level declared of each object, kept small: it stays for as long as the scene runs.

use super::access::{as_written, read_motion};
use super::object::Contents;
use super::{Field, Id, Kind, Object, Props, Scene, Value};
use crate::land::Change;
use crate::tilemap::Map;
use glam::DVec2;

pub(super) const MOTION: [Field; 6] = [Field::X, Field::Y, Field::Vx, Field::Vy, Field::Angle, Field::Spin];

/// One object as it stood when the top level ended.
#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub id: Id,
    pub kind: Kind,
    pub props: Props,
    /// In the order of `MOTION`.
    motion: [f64; 6],
    /// As in `Object`.
    whole: u8,
    pub contents: Option<Box<Contents>>,
    /// With what the top level set in it.
    pub map: Option<Box<Map>>,
}

fn is_given(value: f64) -> bool {
    value.to_bits() != 0
}

impl Declaration {
    /// A compound's position counts from the centre of its parts, so that an edit to one of those is no edit to that.
    pub fn of(scene: &Scene, object: &Object) -> Self {
        let mut motion = MOTION.map(|field| read_motion(scene.body(object), 0, field).number().unwrap_or_default());
        if let Some(fusion) = scene.fusion(object.id.slot) {
            (0..2).for_each(|axis| motion[axis] -= fusion.centre[axis]);
        }
        Self {
            id: object.id,
            kind: object.kind,
            props: object.props.clone(),
            whole: object.whole,
            motion,
            map: scene.map_of(object).cloned().map(Box::new),
            contents: object.contents.as_ref().map(|ground| Box::new(Contents { base: None, ..(**ground).clone() })),
        }
    }

    pub fn strokes(&self) -> &[Change] {
        self.contents.as_ref().map_or(&[], |ground| &ground.strokes)
    }

    /// The fields of `MOTION`, as they were written.
    pub fn motion(&self) -> [Value; 6] {
        std::array::from_fn(|index| as_written(self.motion[index], self.whole, MOTION[index]))
    }

    /// Its position and angle.
    pub fn pose(&self) -> (DVec2, f64) {
        (DVec2::new(self.motion[0], self.motion[1]), self.motion[4])
    }

    /// Whether it was made `count` objects after `first`, and differs only in motion, of which it has the same parts.
    fn follows(&self, first: &Self, count: u32) -> bool {
        (self.id, self.kind, self.whole) == (first.id.after(count), first.kind, first.whole)
            && self.motion.map(is_given) == first.motion.map(is_given)
            && self.props.is_shared_with(&first.props)
            && self.contents.is_none()
    }
}

/// A list in which a run of like objects, as a loop makes them, takes little more than their motions.
#[derive(Clone, Debug, Default)]
pub(super) struct Declarations {
    /// The first of each run, and how many it has.
    runs: Vec<(Declaration, u32)>,
    /// The parts of motion that the others were given.
    motions: Vec<f64>,
}

impl Declarations {
    pub fn to_vec(&self) -> Vec<Declaration> {
        let (mut all, mut motions) = (Vec::new(), self.motions.iter().copied());
        for (first, count) in &self.runs {
            all.push(first.clone());
            all.extend((1..*count).map(|index| Declaration {
                id: first.id.after(index),
                motion: first.motion.map(|own| if is_given(own) { motions.next().unwrap_or(own) } else { 0.0 }),
                ..first.clone()
            }));
        }
        all
    }

    /// With a guess at what each run's values take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.runs[..]) + 128 * self.runs.len() + size_of_val(&self.motions[..])
    }
}

impl FromIterator<Declaration> for Declarations {
    fn from_iter<I: IntoIterator<Item = Declaration>>(objects: I) -> Self {
        let Self { mut runs, mut motions } = Self::default();
        for object in objects {
            match runs.last_mut().filter(|(first, count)| object.follows(first, *count)) {
                Some((_, count)) => {
                    *count += 1;
                    motions.extend(object.motion.into_iter().filter(|value| is_given(*value)));
                }
                None => runs.push((object, 1)),
            }
        }
        runs.shrink_to_fit();
        motions.shrink_to_fit();
        Self { runs, motions }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Generator;

    #[test]
    fn a_list_gives_back_what_it_was_given_and_keeps_runs_small() {
        let (mut generator, props) =
            (Generator::new(1), [0, 1].map(|n| Props::from_iter([(Field::Radius, Value::Int(n))])));
        let object = |index: u32| Declaration {
            id: Id { serial: u64::from(index + index / 300), slot: if index < 990 { index } else { u32::MAX } },
            kind: if index < 500 { Kind::Ball } else { Kind::Box },
            props: props[index as usize / 70 % 2].clone(),
            motion: [
                generator.fraction(),
                1.0,
                if index.is_multiple_of(97) { -0.0 } else { 0.0 },
                0.0,
                0.0,
                generator.fraction(),
            ],
            whole: (index / 450) as u8,
            contents: None,
            map: None,
        };
        let objects: Vec<_> = (0..1000).map(object).collect();
        let list: Declarations = objects.iter().cloned().collect();
        assert_eq!(format!("{:?}", list.to_vec()), format!("{objects:?}"));
        assert!(list.bytes() < 40 * objects.len(), "{}", list.bytes());
    }
}
