-- A frictionless box slides along a frictionless plank on a frictionless floor. It keeps its speed, and the plank stays.
world { gravity = 0.4, bounce = 0, grip = 0, air_friction = 1 }
walls { bottom = true }
local rigs = { { way = 1, ratio = 0.2 }, { way = -1, ratio = 1 }, { way = 1, ratio = 8 } }
for r, rig in ipairs(rigs) do
  rig.x, rig.vx = 2000 * r, rig.way * random(0.4, 1.2)
  rig.plank = Box { x = rig.x, y = 592, width = 480, height = 16, mass = 1000 }
  rig.box = Box { x = rig.x - 180 * rig.way, y = 572, width = 36, height = 24, mass = 1000 * rig.ratio, vx = rig.vx }
end

function draw()
  if world.tick < 300 then return end
  for r, rig in ipairs(rigs) do
    assert(math.abs(rig.box.vx / rig.vx - 1) < 0.02, ("box %d has vx %.3f, not %.3f"):format(r, rig.box.vx, rig.vx))
    assert(math.abs(rig.plank.x - rig.x) < 1, ("plank %d moved by %.2f px"):format(r, rig.plank.x - rig.x))
  end
  print("ok")
  quit()
end
