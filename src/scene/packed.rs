//! What a top level left in its script's tables, kept small: it stays for as long as the scene runs.

use super::Value;
use super::id_list::IdList;
use super::plain::{Item, Node, Plain};

/// A graph in which a list of objects, as a loop makes them, takes next to no memory.
#[derive(Clone, Debug)]
pub struct Packed {
    /// Its lists of objects have no entries.
    pub(super) rest: Plain,
    /// The index of each of those, and its objects.
    lists: Vec<(usize, IdList)>,
}

impl Packed {
    pub fn new(mut plain: Plain) -> Self {
        let mut lists = Vec::new();
        for (index, node) in plain.nodes.iter_mut().enumerate() {
            if let Some(ids) = ids_of(node) {
                node.entries = Box::default();
                lists.push((index, ids));
            }
        }
        Self { rest: plain, lists }
    }

    pub fn to_plain(&self) -> Plain {
        let mut plain = self.rest.clone();
        for (index, ids) in &self.lists {
            let entry = |(id, key)| (Item::Value(Value::Int(key)), Item::Value(Value::Object(id)));
            plain.nodes[*index].entries = ids.iter().zip(1..).map(entry).collect();
        }
        plain
    }

    pub fn bytes(&self) -> usize {
        let lists = self.lists.iter().map(|list| size_of_val(list) + list.1.bytes());
        self.rest.bytes() + lists.sum::<usize>()
    }
}

/// `None` unless it is a list that has only objects.
fn ids_of(node: &Node) -> Option<IdList> {
    let id_of = |(_, item): &(Item, Item)| if let Item::Value(Value::Object(id)) = item { Some(*id) } else { None };
    node.is_list().then(|| node.entries.iter().map(id_of).collect())?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Id;
    use crate::scene::plain::{Form, NIL};

    #[test]
    fn it_gives_back_what_it_was_given_and_keeps_lists_of_objects_small() {
        let object = |index: i64| Value::Object(Id { serial: (index + index / 300) as u64, slot: index as u32 % 700 });
        let table = |entries: Vec<(i64, Value)>| Node {
            form: Form::Table { metatable: None },
            entries: entries
                .into_iter()
                .map(|(key, value)| (Item::Value(Value::Int(key)), Item::Value(value)))
                .collect(),
            serial: 0,
        };
        let nodes = vec![
            table((1..=1000).map(|index| (index, object(index))).collect()),
            table(vec![(1, object(1)), (3, object(2))]),
            table(vec![(1, object(1)), (2, Value::Int(2))]),
            table(vec![(1, object(1)), (2, object(1)), (3, Value::Object(Id::NOBODY))]),
            table(Vec::new()),
        ];
        let (data, gone) = Default::default();
        let plain = Plain { nodes, state: NIL, data, gone, first_own: 0, next_serial: 0 };
        let packed = Packed::new(plain.clone());
        assert_eq!(format!("{:?}", packed.to_plain()), format!("{plain:?}"));
        assert!(packed.bytes() < plain.bytes() / 20, "{} of {}", packed.bytes(), plain.bytes());
    }
}
