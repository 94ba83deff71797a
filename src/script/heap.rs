//! A Lua state whose memory is capped, and whose tables, functions and coroutines know their order of creation.
//!
//! Every block has a header with a serial number. That gives `pairs` an order which addresses would not.

use super::leash;
use mlua::{AnyUserData, Lua, StdLib, ffi};
use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

pub const MAX_BYTES: usize = 1 << 30;
/// A request this large can't be for a Lua stack, so the stack can be read while it is refused.
const LARGE: usize = 32 << 20;
/// Room for small requests between passing the limit and the hook that ends the script.
const GRACE: usize = 128 << 20;
const HEADER: usize = size_of::<u64>();
/// Set in the stamps of engine objects, which come after all else, in their own order.
const OBJECT: u64 = 1 << 63;

#[derive(Default)]
struct Ledger {
    used: Cell<usize>,
    serials: Cell<u64>,
    last_userdata: Cell<usize>,
    /// From the start of a userdata's block to its content.
    userdata_offset: Cell<usize>,
}

pub struct Heap {
    state: *mut ffi::lua_State,
    ledger: Box<Ledger>,
}

impl Heap {
    /// Has the standard libraries in full. The sandbox takes away from them.
    pub fn new() -> mlua::Result<Self> {
        let ledger = Box::<Ledger>::default();
        // SAFETY: the ledger outlives the state, and a new state has room for these few values.
        let state = unsafe {
            let state = ffi::lua_newstate(allocate, (&raw const *ledger).cast_mut().cast());
            if state.is_null() {
                return Err(mlua::Error::MemoryError("not enough memory".into()));
            }
            let content = ffi::lua_newuserdatauv(state, 1, 1);
            ledger.userdata_offset.set(content.addr() - ledger.last_userdata.get());
            ffi::luaL_requiref(state, c"_G".as_ptr(), ffi::luaopen_base, 1);
            ffi::lua_settop(state, 0);
            state
        };
        let heap = Self { state, ledger };
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
        heap.lua().load_std_libs(libraries | StdLib::OS | StdLib::DEBUG)?;
        Ok(heap)
    }

    pub fn lua(&self) -> &Lua {
        // SAFETY: the state is open until `self` is dropped.
        unsafe { Lua::get_or_init_from_ptr(self.state) }
    }

    pub fn state(&self) -> *mut ffi::lua_State {
        self.state
    }

    pub fn used(&self) -> usize {
        self.ledger.used.get()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: it is closed once, and mlua's references to it are weak.
        unsafe { ffi::lua_close(self.state) }
    }
}

unsafe extern "C" fn allocate(ledger: *mut c_void, block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    // SAFETY: Lua passes back the ledger that it was given, and only blocks from here, with their true sizes.
    unsafe {
        let ledger = &*ledger.cast::<Ledger>();
        let layout = |size: usize| Layout::from_size_align_unchecked(size + HEADER, HEADER);
        // For a new block, `old` is the type of the object.
        let (kind, old) = if block.is_null() { (old, 0) } else { (0, old) };
        let used = (ledger.used.get() - old).saturating_add(new);
        if new > old && used > MAX_BYTES {
            if new >= LARGE {
                leash::note_place();
            } else {
                leash::ask_for_collection();
            }
            if new >= LARGE || used > MAX_BYTES + GRACE {
                return null_mut();
            }
        }
        let start = match (block.is_null(), new) {
            (true, 0) => return null_mut(),
            (true, _) => alloc::alloc(layout(new)),
            (false, 0) => {
                alloc::dealloc(block.cast::<u8>().sub(HEADER), layout(old));
                ledger.used.set(used);
                return null_mut();
            }
            (false, _) => alloc::realloc(block.cast::<u8>().sub(HEADER), layout(old), new + HEADER),
        };
        if start.is_null() {
            return null_mut();
        }
        ledger.used.set(used);
        if block.is_null() {
            start.cast::<u64>().write(ledger.serials.replace(ledger.serials.get() + 1));
            if kind == ffi::LUA_TUSERDATA as usize {
                ledger.last_userdata.set(start.addr() + HEADER);
            }
        }
        start.add(HEADER).cast()
    }
}

unsafe fn ledger<'a>(state: *mut ffi::lua_State) -> &'a Ledger {
    let mut ledger = null_mut();
    // SAFETY: every state in this program comes from `Heap::new`.
    unsafe {
        ffi::lua_getallocf(state, &mut ledger);
        &*ledger.cast()
    }
}

/// Whether the state is still about at its limit after a full collection.
pub(super) unsafe fn is_full(state: *mut ffi::lua_State) -> bool {
    // SAFETY: the caller is a hook, where collecting is allowed.
    unsafe {
        ffi::lua_gc(state, ffi::LUA_GCCOLLECT);
        ledger(state).used.get() > MAX_BYTES - GRACE
    }
}

/// The header of the value at `index`, if it has a block of a known layout. The stack must have a free slot.
unsafe fn header(state: *mut ffi::lua_State, index: c_int) -> Option<*mut u64> {
    // SAFETY: a table's or closure's pointer is its block. A thread's block starts with its extra space.
    unsafe {
        let has_user_value = |number: c_int| {
            let found = ffi::lua_getiuservalue(state, index, number) != ffi::LUA_TNONE;
            ffi::lua_pop(state, 1);
            found
        };
        let offset = match ffi::lua_type(state, index) {
            ffi::LUA_TTABLE => 0,
            ffi::LUA_TFUNCTION if ffi::lua_iscfunction(state, index) == 0 => 0,
            ffi::LUA_TFUNCTION if !ffi::lua_getupvalue(state, index, 1).is_null() => {
                ffi::lua_pop(state, 1);
                0
            }
            ffi::LUA_TTHREAD => ffi::LUA_EXTRASPACE,
            ffi::LUA_TUSERDATA if has_user_value(1) && !has_user_value(2) => ledger(state).userdata_offset.get(),
            _ => return None,
        };
        Some(ffi::lua_topointer(state, index).cast_mut().byte_sub(offset + HEADER).cast())
    }
}

/// A number that orders the value at `index` among its like, the same way in every run.
pub(super) unsafe fn serial(state: *mut ffi::lua_State, index: c_int) -> u64 {
    // SAFETY: see `header`. A bare C function has no block, but the program's code is always laid out alike.
    unsafe { header(state, index).map_or_else(|| ffi::lua_topointer(state, index).addr() as u64, |at| at.read()) }
}

pub fn table_serial(table: &mlua::Table) -> u64 {
    // SAFETY: see `header`.
    unsafe { table.to_pointer().byte_sub(HEADER).cast::<u64>().read() }
}

/// Orders a handle by its object's serial number, which a reload keeps.
pub fn stamp(lua: &Lua, handle: &AnyUserData, serial: u64) -> mlua::Result<()> {
    // SAFETY: the handle is the only value on the stack.
    unsafe {
        lua.exec_raw(handle, |state| {
            header(state, 1).into_iter().for_each(|at| at.write(OBJECT | serial));
        })
    }
}
