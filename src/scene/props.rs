use super::{Field, Id, Value};
use std::sync::Arc;

/// The values that were given to something, sorted by field. All others are inherited or defaults.
///
/// They are shared until one is written, since an object, its declaration and its like mostly have the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Props(Arc<[(Field, Value)]>);

impl Props {
    #[inline]
    pub fn get(&self, field: Field) -> Option<&Value> {
        self.0.iter().find(|(own, _)| *own == field).map(|(_, value)| value)
    }

    pub fn number(&self, field: Field) -> Option<f64> {
        self.get(field)?.number()
    }

    /// Gives back the old value. `Nil` takes a value away.
    pub fn set(&mut self, field: Field, value: Value) -> Value {
        match (self.0.binary_search_by_key(&field, |(own, _)| *own), value) {
            (Ok(index), Value::Nil) => {
                let old = self.0[index].1.clone();
                self.0 = self.0[..index].iter().chain(&self.0[index + 1..]).cloned().collect();
                old
            }
            (Ok(index), value) => std::mem::replace(&mut Arc::make_mut(&mut self.0)[index].1, value),
            (Err(_), Value::Nil) => Value::Nil,
            (Err(index), value) => {
                let (before, after) = self.0.split_at(index);
                self.0 = before.iter().cloned().chain([(field, value)]).chain(after.iter().cloned()).collect();
                Value::Nil
            }
        }
    }

    pub fn take(&mut self, field: Field) -> Value {
        self.set(field, Value::Nil)
    }

    /// Takes the memory of `other` if a script could not tell the two apart, as it can 1 from 1.0.
    pub fn share_with(&mut self, other: &Self) {
        let is_same = |((field, own), (theirs, value)): (&(Field, Value), &(Field, Value))| {
            field == theirs
                && match (own, value) {
                    (Value::Num(own), Value::Num(value)) => own.to_bits() == value.to_bits(),
                    (Value::Int(_), Value::Int(_)) | (Value::Bool(_) | Value::Text(_), _) => own == value,
                    _ => false,
                }
        };
        if self.0.len() == other.0.len() && self.iter().zip(other.iter()).all(is_same) {
            *self = other.clone();
        }
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Field, Value)> {
        self.0.iter()
    }

    pub fn with_ids(&self, replace: &impl Fn(Id) -> Id) -> Self {
        match self.iter().any(|(_, value)| matches!(value, Value::Object(_) | Value::List(_))) {
            true => Self(self.iter().map(|(field, value)| (*field, value.with_ids(replace))).collect()),
            false => self.clone(),
        }
    }

    /// Each field that differs in `newer`, with its old value and its new one.
    pub fn changes_to(&self, newer: &Props) -> Vec<(Field, Value, Value)> {
        let mut fields: Vec<_> = self
            .iter()
            .chain(newer.iter())
            .map(|(field, _)| *field)
            .filter(|field| self.get(*field) != newer.get(*field))
            .collect();
        fields.sort();
        fields.dedup();
        let value = |props: &Props, field| props.get(field).cloned().unwrap_or_default();
        fields.into_iter().map(|field| (field, value(self, field), value(newer, field))).collect()
    }
}

impl FromIterator<(Field, Value)> for Props {
    fn from_iter<I: IntoIterator<Item = (Field, Value)>>(values: I) -> Self {
        let mut values: Vec<_> = values.into_iter().filter(|(_, value)| !matches!(value, Value::Nil)).collect();
        values.sort_by_key(|(field, _)| *field);
        Self(values.into())
    }
}
