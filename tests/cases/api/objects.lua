-- Fields, inheritance, identity, removal and queries.
world { gravity = 0, bounce = 0.5 }
defaults("shot", { radius = 3, bounce = 0.25 })
local ball = Ball { name = "b", tag = "shot", x = 0.1, y = 100, color = { 1, 0, 0 }, data = { n = 1 } }
assert(ball.x == 0.1 and math.type(ball.y) == "integer" and ball.radius == 3 and ball.color[1] == 1)
ball.bounce = 1
assert(ball.bounce == 1)
ball.bounce = nil
assert(ball.bounce == 0.25 and Ball { x = 700 }.bounce == 0.5 and Ball { x = 600, width = 10, height = 30 }.radius == 10)
assert(world.find("b") == ball and world.bodies("shot")[1] == ball and ({ [ball] = true })[world.at(1, 101)])

local box = Box { x = 300, y = 100, width = 100, height = 20, angle = math.pi / 2, data = { deep = { 1 } } }
assert(box.mass == 2000 and box:contains { 300, 140 } and not box:contains(340, 100))
assert(#world.near({ 320, 100 }, 11) == 1 and #world.near({ 320, 100 }, 9) == 0)
local ray = world.ray({ 200, 100 }, { 400, 100 })
assert(ray.object == box and math.abs(ray.distance - 90) < 1e-9 and ray.normal:distance(-1, 0) < 1e-9)
local triangle = Polygon { points = { { 0, 300 }, { 30, 300 }, { 0, 330 } } }
assert(triangle.pos:distance(10, 310) < 1e-9 and triangle.points[2]:distance(20, -10) < 1e-9)

local rod = Rod { a = ball, b = box }
local pieces = box:shatter(3)
assert(#pieces == 3 and pieces[1].data.deep[1] == 1 and pieces[1].data.deep ~= pieces[2].data.deep)
assert(not rod.alive and rod.b == box and rod.a == ball)
ball:remove()
ball.x = 5
ball:push(1, 1)
assert(not ball.alive and ball.x == 0.1 and ball.data.n == 1 and world.find("b") == nil and #ball:touching() == 0)

local v = vec(3, 4)
assert(v:length() == 5 and v + { 1, 1 } == vec(4, 5) and 2 * v == v * 2 and -v / 2 == vec(-1.5, -2))
assert(tostring(v) == "(3, 4)" and vec(0, 0):normalized() == vec(0, 0) and v:limited(2.5) == vec(1.5, 2))
assert(v:reflect(0, -1) == vec(3, -4) and v:lerp({ x = 5, y = 4 }, 0.5) == vec(4, 4) and v:dot(1, 0) == 3)

walls { bottom = 500 }
local falling = Ball { tag = "drop", x = 500, y = 470, vy = 6, lifetime = 5 }
local hits = 0
function on_hit(a, b, hit)
  local side, drop, normal = hit:match("bottom", "drop")
  if not side then return end
  assert(a == falling and b.kind == "side" and drop == a and normal.y == 1 and hit.normal.y == -1 and hit.impulse > 0)
  hits = hits + 1
end

function draw()
  assert(falling.alive == (world.tick < 5))
  if world.tick < 6 then return end
  assert(hits == 1)
  print("ok")
  quit()
end
