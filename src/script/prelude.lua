-- The standard library as scenes get it: repeatable, stoppable, and with no way out of the sandbox.
-- luacheck: ignore 121 122 111 112 131 142 143

local engine = ...
local as_text, must_stop, within, write = engine.as_text, engine.must_stop, engine.within, engine.write
local error, rawequal, rawget, rawset, select, tostring, type = error, rawequal, rawget, rawset, select, tostring, type
local raw_pcall, raw_xpcall, raw_load, raw_setmetatable = pcall, xpcall, load, setmetatable
local getinfo, concat, move = debug.getinfo, table.concat, table.move

---Raises the error that Lua's own functions give, at the line that called the caller.
---@param name string
---@param expected string
---@param value any
local function refuse(name, expected, value)
  error(("bad argument #1 to '%s' (%s expected, got %s)"):format(name, expected, type(value)), 3)
end

-- Order ----------------------------------------------------------------------------------------------------------

local drop_index, own_metatable = engine.order(engine, refuse)

local function less(a, b) return a < b end

---A merge sort, which keeps ties in their order. Lua's own picks its pivots by the clock.
function table.sort(list, before)
  if type(list) ~= "table" then refuse("sort", "table", list) end
  before = before or less
  local count, width, from, to = #list, 1, {}, {}
  for i = 1, count do from[i] = list[i] end
  while width < count do
    for start = 1, count, 2 * width do
      local middle, stop = start + width, start + 2 * width - 1
      if stop > count then stop = count end
      local i, j = start, middle
      for k = start, stop do
        if j <= stop and (i >= middle or before(from[j], from[i])) then
          to[k], j = from[j], j + 1
        else
          to[k], i = from[i], i + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  for i = 1, count do list[i] = from[i] end
end

-- Errors and coroutines ------------------------------------------------------------------------------------------

local release = engine.release

---The engine's errors reach a script as plain strings, as Lua's own do. No coroutine may still hold this one.
local function take_text(fault)
  local text = as_text(fault)
  if type(fault) == "userdata" then release(fault, { __tostring = function() return text end, __metatable = false }) end
  return text
end

local function settle_call(ok, ...)
  if ok then return ok, ... end
  return ok, take_text((...))
end

local match, running = string.match, coroutine.running

---Lua blames a built-in function's error on its caller, which may be this file. This blames the script's line instead.
---@param fault any
---@param thread? thread The coroutine that failed, if it is not the running one.
local function at_script_line(fault, thread)
  local cause = type(fault) == "string" and match(fault, "^%[carom%]:%d+: (.*)")
  if not cause then return fault end
  for level = 0, 20 do
    local frame = getinfo(thread or running(), level, "Sl")
    if not frame then break end
    if frame.currentline > 0 and frame.short_src ~= "[carom]" then
      return frame.short_src .. ":" .. frame.currentline .. ": " .. cause
    end
  end
  return cause
end

function pcall(...)
  if select("#", ...) == 0 then error("bad argument #1 to 'pcall' (value expected)", 2) end
  return settle_call(raw_xpcall((...), at_script_line, select(2, ...)))
end

function xpcall(body, handler, ...)
  -- The handler of an error that a hook raised runs with hooks off, so nothing could stop it.
  return raw_xpcall(body, function(fault)
    if must_stop() then return fault end
    return handler(take_text(at_script_line(fault)))
  end, ...)
end

local create, status, raw_resume, raw_close = coroutine.create, coroutine.status, coroutine.resume, coroutine.close

local function settle(thread, ok, ...)
  if ok then return ok, ... end
  return ok, as_text(at_script_line((...), thread))
end

function coroutine.resume(thread, ...)
  if type(thread) ~= "thread" then refuse("resume", "coroutine", thread) end
  return settle(thread, within(thread, raw_resume, thread, ...))
end

function coroutine.close(thread)
  if type(thread) ~= "thread" then refuse("close", "coroutine", thread) end
  return settle(thread, within(thread, raw_close, thread))
end

local function rethrow(thread, ok, ...)
  if ok then return ... end
  local fault = at_script_line((...), thread)
  if status(thread) == "dead" then
    local is_closed, last = within(thread, raw_close, thread)
    if not (is_closed or rawequal(last, (...))) then fault = last end
  end
  error(as_text(fault), 0)
end

function coroutine.wrap(body)
  if type(body) ~= "function" then refuse("wrap", "function", body) end
  local thread = create(body)
  return function(...) return rethrow(thread, within(thread, raw_resume, thread, ...)) end
end

---A finalizer runs at the collector's whim and with hooks off, so `__gc` is never honoured.
function setmetatable(t, ...)
  if type(t) ~= "table" then refuse("setmetatable", "table", t) end
  local metatable = ...
  drop_index(t)
  local finalizer = type(metatable) == "table" and rawget(metatable, "__gc")
  if finalizer == nil or type(metatable) ~= "table" then return raw_setmetatable(t, ...) end
  rawset(metatable, "__gc", nil)
  raw_setmetatable(t, metatable)
  rawset(metatable, "__gc", finalizer)
  return t
end

-- Loops in C, which no hook can stop -------------------------------------------------------------------------------

---More entries than fit in Lua's memory.
local LONGEST = 1 << 26
local rep, insert, remove = string.rep, table.insert, table.remove

---@param name string
---@param count number
local function check_length(name, count)
  if count > LONGEST then error(("%s would shift more entries than the limit of %d"):format(name, LONGEST), 3) end
end

function table.move(from, first, last, ...)
  if type(first) == "number" and type(last) == "number" then check_length("table.move", last - (first + 0.0)) end
  return move(from, first, last, ...)
end

function table.insert(list, ...)
  if type(list) ~= "table" then refuse("insert", "table", list) end
  local count = select("#", ...)
  if count == 1 then
    list[#list + 1] = ...
  else
    check_length("table.insert", #list)
    insert(list, ...)
  end
end

function table.remove(list, at)
  if type(list) ~= "table" then refuse("remove", "table", list) end
  if at then check_length("table.remove", #list) end
  return remove(list, at)
end

function string.rep(text, count, separator)
  if text == "" and (separator or "") == "" and type(count) == "number" then return "" end
  return rep(text, count, separator)
end

-- Older names, and numbers -----------------------------------------------------------------------------------------

local log, log2, log10 = math.log, math.log2, math.log10
function math.log(x, base)
  if base == nil then return log(x) end
  return base == 2 and log2(x) or base == 10 and log10(x) or log(x) / log(base)
end
function math.pow(x, y) return x ^ y end
math.atan2, math.log2, unpack = math.atan, nil, table.unpack

-- The outside world ------------------------------------------------------------------------------------------------

---Fills a table with functions that only say that they are not allowed.
---@param library table
---@param prefix string
---@param names string
local function forbid(library, prefix, names)
  for name in names:gmatch("%S+") do
    library[name] = function() error(prefix .. name .. " is not available: scenes are sandboxed", 2) end
  end
  return library
end

function print(...)
  local words = { ... }
  for i = 1, select("#", ...) do words[i] = tostring(words[i]) end
  write(concat(words, "\t") .. "\n", false)
end

---@param is_warning boolean
local function stream(is_warning)
  local function same(self) return self end
  return { flush = same, setvbuf = same, close = same, write = function(self, ...)
    write(concat({ ... }), is_warning)
    return self
  end }
end
local stdout = stream(false)
io = forbid({ stdout = stdout, stderr = stream(true) }, "io.", "open close input lines popen read tmpfile")
function io.write(...) return stdout:write(...) end
function io.flush() return stdout end
local stderr = io.stderr
function io.type(file) return (rawequal(file, stdout) or rawequal(file, stderr)) and "file" or nil end
function io.output(file)
  if file ~= nil and file ~= stdout then error("io.output can't be changed: scenes are sandboxed", 2) end
  return stdout
end

---Tick 0 is the first second of the year 2000, in UTC.
local EPOCH, tick, date = 946684800, engine.tick, os.date
os = forbid({ difftime = os.difftime }, "os.", "execute exit getenv remove rename setlocale tmpname")
function os.clock() return tick() / 60 end
function os.date(format, time) return date("!" .. (format or "%c"):gsub("^!", ""), time or os.time()) end
function os.time(when)
  if when == nil then return EPOCH + tick() // 60 end
  if type(when) ~= "table" then refuse("time", "table", when) end
  for _, name in ipairs { "year", "month", "day" } do
    if when[name] == nil then error(("field '%s' missing in date table"):format(name), 2) end
  end
  -- Counted from March, so that a leap day ends its year.
  local months = when.year * 12 + when.month - 3
  local year, month = months // 12, months % 12
  local days = year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + when.day - 719469
  local time = math.floor(((days * 24 + (when.hour or 12)) * 60 + (when.min or 0)) * 60 + (when.sec or 0))
  -- The C library of Windows has no dates before 1970.
  local is_known, normal = raw_pcall(date, "!*t", time)
  for name, value in pairs(is_known and normal or {}) do when[name] = value end
  return time
end

debug = forbid({ traceback = debug.traceback, getmetatable = own_metatable }, "debug.", [[debug getlocal getregistry
  getupvalue getuservalue sethook setlocal setmetatable setupvalue setuservalue upvalueid upvaluejoin]])
---Lua's answer for a hook that is not the script's, which libraries know to leave alone.
function debug.gethook() return "external hook" end
function debug.getinfo(subject, ...)
  if type(subject) == "number" then subject = subject + 1 end
  local info = getinfo(subject, ...)
  -- A level's function might be one of the unguarded originals.
  if info and type(subject) ~= "function" then info.func = nil end
  return info
end

forbid(_G, "", "dofile loadfile")
forbid(string, "string.", "dump")

function load(chunk, name, _, ...)
  if type(chunk) == "string" and chunk:byte() == 27 then error("can't load bytecode: scenes are sandboxed", 2) end
  return raw_load(chunk, name, "t", ...)
end
loadstring = load

local find_module, begin_module, end_module, loading = engine.find_module, engine.begin_module, engine.end_module, {}
local loaded = { _G = _G, coroutine = coroutine, debug = debug, io = io, math = math, os = os, string = string,
  table = table, utf8 = utf8 }
package = forbid({ loaded = loaded, preload = {}, path = "?.lua;?/init.lua", cpath = "", config = "/\n;\n?\n!\n-\n" },
  "package.", "loadlib searchpath")
local package = package
loaded.package, engine.roots.modules = package, loaded

---Looks in the scene's folder, then in the folders under it that `package.path` names.
---@param name string
local function find_loader(name)
  if package.preload[name] then return package.preload[name], ":preload:" end
  local found, loader, path = raw_pcall(find_module, name)
  if found then return loader, path end
  local complaint = take_text(loader)
  if complaint:find("' not found\n", 1, true) then
    for template in package.path:gmatch("[^;]+") do
      found, loader, path = raw_pcall(find_module, (template:gsub("%?", function() return (name:gsub("%.", "/")) end)))
      if found then return loader, path end
    end
  end
  error(complaint, 0)
end

function require(name)
  if type(name) ~= "string" then refuse("require", "string", name) end
  if loaded[name] then return loaded[name] end
  if loading[name] then error(("module '%s' requires itself, perhaps by way of others"):format(name), 2) end
  local first_value, first_object = begin_module()
  local loader, path = find_loader(name)
  loading[name] = true
  local _ <close> = raw_setmetatable({}, { __close = function() loading[name] = nil end })
  local module = loader(name, path)
  if module ~= nil then loaded[name] = module elseif loaded[name] == nil then loaded[name] = true end
  end_module(name, path, first_value, first_object)
  return loaded[name], path
end
engine.roots.require = require
