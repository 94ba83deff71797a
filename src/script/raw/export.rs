//! Copies all that a script holds out of Lua, as a `Plain` graph. No Lua code runs.
//!
//! This uses Lua's own interface, since mlua's wrapping of each value makes a large `state` five times as slow.

use super::{handle, heap, vectors};
use crate::files::text::readable;
use crate::scene::plain::{Code, Form, Item, NIL, Node, Plain};
use crate::scene::{Id, Value};
use crate::script::fault::{PRELUDE, Sources};
use crate::script::host::{Answer, Call};
use crate::script::raw::order::{Rank, rank};
use crate::script::roots;
use mlua::{Table, ffi};
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Arc;

type State = *mut ffi::lua_State;

// The places on Lua's stack.
/// The list of the values met so far, each at its node's index + 1. For a variable it has the first function with it.
const MET: c_int = 1;
const LIVING: c_int = 2;
const METATABLE_KEY: c_int = 3;
const ROOTS: c_int = 4;
const STATE: c_int = 5;
/// The value whose entries are being read.
const CURRENT: c_int = 6;

/// All that needs dropping is in here, since an error of Lua's jumps out of the methods.
struct Walker {
    plain: Plain,
    sources: Sources,
    /// By serial number.
    indices: HashMap<u64, usize>,
    /// A string is copied once, however many tables hold it.
    texts: HashMap<*const c_char, Value>,
    codes: HashMap<Arc<[u8]>, Arc<Code>>,
    /// The removed objects, with the keys of their tombstones.
    tombstones: Vec<(Id, u64)>,
    /// The entries of the current value that came in their order, and those that must be sorted and put after them.
    entries: Vec<(Item, Item)>,
    unsorted: Vec<(Rank<'static>, Item, Item)>,
    bytecode: Vec<u8>,
}

/// Also gives the list of Lua's own values, in the graph's order.
pub fn export(call: Call) -> Answer<(Plain, Table)> {
    let (data, gone, first_own) = (Default::default(), Default::default(), call.host.notes.borrow().past.first_own);
    let mut walker = Walker {
        plain: Plain { nodes: Vec::new(), state: NIL, data, gone, first_own, next_serial: 0 },
        sources: call.host.notes.borrow().sources.clone(),
        indices: HashMap::new(),
        texts: HashMap::new(),
        codes: HashMap::new(),
        tombstones: Vec::new(),
        entries: Vec::new(),
        unsorted: Vec::new(),
        bytecode: Vec::new(),
    };
    let (met, state) = (call.lua.create_table()?, call.lua.globals().raw_get::<mlua::Value>("state")?);
    let stack = (&met, call.living()?, "__metatable", roots::all(call.lua)?, state);
    // SAFETY: this runs as a protected call, with the stack that the constants describe.
    unsafe { call.lua.exec_raw::<()>(stack, |state| walker.walk(state)) }?;
    let tombstones = call.host.handles.tombstones.register().clone();
    let mut plain = walker.plain;
    plain.gone = walker.tombstones.iter().filter_map(|(id, key)| Some((*id, tombstones.get(*key)?))).collect();
    plain.nodes.shrink_to_fit();
    plain.next_serial = heap::next_serial(call.lua);
    Ok((plain, met))
}

unsafe extern "C-unwind" fn append(_: State, start: *const c_void, count: usize, to: *mut c_void) -> c_int {
    if count > 0 {
        // SAFETY: `lua_dump` passes back the vector that it was given, with that many bytes.
        unsafe { (*to.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(start.cast(), count)) };
    }
    0
}

// SAFETY, for all of these: a C function has room for twenty values, each value is read as the type that it has, and
// each method leaves the stack as it found it.
impl Walker {
    unsafe fn walk(&mut self, state: State) {
        unsafe {
            self.node(state, ROOTS);
            self.plain.state = self.item(state, STATE);
            ffi::lua_pushnil(state);
            while ffi::lua_next(state, LIVING) != 0 {
                self.object(state, ffi::lua_gettop(state));
                ffi::lua_pop(state, 1);
            }
            let mut index = 0;
            while index < self.plain.nodes.len() {
                ffi::lua_rawgeti(state, MET, index as i64 + 1);
                match self.plain.nodes[index].form {
                    Form::Table { .. } => self.read_table(state, index),
                    Form::Function(_) => self.read_upvalues(state, index),
                    _ => {}
                }
                ffi::lua_settop(state, STATE);
                index += 1;
            }
        }
    }

    unsafe fn item(&mut self, state: State, at: c_int) -> Item {
        unsafe {
            Item::Value(match ffi::lua_type(state, at) {
                ffi::LUA_TBOOLEAN => Value::Bool(ffi::lua_toboolean(state, at) != 0),
                ffi::LUA_TNUMBER if ffi::lua_isinteger(state, at) != 0 => Value::Int(ffi::lua_tointeger(state, at)),
                ffi::LUA_TNUMBER => Value::Num(ffi::lua_tonumber(state, at)),
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(state, at, &mut length);
                    let copy = || Value::Text(std::slice::from_raw_parts(start.cast::<u8>(), length).into());
                    self.texts.entry(start).or_insert_with(copy).clone()
                }
                ffi::LUA_TUSERDATA => match (self.object(state, at), vectors::at(ffi::lua_touserdata(state, at))) {
                    (Some(id), _) => Value::Object(id),
                    (_, Some(vector)) => Value::Vec(vector),
                    _ => return Item::Node(self.node(state, at)),
                },
                ffi::LUA_TTABLE | ffi::LUA_TFUNCTION | ffi::LUA_TTHREAD => return Item::Node(self.node(state, at)),
                _ => Value::Nil,
            })
        }
    }

    /// If the userdata is a handle, notes its `data` and its tombstone.
    unsafe fn object(&mut self, state: State, at: c_int) -> Option<Id> {
        unsafe {
            let (id, tombstone) = handle::push_data(state, at)?;
            self.tombstones.extend(tombstone.map(|key| (id, key)));
            if ffi::lua_type(state, -1) == ffi::LUA_TTABLE {
                let data = self.node(state, ffi::lua_gettop(state));
                self.plain.data.insert(id, data);
            }
            ffi::lua_pop(state, 1);
            Some(id)
        }
    }

    unsafe fn node(&mut self, state: State, at: c_int) -> usize {
        unsafe {
            let serial = heap::identity(state, at);
            if let Some(index) = self.indices.get(&serial) {
                return *index;
            }
            let form = match ffi::lua_type(state, at) {
                ffi::LUA_TTABLE => Form::Table { metatable: None },
                ffi::LUA_TFUNCTION => self.function_form(state, at),
                ffi::LUA_TTHREAD => coroutine_form(ffi::lua_tothread(state, at)),
                _ => Form::Hit,
            };
            self.plain.nodes.push(Node { form, entries: Box::default(), serial });
            self.list_last(state, at)
        }
    }

    /// Puts the value at `at` in the list, for the node that was added last.
    unsafe fn list_last(&mut self, state: State, at: c_int) -> usize {
        let index = self.plain.nodes.len() - 1;
        self.indices.insert(self.plain.nodes[index].serial, index);
        unsafe {
            ffi::lua_pushvalue(state, at);
            ffi::lua_rawseti(state, MET, index as i64 + 1);
        }
        index
    }

    unsafe fn function_form(&mut self, state: State, at: c_int) -> Form {
        unsafe {
            if ffi::lua_iscfunction(state, at) != 0 {
                return Form::Builtin;
            }
            let mut about: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_pushvalue(state, at);
            ffi::lua_getinfo(state, c">S".as_ptr(), &mut about);
            let source = CStr::from_ptr(about.source).to_bytes();
            if source.strip_prefix(b"=") == Some(PRELUDE.as_bytes()) {
                return wrapped_form(state, at);
            }
            self.bytecode.clear();
            ffi::lua_pushvalue(state, at);
            ffi::lua_dump(state, append, (&raw mut self.bytecode).cast(), 0);
            ffi::lua_pop(state, 1);
            let code = self.codes.get(&self.bytecode[..]).cloned().unwrap_or_else(|| {
                let listing = source.strip_prefix(b"@").and_then(|name| self.sources.get(&readable(name)).cloned());
                let lines = [about.linedefined, about.lastlinedefined].map(|line| line as usize);
                Arc::new(Code { bytecode: self.bytecode[..].into(), listing, lines })
            });
            self.codes.entry(code.bytecode.clone()).or_insert_with(|| code.clone());
            Form::Function(code)
        }
    }

    unsafe fn read_table(&mut self, state: State, index: usize) {
        unsafe {
            if ffi::lua_getmetatable(state, CURRENT) != 0 {
                ffi::lua_pushvalue(state, METATABLE_KEY);
                // The index that `order.lua` gives a table is no metatable of the script's.
                if ffi::lua_rawget(state, CURRENT + 1) != ffi::LUA_TLIGHTUSERDATA {
                    self.plain.nodes[index].form = Form::Table { metatable: Some(self.node(state, CURRENT + 1)) };
                }
                ffi::lua_settop(state, CURRENT);
            }
            ffi::lua_pushnil(state);
            while ffi::lua_next(state, CURRENT) != 0 {
                let (rank, key) = (rank(state, CURRENT + 1), self.item(state, CURRENT + 1));
                if rank == Rank::Index(self.entries.len() as i64 + 1) {
                    let last = self.entries.len();
                    self.entries.push((key, NIL));
                    self.entries[last].1 = self.item(state, CURRENT + 2);
                } else {
                    let last = self.unsorted.len();
                    self.unsorted.push((rank, key, NIL));
                    self.unsorted[last].2 = self.item(state, CURRENT + 2);
                }
                ffi::lua_pop(state, 1);
            }
        }
        self.unsorted.sort_unstable_by_key(|(rank, ..)| *rank);
        self.entries.extend(self.unsorted.drain(..).map(|(_, key, value)| (key, value)));
        self.plain.nodes[index].entries = std::mem::take(&mut self.entries).into();
    }

    unsafe fn read_upvalues(&mut self, state: State, index: usize) {
        for upvalue in 1..=u8::MAX {
            unsafe {
                let name = ffi::lua_getupvalue(state, CURRENT, upvalue.into());
                if name.is_null() {
                    break;
                }
                let serial = heap::upvalue_identity(state, CURRENT, upvalue.into());
                let name = || Item::Value(Value::Text(CStr::from_ptr(name).to_bytes().into()));
                let variable = self.indices.get(&serial).copied().unwrap_or_else(|| {
                    self.plain.nodes.push(Node { form: Form::Variable { upvalue }, entries: Box::default(), serial });
                    let variable = self.list_last(state, CURRENT);
                    let value = self.item(state, CURRENT + 1);
                    self.plain.nodes[variable].entries = Box::new([(name(), value)]);
                    variable
                });
                self.entries.push((name(), Item::Node(variable)));
                ffi::lua_pop(state, 1);
            }
        }
        self.plain.nodes[index].entries = std::mem::take(&mut self.entries).into();
    }
}

/// `thread` must be a coroutine that is not running.
unsafe fn coroutine_form(thread: State) -> Form {
    // SAFETY: these only read its fields.
    match unsafe { (ffi::lua_status(thread), ffi::lua_gettop(thread)) } {
        (ffi::LUA_YIELD, _) => Form::Coroutine { has_begun: true },
        (ffi::LUA_OK, 1..) => Form::Coroutine { has_begun: false },
        _ => Form::DeadCoroutine,
    }
}

/// For a function of `prelude.lua`. Only those that `coroutine.wrap` makes have a coroutine as an upvalue.
unsafe fn wrapped_form(state: State, at: c_int) -> Form {
    // SAFETY: each upvalue is pushed and popped again.
    let form_of = |upvalue: c_int| unsafe {
        (!ffi::lua_getupvalue(state, at, upvalue).is_null()).then(|| {
            let thread = ffi::lua_tothread(state, -1);
            ffi::lua_pop(state, 1);
            (!thread.is_null()).then(|| coroutine_form(thread))
        })
    };
    (1..).map_while(form_of).flatten().find(|form| matches!(form, Form::Coroutine { .. })).unwrap_or(Form::Builtin)
}
