//! The reload rule: what the script changed takes effect, and what it didn't keeps its live value.

use super::declaration::{Declaration, MOTION};
use super::settings::SETTINGS;
use super::{Declared, Dimension, Field, Id, Kind, Props, Remains, Scene, Units, Value, kinds};
use crate::files::Files;
use crate::files::text::readable;
use crate::tilemap::Map;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// What a merge did.
#[derive(Default)]
pub struct Merged {
    /// The live id of each object that the new script made.
    pub ids: HashMap<Id, Id>,
    /// The last values of those of them that are not alive, by live id.
    pub gone: HashMap<Id, Arc<Remains>>,
    /// The live id of each object that the old script declared and the new one still does.
    pub stand_ins: HashMap<Id, Id>,
    /// For people to read.
    pub changes: Vec<String>,
}

/// `owner` is a name, the kind that has the field, and the script's units.
fn describe((owner, kind, units): (&str, Kind, Units), field: Field, old: &Value, new: &Value) -> String {
    let dimension = kind.field(field).map_or(Dimension::Plain, |def| def.dimension);
    let [old, new] = &[old, new].map(|value| units.outward(dimension, value.clone()));
    match (old, new) {
        _ if new.file_name().is_some() && old.file_name() == new.file_name() => renewed(new),
        _ if matches!(field, Field::Rows | Field::Tiles | Field::Animation) => {
            format!("{owner}.{} changed", field.name())
        }
        _ if field.name().starts_with(' ')
            || new.points().is_some()
            || new.object().is_some()
            || field == Field::Parts =>
        {
            format!("{owner} reshaped")
        }
        (_, Value::Nil) => format!("{owner}.{} {old} -> default", field.name()),
        (Value::Nil, _) => format!("{owner}.{} = {new}", field.name()),
        _ => format!("{owner}.{} {old} -> {new}", field.name()),
    }
}

/// For a picture or a map whose file was saved.
fn renewed(value: &Value) -> String {
    let name = value.file_name().map(|name| readable(name)).unwrap_or_default();
    format!("{name} {}", if value.picture().is_some() { "repainted" } else { "changed" })
}

impl Scene {
    /// Merges the scene `fresh`, of which `new` is the declaration, into this live one, which `old` declared.
    /// Afterward `new` is in terms of live ids. After an error this scene is half merged, and must be dropped.
    pub fn merge(&mut self, old: &Declared, new: &mut Declared, fresh: &Scene) -> Result<Merged, String> {
        let mut merged = Merged::default();
        let (old_objects, mut new_objects) = (old.objects.to_vec(), new.objects.to_vec());
        let matches = old.match_with(new, [&old_objects, &new_objects]);
        let kept: HashSet<_> = matches.iter().flatten().collect();
        let dropped = old_objects.iter().enumerate().filter(|(index, _)| !kept.contains(index));
        let dropped: Vec<_> = dropped.filter_map(|(_, object)| self.standing_for(object)).collect();
        merged.changes.extend((!dropped.is_empty()).then(|| format!("{} removed", dropped.len())));
        // The parts of a compound that is no longer declared stay, unless they are dropped too.
        dropped.iter().for_each(|id| _ = self.free_parts(id.slot));
        dropped.into_iter().for_each(|id| self.remove(id));
        for (kind, (old, new)) in SETTINGS.into_iter().zip(old.settings.iter().zip(&new.settings)) {
            for (field, was, value) in old.changes_to(new) {
                merged.changes.push(describe((kind.title(), kind, fresh.units), field, &was, &value));
                self.set_setting(kind, field, value)?;
            }
        }

        // Every object gets its live id first, since the values of one may name another.
        let mut added = 0;
        let mut bases = Vec::new();
        for (object, matched) in new_objects.iter().zip(&matches) {
            let before = matched.map(|index| &old_objects[index]);
            let live = match before {
                Some(before) => self.standing_for(before).unwrap_or(before.id),
                None => match self.namesake(object) {
                    Some(id) => id,
                    None => {
                        added += 1;
                        self.adopt(fresh, object, &merged.ids)?
                    }
                },
            };
            merged.ids.insert(object.id, live);
            self.set_origin(live, fresh.in_slot(object.id.slot).origin.clone());
            bases.push(before);
            if self.object(live).is_none() {
                merged
                    .gone
                    .insert(live, Arc::new(Remains { id: live, ..fresh.remains(fresh.in_slot(object.id.slot)) }));
            }
        }
        merged.changes.extend((added > 0).then(|| format!("{added} added")));
        // Objects that the top level itself removed are matched in order, so that naming one in `state` is no edit.
        let mut departed = old.packed.rest.gone.keys().copied();
        for id in new.packed.rest.gone.keys() {
            merged.ids.insert(*id, departed.next().unwrap_or_else(|| self.dead_id()));
        }
        new.replace_ids(&mut new_objects, &|id| merged.ids.get(&id).copied().unwrap_or(Id::NOBODY));

        for tag in old.defaults.keys().chain(new.defaults.keys()).collect::<BTreeSet<_>>() {
            let none = Props::default();
            let changes = old.defaults.get(tag).unwrap_or(&none).changes_to(new.defaults.get(tag).unwrap_or(&none));
            merged.changes.extend(changes.iter().map(|(field, was, value)| {
                describe((&readable(tag), Kind::Defaults, fresh.units), *field, was, value)
            }));
            self.set_defaults(tag, changes.into_iter().map(|(field, _, value)| (field, value)))?;
        }
        let stand_ins: HashMap<_, _> = bases
            .iter()
            .zip(&new_objects)
            .filter_map(|(before, after)| Some((before.as_ref()?.id, after.id)))
            .collect();
        let slots = fresh.objects().map(|object| object.id.slot);
        let has_joints = fresh.kinds_present() & kinds::JOINTS != 0;
        let groups =
            has_joints.then(|| self.note_groups(fresh, &slots.zip(bases.iter().copied().zip(&new_objects)).collect()));
        // A part that leaves its compound comes last, when the compound has let go of it.
        let is_seated = |object: &Declaration| object.props.get(Field::Seat).is_some();
        let mut pairs: Vec<_> = bases.into_iter().zip(&new_objects).collect();
        pairs.sort_by_key(|(before, after)| before.is_some_and(is_seated) && !is_seated(after));
        for (before, after) in pairs {
            if self.object(after.id).is_some_and(|live| live.kind == after.kind) {
                self.merge_object(before, after, &|id| stand_ins.get(&id).copied().unwrap_or(id), &mut merged.changes)?;
            }
        }
        groups.iter().try_for_each(|groups| self.regroup(groups))?;
        let mut said = HashSet::new();
        merged.changes.retain(|change| said.insert(change.clone()));
        merged.stand_ins = stand_ins;
        Ok(merged)
    }

    /// Gives the objects that were made in play, and the defaults set in play, the pictures and maps that `files` has.
    /// Says which have changed.
    pub fn repaint(&mut self, files: &Files) -> Result<BTreeSet<String>, String> {
        let (mut known, mut said) = (HashMap::new(), BTreeSet::new());
        let mut changes = |props: &Props| -> Result<Vec<(Field, Value)>, String> {
            let mut changes = Vec::new();
            for (field, old, name) in props.iter().filter_map(|(field, old)| Some((field, old, old.file_name()?))) {
                let read = || match old {
                    Value::Map(_) => files.map(&readable(name)).map(|map| Value::Map(Arc::new((name.clone(), map)))),
                    // A picture that is gone stays as it was.
                    _ => Ok(files
                        .picture(&readable(name))
                        .map_or(old.clone(), |it| Value::Picture(Arc::new((name.clone(), it))))),
                };
                let new = known.entry(name.clone()).or_insert_with(read).clone()?;
                if new != *old {
                    said.insert(renewed(&new));
                    changes.push((*field, new));
                }
            }
            Ok(changes)
        };
        for (tag, props) in self.defaults.clone() {
            Some(changes(&props)?).filter(|it| !it.is_empty()).map_or(Ok(()), |it| self.set_defaults(&tag, it))?;
        }
        let stale = self.objects().map(|object| (object.id.slot, changes(&object.props)));
        for (slot, changes) in stale.filter(|(_, it)| !it.as_ref().is_ok_and(Vec::is_empty)).collect::<Vec<_>>() {
            let maps = self.unplayed_map(slot).zip(self.map_of(self.in_slot(slot)).cloned());
            self.write(slot, changes?)?;
            if let Some(((old, played), new)) = maps.zip(self.unplayed_map(slot)) {
                self.merge_map(slot, [&old, &played], new);
            }
        }
        Ok(said)
    }

    /// An id that no object has or will have.
    fn dead_id(&mut self) -> Id {
        Id { serial: self.next_serial(), slot: u32::MAX }
    }

    /// The declared object itself, or else the one that took its name in play.
    fn standing_for(&self, declared: &Declaration) -> Option<Id> {
        self.object(declared.id).map(|object| object.id).or_else(|| self.namesake(declared))
    }

    fn namesake(&self, declared: &Declaration) -> Option<Id> {
        let name = declared.props.get(Field::Name)?.as_text()?;
        if declared.kind == Kind::Side {
            self.side(Field::named(&readable(name))?)
        } else {
            self.names.get(name).copied()
        }
    }

    /// Copies in an object that is newly declared. A joint, field or compound whose bodies are gone stays out.
    fn adopt(&mut self, fresh: &Scene, declared: &Declaration, ids: &HashMap<Id, Id>) -> Result<Id, String> {
        let mut object = fresh.in_slot(declared.id.slot).clone();
        let body = fresh.body(&object).clone();
        if object.kind == Kind::Water {
            fresh.pack_drops(&mut object);
        }
        object.props = object.props.with_ids(&|id| ids.get(&id).copied().unwrap_or(Id::NOBODY));
        let is_lost = match object.kind {
            Kind::Compound => !self.has_parts(&object.props),
            Kind::Field => {
                object.props.get(Field::Follow).and_then(Value::object).is_some_and(|id| self.object(id).is_none())
            }
            kind => kind.is(kinds::JOINTS) && self.check_joint(&object).is_err(),
        };
        if is_lost {
            return Ok(self.dead_id());
        }
        // An asteroid inserted above another was dealt the seed that the other has kept.
        if object.kind == Kind::Asteroid && self.objects().any(|other| other.default_seed == object.default_seed) {
            object.default_seed = self.draw_seed();
        }
        self.admit(object, body)
    }

    /// With no `before` the object is new, and all that it declares counts as changed.
    fn merge_object(
        &mut self,
        before: Option<&Declaration>,
        after: &Declaration,
        live_id: &impl Fn(Id) -> Id,
        said: &mut Vec<String>,
    ) -> Result<(), String> {
        let (slot, live) = (after.id.slot, self.in_slot(after.id.slot));
        let label = || {
            after
                .props
                .get(Field::Name)
                .and_then(Value::as_text)
                .map_or(after.kind.name().into(), |name| readable(name))
        };
        let mut changes =
            before.map_or(live.props.clone(), |before| before.props.with_ids(live_id)).changes_to(&after.props);
        // A save of a file is no reason to go back to that file, if play has turned to another.
        let name_in = |props: &Props, field| props.get(field).and_then(Value::file_name).cloned();
        changes.retain(|(field, was, value)| {
            was.file_name().is_none()
                || was.file_name() != value.file_name()
                || name_in(&live.props, *field).as_ref() == was.file_name()
        });
        let played = self.map_of(live).cloned().zip(live.contents.as_ref().and_then(|it| it.map.clone()));
        if before.is_some() {
            said.extend(
                changes
                    .iter()
                    .filter(|change| change.0 != Field::SpinGiven)
                    .map(|(field, was, value)| describe((&label(), after.kind, self.units), *field, was, value)),
            );
        }
        // A wall's points mean nothing without the pivot that they were written with.
        if after.kind == Kind::Wall && changes.iter().any(|(field, ..)| matches!(field, Field::Points | Field::Pivot)) {
            changes.extend(
                [Field::Points, Field::Pivot]
                    .map(|field| (field, Value::Nil, after.props.get(field).cloned().unwrap_or_default())),
            );
        }
        if let Some((_, was, name)) = changes.iter().find(|(field, ..)| *field == Field::Name) {
            was.as_text().and_then(|was| self.names.remove(was));
            // The declared object has the first claim to its name.
            if let Some(other) = name.as_text().and_then(|name| self.names.insert(name.clone(), after.id)) {
                self.in_slot_mut(other.slot).props.take(Field::Name);
            }
        }
        let is_tied_to_nothing = |(field, _, value): &(Field, Value, Value)| {
            matches!(field, Field::A | Field::B | Field::Follow)
                && value.object().is_some_and(|id| self.object(id).is_none())
        };
        if changes.iter().any(is_tied_to_nothing) || (after.kind == Kind::Compound && !self.has_parts(&after.props)) {
            self.remove(after.id);
            return Ok(());
        }
        let repainted = before.filter(|before| before.strokes() != after.strokes());
        if let (Some(before), Some(ground)) = (repainted, &mut self.in_slot_mut(slot).contents) {
            ground.strokes.splice(..before.strokes().len().min(ground.strokes.len()), after.strokes().iter().cloned());
            said.push(format!("{} repainted", label()));
        }
        if !changes.is_empty() {
            self.write(slot, changes.into_iter().map(|(field, _, value)| (field, value)))?;
        }
        if repainted.is_some() {
            self.rebuild(slot)?;
        }
        if let Some(before) = before {
            self.merge_contents([before, after], played);
            if let [Some(old), Some(new)] = [before, after].map(|it| it.contents.as_ref()?.cut.as_ref()) {
                self.merge_cutout(slot, [old, new])?;
            }
        }
        let (old_motion, new_motion) = (before.map(Declaration::motion), after.motion());
        // A part's seat has said where it goes.
        let is_part = self.compound_of(slot).is_some() || after.props.get(Field::Seat).is_some();
        let origin = self.fusion(slot).map(|fusion| fusion.centre);
        for (index, field) in
            MOTION.into_iter().enumerate().filter(|(_, field)| !is_part && after.kind.field(*field).is_some())
        {
            let (was, value) = (old_motion.as_ref().map(|motion| &motion[index]), &new_motion[index]);
            if was != Some(value) {
                said.extend(was.map(|was| describe((&label(), after.kind, self.units), field, was, value)));
                let from_origin =
                    origin.filter(|_| index < 2).zip(value.number()).map(|(at, by)| Value::Num(at[index] + by));
                self.set_motion(slot, field, from_origin.as_ref().unwrap_or(value))?;
            }
        }
        Ok(())
    }

    /// Takes in what the top level has set in a map or drawn on a canvas. `played` is the live map, and how that was made.
    fn merge_contents(&mut self, [before, after]: [&Declaration; 2], played: Option<(Map, Arc<(Props, Map)>)>) {
        let (slot, live) = (after.id.slot, self.in_slot(after.id.slot));
        if let (Some(old), Some(new), Some((played, made))) = (&before.map, &after.map, played) {
            let is_remade = live.contents.iter().flat_map(|it| &it.map).any(|now| !Arc::ptr_eq(now, &made));
            let source = |props: &Props| {
                (props.get(Field::File).and_then(Value::file_name).cloned(), props.get(Field::Rows).cloned())
            };
            if source(&live.props) == source(&after.props) && (is_remade || !old.has_cells_of(new)) {
                // What play did to one file's map means nothing in another's.
                let is_same_level =
                    source(&made.0).0 == source(&after.props).0 && source(&made.0).1 == source(&before.props).1;
                self.merge_map(slot, [old, if is_same_level { &played } else { old }], Map::clone(new));
            }
        } else if after.kind == Kind::Canvas {
            let [old, new] =
                [before, after].map(|it| it.contents.as_ref().map(|it| it.canvas.clone()).unwrap_or_default());
            if !old.looks_like(&new) {
                self.in_slot_mut(slot).contents.get_or_insert_default().canvas = new;
            }
        }
    }
}
