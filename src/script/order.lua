-- `next` and `pairs`, which go through a table's keys in an order that is the same in every run.
-- luacheck: ignore 121 122

local engine, refuse = ...
local sorted_keys, first_key, precedes = engine.sorted_keys, engine.first_key, engine.precedes
local is_in_order, INDEX_MARK = engine.is_in_order, engine.index_mark
local error, rawequal, rawget, type = error, rawequal, rawget, type
local raw_next, raw_rawset, raw_getmetatable = next, rawset, getmetatable
local metatable_of, set_metatable, to_integer = debug.getmetatable, debug.setmetatable, math.tointeger

-- The least key ---------------------------------------------------------------------------------------------------

-- Finding a table's least key takes a look at every key, so draining a set with `next` would cost the square of its
-- size. A large table that is asked again and again therefore gets an index. The index serves as its metatable, which
-- is how it hears of new keys, and scripts never see it.

---@class KeyIndex
---@field keys any[] The keys that the table had, in order. It no longer has those before `at`.
---@field at integer
---@field added any[] A binary heap of the keys that it has gained. Some of those may have gone too.

---A table gets an index once it has been scanned this often with this many keys.
local INDEXED_SCANS, INDEXED_KEYS = 4, 32
---@type table<table, integer>
local scans = set_metatable({}, { __mode = "k" })

---@param t any
local function drop_index(t)
  if rawequal(raw_getmetatable(t), INDEX_MARK) then set_metatable(t, nil) end
end

---@param heap any[]
---@param key any
local function push(heap, key)
  local at = #heap + 1
  while at > 1 and precedes(key, heap[at // 2]) do
    heap[at], at = heap[at // 2], at // 2
  end
  heap[at] = key
end

---@param heap any[]
local function pop(heap)
  local count, at = #heap - 1, 1
  local last = heap[count + 1]
  while 2 * at <= count do
    local child = 2 * at
    if child < count and precedes(heap[child + 1], heap[child]) then child = child + 1 end
    if not precedes(heap[child], last) then break end
    heap[at], at = heap[child], child
  end
  heap[at] = last
  heap[count + 1] = nil
end

---Assigns to a key that an indexed table doesn't have.
---@param t table
---@param key any
---@param value any
local function add_key(t, key, value)
  if not rawequal(key, key) or key == nil then error("table index is " .. (key == nil and "nil" or "NaN"), 2) end
  raw_rawset(t, key, value)
  ---@type KeyIndex
  local index = metatable_of(t)
  if #index.added > #index.keys then
    -- By now a new index would cost no more than this one has, and would let go of the keys that have gone.
    set_metatable(t, nil)
  elseif value ~= nil then
    push(index.added, type(key) == "number" and to_integer(key) or key)
  end
end

---@param t table
---@return any
local function least_key(t)
  if not rawequal(raw_getmetatable(t), INDEX_MARK) then
    local key, count = first_key(t)
    if count >= INDEXED_KEYS and metatable_of(t) == nil then
      scans[t] = (scans[t] or 0) + 1
      if scans[t] == INDEXED_SCANS then
        scans[t] = nil
        set_metatable(t, { __metatable = INDEX_MARK, __newindex = add_key, keys = sorted_keys(t), at = 1, added = {} })
      end
    end
    return key
  end
  ---@type KeyIndex
  local index = metatable_of(t)
  local keys, at, added = index.keys, index.at, index.added
  while keys[at] ~= nil and rawget(t, keys[at]) == nil do at = at + 1 end
  while added[1] ~= nil and rawget(t, added[1]) == nil do pop(added) end
  index.at = at
  local old, new = keys[at], added[1]
  if old == nil and new == nil then set_metatable(t, nil) end
  if new ~= nil and (old == nil or precedes(new, old)) then return new end
  return old
end

function getmetatable(...)
  local metatable = raw_getmetatable(...)
  if rawequal(metatable, INDEX_MARK) then return nil end
  return metatable
end

---`debug.getmetatable`. It passes over a table's `__metatable`, but not over that of the engine's userdata.
---@param value any
local function own_metatable(value)
  if type(value) ~= "table" then return raw_getmetatable(value) end
  if rawequal(raw_getmetatable(value), INDEX_MARK) then return nil end
  return metatable_of(value)
end

function rawset(t, ...)
  if type(t) ~= "table" then refuse("rawset", "table", t) end
  local key, value = ...
  if rawequal(raw_getmetatable(t), INDEX_MARK) and value ~= nil then
    t[key] = value
    return t
  end
  return raw_rawset(t, ...)
end

-- Walks ------------------------------------------------------------------------------------------------------------

---For each table that `next` is walking, `count` keys in order, of which the one at `at` was given last.
local walks = set_metatable({}, { __mode = "k" })
---A walk that is left unfinished must not keep a weak table's keys alive.
local WEAK_VALUES = { __mode = "v" }

local function ordered_next(t, key)
  if type(t) ~= "table" then refuse("next", "table", t) end
  if key == nil then
    walks[t] = nil
    key = rawget(t, 1) ~= nil and 1 or least_key(t)
    if key == nil then return nil end
    return key, rawget(t, key)
  end
  local walk = walks[t]
  if not (walk and rawequal(walk[walk.at], key)) then
    walk = sorted_keys(t, key)
    walks[t], walk.at, walk.count = walk, 0, #walk
    if metatable_of(t) then set_metatable(walk, WEAK_VALUES) end
  end
  for at = walk.at + 1, walk.count do
    local value = rawget(t, walk[at])
    if value ~= nil then
      walk.at = at
      return walk[at], value
    end
  end
  walks[t] = nil
  return nil
end
next = ordered_next

function pairs(t)
  local metatable = metatable_of(t)
  local own = metatable and rawget(metatable, "__pairs")
  if own then
    local step, subject, first = own(t)
    return step, subject, first
  end
  if type(t) ~= "table" then refuse("pairs", "table", t) end
  if is_in_order(t) then return raw_next, t, nil end
  local keys, at = sorted_keys(t), 0
  return function(_, last)
    if last ~= nil and not rawequal(last, keys[at]) then return ordered_next(t, last) end
    for i = last == nil and 1 or at + 1, #keys do
      local key = keys[i]
      local value = rawget(t, key)
      if value ~= nil then
        at = i
        return key, value
      end
    end
    return nil
  end, t, nil
end

return drop_index, own_metatable
