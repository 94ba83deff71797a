//! `state` and every object's `data` as one graph outside Lua, with its cycles and sharing.

use super::{Id, Remains, Value};
use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// Nil, a boolean, a number, a string, a vector or an object.
    Value(Value),
    /// An index into `Plain::tables`.
    Table(usize),
    /// Something that can't leave its Lua state, by the name of its type.
    Code(&'static str),
}

pub const NIL: Item = Item::Value(Value::Nil);

impl Item {
    pub fn table(&self) -> Option<usize> {
        if let Self::Table(index) = self { Some(*index) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct PlainTable {
    /// In the order of `pairs`.
    pub entries: Vec<(Item, Item)>,
    pub has_metatable: bool,
    /// Names the table within its Lua state.
    pub serial: u64,
}

impl PlainTable {
    /// Whether its keys are 1 to n, for an n above 0.
    pub fn is_list(&self) -> bool {
        !self.entries.is_empty()
            && self.entries.iter().zip(1..).all(|((key, _), index)| *key == Item::Value(Value::Int(index)))
    }
}

#[derive(Clone, Debug)]
pub struct Plain {
    pub tables: Vec<PlainTable>,
    pub state: Item,
    /// The table of each object that has one.
    pub data: BTreeMap<Id, usize>,
    /// The removed objects that it mentions.
    pub gone: BTreeMap<Id, Arc<Remains>>,
}

impl Plain {
    pub fn bytes(&self) -> usize {
        let text = |item: &Item| if let Item::Value(value) = item { value.bytes() } else { 0 };
        self.tables
            .iter()
            .flat_map(|table| &table.entries)
            .map(|(key, value)| 2 * size_of::<Item>() + text(key) + text(value))
            .sum()
    }

    pub fn replace_ids(&mut self, replace: &impl Fn(Id) -> Id) {
        for (key, value) in self.tables.iter_mut().flat_map(|table| &mut table.entries) {
            for item in [key, value] {
                if let Item::Value(Value::Object(id)) = item {
                    *id = replace(*id);
                }
            }
        }
        self.gone = self.gone.iter().map(|(id, remains)| (replace(*id), remains.clone())).collect();
        self.data = self.data.iter().map(|(id, table)| (replace(*id), *table)).collect();
    }

    /// Tells apart objects whose `data` differs in a plain value at its top.
    pub fn fingerprint(&self, id: Id) -> u64 {
        let is_plain = |item: &Item| matches!(item, Item::Value(value) if value.object().is_none());
        let mut hasher = DefaultHasher::new();
        let entries = self.data.get(&id).into_iter().flat_map(|table| &self.tables[*table].entries);
        entries.filter(|(key, value)| is_plain(key) && is_plain(value)).for_each(|entry| entry.hash(&mut hasher));
        hasher.finish()
    }

    /// Whether `item` holds, at every depth, what `theirs` holds in `other`.
    pub fn is_same(&self, item: &Item, other: &Plain, theirs: &Item) -> bool {
        let (mut pending, mut seen) = (vec![(item, theirs)], HashSet::new());
        while let Some((mine, theirs)) = pending.pop() {
            match (mine, theirs) {
                (Item::Table(mine), Item::Table(theirs)) if seen.insert((mine, theirs)) => {
                    let (mine, theirs) = (&self.tables[*mine].entries, &other.tables[*theirs].entries);
                    if mine.len() != theirs.len() {
                        return false;
                    }
                    pending.extend(
                        mine.iter().zip(theirs).flat_map(|(mine, theirs)| [(&mine.0, &theirs.0), (&mine.1, &theirs.1)]),
                    );
                }
                (Item::Table(_), Item::Table(_)) => {}
                _ if mine != theirs => return false,
                _ => {}
            }
        }
        true
    }
}
