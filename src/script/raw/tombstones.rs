//! The last values of the removed objects that a script still holds.
//!
//! In Lua's heap a tombstone is only a key, so that a copy of the heap owns nothing of Rust's.

use crate::scene::{Field, Remains, Value};
use mlua::{AnyUserData, LightUserData, Lua, RegistryKey, Table, ffi};
use std::cell::{Ref, RefCell};
use std::collections::HashMap;
use std::ffi::{c_int, c_void};
use std::sync::Arc;

/// A tombstone's user values: the object's `data`, and a joint's two bodies.
const USER_VALUES: c_int = 3;

#[derive(Clone, Default)]
pub struct Register {
    remains: HashMap<u64, Arc<Remains>>,
    next_key: u64,
    /// Lua's collector doesn't see this memory, so it is counted here.
    pub bytes: usize,
    /// What `bytes` was after the last collection that it called for.
    pub bytes_kept: usize,
}

impl Register {
    pub fn get(&self, key: u64) -> Option<Arc<Remains>> {
        self.remains.get(&key).cloned()
    }
}

pub struct Tombstones {
    /// Boxed, because the finalizer points to it. It must outlive the state, and no borrow may span a call into Lua.
    register: Box<RefCell<Register>>,
    metatable: RegistryKey,
}

fn weight(remains: &Remains) -> usize {
    remains.values.iter().map(|(_, value)| size_of::<(Field, Value)>() + value.bytes()).sum()
}

/// `content` must be that of a tombstone.
pub unsafe fn key_at(content: *const c_void) -> u64 {
    // SAFETY: `Tombstones::create` wrote it.
    unsafe { content.cast::<u64>().read() }
}

unsafe extern "C-unwind" fn forget(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: the upvalue points to the register, and only tombstones have this finalizer.
    let (register, key) = unsafe {
        let register = ffi::lua_touserdata(state, ffi::lua_upvalueindex(1)).cast::<RefCell<Register>>();
        (&*register, key_at(ffi::lua_touserdata(state, 1)))
    };
    if let Ok(mut register) = register.try_borrow_mut() {
        register.bytes -= register.remains.remove(&key).map_or(0, |remains| weight(&remains));
    }
    0
}

impl Tombstones {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let (register, metatable) = (Box::<RefCell<Register>>::default(), lua.create_table()?);
        let address = LightUserData((&raw const *register).cast_mut().cast());
        // SAFETY: the upvalue is on the stack.
        let finalizer: mlua::Function =
            unsafe { lua.exec_raw(address, |state| ffi::lua_pushcclosure(state, forget, 1)) }?;
        metatable.raw_set("__gc", finalizer)?;
        Ok(Self { register, metatable: lua.create_registry_value(metatable)? })
    }

    pub fn create(&self, lua: &Lua, remains: Arc<Remains>) -> mlua::Result<AnyUserData> {
        let (key, metatable) = (self.register().next_key, lua.registry_value::<Table>(&self.metatable)?);
        // SAFETY: this runs as a protected call, with the metatable on the stack.
        let tombstone = unsafe {
            lua.exec_raw(metatable, |state| {
                ffi::lua_newuserdatauv(state, size_of::<u64>(), USER_VALUES).cast::<u64>().write(key);
                ffi::lua_insert(state, -2);
                ffi::lua_setmetatable(state, -2);
            })
        }?;
        let mut register = self.register.borrow_mut();
        register.next_key += 1;
        register.bytes += weight(&remains);
        register.remains.insert(key, remains);
        Ok(tombstone)
    }

    pub fn register(&self) -> Ref<'_, Register> {
        self.register.borrow()
    }

    pub fn note_collection(&self) {
        let mut register = self.register.borrow_mut();
        register.bytes_kept = register.bytes;
    }

    pub fn restore(&self, register: &Register) {
        self.register.replace(register.clone());
    }
}
