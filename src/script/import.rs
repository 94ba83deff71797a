//! The reload rule for `state` and `data`: a three-way merge, written into the new script's own tables.
//!
//! Those are patched in place, so a local that names one of them sees the live values too.

use super::handle::Handle;
use super::host::{Answer, Call};
use super::order;
use crate::files::text::readable;
use crate::scene::plain::{Item, NIL, Plain};
use crate::scene::{Id, Merged, Remains, Value};
use crate::spelling::shortened;
use mlua::{Table, Value as Lua};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// A key's values in what the old script declared, in what the new one declares, and live.
type Versions<'a> = [&'a Item; 3];

/// A live table that has been given its place in the new state, and is still to be filled.
struct Job {
    live: usize,
    old: Option<usize>,
    new: Option<usize>,
    /// Whether the two declarations are known to agree all the way down.
    is_unedited: bool,
    /// Where it is, for messages.
    path: String,
}

struct Importer<'a> {
    call: Call<'a>,
    old: &'a Plain,
    new: &'a Plain,
    live: &'a Plain,
    /// The new script's tables, by their index in `new` + 1.
    declared: Table,
    /// The table that each live one has become, by its index + 1.
    placed: Table,
    /// The handles of removed objects, by serial number.
    departed: Table,
    dropped: HashMap<Id, Arc<Remains>>,
    /// For each live table that the old script itself made, its old declaration and its new one.
    heirs: HashMap<usize, (usize, usize)>,
    /// Which of the new script's tables are spoken for.
    claimed: Vec<bool>,
    jobs: VecDeque<Job>,
    edits: Vec<String>,
}

/// Says what the edit changed. `dropped` are the objects that the merge removed.
pub fn import(
    call: Call,
    merged: &Merged,
    dropped: Vec<Arc<Remains>>,
    plains: [&Plain; 3],
    declared: Table,
) -> Answer<Vec<String>> {
    let [old, new, live] = plains;
    let mut old = old.clone();
    old.replace_ids(&|id| merged.stand_ins.get(&id).copied().unwrap_or(id));
    let mut importer = Importer {
        call,
        old: &old,
        new,
        live,
        declared,
        placed: call.lua.create_table()?,
        departed: call.lua.create_table()?,
        dropped: dropped.into_iter().map(|remains| (remains.id, remains)).collect(),
        heirs: HashMap::new(),
        claimed: vec![false; new.tables.len()],
        jobs: VecDeque::new(),
        edits: Vec::new(),
    };
    importer.renumber_handles(merged)?;
    importer.find_heirs();

    let state = importer.resolve(
        [&old.state, &new.state, &live.state],
        call.lua.globals().raw_get("state")?,
        false,
        &|| "state".into(),
    )?;
    call.lua.globals().raw_set("state", state)?;
    for (&id, &index) in &live.data {
        let Some(handle) = Handle::of(&importer.handle(id)?) else { continue };
        let [old, new] = [&old, new].map(|plain| plain.data.get(&id).map_or(NIL, |index| Item::Table(*index)));
        // A declaration with no `data` has an empty one, so taking it away keeps what was added in play.
        let data = match new {
            Item::Table(_) => {
                let own = handle.data(call.lua)?.map_or(Lua::Nil, Lua::Table);
                importer.resolve([&old, &new, &Item::Table(index)], own, false, &|| "data".into())?
            }
            _ => importer.place(index, old.table(), None, false, &|| "data".into())?,
        };
        handle.set_data(call.lua, data)?;
    }
    while let Some(job) = importer.jobs.pop_front() {
        importer.fill(&job)?;
    }
    importer.edits.dedup();
    Ok(importer.edits)
}

fn by_key(plain: &Plain, table: Option<usize>) -> HashMap<&Item, &Item> {
    let entries = table.into_iter().flat_map(|index| &plain.tables[index].entries);
    entries.filter(|(key, _)| matches!(key, Item::Value(_))).map(|(key, value)| (key, value)).collect()
}

fn path_to(path: &str, key: &Item) -> String {
    let path = match key {
        Item::Value(Value::Text(name)) => format!("{path}.{}", readable(&name[..name.len().min(200)])),
        Item::Value(value) => format!("{path}[{value}]"),
        _ => format!("{path}[…]"),
    };
    shortened(&path, 80)
}

impl Importer<'_> {
    /// Points the new script's handles at the live objects.
    fn renumber_handles(&mut self, merged: &Merged) -> Answer<()> {
        let (call, living, all) = (self.call, self.call.living()?, self.call.early_dead()?);
        living.for_each(|_: Lua, handle: Handle| all.raw_push(handle))?;
        living.clear()?;
        for handle in all.sequence_values::<Handle>() {
            let handle = handle?;
            let id = merged.ids.get(&handle.id()).copied().unwrap_or(Id { slot: u32::MAX - 1, ..handle.id() });
            handle.point_at(id, call.scene().object(id).map_or(handle.kind(), |object| object.kind));
            if call.scene().object(id).is_some() {
                living.raw_set(id.slot + 1, handle)?;
                continue;
            }
            let remains = self.dropped.get(&id).or(self.live.gone.get(&id)).or(merged.gone.get(&id));
            if let Some(remains) = remains.filter(|_| !handle.is_gone()) {
                call.lay_to_rest(&handle, remains.clone())?;
            }
            if id.slot != u32::MAX - 1 {
                self.departed.raw_set(id.serial, handle)?;
            }
        }
        Ok(())
    }

    fn handle(&self, id: Id) -> Answer<Lua> {
        if self.call.scene().object(id).is_some() {
            return self.call.handle(id);
        }
        let (known, remains) =
            (self.departed.raw_get::<Lua>(id.serial)?, self.dropped.get(&id).or(self.live.gone.get(&id)));
        let Some(remains) = remains.filter(|_| known.is_nil()) else { return Ok(known) };
        let handle = self.call.new_handle(id, remains.kind)?;
        self.call.lay_to_rest(&handle, remains.clone())?;
        self.departed.raw_set(id.serial, handle.clone())?;
        Ok(handle.into())
    }

    /// Pairs the two scripts' tables by place, so that one which has moved in play is still recognised.
    fn find_heirs(&mut self) {
        let (old, new) = (self.old, self.new);
        let live_by_serial: HashMap<_, _> = self.live.tables.iter().map(|table| table.serial).zip(0..).collect();
        let data = old.data.iter().filter_map(|(id, table)| Some((*table, *new.data.get(id)?)));
        let mut pending: VecDeque<_> = old.state.table().zip(new.state.table()).into_iter().chain(data).collect();
        let (mut old_seen, mut new_seen) = (vec![false; old.tables.len()], vec![false; new.tables.len()]);
        while let Some((before, after)) = pending.pop_front() {
            if old_seen[before] || new_seen[after] {
                continue;
            }
            (old_seen[before], new_seen[after]) = (true, true);
            if let Some(&live) = live_by_serial.get(&old.tables[before].serial) {
                self.heirs.insert(live, (before, after));
                self.claimed[after] = true;
            }
            let theirs = by_key(new, Some(after));
            let entries = old.tables[before].entries.iter();
            pending.extend(entries.filter_map(|(key, value)| Some((value.table()?, theirs.get(key)?.table()?))));
        }
    }

    fn is_list(&self, old: Option<usize>, new: Option<usize>) -> bool {
        old.is_some_and(|old| self.old.tables[old].is_list()) || new.is_some_and(|new| self.new.tables[new].is_list())
    }

    /// The value that a key is to have. `declared` is what the new script gave it.
    fn resolve(
        &mut self,
        [old, new, live]: Versions,
        declared: Lua,
        is_unedited: bool,
        path: &dyn Fn() -> String,
    ) -> Answer<Lua> {
        let is_list = self.is_list(old.table(), new.table());
        let is_edited = match (old, new) {
            _ if is_unedited => false,
            (Item::Table(_), Item::Table(_)) => {
                (is_list || live.table().is_none()) && !self.old.is_same(old, self.new, new)
            }
            (Item::Value(Value::Nil), Item::Table(_)) => is_list || live.table().is_none(),
            _ => old != new,
        };
        match live {
            _ if is_edited => {
                if self.edits.len() < 20 {
                    self.edits.push(match (old, new) {
                        (Item::Value(Value::Nil), Item::Value(value)) => format!("{} = {value}", path()),
                        (Item::Value(was), Item::Value(value)) => format!("{} {was} -> {value}", path()),
                        _ => format!("{} replaced", path()),
                    });
                }
                Ok(declared)
            }
            Item::Value(Value::Object(id)) => self.handle(*id),
            Item::Value(value) => self.call.lua_value(value),
            Item::Table(index) => self.place(*index, old.table(), new.table(), is_unedited || is_list, path),
            Item::Code(_) if matches!(new, Item::Code(_)) => Ok(declared),
            Item::Code(what) => {
                self.warn_of_loss(what, &path());
                Ok(Lua::Nil)
            }
        }
    }

    fn warn_of_loss(&self, what: &str, path: &str) {
        let advice = "only plain data, vectors and objects live through a reload";
        self.call.host.warn(None, &format!("the {what} at {path} was dropped: {advice}"));
    }

    /// The table that a live one becomes: its heir, or else the one declared in its place, or else a new one.
    fn place(
        &mut self,
        live: usize,
        old: Option<usize>,
        new: Option<usize>,
        is_unedited: bool,
        path: &dyn Fn() -> String,
    ) -> Answer<Lua> {
        if let Lua::Table(table) = self.placed.raw_get(live + 1)? {
            return Ok(Lua::Table(table));
        }
        let (old, new, is_unedited) = match self.heirs.get(&live) {
            Some(&(before, after)) => {
                (Some(before), Some(after), is_unedited && (old, new) == (Some(before), Some(after)))
            }
            None if new.is_some_and(|new| std::mem::replace(&mut self.claimed[new], true)) => (None, None, true),
            None => (old, new, is_unedited),
        };
        let table = match new {
            Some(new) => self.declared.raw_get(new + 1)?,
            None => self.call.lua.create_table()?,
        };
        self.placed.raw_set(live + 1, &table)?;
        let is_edited_list = !is_unedited
            && self.is_list(old, new)
            && old.zip(new).is_some_and(|(old, new)| !self.old.is_same(&Item::Table(old), self.new, &Item::Table(new)));
        if !is_edited_list {
            self.jobs.push_back(Job { live, old, new, is_unedited, path: path() });
        }
        Ok(Lua::Table(table))
    }

    fn fill(&mut self, job: &Job) -> Answer<()> {
        let (table, plain): (Table, _) = (self.placed.raw_get(job.live + 1)?, &self.live.tables[job.live]);
        if order::own_metatable(&table)?.is_none() && plain.has_metatable {
            self.warn_of_loss("metatable", &job.path);
        }
        let (old, new, live) =
            (by_key(self.old, job.old), by_key(self.new, job.new), by_key(self.live, Some(job.live)));
        let declared = job.new.map_or(&[][..], |new| &self.new.tables[new].entries);
        // Tables as keys can't be compared between the scripts, so the live ones stand.
        for key in declared.iter().filter_map(|(key, _)| key.table()).filter(|_| job.old.is_some()) {
            table.raw_set(self.declared.raw_get::<Table>(key + 1)?, Lua::Nil)?;
        }
        let only_declared = declared.iter().filter(|(key, _)| new.contains_key(key) && !live.contains_key(key));
        for (key, value) in
            plain.entries.iter().map(|(key, value)| (key, value)).chain(only_declared.map(|(key, _)| (key, &NIL)))
        {
            let path = || path_to(&job.path, key);
            let lua_key = self.resolve([&NIL, &NIL, key], Lua::Nil, true, &path)?;
            if !lua_key.is_nil() {
                let [old, new] = [&old, &new].map(|entries| entries.get(key).copied().unwrap_or(&NIL));
                let value = self.resolve([old, new, value], table.raw_get(&lua_key)?, job.is_unedited, &path)?;
                table.raw_set(lua_key, value)?;
            }
        }
        Ok(())
    }
}
