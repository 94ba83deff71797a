//! The reload rule for `state`, `data` and all that they reach: a three-way merge, written into the new script's own tables.
//!
//! Those are patched in place, so a local that names one of them sees the live values too. A class is merged like any
//! other table, and each of its functions gives way to its heir.

use super::code;
use super::heirs::{Heirs, by_key};
use super::objects::Objects;
use crate::files::text::readable;
use crate::scene::plain::{Form, Item, NIL, Plain};
use crate::scene::{Id, Value};
use crate::script::host::{Answer, Call};
use crate::script::raw::handle::Handle;
use crate::script::raw::order;
use crate::script::raw::reflection::{Upvalue, dead_coroutine};
use crate::script::roots;
use crate::spelling::shortened;
use mlua::{Function, Table, Value as Lua};
use std::collections::{HashMap, HashSet, VecDeque};

const MOST_EDITS: usize = 20;
const MOST_LOSSES: usize = 20;
/// A path in a message has no more steps than this.
const LONGEST_PATH: usize = 12;

/// A key's values in what the old script declared, in what the new one declares, and live.
type Versions<'a> = [&'a Item; 3];

/// How a value was reached, for messages.
#[derive(Clone, Copy)]
enum Step<'a> {
    Root(&'static str),
    /// From this live node, by this key or name.
    Key(usize, &'a Item),
    Metatable(usize),
}

/// A live table that has been given its place in the new state, and is still to be filled.
struct Job {
    live: usize,
    old: Option<usize>,
    new: Option<usize>,
    /// Whether the two declarations are known to agree all the way down.
    is_unedited: bool,
}

/// What an import came to.
pub struct Outcome {
    /// What the edit changed, and what could not be carried.
    pub edits: Vec<String>,
    pub losses: Vec<String>,
    /// By the live node's index, whether the import came to it.
    pub is_reached: Vec<bool>,
}

pub struct Importer<'a> {
    call: Call<'a>,
    objects: Objects<'a>,
    heirs: &'a Heirs<'a>,
    live: &'a Plain,
    /// The new script's values, by their index in the new graph + 1.
    declared: Table,
    /// The value that each live node has become, by its index + 1. For a variable it is a function that has it.
    placed: Table,
    /// For each variable that is placed, which upvalue of that function it is.
    upvalues: HashMap<usize, u8>,
    /// For each live node that the old script itself made, its index in the old graph.
    origins: Vec<Option<usize>>,
    /// Which of the new script's tables are spoken for.
    is_claimed: Vec<bool>,
    steps: Vec<Option<Step<'a>>>,
    jobs: VecDeque<Job>,
    /// The objects whose `data` has been seen to, and those for which that is still to do.
    seen_objects: HashSet<Id>,
    due_objects: VecDeque<Id>,
    /// They are set last, when each metatable has its own entries.
    metatables: Vec<(usize, Option<usize>)>,
    edits: Vec<String>,
    losses: Vec<String>,
}

impl<'a> Importer<'a> {
    pub fn new(
        call: Call<'a>,
        objects: Objects<'a>,
        heirs: &'a Heirs,
        live: &'a Plain,
        declared: Table,
    ) -> Answer<Self> {
        let by_serial: HashMap<_, _> = heirs.old.nodes.iter().map(|node| node.serial).zip(0..).collect();
        let origins: Vec<_> = live.nodes.iter().map(|node| by_serial.get(&node.serial).copied()).collect();
        let mut is_claimed = vec![false; heirs.new.nodes.len()];
        origins.iter().filter_map(|old| heirs.of((*old)?)).for_each(|heir| is_claimed[heir] = true);
        Ok(Self {
            call,
            objects,
            heirs,
            live,
            declared,
            placed: call.lua.create_table()?,
            upvalues: HashMap::new(),
            origins,
            is_claimed,
            steps: vec![None; live.nodes.len()],
            jobs: VecDeque::new(),
            seen_objects: HashSet::new(),
            due_objects: VecDeque::new(),
            metatables: Vec::new(),
            edits: Vec::new(),
            losses: Vec::new(),
        })
    }

    /// Has a live node give way to a value whose node has that form.
    pub fn replace(&mut self, live: usize, value: Lua, form: &Form) -> Answer<()> {
        if let Form::Variable { upvalue } = form {
            self.upvalues.insert(live, *upvalue);
        }
        Ok(self.placed.raw_set(live + 1, value)?)
    }

    pub fn run(mut self) -> Answer<Outcome> {
        let (globals, versions) =
            (self.call.lua.globals(), [&self.heirs.old.state, &self.heirs.new.state, &self.live.state]);
        globals.raw_set("state", self.resolve(versions, globals.raw_get("state")?, false, Step::Root("state"))?)?;
        let saved =
            [self.heirs.old, self.heirs.new, self.live].map(|plain| plain.scope(roots::SAVED).map_or(NIL, Item::Node));
        self.resolve(saved.each_ref(), Lua::Table(self.call.saved_table()?), false, Step::Root("scene.saved"))?;
        let living: Vec<_> =
            self.live.data.keys().copied().filter(|id| self.call.scene().object(*id).is_some()).collect();
        living.into_iter().for_each(|id| self.note_object(id));
        loop {
            if let Some(id) = self.due_objects.pop_front() {
                self.carry_data(id)?;
            } else if let Some(job) = self.jobs.pop_front() {
                if self.live.nodes[job.live].is_table() { self.fill(&job)? } else { self.bind_upvalues(job.live)? }
            } else {
                break;
            }
        }
        for (table, metatable) in &self.metatables {
            let metatable = metatable.map(|index| self.placed.raw_get::<Table>(index + 1)).transpose()?;
            set_metatable(&self.placed.raw_get(table + 1)?, metatable)?;
        }
        self.edits.dedup();
        let is_reached = self.steps.iter().map(Option::is_some).collect();
        Ok(Outcome { edits: self.edits, losses: self.losses, is_reached })
    }

    fn note_object(&mut self, id: Id) {
        if self.live.data.contains_key(&id) && self.seen_objects.insert(id) {
            self.due_objects.push_back(id);
        }
    }

    fn carry_data(&mut self, id: Id) -> Answer<()> {
        let (Some(handle), live) = (Handle::of(&self.objects.handle(id)?), self.live.data[&id]) else { return Ok(()) };
        let [old, new] =
            [self.heirs.old, self.heirs.new].map(|plain| plain.data.get(&id).map_or(NIL, |it| Item::Node(*it)));
        // A declaration with no `data` has an empty one, so taking it away keeps what was added in play.
        let data = match new {
            Item::Node(_) => {
                let own = handle.data(self.call.lua)?.map_or(Lua::Nil, Lua::Table);
                self.resolve([&old, &new, &Item::Node(live)], own, false, Step::Root("data"))?
            }
            _ => self.place(live, [old.node(), None], false, Step::Root("data"))?,
        };
        Ok(handle.set_data(self.call.lua, data)?)
    }

    fn is_list(&self, [old, new]: [Option<usize>; 2]) -> bool {
        old.is_some_and(|old| self.heirs.old.nodes[old].is_list())
            || new.is_some_and(|new| self.heirs.new.nodes[new].is_list())
    }

    /// Whether the new script's value takes the place of the live one. Two tables with keys are merged instead.
    fn is_edited(&self, [old, new, live]: Versions) -> bool {
        let (heirs, tables) = (self.heirs, [self.heirs.old.table(old), self.heirs.new.table(new)]);
        let is_whole = || self.is_list(tables) || self.live.table(live).is_none();
        match (old, new) {
            (Item::Node(before), Item::Node(after)) if heirs.are_data(*before, *after) => {
                is_whole() && !heirs.is_same(old, new)
            }
            (Item::Node(before), Item::Node(after)) => {
                // An edit to a function that has a name of its own is no edit to the places that only mention it.
                let codes = heirs.old.nodes[*before].code().zip(heirs.new.nodes[*after].code());
                heirs.of(*before) != Some(*after)
                    || (!heirs.is_named(*before) && codes.is_some_and(|(old, new)| !old.reads_like(new)))
            }
            (Item::Value(Value::Nil), Item::Node(_)) if tables[1].is_some() => is_whole(),
            _ => old != new,
        }
    }

    /// The value that a key is to have. `declared` is what the new script gave it.
    fn resolve(&mut self, [old, new, live]: Versions, declared: Lua, is_unedited: bool, step: Step<'a>) -> Answer<Lua> {
        let tables = [self.heirs.old.table(old), self.heirs.new.table(new)];
        if !is_unedited && self.is_edited([old, new, live]) {
            self.note_edit([old, new], step);
            return Ok(declared);
        }
        match live {
            Item::Value(value) => self.value(value),
            Item::Node(index) => {
                let placed = self.place(*index, tables, is_unedited || self.is_list(tables), step)?;
                let stand_in = new.node().filter(|_| placed.is_nil() && tables[1].is_none());
                self.note_loss(*index, !placed.is_nil() || stand_in.is_some(), step);
                Ok(if stand_in.is_some() { declared } else { placed })
            }
        }
    }

    /// The value of a live item that has no declaration.
    fn carry(&mut self, live: &Item, step: Step<'a>) -> Answer<Lua> {
        self.resolve([&NIL, &NIL, live], Lua::Nil, true, step)
    }

    fn value(&mut self, value: &Value) -> Answer<Lua> {
        let Value::Object(id) = value else { return self.call.lua_value(value) };
        self.note_object(*id);
        self.objects.handle(*id)
    }

    fn heir(&self, live: usize) -> Option<usize> {
        self.heirs.of(self.origins[live]?)
    }

    /// What a live node becomes: its heir, or else the table declared in its place, or else a copy. Nil if it is lost.
    fn place(&mut self, live: usize, tables: [Option<usize>; 2], is_unedited: bool, step: Step<'a>) -> Answer<Lua> {
        let placed: Lua = self.placed.raw_get(live + 1)?;
        if self.steps[live].is_some() {
            return Ok(placed);
        }
        self.steps[live] = Some(step);
        let copy = Job { live, old: None, new: None, is_unedited: true };
        let value = match (&self.live.nodes[live].form, self.heir(live)) {
            _ if !placed.is_nil() => placed,
            (Form::Table { .. }, Some(heir)) if self.live.is_given(live) => self.declared.raw_get(heir + 1)?,
            (Form::Table { .. }, _) => Lua::Table(self.place_table(live, tables, is_unedited)?),
            (_, Some(heir)) => self.declared.raw_get(heir + 1)?,
            (Form::Function(code), None) => {
                self.jobs.push_back(copy);
                Lua::Function(code::load(self.call, code)?)
            }
            (Form::DeadCoroutine, None) => dead_coroutine(self.call.lua)?,
            _ => Lua::Nil,
        };
        self.placed.raw_set(live + 1, &value)?;
        Ok(value)
    }

    fn place_table(&mut self, live: usize, tables: [Option<usize>; 2], is_unedited: bool) -> Answer<Table> {
        let lineage = [self.origins[live], self.heir(live)];
        let ([old, new], is_unedited) = match (lineage, tables) {
            ([Some(origin), Some(_)], _) => (lineage, is_unedited && lineage == tables && !self.heirs.is_named(origin)),
            // A class that is declared in its place stays what it is.
            (_, [_, Some(new)]) if self.heirs.forebear_of(new).is_some_and(|it| self.is_class(it)) => ([None; 2], true),
            (_, [_, Some(new)]) if std::mem::replace(&mut self.is_claimed[new], true) => ([None; 2], true),
            _ => (tables, is_unedited),
        };
        let is_edited_list = !is_unedited
            && self.is_list([old, new])
            && old.zip(new).is_some_and(|(old, new)| !self.heirs.hold_the_same(old, new));
        if !is_edited_list {
            self.jobs.push_back(Job { live, old, new, is_unedited });
        }
        Ok(match new {
            Some(new) => self.declared.raw_get(new + 1)?,
            None => self.call.lua.create_table()?,
        })
    }

    /// Whether an old table is code that isn't itself an instance.
    fn is_class(&self, old: usize) -> bool {
        let node = &self.heirs.old.nodes[old];
        let is_function = |item: &Item| item.node().is_some_and(|index| self.heirs.old.nodes[index].code().is_some());
        self.heirs.is_named(old) && node.entries.iter().any(|(_, value)| is_function(value))
    }

    fn fill(&mut self, job: &Job) -> Answer<()> {
        let (table, node, heirs): (Table, _, _) =
            (self.placed.raw_get(job.live + 1)?, &self.live.nodes[job.live], self.heirs);
        order::own_metatable(&table)?;
        let (old, mut new) = (by_key(heirs.old, job.old), by_key(heirs.new, job.new));
        for (key, value) in &node.entries {
            let step = Step::Key(job.live, key);
            let (old_key, new_key) = match key {
                Item::Node(key) => (self.origins[*key].map(Item::Node), self.heir(*key).map(Item::Node)),
                Item::Value(_) => (Some(key.clone()), Some(key.clone())),
            };
            let was = old_key.and_then(|key| old.get(&key).copied());
            let declared = new_key.and_then(|key| new.remove(&key));
            // A table or function as a key goes with the line that declared it.
            if key.node().is_some() && was.is_some() && job.new.is_some() && declared.is_none() {
                continue;
            }
            let lua_key = self.carry(key, step)?;
            if !lua_key.is_nil() {
                let own = if declared.is_some() { table.raw_get(&lua_key)? } else { Lua::Nil };
                let versions = [was.unwrap_or(&NIL), declared.unwrap_or(&NIL), value];
                table.raw_set(lua_key, self.resolve(versions, own, job.is_unedited, step)?)?;
            }
        }
        let only_declared = job.new.iter().flat_map(|new| &heirs.new.nodes[*new].entries);
        for (key, declared) in only_declared.filter(|(key, _)| new.contains_key(key)) {
            let (old_key, lua_key) = match key {
                Item::Node(key) => (heirs.forebear_of(*key).map(Item::Node), self.declared.raw_get(key + 1)?),
                Item::Value(value) => (Some(key.clone()), self.value(value)?),
            };
            if !lua_key.is_nil() {
                let was = old_key.and_then(|key| old.get(&key).copied()).unwrap_or(&NIL);
                let (own, step) = (table.raw_get(&lua_key)?, Step::Key(job.live, key));
                table.raw_set(lua_key, self.resolve([was, declared, &NIL], own, job.is_unedited, step)?)?;
            }
        }

        let was = job.old.and_then(|old| heirs.old.nodes[old].metatable());
        let is_edited =
            job.new.is_some_and(|new| was.map(|was| heirs.of(was)) != heirs.new.nodes[new].metatable().map(Some));
        if !is_edited && (node.metatable().is_some() || job.new.is_some()) {
            node.metatable().map(|it| self.place(it, [None; 2], true, Step::Metatable(job.live))).transpose()?;
            self.metatables.push((job.live, node.metatable()));
        }
        Ok(())
    }

    /// Gives a copied function the new script's variables where it has them, and otherwise copies of its own.
    fn bind_upvalues(&mut self, live: usize) -> Answer<()> {
        let (function, node): (Function, _) = (self.placed.raw_get(live + 1)?, &self.live.nodes[live]);
        for ((name, variable), number) in node.entries.iter().zip(1..=u8::MAX) {
            let (Some(variable), own) = (variable.node(), Upvalue(&function, number)) else { continue };
            if let Some(heir) = self.heir(variable) {
                self.replace(variable, self.declared.raw_get(heir + 1)?, &self.heirs.new.nodes[heir].form)?;
            }
            if let Some(theirs) = self.upvalues.get(&variable) {
                own.join(self.call.lua, Upvalue(&self.placed.raw_get(variable + 1)?, *theirs))?;
                continue;
            }
            self.steps[variable] = Some(Step::Key(live, name));
            self.replace(variable, Lua::Function(function.clone()), &Form::Variable { upvalue: number })?;
            let value = match self.uncaptured_local(live, variable) {
                Some(Item::Node(new)) => self.declared.raw_get(new + 1)?,
                Some(Item::Value(value)) => self.value(value)?,
                None => self.carry(&self.live.nodes[variable].entries[0].1, Step::Key(live, name))?,
            };
            own.set(self.call.lua, value)?;
        }
        Ok(())
    }

    /// The new value of a top-level local that no function of the new script uses.
    fn uncaptured_local(&self, function: usize, variable: usize) -> Option<&'a Item> {
        let (name, was) = &self.heirs.old.nodes[self.origins[variable]?].entries[0];
        let file = self.live.nodes[function].code()?.listing.as_ref()?.name.as_bytes();
        let local = |plain: &'a Plain| {
            let locals = plain.nodes[plain.scope(roots::LOCALS)?].get(file).node()?;
            Some(plain.nodes[locals].get(name.text()?)).filter(|value| **value != NIL)
        };
        local(self.heirs.new).filter(|_| local(self.heirs.old) == Some(was))
    }

    fn note_edit(&mut self, [old, new]: [&Item; 2], step: Step) {
        let is_code = |plain: &Plain, item: &Item| item.node().is_some() && plain.table(item).is_none();
        if self.edits.len() < MOST_EDITS && !is_code(self.heirs.old, old) && !is_code(self.heirs.new, new) {
            self.edits.push(match (old, new) {
                (Item::Value(Value::Nil), Item::Value(value)) => format!("{} = {value}", self.path(step)),
                (Item::Value(was), Item::Value(value)) => format!("{} {was} -> {value}", self.path(step)),
                _ => format!("{} replaced", self.path(step)),
            });
        }
    }

    fn note_loss(&mut self, live: usize, is_replaced: bool, step: Step) {
        let (what, fate) = match (&self.live.nodes[live].form, is_replaced) {
            (Form::Coroutine { has_begun: true }, true) => ("coroutine", "starts again from its beginning"),
            (Form::Coroutine { .. }, false) => ("coroutine", "was dropped"),
            (Form::Builtin, false) => ("built-in function", "was dropped"),
            (Form::Hit, false) => ("hit", "was dropped"),
            _ => return,
        };
        if self.losses.len() < MOST_LOSSES {
            self.losses.push(format!("the {what} at {} {fate}, since it can't live through a reload", self.path(step)));
        }
    }

    fn path(&self, mut step: Step<'a>) -> String {
        let mut path = String::new();
        for _ in 0..LONGEST_PATH {
            let (from, last) = match step {
                Step::Root(name) => return shortened(&format!("{name}{path}"), 80),
                Step::Metatable(from) => (from, ".(metatable)".to_owned()),
                Step::Key(from, Item::Value(Value::Text(name))) => {
                    (from, format!(".{}", readable(&name[..name.len().min(200)])))
                }
                Step::Key(from, Item::Value(value)) => (from, format!("[{value}]")),
                Step::Key(from, Item::Node(_)) => (from, "[…]".to_owned()),
            };
            path.insert_str(0, &last);
            if let Some(name) =
                self.origins[from].filter(|old| self.is_class(*old)).and_then(|old| self.heirs.name(old))
            {
                return shortened(&format!("{}{path}", readable(name)), 80);
            }
            step = self.steps[from].unwrap_or(Step::Root(""));
        }
        shortened(&format!("…{path}"), 80)
    }
}

/// As the sandbox's `setmetatable`, it doesn't let a table have a finalizer.
fn set_metatable(table: &Table, metatable: Option<Table>) -> mlua::Result<()> {
    let finalizer = metatable.as_ref().map(|metatable| metatable.raw_get::<Lua>("__gc")).transpose()?;
    let Some((metatable, finalizer)) = metatable.clone().zip(finalizer).filter(|(_, finalizer)| !finalizer.is_nil())
    else {
        return table.set_metatable(metatable);
    };
    metatable.raw_set("__gc", Lua::Nil)?;
    table.set_metatable(Some(metatable.clone()))?;
    metatable.raw_set("__gc", finalizer)
}
