-- A box that flies flat into a column of flush bricks, across a seam, comes straight back at `bounce` times its speed
-- and with no spin.
world { gravity = 0, air_friction = 1 }
local shots = {}
for c, column in ipairs { { brick = 25, way = 1, bounce = 1 }, { brick = 60, way = -1, bounce = 0.7 } } do
  local x = 2000 * c
  for i = 0, 15 do
    Box { x = x, y = column.brick * (i + 0.5), width = 30, height = column.brick, fixed = true, bounce = column.bounce }
  end
  for i = 1, 7 do
    local speed, off = random(3, 9), 2.5 * (i - 4) + random(-1, 1)
    local start = x - column.way * random(60, 90)
    local box = Box { x = start, y = 2 * i * column.brick + off, width = 12, height = 22, vx = column.way * speed }
    shots[#shots + 1] = { box = box, off = off, vx = -box.vx * column.bounce }
  end
end

function draw()
  if world.tick < 40 then return end
  for _, shot in ipairs(shots) do
    local box = shot.box
    assert(box.vel:distance { shot.vx, 0 } < 0.1 and math.abs(box.spin) < 0.01,
      ("%.1f px off a seam it has (%.2f, %.2f) and spin %.3f, not (%.2f, 0) and 0"):format(shot.off, box.vx, box.vy, box.spin, shot.vx))
  end
  print("ok")
  quit()
end
