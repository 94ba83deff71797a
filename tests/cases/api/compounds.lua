-- A compound is one body to the physics, and its parts stay objects.
local function near(got, wanted, by)
  if got ~= got or math.abs(got - wanted) > by then error(("%g is not %g"):format(got, wanted), 2) end
end
local function wait(ticks)
  for _ = 1, ticks do coroutine.yield() end
end
local function refused(words, make)
  local _, why = pcall(make)
  if not (type(why) == "string" and why:find("compounds.lua:%d+: ") and why:find(words, 1, true)) then error(why, 2) end
end
local function clear()
  for _, body in ipairs(world.bodies()) do body:remove() end
end
world { bounce = 0, grip = 0.5, air_friction = 1 }
walls { bottom = 500 }

draw = coroutine.wrap(function()
  -- Fusing and breaking apart keep momentum, and each part's place.
  local left = Ball { x = 100, y = 0, radius = 10, mass = 3, vy = -1 }
  local right = Box { tag = "head", x = 200, y = 0, mass = 1, vy = 3, color = "red" }
  local pair = Compound { parts = { left, right }, gravity = 0 }
  near(pair.x, 125, 1e-9)
  near(pair.vy, 0, 1e-9)
  near(pair.inertia, 3 * 625 + 5625 + left.inertia + right.inertia, 1e-6)
  near(pair.spin * pair.inertia, 3 * 25 + 3 * 75, 1e-6)
  assert(#world.bodies() == 1 and world.bodies("head")[1] == right and #pair.parts == 2 and right.color == "red")
  wait(20)
  near(right.pos:distance(pair.pos + vec.polar(pair.angle, 75)), 0, 1e-9)
  assert(world.at(right.pos) == pair and world.ray(right.pos + vec(0, -99), right.pos).object == pair)
  refused("moves with its compound", function() left.vx = 1 end)
  refused("belongs to another compound", function() Compound { parts = { left } } end)
  refused("fused into one", function() Rod { a = left, b = right } end)
  local energy, freed = pair.energy, pair:break_apart()
  assert(#freed == 2 and not pair.alive and #world.bodies() == 2)
  near(left.energy + right.energy, energy, 1e-9)
  clear()

  -- Removing a part leaves the others, and the joints on them, where they are.
  local bar, weight = Box { x = 200, y = 100, width = 200, height = 10 }, Ball { x = 300, y = 100, mass = 9000 }
  local lever = Compound { parts = { bar, weight } }
  local pin = Pin { a = lever, at = { 200, 100 } }
  local rope = Rope { a = weight, b = { 300, 0 } }
  wait(60)
  near(rope.force.y, -9000 * 0.4, 4)
  weight:remove()
  wait(60)
  assert(not rope.alive and pin.alive and #lever.parts == 1)
  near(lever.pos:distance { 200, 100 }, 0, 0.01)
  near(lever.mass, 2000, 1e-9)
  bar:remove()
  assert(not lever.alive and not pin.alive)

  -- A sensor part senses and holds nothing up. A part's own bounce counts.
  local foot = Ball { tag = "foot", x = 100, y = 430, radius = 15, sensor = true }
  local hero = Compound { parts = { Capsule { from = { 100, 380 }, to = { 100, 420 } }, foot }, upright = true }
  local rubber = Compound { parts = { Ball { x = 300, y = 400, bounce = 1 }, Ball { x = 300, y = 360 } } }
  local ledge, felt = Box { x = 100, y = 480, fixed = true }, nil
  function on_hit(_, _, hit) felt = felt or select(2, hit:match("foot")) end
  wait(30)
  assert(rubber.vy < -3, rubber.vy)
  wait(60)
  assert(felt == ledge and hero.ground == ledge and foot:touching()[1] == ledge)
  near(foot.y, 460, 0.1)
  local blob = Compound { parts = { hero, Ball { x = 100, y = 350 } } }
  assert(#blob.parts == 3 and not hero.alive and foot.alive)
  blob:remove()
  assert(not foot.alive)
  clear()

  -- The new shapes rest on land, are felt by probes, and rise when they are painted over.
  local land = Land { width = 800, height = 500 }
  land:fill { { 0, 400 }, { 800, 400 }, { 800, 500 }, { 0, 500 } }
  local pill = Capsule { x = 200, y = 300, angle = 0.4 }
  local bench = Compound { parts = { Box { x = 500, y = 300 }, Box { x = 540, y = 300 } } }
  wait(200)
  assert(pill.asleep and bench.asleep and pill.ground == land and bench.ground == land)
  assert(Probe { pos = pill.pos - vec(0, 25), radius = 20 }:sample(pill).normal.y < -0.99)
  land:fill { { 0, 340 }, { 800, 340 }, { 800, 420 }, { 0, 420 } }
  wait(300)
  near(pill.y, 330, 1)
  near(bench.y, 320, 1)

  refused("needs parts", function() Compound { parts = {} } end)
  refused("item 2 of parts takes a body", function() Compound { parts = { pill, land } } end)
  refused("same body twice", function() Compound { parts = { pill, pill } } end)
  refused("different bodies", function() Weld { a = pill, b = pill } end)
  refused("not zero", function() Slider { a = pill, axis = { 0, 0 } } end)
  refused("strength takes", function() Rod { a = pill, b = bench, strength = -1 } end)
  refused("can't be 0", function() Gear { a = pill, b = bench, ratio = 0 } end)
  refused("two points", function() Pulley { a = pill, b = bench, over = { { 0, 0 } } } end)
  refused("both from and to", function() Capsule { from = { 0, 0 } } end)
  refused("must come first", function() scene.metre = 10 end)
  print("ok")
  quit()
  coroutine.yield()
end)
