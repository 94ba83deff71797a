//! A Lua state whose memory is capped, and whose tables, functions and coroutines know their order of creation.
//!
//! Every block has a header with a serial number. That gives `pairs` an order which addresses would not. The header of a
//! userdata also tells which object or vector it is, without a call into mlua.

use super::arena::{Arena, Blocks, Image};
use super::mirror::Mirror;
use super::watchdog;
use crate::limits;
use crate::scene::Id;
use mlua::{Lua, StdLib, ffi};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A request this large can't be for a Lua stack, so the stack can be read while it is refused.
const LARGE: usize = 32 << 20;
/// Room for small requests between passing the limit and the hook that ends the script.
const GRACE: usize = limits::LUA_HEAP_BYTES / 8;
/// The size at which a collection starts, as a percentage of what the last one left.
const USUAL_PAUSE: c_int = 200;
const EAGER_PAUSE: c_int = 120;
const HEADER: usize = size_of::<u64>();
/// Set in the stamps of engine objects, which come after all else, in their own order.
const OBJECT: u64 = 1 << 63;
/// An object's stamp has its slot in this many low bits, and its serial number above them.
const SLOT_BITS: u32 = 20;
const _: () = assert!(limits::OBJECTS < 1 << (SLOT_BITS - 1));
const VECTOR: u64 = 1 << 62;
const HIT: u64 = 1 << 61;
/// Set in what `identity` gives for a bare C function, which has an address and no serial number.
const BARE: u64 = 1 << 60;

/// From the start of the block to the content of a userdata with one user value, as all that scripts get have.
static USERDATA_OFFSET: AtomicUsize = AtomicUsize::new(0);

/// It lies in the arena, and so is restored with it.
struct Records {
    blocks: Blocks,
    used: Cell<usize>,
    serials: Cell<u64>,
    /// What `serials` was when the arena was last copied.
    copied: Cell<u64>,
    last_userdata: Cell<usize>,
}

pub struct Heap {
    state: *mut ffi::lua_State,
    records: NonNull<Records>,
    mirror: Option<Mirror>,
    arena: Arena,
}

impl Heap {
    /// Has the standard libraries in full. The sandbox takes away from them.
    pub fn new() -> mlua::Result<Self> {
        let (arena, no_memory) = (Arena::default(), || mlua::Error::MemoryError("not enough memory".into()));
        // SAFETY: the arena outlives the state, and a new state has room for these few values.
        let mut heap = unsafe {
            let (used, serials, copied, last_userdata) = Default::default();
            let records = Records { blocks: arena.blocks(), used, serials, copied, last_userdata };
            let records = arena.hold(records).ok_or_else(no_memory)?;
            let state = ffi::lua_newstate(allocate, records.as_ptr().cast());
            if state.is_null() {
                return Err(no_memory());
            }
            let content = ffi::lua_newuserdatauv(state, 1, 1);
            USERDATA_OFFSET.store(content.addr() - records.as_ref().last_userdata.get(), Relaxed);
            ffi::luaL_requiref(state, c"_G".as_ptr(), ffi::luaopen_base, 1);
            ffi::lua_settop(state, 0);
            Self { state, records, mirror: None, arena }
        };
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
        heap.lua().load_std_libs(libraries | StdLib::OS | StdLib::DEBUG)?;
        heap.mirror = Some(Mirror::new(heap.lua())?);
        Ok(heap)
    }

    fn records(&self) -> &Records {
        // SAFETY: every image has the records's chunk, and no reference to it is kept while one is restored.
        unsafe { self.records.as_ref() }
    }

    /// Shares what it can with an `earlier` image. No Lua code may be running.
    pub fn copy(&self, earlier: Option<&Image>) -> Image {
        self.records().copied.set(self.records().serials.get());
        self.arena.copy(earlier)
    }

    /// The image must be of this heap, and no Lua code may be running. `beside` puts back what Rust keeps for the heap.
    /// If this fails, the state may only be restored again or closed.
    pub unsafe fn restore(&self, image: &Image, beside: impl FnOnce()) -> bool {
        // SAFETY: `expected` makes sure that mlua holds no value, and `meet` that it finds its stack as it left it.
        unsafe {
            let Some(expected) = self.mirror.as_ref().and_then(|mirror| mirror.expected(self.state)) else {
                return false;
            };
            self.arena.restore(image);
            beside();
            expected.meet(self.state)
        }
    }

    pub fn lua(&self) -> &Lua {
        // SAFETY: the state is open until `self` is dropped.
        unsafe { Lua::get_or_init_from_ptr(self.state) }
    }

    pub fn state(&self) -> *mut ffi::lua_State {
        self.state
    }

    /// A top level drops a table of keys for each object that it makes. Left to Lua's usual pace, those would take as
    /// much room as the objects' handles, which the process would never give back.
    pub fn collect_eagerly(&self) {
        self.set_pause(EAGER_PAUSE);
    }

    /// Undoes `collect_eagerly`, unless the script has chosen a pace of its own.
    pub fn collect_as_usual(&self) {
        let pause = self.set_pause(USUAL_PAUSE);
        if pause != EAGER_PAUSE {
            self.set_pause(pause);
        }
    }

    /// Gives back the old value, and leaves the collector's mode alone. mlua's own call does neither.
    fn set_pause(&self, percent: c_int) -> c_int {
        // SAFETY: the state is open, and this option only changes a number in it.
        unsafe { ffi::lua_gc(self.state, ffi::LUA_GCSETPAUSE, percent) }
    }

    pub fn used(&self) -> usize {
        self.records().used.get()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: it is closed once, and mlua's references to it are weak.
        unsafe { ffi::lua_close(self.state) }
    }
}

unsafe extern "C" fn allocate(records: *mut c_void, block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    // SAFETY: Lua passes back the records that it was given, and only blocks from here, with their true sizes.
    unsafe {
        let records = &*records.cast::<Records>();
        // For a new block, `old` is the type of the object.
        let (kind, old) = if block.is_null() { (old, 0) } else { (0, old) };
        let used = (records.used.get() - old).saturating_add(new);
        if new > old && used > limits::LUA_HEAP_BYTES {
            if new >= LARGE {
                watchdog::note_place();
            } else {
                watchdog::ask_for_collection();
            }
            if new >= LARGE || used > limits::LUA_HEAP_BYTES + GRACE {
                return null_mut();
            }
        }
        let start = match (block.is_null(), new) {
            (true, 0) => return null_mut(),
            (true, _) => records.blocks.take(new + HEADER),
            (false, 0) => {
                records.blocks.give_back(block.cast::<u8>().sub(HEADER), old + HEADER);
                records.used.set(used);
                return null_mut();
            }
            (false, _) => records.blocks.resize(block.cast::<u8>().sub(HEADER), old + HEADER, new + HEADER),
        };
        if start.is_null() {
            return null_mut();
        }
        records.used.set(used);
        if block.is_null() {
            start.cast::<u64>().write(records.serials.replace(records.serials.get() + 1));
            if kind == ffi::LUA_TUSERDATA as usize {
                records.last_userdata.set(start.addr() + HEADER);
            }
        }
        start.add(HEADER).cast()
    }
}

unsafe fn records<'a>(state: *mut ffi::lua_State) -> &'a Records {
    let mut records = null_mut();
    // SAFETY: every state in this program comes from `Heap::new`.
    unsafe {
        ffi::lua_getallocf(state, &mut records);
        &*records.cast()
    }
}

/// Whether the state is still about at its limit after a full collection.
pub(super) unsafe fn is_full(state: *mut ffi::lua_State) -> bool {
    // SAFETY: the caller is a hook, where collecting is allowed.
    unsafe {
        ffi::lua_gc(state, ffi::LUA_GCCOLLECT);
        records(state).used.get() > limits::LUA_HEAP_BYTES - GRACE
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
            ffi::LUA_TUSERDATA if has_user_value(1) && !has_user_value(2) => USERDATA_OFFSET.load(Relaxed),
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

/// A number that no other value of the state has had, for a table, a function, a coroutine or a userdata.
pub(super) unsafe fn identity(state: *mut ffi::lua_State, index: c_int) -> u64 {
    // SAFETY: see `header`.
    unsafe {
        header(state, index).map_or_else(|| BARE | ffi::lua_topointer(state, index).addr() as u64, |at| at.read())
    }
}

/// The same for an upvalue of the Lua function at `index`, which must have that many.
pub(super) unsafe fn upvalue_identity(state: *mut ffi::lua_State, index: c_int, number: c_int) -> u64 {
    // SAFETY: the id of a Lua function's upvalue is the address of its block.
    unsafe { ffi::lua_upvalueid(state, index, number).byte_sub(HEADER).cast::<u64>().read() }
}

/// Whatever is made from now on has at least this serial number.
pub fn next_serial(lua: &Lua) -> u64 {
    let mut serial = 0;
    // SAFETY: the state is open. The call fails only if it has no stack left.
    _ = unsafe { lua.exec_raw::<()>((), |state| serial = records(state).serials.get()) };
    serial
}

/// Whether the value at `index` is older than the last copy of the heap.
pub(super) unsafe fn may_be_in_image(state: *mut ffi::lua_State, index: c_int) -> bool {
    // SAFETY: see `header`.
    unsafe { header(state, index).is_none_or(|at| at.read() < records(state).copied.get()) }
}

/// What the header of a userdata says that it is.
pub struct Stamp(u64);

unsafe fn userdata_header(content: *const c_void) -> *mut u64 {
    // SAFETY: see `USERDATA_OFFSET`.
    unsafe { content.cast_mut().byte_sub(USERDATA_OFFSET.load(Relaxed) + HEADER).cast() }
}

impl Stamp {
    /// `content` must be null, or that of a userdata that a script holds.
    pub unsafe fn of(content: *const c_void) -> Self {
        // SAFETY: scripts get no light userdata, so it has a header.
        Self(if content.is_null() { 0 } else { unsafe { userdata_header(content).read() } })
    }

    pub fn is_vector(&self) -> bool {
        self.0 & (OBJECT | VECTOR) == VECTOR
    }

    pub fn is_hit(&self) -> bool {
        self.0 & (OBJECT | HIT) == HIT
    }

    /// That of a removed object names nothing in the scene.
    pub fn object(&self) -> Option<Id> {
        (self.0 & OBJECT != 0)
            .then_some(Id { serial: (self.0 & !OBJECT) >> SLOT_BITS, slot: self.0 as u32 % (1 << SLOT_BITS) })
    }
}

/// `content` must be that of a userdata with one user value.
pub unsafe fn mark_as_vector(content: *mut c_void) {
    // SAFETY: the caller has promised the layout.
    unsafe { *userdata_header(content) |= VECTOR }
}

/// `content` must be that of a userdata with one user value.
pub unsafe fn mark_as_hit(content: *mut c_void) {
    // SAFETY: the caller has promised the layout.
    unsafe { *userdata_header(content) |= HIT }
}

/// Names a handle's object, and so orders it by that object's serial number, which a reload keeps.
/// `content` must be that of a handle.
pub unsafe fn mark_as_object(content: *mut c_void, id: Id) {
    let stamp = OBJECT | id.serial << SLOT_BITS | u64::from(id.slot % (1 << SLOT_BITS));
    // SAFETY: a handle has one user value.
    unsafe { userdata_header(content).write(stamp) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Kind;
    use crate::script::raw::handle::Handle;

    #[test]
    #[expect(clippy::disallowed_methods)]
    fn mluas_userdata_and_handles_have_the_layout_that_stamps_count_on() {
        let heap = Heap::new().unwrap();
        let data = heap.lua().create_any_userdata([0u8; 40]).unwrap();
        assert_eq!(data.to_pointer().addr() - heap.records().last_userdata.get(), USERDATA_OFFSET.load(Relaxed));
        assert!(Handle::of(&mlua::Value::UserData(data)).is_none());
        for id in [Id { serial: 1 << 40, slot: 499_999 }, Id { serial: 7, slot: u32::MAX }] {
            let handle = Handle::new(heap.lua(), heap.lua().create_table().unwrap(), id, Kind::Rope).unwrap();
            assert_eq!((handle.id(), handle.kind(), handle.is_gone()), (id, Kind::Rope, false));
        }
    }

    #[test]
    fn a_heap_is_not_restored_while_rust_holds_one_of_its_values() {
        let heap = Heap::new().unwrap();
        let (image, held) = (heap.copy(None), heap.lua().create_table().unwrap());
        // SAFETY: the image is of this heap.
        let restore = || unsafe { heap.restore(&image, || {}) };
        assert!(!restore());
        drop(held);
        assert!(restore());
    }

    #[test]
    fn images_share_what_has_not_changed() {
        let heap = Heap::new().unwrap();
        heap.lua().load("big = {} for i = 1, 1e6 do big[i] = i end").exec().unwrap();
        let first = heap.copy(None);
        heap.lua().load("big[500000] = 0").exec().unwrap();
        let changed = first.bytes_apart_from(Some(&heap.copy(Some(&first))));
        assert!(changed > 0 && changed < first.bytes_apart_from(None) / 20, "{changed}");
    }
}
