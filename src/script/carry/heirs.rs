//! Finds the *heir* of each table, function and variable that a script declared: its version in the next script.
//!
//! Code is matched by name, and data by its place in `state`. So an edit from `state.mode = menu` to `state.mode = game`
//! leaves `menu` its own heir, and a global that is used in passing doesn't confuse the tables of `state`.

use crate::scene::Text;
use crate::scene::Value;
use crate::scene::plain::{Form, Item, Node, Plain};
use crate::script::roots::{BINDINGS, GLOBALS, LOCALS, MODULES};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::mem::discriminant;

pub struct Heirs<'a> {
    pub old: &'a Plain,
    pub new: &'a Plain,
    /// By the old node's index.
    heirs: Vec<Option<usize>>,
    /// By the new node's index, the one that it is the heir of.
    forebears: Vec<Option<usize>>,
    /// The old nodes that were matched as code, each with the name that led to it.
    names: HashMap<usize, Option<Text>>,
}

/// An old node and a new one that stand in like places.
struct Candidate {
    nodes: [usize; 2],
    name: Option<Text>,
}

pub fn by_key(plain: &Plain, node: Option<usize>) -> HashMap<&Item, &Item> {
    node.into_iter().flat_map(|index| &plain.nodes[index].entries).map(|(key, value)| (key, value)).collect()
}

fn name_in(key: &Item) -> Option<Text> {
    if let Item::Value(Value::Text(name)) = key { Some(name.clone()) } else { None }
}

/// Whether it is a function, or a table such as a class or a module.
fn is_code(plain: &Plain, index: usize) -> bool {
    let node = &plain.nodes[index];
    let shows_code = |(key, value): &(Item, Item)| {
        key.text().is_some_and(|key| key.starts_with(b"__"))
            || value.node().is_some_and(|it| !plain.nodes[it].is_table())
    };
    plain.state != Item::Node(index)
        && (!node.is_table()
            || plain.is_given(index)
            || node.metatable().is_some()
            || node.entries.iter().any(shows_code))
}

/// The tables whose keys are names: each file's locals, the globals, the modules and the engine's functions.
fn scopes(plain: &Plain) -> BTreeMap<(bool, &[u8]), usize> {
    let files = plain.scope(LOCALS).into_iter().flat_map(|locals| &plain.nodes[locals].entries);
    let files = files.filter_map(|(file, locals)| Some(((false, file.text()?), locals.node()?)));
    files
        .chain(
            [GLOBALS, MODULES, BINDINGS]
                .into_iter()
                .filter_map(|name| Some(((true, name.as_bytes()), plain.scope(name)?))),
        )
        .collect()
}

/// Keeps the keys that come with only one node.
fn unambiguous<K: Ord>(all: impl Iterator<Item = (K, usize)>) -> BTreeMap<K, usize> {
    let mut found = BTreeMap::new();
    for (key, index) in all {
        let entry = found.entry(key).or_insert(Some(index));
        *entry = entry.filter(|first| *first == index);
    }
    found.into_iter().filter_map(|(key, index)| Some((key, index?))).collect()
}

/// What each name stands for, in whichever scope.
fn bare_names(plain: &Plain) -> BTreeMap<&[u8], usize> {
    let entries = scopes(plain).into_values().flat_map(|scope| &plain.nodes[scope].entries);
    unambiguous(entries.filter_map(|(name, value)| Some((name.text()?, value.node()?))))
}

/// By file and name.
fn variables(plain: &Plain) -> BTreeMap<(&str, &[u8]), usize> {
    let functions = plain.nodes.iter().filter_map(|node| Some((&*node.code()?.listing.as_ref()?.name, node)));
    unambiguous(functions.flat_map(|(file, node)| {
        node.entries.iter().filter_map(move |(name, variable)| Some(((file, name.text()?), variable.node()?)))
    }))
}

impl<'a> Heirs<'a> {
    pub fn find(old: &'a Plain, new: &'a Plain) -> Self {
        let (heirs, forebears) = (vec![None; old.nodes.len()], vec![None; new.nodes.len()]);
        let mut this = Self { old, new, heirs, forebears, names: HashMap::new() };
        let unnamed = |nodes| Candidate { nodes, name: None };

        let (mut pending, theirs) = (VecDeque::new(), scopes(new));
        for nodes in scopes(old).iter().filter_map(|(name, scope)| Some([*scope, *theirs.get(name)?])) {
            this.pair(nodes, &mut pending);
            this.names.insert(nodes[0], None);
        }
        // A class may have moved to a module, or become a global.
        let theirs = bare_names(new);
        for (name, index) in bare_names(old) {
            pending.extend(theirs.get(name).map(|heir| Candidate { nodes: [index, *heir], name: Some(name.into()) }));
        }
        let theirs = variables(new);
        pending.extend(variables(old).iter().filter_map(|(key, index)| Some(unnamed([*index, *theirs.get(key)?]))));
        let mut data_by_name = VecDeque::new();
        while let Some(Candidate { nodes, name }) = pending.pop_front() {
            if this.heirs[nodes[0]].is_some() {
                continue;
            } else if !is_code(old, nodes[0]) {
                data_by_name.push_back(unnamed(nodes));
            } else if this.pair(nodes, &mut pending) {
                this.names.insert(nodes[0], name);
            }
        }

        let data = old.data.iter().filter_map(|(id, table)| Some([*table, *new.data.get(id)?]));
        let state = old.state.node().zip(new.state.node()).map(<[_; 2]>::from);
        this.spread(state.into_iter().chain(data).map(unnamed).collect());
        this.spread(data_by_name);
        while this.pair_keys() {}
        this
    }

    /// Makes one the heir of the other if both are free and alike, and then puts what they hold in `pending`.
    fn pair(&mut self, [before, after]: [usize; 2], pending: &mut VecDeque<Candidate>) -> bool {
        let (old, new) = (&self.old.nodes[before], &self.new.nodes[after]);
        let is_alike =
            discriminant(&old.form) == discriminant(&new.form) && self.old.is_given(before) == self.new.is_given(after);
        if !is_alike || self.heirs[before].is_some() || self.forebears[after].is_some() {
            return false;
        }
        (self.heirs[before], self.forebears[after]) = (Some(after), Some(before));
        if old.entries.iter().any(|(_, value)| value.node().is_some()) {
            let theirs = by_key(self.new, Some(after));
            let is_variable = matches!(old.form, Form::Variable { .. });
            pending.extend(old.entries.iter().filter(|(key, _)| key.node().is_none()).filter_map(|(key, value)| {
                let heir = if is_variable { &new.entries[0].1 } else { theirs.get(key)? };
                Some(Candidate { nodes: [value.node()?, heir.node()?], name: name_in(key) })
            }));
        }
        pending.extend(old.metatable().zip(new.metatable()).map(|nodes| Candidate { nodes: nodes.into(), name: None }));
        true
    }

    fn spread(&mut self, mut pending: VecDeque<Candidate>) {
        while let Some(candidate) = pending.pop_front() {
            self.pair(candidate.nodes, &mut pending);
        }
    }

    /// Tables and functions as keys have no place but their order, which counts if both tables have as many. Says whether
    /// that gave new heirs.
    fn pair_keys(&mut self) -> bool {
        let keys = |node: &'a Node| node.entries.iter().filter_map(|(key, _)| key.node());
        let mut pending = VecDeque::new();
        let count = self.heirs.iter().flatten().count();
        for (before, old) in self.old.nodes.iter().enumerate().filter(|(_, old)| keys(old).next().is_some()) {
            let Some(after) = self.heirs[before] else { continue };
            let own: Vec<_> = keys(old).filter(|key| self.heirs[*key].is_none()).collect();
            let free: Vec<_> = keys(&self.new.nodes[after]).filter(|key| self.forebears[*key].is_none()).collect();
            if own.len() == free.len() {
                own.into_iter().zip(free).for_each(|nodes| _ = self.pair(nodes.into(), &mut pending));
            }
            let theirs = by_key(self.new, Some(after));
            pending.extend(old.entries.iter().filter_map(|(key, value)| {
                let heir = theirs.get(&Item::Node(self.heirs[key.node()?]?))?;
                Some(Candidate { nodes: [value.node()?, heir.node()?], name: None })
            }));
        }
        self.spread(pending);
        self.heirs.iter().flatten().count() > count
    }

    pub fn of(&self, old: usize) -> Option<usize> {
        self.heirs[old]
    }

    pub fn forebear_of(&self, new: usize) -> Option<usize> {
        self.forebears[new]
    }

    /// Whether the old node was matched as code, by a name outside `state`.
    pub fn is_named(&self, old: usize) -> bool {
        self.names.contains_key(&old)
    }

    pub fn name(&self, old: usize) -> Option<&Text> {
        self.names.get(&old)?.as_ref()
    }

    /// Whether the two are tables that are compared by what they hold. Anything else is the same only as its own heir.
    pub fn are_data(&self, old: usize, new: usize) -> bool {
        self.old.nodes[old].is_table()
            && self.new.nodes[new].is_table()
            && !self.is_named(old)
            && !self.forebears[new].is_some_and(|other| self.is_named(other))
    }

    /// Whether the old item holds, at every depth, what the new one does.
    pub fn is_same(&self, old: &Item, new: &Item) -> bool {
        match (old, new) {
            (Item::Node(old), Item::Node(new)) if self.are_data(*old, *new) => self.hold_the_same(*old, *new),
            (Item::Node(old), Item::Node(new)) => self.heirs[*old] == Some(*new),
            _ => old == new,
        }
    }

    /// The same for the entries of two tables, be they data or not.
    pub fn hold_the_same(&self, old: usize, new: usize) -> bool {
        let (mut pending, mut seen) = (vec![(old, new)], HashSet::new());
        while let Some((old, new)) = pending.pop() {
            let (old, new) = (&self.old.nodes[old].entries, &self.new.nodes[new].entries);
            let mut items = old.iter().zip(new).flat_map(|(old, new)| [(&old.0, &new.0), (&old.1, &new.1)]);
            let is_same = |(old, new): (&Item, &Item)| match old.node().zip(new.node()) {
                Some(tables) if self.are_data(tables.0, tables.1) => {
                    pending.extend(seen.insert(tables).then_some(tables));
                    true
                }
                _ => self.is_same(old, new),
            };
            if old.len() != new.len() || !items.all(is_same) {
                return false;
            }
        }
        true
    }
}
