//! All that a script holds, as one graph outside Lua, with its cycles and sharing.

use super::{Id, Remains, Value};
use crate::files::Listing;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// Nil, a boolean, a number, a string, a vector or an object.
    Value(Value),
    /// An index into `Plain::nodes`.
    Node(usize),
}

pub const NIL: Item = Item::Value(Value::Nil);

impl Item {
    pub fn node(&self) -> Option<usize> {
        if let Self::Node(index) = self { Some(*index) } else { None }
    }

    pub fn text(&self) -> Option<&[u8]> {
        if let Self::Value(Value::Text(text)) = self { Some(text) } else { None }
    }
}

/// A function of the script's own, without its upvalues.
#[derive(Debug)]
pub struct Code {
    pub bytecode: Arc<[u8]>,
    /// `None` for what `load` compiled.
    pub listing: Option<Arc<Listing>>,
    /// Its first line and its last.
    pub lines: [usize; 2],
}

impl Code {
    /// Whether the two are written alike, wherever they stand.
    pub fn reads_like(&self, other: &Code) -> bool {
        match (&self.listing, &other.listing) {
            (Some(own), Some(theirs)) => own.function_text(self.lines) == theirs.function_text(other.lines),
            _ => self.bytecode == other.bytecode,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Form {
    Table {
        metatable: Option<usize>,
    },
    /// Its entries give each upvalue's name and variable, in Lua's order.
    Function(Arc<Code>),
    /// A local that functions share. Its one entry gives its name and value. It is this upvalue of the first of them.
    Variable {
        upvalue: u8,
    },
    /// A function of Lua's or of the engine's.
    Builtin,
    /// One that can still be resumed, or the function that `coroutine.wrap` made of it.
    Coroutine {
        has_begun: bool,
    },
    DeadCoroutine,
    Hit,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    /// A table's are in the order of `pairs`.
    pub entries: Box<[(Item, Item)]>,
    /// Names it within its Lua state. What was made later has a higher one.
    pub serial: u64,
}

impl Node {
    pub fn is_table(&self) -> bool {
        matches!(self.form, Form::Table { .. })
    }

    /// Whether it is a table whose keys are 1 to n, for an n above 0.
    pub fn is_list(&self) -> bool {
        !self.entries.is_empty()
            && self.entries.iter().zip(1..).all(|((key, _), index)| *key == Item::Value(Value::Int(index)))
    }

    pub fn metatable(&self) -> Option<usize> {
        if let Form::Table { metatable } = self.form { metatable } else { None }
    }

    pub fn code(&self) -> Option<&Arc<Code>> {
        if let Form::Function(code) = &self.form { Some(code) } else { None }
    }

    /// It looks at every entry.
    pub fn get(&self, name: &[u8]) -> &Item {
        self.entries.iter().find(|(key, _)| key.text() == Some(name)).map_or(&NIL, |(_, value)| value)
    }

    pub fn children(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().flat_map(|(key, value)| [key.node(), value.node()]).chain([self.metatable()]).flatten()
    }
}

#[derive(Clone, Debug)]
pub struct Plain {
    /// The first is the table of roots, which `script/roots.rs` describes.
    pub nodes: Vec<Node>,
    pub state: Item,
    /// The table of each object that has one.
    pub data: BTreeMap<Id, usize>,
    /// The removed objects that it mentions.
    pub gone: BTreeMap<Id, Arc<Remains>>,
    /// What has a lower serial number was there before the script began.
    pub first_own: u64,
    /// What has this serial number or a higher one was made after the export.
    pub next_serial: u64,
}

impl Plain {
    pub fn bytes(&self) -> usize {
        // Equal strings are one copy.
        let text = |item: &Item| match item {
            Item::Value(Value::Text(text)) => (text.len() + 32) / Arc::strong_count(text),
            _ => 0,
        };
        let entries = |node: &Node| node.entries.iter().map(|(key, value)| text(key) + text(value)).sum::<usize>();
        self.nodes.iter().map(|node| size_of::<Node>() + size_of_val(&*node.entries) + 16 + entries(node)).sum()
    }

    /// One of the tables in the table of roots.
    pub fn scope(&self, name: &str) -> Option<usize> {
        self.nodes[0].get(name.as_bytes()).node()
    }

    /// The item's index, if it is a table.
    pub fn table(&self, item: &Item) -> Option<usize> {
        item.node().filter(|index| self.nodes[*index].is_table())
    }

    /// Whether the script found it there, as it does the table of globals and the libraries.
    pub fn is_given(&self, index: usize) -> bool {
        self.nodes[index].serial < self.first_own
    }

    pub fn replace_ids(&mut self, replace: &impl Fn(Id) -> Id) {
        for (key, value) in self.nodes.iter_mut().flat_map(|node| &mut node.entries) {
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
        let entries = self.data.get(&id).into_iter().flat_map(|table| &self.nodes[*table].entries);
        entries.filter(|(key, value)| is_plain(key) && is_plain(value)).for_each(|entry| entry.hash(&mut hasher));
        hasher.finish()
    }
}
