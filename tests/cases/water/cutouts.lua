-- A cutout has the mass and inertia of its paint. Cut through, its parts keep their motion, data and joints.
local case = require "lib.case"
world { gravity = 0, exact = true }
local ring = Cutout { image = "ring.svg", x = 200, y = 300, vx = 1, spin = 0.01, mass = 100, tag = "hoop", data = { n = 7 } }
local anchor = Ball { x = 500, y = 300, vx = 1 }
local rope = Rope { a = ring, at_a = { 270, 300 }, b = anchor, length = 1000 }

local function momentum(bodies)
  local sum, mass = vec(0, 0), 0
  for _, body in ipairs(bodies) do sum, mass = sum + body.vel * body.mass, mass + body.mass end
  return sum, mass
end

case.run(function()
  case.near("its inertia", ring.inertia, 100 * (80 ^ 2 + 60 ^ 2) / 2, 2000)
  case.near("a ray's way to the inner edge", world.ray({ 200, 300 }, { 400, 300 }).distance, 60, 0.4)
  assert(Probe { x = 200, y = 355, radius = 10 }:sample(ring).normal.y < -0.99)
  local inside = Box { x = 200, y = 300, width = 20, height = 20, sensor = true }
  assert(#ring:touching() == 0 and #inside:touching() == 0 and #world.within(190, 290, 20, 20) == 1)
  inside.x = 260
  assert(ring:touching()[1] == inside)
  inside:remove()

  assert(#ring:carve(240, 240, 14) == 0, "one cut opens a ring, and parts nothing")
  local arc = ring:carve(240, 360, 14)[1]
  assert(arc.tag == "hoop" and arc.data.n == 7 and arc:contains { 270, 300 } and not ring:contains { 270, 300 })
  assert(rope.a == arc and rope.at_a:distance { 270, 300 } < 1e-6)
  case.near("the arc's speed down", arc.vy, 0.01 * (arc.x - 200), 1e-3)
  case.near("the density", arc.density, ring.density, 1e-6)

  local before, mass = momentum { ring }
  local pieces = ring:shatter(5)
  local after, left = momentum(pieces)
  assert(#pieces == 5 and not ring.alive)
  case.near("the mass", left, mass, 0.02 * mass)
  case.near("the momentum", after:distance(before), 0, 0.03 * before:length())

  local was = arc.mass / arc.density
  arc:fill(arc.pos + vec(200, 0), 20, "red")
  case.near("the area of a fill", arc.mass / arc.density - was, 400 * math.pi, 20)
  arc:carve(arc.pos, 1000)
  assert(not arc.alive and not rope.alive)
end)
