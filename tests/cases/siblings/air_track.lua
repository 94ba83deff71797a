-- Slow gliders of unequal mass on frictionless tracks, bounce 1, part at the speeds of an elastic collision, within 2%.
-- Gravity only holds them to the track, be it a floor or a ceiling.
world { air_friction = 1, bounce = 1, grip = 0 }
local lanes = {}
for i, lane in ipairs {
  { make = Ball, ratio = 3, down = 1, way = -1 }, { make = Ball, ratio = 0.4, down = -1, way = 1 },
  { make = Box, ratio = 2, down = 1, way = 1 }, { make = Box, ratio = 0.25, down = -1, way = -1 },
} do
  local y, gravity = 500 * i, lane.down * random(0.4, 0.7)
  Wall { from = { -400, y + 15 * lane.down }, to = { 400, y + 15 * lane.down }, thickness = 6, bounce = 0 }
  lane.u, lane.ratio = lane.way * random(0.4, 0.8), lane.ratio * random(0.8, 1.2)
  lane.a = lane.make { x = 0, y = y, width = 24, height = 24, mass = 50, gravity = gravity, vx = lane.u }
  lane.b = lane.make { x = 45 * lane.way, y = y, width = 24, height = 24, mass = 50 * lane.ratio, gravity = gravity }
  lanes[i] = lane
end

function draw()
  if world.tick < 120 then return end
  for i, lane in ipairs(lanes) do
    local a, b = lane.u * (1 - lane.ratio) / (1 + lane.ratio), lane.u * 2 / (1 + lane.ratio)
    assert(math.max(math.abs(lane.a.vx - a), math.abs(lane.b.vx - b)) < 0.02 * math.abs(lane.u),
      ("lane %d: expected %.3f, %.3f; got %.3f, %.3f"):format(i, a, b, lane.a.vx, lane.b.vx))
  end
  print("ok")
  quit()
end
