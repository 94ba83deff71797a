-- Fields and vectors have a quick way and a full one. Both must give the same values and the same errors.
local function says(words, action)
  local ok, message = pcall(action)
  assert(not ok and message:find("^shortcuts.lua:%d+: ") and message:find(words, 1, true), message)
end

local long = ("n"):rep(41)
local ball, land = Ball { x = 3, y = 4.0, name = long, tag = "a\0b", data = { { 7 } } }, Land { width = 9, height = 9 }
assert(math.type(ball.x) == "integer" and math.type(ball.y) == "float" and ball.pos == vec(3, 4))
assert(ball.name == long and ball.tag == "a\0b" and ball.trail == nil and ball.alive == true and ball.data[1][1] == 7)
assert(next(land.data) == nil and land.data == land.data)
assert(math.type(Ball { radius = 2 }.radius) == "integer" and math.type(Ball { radius = 2.0 }.radius) == "float")
local twins = { Ball { radius = 5 }, Ball { radius = 5 } }
twins[2].radius = 6
assert(twins[1].radius == 5)

ball.vel, ball.x = vec(1, 2) * 2 - vec(1, 1) / 2, 5
assert(ball.vx == 1.5 and ball.vy == 3.5 and ball.x == 5 and 2 * ball.vel + { 1, 1 } == vec(4, 8))
says("x takes", function() ball.x = 0 / 0 end)
says("vx takes", function() ball.vx = 1e7 end)
says("vel takes", function() ball.vel = vec(1e7, 0) end)
says("pos takes", function() ball.pos = vec(1, 1) / 0 end)
says("pos takes", function() ball.pos = ball end)
says("x takes", function() ball.x = vec(1, 1) end)
says("no field 'vx'", function() land.vx = 1 end)
says("no field 'vx'", function() return land.vx end)
says("can't add", function() return vec(1, 1) + 1 end)
says("can't multiply", function() return vec(1, 1) * ball end)
says("vec", function() return vec(0 / 0, 1) end)

ball:remove()
local heir = Ball { x = 100 }
ball.x = 1
assert(ball.x == 5 and heir.x == 100 and ball.alive == false and ball.data[1][1] == 7)
print("ok")
quit()
