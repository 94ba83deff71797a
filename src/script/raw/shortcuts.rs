//! Bare C functions for what scripts do most: a body's fields, and sums of vectors. mlua's wrapping would make each
//! several times as slow.
//!
//! A shortcut only ever does what the full binding would. All else, and every error, it hands on to that binding, which
//! is its first upvalue. Lua's errors jump out of these functions, so no borrow may be held across a call into Lua.

use super::{heap, vectors};
use crate::scene::field::{Access, Type};
use crate::scene::{Field, Value, kinds};
use crate::script::api::OPERATIONS;
use crate::script::convert::{css_color, is_in_reach};
use crate::script::host::Host;
use glam::DVec2;
use mlua::{Function, LightUserData, Lua, ffi};
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

type State = *mut ffi::lua_State;

/// A name or tag of up to this many bytes is copied to the stack, where an error can't leak it.
const SHORT_TEXT: usize = 40;

#[derive(Clone, Copy)]
pub struct Shortcut(ffi::lua_CFunction);

impl Shortcut {
    pub const READ_FIELD: Self = Self(read_field);
    pub const WRITE_FIELD: Self = Self(write_field);
    pub const READ_PART: Self = Self(read_part);
    pub const MAKE_VECTOR: Self = Self(make_vector);

    /// The operation at that index of `OPERATIONS`.
    pub const fn operation<const WHICH: usize>() -> Self {
        Self(operate::<WHICH>)
    }

    /// The function that tries the shortcut, and then the `full` binding.
    pub fn before(self, lua: &Lua, host: &Rc<Host>, full: Function) -> mlua::Result<Function> {
        let host = LightUserData(Rc::as_ptr(host).cast_mut().cast());
        // SAFETY: the two upvalues are on the stack. A `Script` closes its state before it drops its host.
        unsafe { lua.exec_raw((full, host), |state| ffi::lua_pushcclosure(state, self.0, 2)) }
    }
}

/// A panic must not unwind through Lua's frames. The call goes to the full binding instead, where mlua catches one.
#[inline]
fn guarded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

/// The arguments of a shortcut that is running.
#[derive(Clone, Copy)]
struct Stack(State);

impl Stack {
    fn host(&self) -> &Host {
        // SAFETY: see `before`.
        unsafe { &*ffi::lua_touserdata(self.0, ffi::lua_upvalueindex(2)).cast() }
    }

    /// Null for what is no full userdata. A light one has no header to read.
    fn userdata(self, index: c_int) -> *const c_void {
        // SAFETY: only the stack is read.
        unsafe {
            if ffi::lua_type(self.0, index) == ffi::LUA_TUSERDATA {
                ffi::lua_touserdata(self.0, index)
            } else {
                std::ptr::null()
            }
        }
    }

    /// Empty for what is no string.
    fn name(&self, index: c_int) -> &str {
        // SAFETY: the string stays on the stack.
        unsafe {
            if ffi::lua_type(self.0, index) != ffi::LUA_TSTRING {
                return "";
            }
            let mut length = 0;
            let start = ffi::lua_tolstring(self.0, index, &mut length);
            str::from_utf8(std::slice::from_raw_parts(start.cast(), length)).unwrap_or_default()
        }
    }

    /// A number, a boolean or a vector, or else `Nil`.
    fn value(self, index: c_int) -> Value {
        // SAFETY: only the stack is read.
        unsafe {
            match ffi::lua_type(self.0, index) {
                ffi::LUA_TNUMBER if ffi::lua_isinteger(self.0, index) != 0 => {
                    Value::Int(ffi::lua_tointeger(self.0, index))
                }
                ffi::LUA_TNUMBER => Value::Num(ffi::lua_tonumber(self.0, index)),
                ffi::LUA_TBOOLEAN => Value::Bool(ffi::lua_toboolean(self.0, index) != 0),
                _ => vectors::at(self.userdata(index)).map_or(Value::Nil, Value::Vec),
            }
        }
    }

    /// The value at `index`, if it is plainly of that type.
    #[inline]
    fn typed(self, index: c_int, ty: Type) -> Option<Value> {
        let value = self.value(index);
        let fits = match ty {
            Type::Number(low, high) => (low..=high).contains(&value.number()?),
            Type::Vector => is_in_reach(&value.vector()?),
            Type::Bool => matches!(value, Value::Bool(_)),
            Type::ColorOrFalse => return css_color(self.name(index)),
            _ => false,
        };
        fits.then_some(value)
    }

    /// The object of the first argument, and the field that the second names.
    fn target(self) -> Option<(crate::scene::Id, Field)> {
        // SAFETY: it is null, or a userdata that a script holds.
        let id = unsafe { heap::Stamp::of(self.userdata(1)) }.object()?;
        Some((id, Field::named(self.name(2))?))
    }

    /// Pushes the `data` of the first argument, if it has been made.
    fn push_data(self) -> bool {
        // SAFETY: the first argument is a userdata, and there is room for one more value.
        unsafe {
            let is_made = ffi::lua_getiuservalue(self.0, 1, 1) == ffi::LUA_TTABLE;
            if !is_made {
                ffi::lua_pop(self.0, 1);
            }
            is_made
        }
    }

    /// Returns a plain value to the script, or else whatever the full binding makes of the call.
    fn give(self, value: Option<Value>) -> c_int {
        // SAFETY: a C function has room for twenty values, and nothing that needs dropping is left when an error jumps.
        unsafe {
            match value {
                Some(Value::Int(whole)) => ffi::lua_pushinteger(self.0, whole),
                Some(Value::Num(number)) => ffi::lua_pushnumber(self.0, number),
                Some(Value::Nil) => ffi::lua_pushnil(self.0),
                Some(Value::Text(text)) if text.len() <= SHORT_TEXT => {
                    let (mut copy, length) = ([0; SHORT_TEXT], text.len());
                    copy[..length].copy_from_slice(&text);
                    drop(text);
                    ffi::lua_pushlstring(self.0, copy.as_ptr().cast(), length);
                }
                Some(Value::Bool(flag)) => ffi::lua_pushboolean(self.0, flag.into()),
                Some(Value::Vec(vector)) => vectors::push(self.0, vector),
                other => {
                    drop(other);
                    ffi::lua_pushvalue(self.0, ffi::lua_upvalueindex(1));
                    ffi::lua_insert(self.0, 1);
                    ffi::lua_call(self.0, ffi::lua_gettop(self.0) - 1, 1);
                }
            }
        }
        1
    }
}

unsafe extern "C-unwind" fn read_field(state: State) -> c_int {
    let stack = Stack(state);
    let target = stack.target();
    if target.is_some_and(|(_, field)| field == Field::Data) && stack.push_data() {
        return 1;
    }
    stack.give(target.filter(|(_, field)| *field != Field::Data).and_then(|(id, field)| {
        guarded(|| {
            let scene = stack.host().scene.try_borrow().ok()?;
            let object = scene.object(id)?;
            object.kind.field(field).filter(|def| !def.ty.stays_in_lua() && def.access != Access::Given).map(|def| {
                match scene.get(object, field) {
                    Value::Color(_, written) => (*written).clone(),
                    value => scene.units().outward(def.dimension, value),
                }
            })
        })
    }))
}

/// Motion, and those of a body's other fields that can neither fail nor warn.
unsafe extern "C-unwind" fn write_field(state: State) -> c_int {
    let stack = Stack(state);
    let written = guarded(|| {
        let (id, field) = stack.target()?;
        let mut scene = stack.host().scene.try_borrow_mut().ok()?;
        let kind = scene.object(id)?.kind;
        let def = kind.field(field)?;
        let is_simple =
            field <= Field::Spin || (matches!(def.access, Access::Look | Access::Material) && kind.is(kinds::BODIES));
        let units = scene.units();
        let value = is_simple.then(|| stack.typed(3, units.range(def.dimension, def.ty)))??;
        scene.set(id, field, units.inward(def.dimension, value)).ok()
    });
    if written.is_some() { 0 } else { stack.give(None) }
}

unsafe extern "C-unwind" fn read_part(state: State) -> c_int {
    let stack = Stack(state);
    stack.give(match (stack.value(1).vector(), stack.name(2)) {
        (Some(vector), "x") => Some(Value::Num(vector.x)),
        (Some(vector), "y") => Some(Value::Num(vector.y)),
        _ => None,
    })
}

/// `vec(x, y)`, whose first argument is the table `vec`.
unsafe extern "C-unwind" fn make_vector(state: State) -> c_int {
    let stack = Stack(state);
    let parts = stack.value(2).number().zip(stack.value(3).number());
    stack.give(parts.map(DVec2::from).filter(is_in_reach).map(Value::Vec))
}

unsafe extern "C-unwind" fn operate<const WHICH: usize>(state: State) -> c_int {
    let (stack, operation) = (Stack(state), &OPERATIONS[WHICH]);
    let operand = |index: c_int| {
        let value = stack.value(index);
        value.vector().or_else(|| value.number().filter(|_| operation.takes_number).map(DVec2::splat))
    };
    stack.give(operand(1).zip(operand(2)).map(|(a, b)| Value::Vec((operation.work)(a, b))))
}
