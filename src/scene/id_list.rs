//! Lists of objects.

use super::Id;

/// A list in which a run of objects, as a loop makes them, takes no more memory than one.
#[derive(Clone, Debug, Default)]
pub(super) struct IdList {
    /// The first of each run, and how many it has.
    runs: Vec<(Id, u32)>,
    len: usize,
}

impl IdList {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn last(&self) -> Option<Id> {
        self.runs.last().map(|(first, count)| first.after(count - 1))
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Id> {
        self.runs.iter().flat_map(|&(first, count)| (0..count).map(move |place| first.after(place)))
    }

    pub fn push(&mut self, id: Id) {
        match self.runs.last_mut().filter(|(first, count)| first.after(*count) == id) {
            Some((_, count)) => *count += 1,
            None => self.runs.push((id, 1)),
        }
        self.len += 1;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.runs[..])
    }
}

impl FromIterator<Id> for IdList {
    fn from_iter<I: IntoIterator<Item = Id>>(ids: I) -> Self {
        let mut list = Self::default();
        ids.into_iter().for_each(|id| list.push(id));
        list
    }
}
