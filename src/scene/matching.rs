//! What a script declared, and which of its objects are those of the script before.

use super::declaration::{Declaration, Declarations};
use super::packed::Packed;
use super::plain::Plain;
use super::settings::SETTINGS;
use super::{Field, Id, Props, Scene, Text, Value, kinds};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Everything as it stood when the top level ended.
#[derive(Clone, Debug)]
pub struct Declared {
    pub(super) objects: Declarations,
    pub(super) settings: [Props; 3],
    pub(super) defaults: BTreeMap<Text, Props>,
    pub packed: Packed,
}

impl Declared {
    pub fn of(scene: &Scene, plain: Plain) -> Self {
        Self {
            objects: scene.objects().map(|object| Declaration::of(scene, object)).collect(),
            settings: SETTINGS.map(|kind| scene.setting_props(kind).clone()),
            defaults: scene.defaults.clone(),
            packed: Packed::new(plain),
        }
    }

    pub fn bytes(&self) -> usize {
        self.objects.bytes() + self.packed.bytes()
    }

    /// `objects` are its own, and are changed too.
    pub(super) fn replace_ids(&mut self, objects: &mut [Declaration], replace: &impl Fn(Id) -> Id) {
        for object in objects.iter_mut() {
            (object.id, object.props) = (replace(object.id), object.props.with_ids(replace));
        }
        self.objects = objects.iter().cloned().collect();
        self.defaults.values_mut().for_each(|props| *props = props.with_ids(replace));
        let mut plain = self.packed.to_plain();
        plain.replace_ids(replace);
        self.packed = Packed::new(plain);
    }

    /// For each of `newer`'s objects, which are `new`, the index of the one of its own, `old`, that it is.
    pub(super) fn match_with(&self, newer: &Declared, [old, new]: [&[Declaration]; 2]) -> Vec<Option<usize>> {
        let mut matcher = Matcher { old, new, matches: vec![None; new.len()], taken: vec![false; old.len()] };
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
                .filter_map(|(new, index)| Some((new.id, old[(*index)?].id)))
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
                let data = if is_new { newer } else { self }.packed.rest.fingerprint(object.id);
                (object.kind, props, object.motion(), object.strokes().len(), data).hash(&mut hasher);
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
        // A compound that keeps none of its parts is another one.
        let kept: HashSet<_> = matcher.matches.iter().flatten().map(|index| old[*index].id).collect();
        let keeps_part = |parts: &Value| parts.items().iter().filter_map(Value::object).any(|id| kept.contains(&id));
        let is_same = |index: &usize| old[*index].props.get(Field::Parts).is_none_or(keeps_part);
        matcher.matches.into_iter().map(|matched| matched.filter(is_same)).collect()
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
