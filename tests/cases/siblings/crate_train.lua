-- A pusher driven by its velocity packs crates of mixed widths against a wall on its left.
-- No crate goes 5 px into its neighbour, and the row ends at the wall.
world { gravity = 0.5, bounce = 0, grip = 0.3 }
walls { bottom = true }
local rows = {}
for r, count in ipairs { 3, 5, 6, 4, 5 } do
  local wall = 1500 * r
  local row = { wall = wall, speed = 3 + r + random() }
  Box { x = wall - 8, y = 520, width = 16, height = 160, fixed = true }
  for i = 1, count do row[i] = Box { x = wall + 200 + 60 * i, y = 584, width = random(34, 52), height = 32 } end
  row.pusher = Box { x = wall + 320 + 60 * count, y = 578, width = 40, height = 44, upright = true }
  rows[r] = row
end

function update() for _, row in ipairs(rows) do row.pusher.vx = -row.speed end end

function draw()
  for r, row in ipairs(rows) do
    for i = 2, #row do
      local depth = (row[i].width + row[i - 1].width) / 2 - row[i].pos:distance(row[i - 1].pos)
      assert(depth < 5, ("row %d: crate %d is %.1f px into the next at tick %d"):format(r, i, depth, world.tick))
    end
  end
  if world.tick < 400 then return end
  for r, row in ipairs(rows) do
    local gap = row[1].x - row[1].width / 2 - row.wall
    assert(math.abs(gap) < 5, ("row %d ends %.1f px from the wall"):format(r, gap))
  end
  print("ok")
  quit()
end
