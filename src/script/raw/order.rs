//! The order of a table's keys: whole numbers from 1 up, other numbers, strings, booleans, then the rest by age.
//!
//! These are bare C functions because `pairs` is hot, and mlua's wrapping of each key would triple its cost.

use super::heap;
use mlua::{LightUserData, Table, Value, ffi};
use std::cell::RefCell;
use std::ffi::c_int;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank<'a> {
    Index(i64),
    /// As bits that sort as the number does, then exactly, for whole numbers too large for a float.
    Number(i64, i64),
    Text(&'a [u8]),
    Bool(bool),
    Aged(u64),
}

thread_local! {
    /// Kept outside the functions, so that a Lua error that jumps out of one leaves nothing to drop.
    static RANKS: RefCell<Vec<(Rank<'static>, i64)>> = const { RefCell::new(Vec::new()) };
}

/// The `__metatable` of the index that `order.lua` gives to a table that `next` is draining. Scripts get no light userdata.
pub const INDEX_MARK: Value = Value::LightUserData(LightUserData(std::ptr::null_mut()));

/// The metatable that the script gave a table. An index is dropped instead, so the caller may then add keys raw.
pub fn own_metatable(table: &Table) -> mlua::Result<Option<Table>> {
    match table.metatable() {
        Some(index) if index.raw_get::<Value>("__metatable")? == INDEX_MARK => table.set_metatable(None).map(|()| None),
        own => Ok(own),
    }
}

/// A string's rank holds only while the string is alive.
pub(super) unsafe fn rank(state: *mut ffi::lua_State, index: c_int) -> Rank<'static> {
    let sortable = |number: f64| number.to_bits() as i64 ^ ((number.to_bits() as i64 >> 63) as u64 >> 1) as i64;
    // SAFETY: each value is read as the type that it has.
    unsafe {
        match ffi::lua_type(state, index) {
            ffi::LUA_TNUMBER if ffi::lua_isinteger(state, index) != 0 => match ffi::lua_tointeger(state, index) {
                whole @ 1.. => Rank::Index(whole),
                whole => Rank::Number(sortable(whole as f64), whole),
            },
            ffi::LUA_TNUMBER => Rank::Number(sortable(ffi::lua_tonumber(state, index)), 0),
            ffi::LUA_TSTRING => {
                let mut length = 0;
                let start = ffi::lua_tolstring(state, index, &mut length);
                Rank::Text(std::slice::from_raw_parts(start.cast(), length))
            }
            ffi::LUA_TBOOLEAN => Rank::Bool(ffi::lua_toboolean(state, index) != 0),
            _ => Rank::Aged(heap::serial(state, index)),
        }
    }
}

/// `sorted_keys(table, after)` lists the keys in order, or only those after a given one.
pub(super) unsafe extern "C-unwind" fn sorted_keys(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: the ranked keys are held by the first list until the second is full. No borrow spans a call that can fail.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        ffi::lua_settop(state, 2);
        let after = (ffi::lua_isnil(state, 2) == 0).then(|| rank(state, 2));
        ffi::lua_createtable(state, 8, 0);
        RANKS.with_borrow_mut(Vec::clear);
        let mut count = 0;
        ffi::lua_pushnil(state);
        while ffi::lua_next(state, 1) != 0 {
            ffi::lua_pop(state, 1);
            let rank = rank(state, 4);
            if after.is_none_or(|after| rank > after) {
                count += 1;
                RANKS.with_borrow_mut(|ranks| ranks.push((rank, count)));
                ffi::lua_pushvalue(state, 4);
                ffi::lua_rawseti(state, 3, count);
            }
        }
        ffi::lua_createtable(state, count as c_int, 0);
        RANKS.with_borrow_mut(|ranks| {
            ranks.sort_unstable();
            for ((_, from), to) in ranks.drain(..).zip(1..) {
                ffi::lua_rawgeti(state, 3, from);
                ffi::lua_rawseti(state, 4, to);
            }
            ranks.shrink_to(1 << 16);
        });
        1
    }
}

/// `first_key(table)` gives the least key, or nil, and the number of keys.
pub(super) unsafe extern "C-unwind" fn first_key(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: slot 2 holds the key whose rank is kept.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        ffi::lua_settop(state, 1);
        ffi::lua_settop(state, 3);
        let (mut least, mut count) = (None, 0);
        while ffi::lua_next(state, 1) != 0 {
            ffi::lua_pop(state, 1);
            count += 1;
            let rank = rank(state, 3);
            if least.is_none_or(|least| rank < least) {
                least = Some(rank);
                ffi::lua_copy(state, 3, 2);
            }
        }
        ffi::lua_pushinteger(state, count);
        2
    }
}

/// `precedes(a, b)` says whether the key `a` comes before `b`.
pub(super) unsafe extern "C-unwind" fn precedes(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: both keys stay on the stack.
    unsafe {
        ffi::lua_settop(state, 2);
        ffi::lua_pushboolean(state, (rank(state, 1) < rank(state, 2)).into());
    }
    1
}

/// `is_in_order(table)` says whether Lua's own `next` gives just the keys 1, 2, 3 and so on.
pub(super) unsafe extern "C-unwind" fn is_in_order(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only the stack is used.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        ffi::lua_settop(state, 1);
        ffi::lua_pushnil(state);
        let (mut expected, mut holds) = (1, true);
        while holds && ffi::lua_next(state, 1) != 0 {
            ffi::lua_pop(state, 1);
            holds = ffi::lua_isinteger(state, 2) != 0 && ffi::lua_tointeger(state, 2) == expected;
            expected += 1;
        }
        ffi::lua_pushboolean(state, holds.into());
        1
    }
}
