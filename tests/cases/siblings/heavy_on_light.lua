-- Loads fall on supports that are each 1,500 to 3,000 times lighter: a slab on three feet, a ball on a mat and a box on
-- a pad. The supports bear them, and stay where they are.
world { gravity = 0.5, bounce = 0, grip = 0.5 }
walls { bottom = true }
local supports, loads = {}, {}
local function support(x, width, height)
  supports[#supports + 1] = { x = x, body = Box { x = x, y = 600 - height / 2, width = width, height = height, mass = 50 } }
end
local function drop(make, x, y, width, height)
  local body = make { x = x, y = y - random(15, 50), width = width, height = height, mass = 50 * random(1500, 3000) }
  loads[#loads + 1] = { y = y, body = body }
end
for i = -1, 1 do support(120 * i, 24, 14) end
drop(Box, 0, 546, 300, 80)
support(1000, 90, 12)
drop(Ball, 1000, 528, 120, 120)
support(2000, 70, 26)
drop(Box, 2000, 524, 110, 100)

function draw()
  if world.tick < 500 then return end
  for i, it in ipairs(loads) do
    assert(math.abs(it.body.y - it.y) < 1, ("load %d rests at y = %.1f, not %d"):format(i, it.body.y, it.y))
  end
  for i, it in ipairs(supports) do
    assert(math.abs(it.body.x - it.x) < 2, ("support %d is at x = %.1f, not %d"):format(i, it.body.x, it.x))
  end
  print("ok")
  quit()
end
