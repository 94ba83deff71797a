//! Makes a function of an earlier script again, from its bytecode.

use crate::scene::plain::Code;
use crate::script::host::{Answer, Call};
use mlua::Function;
use mlua::chunk::ChunkMode;

/// Where the name of the source stands in what `lua_dump` of Lua 5.4 writes: after the header and the count of upvalues.
const NAME_OFFSET: usize = 32;
/// A string's length + 1 is written in groups of seven bits, and the last group has this bit set.
const LAST_GROUP: u8 = 0x80;

/// Its upvalues are its own, and are still to be set.
pub fn load(call: Call, code: &Code) -> Answer<Function> {
    let mut bytecode = code.bytecode.to_vec();
    // The old text keeps a name of its own, so that an error shows the line that really ran.
    if let Some(listing) = &code.listing {
        let name = format!("@{}", call.host.notes.borrow_mut().sources.adopt(listing));
        // `Sources` keeps names short enough for one group.
        let old = NAME_OFFSET..NAME_OFFSET + usize::from(bytecode[NAME_OFFSET] & !LAST_GROUP);
        bytecode.splice(old, [LAST_GROUP | (name.len() as u8 + 1)].into_iter().chain(name.bytes()));
    }
    Ok(call.lua.load(bytecode).set_mode(ChunkMode::Binary).into_function()?)
}
