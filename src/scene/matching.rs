//! What a script declared, and which of its objects are those of the script before.

use super::access::{as_written, read_motion};
use super::object::Ground;
use super::plain::Plain;
use super::settings::SETTINGS;
use super::{Field, Id, Kind, Props, Scene, Text, Value, kinds};
use crate::land::Stroke;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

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
    ground: Option<Box<Ground>>,
}

impl Declaration {
    pub fn strokes(&self) -> &[Stroke] {
        self.ground.as_ref().map_or(&[], |ground| &ground.strokes)
    }

    /// The field at that index of `MOTION`, as it was written.
    pub fn motion(&self, index: usize) -> Value {
        as_written(self.motion[index], self.whole, MOTION[index])
    }
}

/// Everything as it stood when the top level ended.
#[derive(Clone, Debug)]
pub struct Declared {
    pub(super) objects: Vec<Declaration>,
    pub(super) settings: [Props; 3],
    pub(super) defaults: BTreeMap<Text, Props>,
    pub plain: Plain,
}

impl Declared {
    pub fn of(scene: &Scene, plain: Plain) -> Self {
        let objects = scene.objects().map(|object| Declaration {
            id: object.id,
            kind: object.kind,
            props: object.props.clone(),
            whole: object.whole,
            motion: MOTION.map(|field| read_motion(scene.body(object), 0, field).number().unwrap_or_default()),
            ground: object.ground.as_ref().map(|ground| Box::new(Ground { base: None, ..(**ground).clone() })),
        });
        let mut objects: Vec<_> = objects.collect();
        objects.shrink_to_fit();
        Self {
            objects,
            settings: SETTINGS.map(|kind| scene.setting_props(kind).clone()),
            defaults: scene.defaults.clone(),
            plain,
        }
    }

    pub fn bytes(&self) -> usize {
        self.objects.len() * (size_of::<Declaration>() + 128) + self.plain.bytes()
    }

    pub(super) fn replace_ids(&mut self, replace: &impl Fn(Id) -> Id) {
        for object in &mut self.objects {
            (object.id, object.props) = (replace(object.id), object.props.with_ids(replace));
        }
        self.defaults.values_mut().for_each(|props| *props = props.with_ids(replace));
        self.plain.replace_ids(replace);
    }

    /// For each of `newer`'s objects, the index of the one of these that it is.
    pub(super) fn match_with(&self, newer: &Declared) -> Vec<Option<usize>> {
        let mut matcher = Matcher {
            old: &self.objects,
            new: &newer.objects,
            matches: vec![None; newer.objects.len()],
            taken: vec![false; self.objects.len()],
        };
        let name = |object: &Declaration| object.props.get(Field::Name).cloned();
        let is_unnamed = |object: &&Declaration| name(object).is_none();
        let family = |object: &Declaration| (object.kind, object.props.get(Field::Tag).cloned());
        let nobody = Id::NOBODY;
        matcher.pair(|object, _| Some((object.kind, name(object)?)));
        // Joints come second, because they are alike only if their bodies are the same ones.
        for are_joints in [false, true] {
            let known: HashMap<_, _> = matcher
                .new
                .iter()
                .zip(&matcher.matches)
                .filter_map(|(new, old)| Some((new.id, self.objects[(*old)?].id)))
                .collect();
            let due = |object: &&Declaration| object.kind.is(kinds::JOINTS) == are_joints;
            let in_old_terms = |id: Id, is_new: bool| {
                if !are_joints {
                    nobody
                } else if is_new {
                    known.get(&id).copied().unwrap_or(nobody)
                } else {
                    id
                }
            };
            matcher.pair(|object, is_new| {
                let mut hasher = DefaultHasher::new();
                let props = Some(object).filter(due).filter(is_unnamed)?.props.with_ids(&|id| in_old_terms(id, is_new));
                let data = if is_new { newer } else { self }.plain.fingerprint(object.id);
                (object.kind, props, object.motion.map(Value::Num), object.strokes().len(), data).hash(&mut hasher);
                Some(hasher.finish())
            });
            matcher.pair(|object, _| Some(object).filter(due).filter(is_unnamed).map(family));
            // Giving an object a name, or taking it away, doesn't make it another.
            matcher.pair(|object, is_new| {
                Some(object).filter(due).filter(|object| is_unnamed(object) != is_new).map(family)
            });
            matcher.pair(|object, is_new| {
                Some(object).filter(due).filter(|object| is_unnamed(object) == is_new).map(family)
            });
        }
        matcher.matches
    }
}

struct Matcher<'a> {
    old: &'a [Declaration],
    new: &'a [Declaration],
    matches: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Matcher<'_> {
    /// Pairs off, in order, the objects not yet matched that have the same `key(object, is new)`.
    fn pair<K: Hash + Eq>(&mut self, key: impl Fn(&Declaration, bool) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, object) in self.old.iter().enumerate().filter(|(index, _)| !self.taken[*index]) {
            key(object, false).into_iter().for_each(|key| waiting.entry(key).or_default().push_back(index));
        }
        for (object, matched) in self.new.iter().zip(&mut self.matches).filter(|(_, matched)| matched.is_none()) {
            *matched = key(object, true).and_then(|key| waiting.get_mut(&key)?.pop_front());
            matched.iter().for_each(|index| self.taken[*index] = true);
        }
    }
}
