-- Frictionless boxes slide over abutting fixed tiles, on floors, a ceiling and a wall, and no seam slows them.
-- Each ends within 1 px of where its speed takes it.
world { bounce = 0, grip = 0, air_friction = 1 }
local TICKS = 250
local lanes = {
  { tile = 24, size = 14, way = vec(-1, 0), down = vec(0, 1), upright = true },
  { tile = 10, size = 26, way = vec(-1, 0), down = vec(0, 1), upright = false },
  { tile = 32, size = 20, way = vec(1, 0), down = vec(0, -1), upright = false },
  { tile = 20, size = 12, way = vec(0, -1), down = vec(1, 0), upright = true },
}
for l, lane in ipairs(lanes) do
  local origin, speed = vec(2000 * l, 0), random(0.6, 2)
  for i = -2, math.ceil(speed * TICKS / lane.tile) + 2 do
    Box { pos = origin + lane.way * (i * lane.tile) + lane.down * (lane.tile / 2), width = lane.tile, height = lane.tile, fixed = true }
  end
  lane.box = Box {
    pos = origin - lane.down * (lane.size / 2), width = lane.size, height = lane.size, upright = lane.upright,
    vel = lane.way * speed, gravity = lane.down * random(0.6, 1.2),
  }
  lane.goal = lane.box.pos + lane.way * (speed * TICKS)
end

function draw()
  if world.tick < TICKS then return end
  for l, lane in ipairs(lanes) do
    local off = lane.box.pos:distance(lane.goal)
    assert(off < 1, ("lane %d: it ends %.1f px from its goal, at speed %.2f"):format(l, off, lane.box.speed))
  end
  print("ok")
  quit()
end
