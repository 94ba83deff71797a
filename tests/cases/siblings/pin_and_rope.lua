-- Pairs joined by a Pin, and by a Rope or Rod that adds nothing to it, tumble in closed rooms.
-- They stay inside, and never have 10% more energy than they began with.
local G = 0.3
world { gravity = G, bounce = 0.8, grip = 0.7, air_friction = 1 }
local function energy(rig)
  local sum = 0
  for _, b in ipairs(rig) do
    local inertia = b.kind == "ball" and b.radius ^ 2 / 2 or (b.width ^ 2 + b.height ^ 2) / 12
    sum = sum + b.mass * (b.speed ^ 2 / 2 + inertia * b.spin ^ 2 / 2 + G * (500 - b.y))
  end
  return sum
end
local rigs = {
  { make = Box, tie = Rope }, { make = Ball, tie = Rope }, { make = Box, tie = Rod }, { make = Ball, tie = Rod },
}
for r, rig in ipairs(rigs) do
  local x = 2000 * r
  Wall { points = { { x - 300, 0 }, { x + 300, 0 }, { x + 300, 500 }, { x - 300, 500 } }, closed = true }
  local at = vec(x, 150)
  rig[1] = rig.make { pos = at, width = 16, height = 16, vel = vec.polar(random(2 * math.pi), random(4, 10)) }
  at = at + vec.polar(random(2 * math.pi), random(60, 100))
  rig[2] = Box { pos = at, width = 48, height = 18, vel = vec.polar(random(2 * math.pi), random(4, 10)) }
  Pin { a = rig[1], b = rig[2] }
  rig.tie { a = rig[2], b = rig[1] }
  rig.x, rig.start = x, energy(rig)
end

function draw()
  for r, rig in ipairs(rigs) do
    local share = energy(rig) / rig.start
    assert(share < 1.1, ("pair %d has %.3g times its energy at tick %d"):format(r, share, world.tick))
    for _, b in ipairs(rig) do
      assert(math.abs(b.x - rig.x) < 300 and math.abs(b.y - 250) < 250, ("pair %d is outside at tick %d"):format(r, world.tick))
    end
  end
  if world.tick < 900 then return end
  print("ok")
  quit()
end
