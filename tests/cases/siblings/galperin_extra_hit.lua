-- A ball drives a resting one, `ratio` times lighter, at a wall. With bounce 1 there are exactly
-- ceil(pi / atan(1 / sqrt(ratio))) - 1 hits, whichever way they run.
world { gravity = 0, air_friction = 1, bounce = 1, sleep = false }
local lanes = {
  { ratio = 1, hits = 3, way = vec(0, 1) }, { ratio = 4, hits = 6, way = vec(1, 0) },
  { ratio = 9, hits = 9, way = vec(0, -1) }, { ratio = 16, hits = 12, way = vec(-1, 0) },
}
for i, lane in ipairs(lanes) do
  local foot, along = vec(3000 * i, 3000 * i), vec(lane.way.y, lane.way.x) * 100
  -- A whole gap at 2 px a tick puts some hits right on the boundary between two ticks.
  local gap = 2 * math.random(25, 40)
  Wall { from = foot - along, to = foot + along, thickness = 8 }
  Ball { pos = foot - lane.way * (16 + gap), radius = 12, mass = 5, data = { lane = i } }
  Ball { pos = foot - lane.way * (86 + gap), radius = 18, mass = 5 * lane.ratio, vel = lane.way * 2, data = { lane = i } }
  lane.seen = 0
end

function on_hit(a)
  local lane = lanes[a.data.lane]
  lane.seen = lane.seen + 1
end

function draw()
  if world.tick < 400 then return end
  for _, lane in ipairs(lanes) do
    assert(lane.seen == lane.hits, ("mass ratio %d: expected %d hits, got %d"):format(lane.ratio, lane.hits, lane.seen))
  end
  print("ok")
  quit()
end
