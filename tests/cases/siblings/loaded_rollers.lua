-- Heavy planks ride either way on two to four rollers, which roll at half their speed. Each keeps its speed within 2%.
world { gravity = 0.5, bounce = 0, grip = 0.8, air_friction = 1 }
walls { bottom = true }
local rigs = {
  { count = 3, radius = 12, way = -1, ratio = 60 }, { count = 2, radius = 32, way = -1, ratio = 15 },
  { count = 4, radius = 16, way = 1, ratio = 100 },
}
for r, rig in ipairs(rigs) do
  local x = 2000 * r
  rig.vx = rig.way * random(0.15, 0.5)
  for i = 1, rig.count do
    local at = vec(x + 110 * (i - (rig.count + 1) / 2), 600 - rig.radius)
    Ball { pos = at, radius = rig.radius, mass = 200, vx = rig.vx / 2, spin = rig.vx / 2 / rig.radius }
  end
  rig.plank = Box {
    x = x - 30 * rig.way, y = 592 - 2 * rig.radius, width = 110 * rig.count + 150, height = 16, mass = 200 * rig.ratio, vx = rig.vx,
  }
end

function draw()
  if world.tick < 300 then return end
  for _, rig in ipairs(rigs) do
    assert(math.abs(rig.plank.vx / rig.vx - 1) < 0.02, ("on %d rollers vx is %.3f, not %.3f"):format(rig.count, rig.plank.vx, rig.vx))
  end
  print("ok")
  quit()
end
