//! Gives the new script a handle for each object of the live scene, removed ones included.

use crate::scene::plain::Plain;
use crate::scene::{Id, Merged, Remains};
use crate::script::host::{Answer, Call};
use crate::script::raw::handle::Handle;
use mlua::{Table, Value as Lua};
use std::collections::HashMap;
use std::sync::Arc;

/// The slot of an object that the new top level made and removed, and that has no part in the live scene.
const NOWHERE: u32 = u32::MAX - 1;

pub struct Objects<'a> {
    call: Call<'a>,
    /// The last values of those that were removed, in play or by the merge.
    gone: HashMap<Id, Arc<Remains>>,
    /// Their handles, by serial number.
    departed: Table,
}

impl<'a> Objects<'a> {
    /// Points the new script's handles at the live objects. `dropped` are those that the merge removed.
    pub fn renumber(call: Call<'a>, merged: &Merged, live: &Plain, dropped: Vec<Arc<Remains>>) -> Answer<Self> {
        let mut gone: HashMap<_, _> = live.gone.iter().map(|(id, remains)| (*id, remains.clone())).collect();
        gone.extend(dropped.into_iter().map(|remains| (remains.id, remains)));
        let (living, all, departed) = (call.living()?, call.early_dead()?, call.lua.create_table()?);
        living.for_each(|_: Lua, handle: Handle| all.raw_push(handle))?;
        living.clear()?;
        for handle in all.sequence_values::<Handle>() {
            let handle = handle?;
            let id = merged.ids.get(&handle.id()).copied().unwrap_or(Id { slot: NOWHERE, ..handle.id() });
            handle.point_at(id, call.scene().object(id).map_or(handle.kind(), |object| object.kind));
            if call.scene().object(id).is_some() {
                living.raw_set(id.slot + 1, handle)?;
                continue;
            }
            if let Some(remains) = gone.get(&id).or(merged.gone.get(&id)).filter(|_| !handle.is_gone()) {
                call.mark_removed(&handle, remains.clone())?;
            }
            if id.slot != NOWHERE {
                departed.raw_set(id.serial, handle)?;
            }
        }
        Ok(Self { call, gone, departed })
    }

    pub fn handle(&self, id: Id) -> Answer<Lua> {
        if self.call.scene().object(id).is_some() {
            return self.call.handle(id);
        }
        let known = self.departed.raw_get::<Lua>(id.serial)?;
        let Some(remains) = self.gone.get(&id).filter(|_| known.is_nil()) else { return Ok(known) };
        let handle = self.call.new_handle(id, remains.kind)?;
        self.call.mark_removed(&handle, remains.clone())?;
        self.departed.raw_set(id.serial, handle.clone())?;
        Ok(handle.into())
    }
}
