-- The indexes behind `next`, `world.bodies` and a body's joints change no answer, and can't be seen.
local function least(t)
  local step, keys = pairs(t)
  return (step(keys))
end

local function indexed_set()
  local set = {}
  for i = 1, 200 do set["cell" .. i] = i end
  for _ = 1, 10 do set[next(set)] = nil end
  return set
end

-- A flood fill, which adds keys of every type while it takes the least.
local open, keys = indexed_set(), { false, true, {}, {}, 0.5, -3, 2.0, 7, 1 }
for step = 1, 3000 do
  local key, value = next(open)
  assert(key == least(open) and math.type(key) == math.type(least(open)), step)
  if key == nil then break end
  assert(value == open[key])
  open[key] = nil
  if step < 1500 then
    open["cell" .. random(1, 400)] = step
    if step % 7 == 0 then rawset(open, keys[step % #keys + 1], step) end
    if step % 11 == 0 then open[keys[step % #keys + 1]] = false end
    if step % 5 == 0 then open["cell" .. random(1, 400)] = nil end
    if step % 400 == 0 then
      for i = 1, 500 do table.insert(open, i) end
      for i = 1, 490 do open[i] = nil end
    end
  end
end
assert(next(open) == nil)

local set = indexed_set()
assert(getmetatable(set) == nil and debug.getmetatable(set) == nil and tostring(set):find("^table"))
assert(select(2, pcall(function() set[nil] = 1 end)):find("indexes.lua:%d+: table index is nil"))
assert(select(2, pcall(function() set[0 / 0] = 1 end)):find("table index is NaN"))
local class = {}
assert(getmetatable(setmetatable(set, class)) == class)
set.apple = true
assert(next(set) == "apple")

local original = Box { data = { set = indexed_set() } }
local copy = original:shatter(1)[1]
copy.data.set.apple = true
assert(next(copy.data.set) == "apple" and next(original.data.set) ~= "apple")
copy:remove()

-- Tags, names and kinds.
local function expect(word, ...)
  local found, wanted = world.bodies(word), { ... }
  assert(#found == #wanted, word)
  for i, body in ipairs(wanted) do assert(found[i] == body, word) end
end
local a, b, c = Ball { tag = "box" }, Box { name = "hero", tag = "hero" }, Ball { tag = "hero" }
Wall { from = { 0, 0 }, to = { 9, 0 }, tag = "hero" }
expect("box", a, b)
expect("hero", b, c)
a.tag, c.tag = "hero", nil
expect("hero", a, b)
expect("box", b)
b:remove()
expect("hero", a)
expect("ball", a, c)

-- A joint goes with the bodies that it holds now.
local d = Ball {}
local rod = Rod { a = a, b = c }
rod.b = d
c:remove()
assert(rod.alive)
d:remove()
assert(not rod.alive and a.alive)

print("ok")
quit()
