-- A heavy slab on two light blocks, and a heavy box on a light one, stay put while a heap settles far away.
world { gravity = 0.5, bounce = 0, grip = 0.6, sleep = false }
walls { bottom = true }
Wall { points = { { -4300, 0 }, { -4300, 600 }, { -4000, 600 }, { -4000, 0 } } }
for i = 0, 1799 do Ball { x = -4288 + 6 * (i % 46) + random(0.8), y = 592 - 6 * (i // 46), radius = 2.5 } end
for _, x in ipairs { 140, 260 } do Box { x = x, y = 592, width = 16, height = 16, mass = 100 } end
Box { x = 600, y = 588, width = 30, height = 24, mass = 100 }
local loads = {
  Box { x = 200, y = 559, width = 180, height = 50, mass = 100 * random(500, 700) },
  Box { x = 600, y = 536, width = 120, height = 80, mass = 100 * random(250, 400) },
}
local starts = { loads[1].pos, loads[2].pos }

function draw()
  if world.tick < 500 then return end
  for i, body in ipairs(loads) do
    local moved = body.pos:distance(starts[i])
    assert(moved < 1, ("load %d moved by %.1f px"):format(i, moved))
  end
  print("ok")
  quit()
end
