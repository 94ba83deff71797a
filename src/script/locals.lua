-- Notes a file's top-level locals as it ends. `roots.rs` says how the file comes to call this.

---@type table<string, table<string, any>>
local locals = ...
local globals, getinfo, getlocal, setmetatable = _G, debug.getinfo, debug.getlocal, setmetatable

---@param stand_in { file: string }
local function note_locals(stand_in)
  -- After an error, the level above is not the file.
  if not getinfo(2, "l") or getlocal(2, 1) ~= "carom_top_level" then return end
  local values, is_seen = {}, {}
  for index = 2, 255 do
    local name, value = getlocal(2, index)
    if not name then break end
    -- A name that is declared twice names neither, and nor do Lua's own "(temporary)" slots.
    if is_seen[name] or name < "A" then value = nil end
    values[name], is_seen[name] = value, true
  end
  locals[stand_in.file] = values
end

local closer = { __close = note_locals }

---@param file string
---@return table stand_in
return function(file) return setmetatable({ globals, file = file }, closer) end
