//! Runs timers and tweens. Each keeps its Lua values in a record, which a reload carries as it does any object's `data`.

use super::convert::{self, describe};
use super::fault::PRELUDE;
use super::host::{Answer, Call, Host, bind};
use super::raw::handle::Handle;
use super::watchdog::Task;
use super::{Fault, Script};
use crate::scene::{Due, Id, Kind};
use mlua::{Function, Lua, Table, Value};
use std::rc::Rc;

const MOVE_TARGET: &str = "carom.move_target";

pub(super) fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let chunk = lua.load(include_str!("tween.lua")).set_name(format!("={PRELUDE}"));
    lua.set_named_registry_value(MOVE_TARGET, chunk.call::<Function>(bind(lua, host, mix)?)?)
}

/// A number, a vector or a colour. At either end it is the very value that was given.
fn mix(call: Call, (name, from, to, share): (Value, Value, Value, f64)) -> Answer<Value> {
    fn both<T>(from: &Value, to: &Value, read: fn(&Value) -> Option<T>) -> Option<(T, T)> {
        read(from).zip(read(to))
    }
    match (both(&from, &to, convert::number), both(&from, &to, convert::vector), both(&from, &to, convert::color)) {
        (Some(_), ..) if share == 0.0 || share == 1.0 => Ok(if share == 0.0 { from } else { to }),
        (Some((from, to)), ..) => Ok(Value::Number(from + (to - from) * share)),
        (_, Some((from, to)), _) => call.vec(if share == 1.0 { to } else { from + (to - from) * share }),
        (.., Some(_)) if share == 0.0 || share == 1.0 => Ok(if share == 0.0 { from } else { to }),
        (.., Some((from, to))) => call.lua_value(&crate::scene::Value::of_color(from.toward(to, share))),
        _ => {
            let [name, from, to] = [name, from, to].map(|value| describe(&value));
            Err(format!("a tween can't take {name} from {from} to {to}; both must be numbers, vectors or colours")
                .into())
        }
    }
}

impl Call<'_> {
    /// Before a timer or a tween is made, so that the error has the line.
    pub(super) fn check_record(&self, kind: Kind, record: Option<&Table>) -> Answer<()> {
        let has =
            |key: &str| record.is_some_and(|record| record.raw_get(key).is_ok_and(|value: Value| !value.is_nil()));
        match kind {
            Kind::Tween if has("target") && has("to") => {
                let checked = self.lua.named_registry_value::<Function>(MOVE_TARGET)?.call::<()>(record);
                checked.map_err(|error| super::host::Complaint::Placed(super::fault::message_of(&error)))
            }
            Kind::Tween => Err("Tween needs a target, and to, such as { target = ball, to = { x = 5 } }".into()),
            _ => Ok(()),
        }
    }
}

impl Script {
    /// Those that a call makes start on the next tick.
    pub fn run_timers(&self) -> Result<(), Fault> {
        let timers = self.host.scene.borrow().timers();
        for id in timers {
            let (due, origin) = {
                let mut scene = self.host.scene.borrow_mut();
                (scene.count_tick(id), scene.object(id).and_then(|timer| timer.origin.clone()))
            };
            let blame = |fault: Fault| match origin.filter(|_| fault.line.is_none()) {
                Some(origin) => {
                    Fault { file: origin.site.listing.shown.clone(), line: Some(origin.site.line), ..fault }
                }
                None => fault,
            };
            due.filter(|due| due.rings || due.share.is_some())
                .map_or(Ok(()), |due| self.run_timer(id, due))
                .map_err(blame)?;
        }
        Ok(())
    }

    fn run_timer(&self, id: Id, due: Due) -> Result<(), Fault> {
        let (handle, record) = self.attempt(|call| {
            let handle = Handle::of(&call.handle(id)?).ok_or("the timer is gone")?;
            Ok((handle.clone(), call.data(&handle)?))
        })?;
        if let Some(share) = due.share {
            let move_target = self.attempt(|call| Ok(call.lua.named_registry_value(MOVE_TARGET)?))?;
            self.run(Task::Callback, move_target, (&record, share, due.is_last))?;
        }
        self.change(|scene| Ok(due.is_last.then(|| scene.remove(id))))?;
        match self.attempt(|_| Ok(record.raw_get("call")?))? {
            function @ Value::Function(_) if due.rings => self.run(Task::Callback, function, handle),
            _ => Ok(()),
        }
    }
}
