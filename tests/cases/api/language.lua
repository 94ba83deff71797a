-- The repeatable parts of Lua, the older names, and what pure-Lua libraries lean on.
local first, second, ball = {}, {}, Ball {}
local mixed = { [ball] = "ball", [second] = "second", [first] = "first", b = "b", a = "a", [2] = 2, [1] = 1, [0.5] = "half",
  [true] = "yes" }
local by_pairs, by_next = {}, {}
for _, value in pairs(mixed) do by_pairs[#by_pairs + 1] = value end
for key, value in next, mixed do by_next[#by_next + 1], mixed[key] = value, nil end
assert(table.concat(by_pairs, " ") == "1 2 half a b yes first second ball")
assert(table.concat(by_next, " ") == table.concat(by_pairs, " ") and next(mixed) == nil)

local list = {}
for i = 1, 500 do list[i] = { rank = i % 7, i = i } end
table.sort(list, function(a, b) return a.rank < b.rank end)
for i = 2, 500 do assert(list[i - 1].rank < list[i].rank or list[i - 1].i < list[i].i, "ties keep their order") end

assert(unpack { 7 } == 7 and loadstring("return 1")() == 1 and math.atan2(1, 0) == math.pi / 2 and math.pow(2, 3) == 8)
assert(math.log(8, 2) == 3 and os.time { year = 2000, month = 3, day = 1, hour = 0 } == 951868800)
assert(os.date("%Y-%m-%d") == "2000-01-01" and load("return x", "env", "t", { x = 5 })() == 5)
assert(debug.getinfo(1, "l").currentline == 19 and debug.traceback("m"):find("^m\nstack traceback"))

local ok, message = pcall(Ball, { radius = -1 })
assert(not ok and message:find("^language.lua:21: radius takes"), message)
assert(select(2, xpcall(error, function(fault) return fault.code end, { code = 4 })) == 4)
local generator = coroutine.wrap(function(n) pcall(coroutine.yield, n + 1) error("late") end)
assert(generator(1) == 2 and select(2, pcall(generator)):find("late"))
for key in pairs(setmetatable({}, { __pairs = function() return ipairs { "x" } end })) do assert(key == 1) end

local weak = setmetatable({ {} }, { __mode = "v", __gc = function() error("a finalizer ran") end })
collectgarbage()
assert(weak[1] == nil)
local long = ("word "):rep(20000)
assert(select(2, long:gsub("(%w+)%s*", "%1")) == 20000 and long:match("^%s*(.-)%s*$") == long:sub(1, -2))

assert(io.type(io.stdout) == "file" and io.type({}) == nil and debug.gethook() == "external hook")
assert(debug.getmetatable(weak).__mode == "v" and debug.getmetatable(Ball {}) == getmetatable(Ball {}))

function update()
  if world.tick < 120 then return end
  assert(os.clock() == 2 and os.time() == 946684802)
  io.write("o", "k", "\n")
  quit()
end
