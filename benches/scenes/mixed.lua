-- Sand, pebbles and a few boulders fall into a heap. More of them get a wider room, so the depth stays the same.
local count = param("count", 3000)
local width = 0.4 * count
world { bounce = 0.2, grip = 0.3, sleep = false }
walls { left = 0, right = width, bottom = 600 }

local columns = math.floor(width / 15)
for i = 0, count - 1 do
  local x, y = 8 + 15 * (i % columns) + random(), 590 - 15 * (i // columns)
  if i % 50 == 0 then
    Asteroid { x = x, y = y, size = 7 }
  else
    Ball { x = x, y = y, radius = random(2, 6) }
  end
end
for x = 100, width - 100, 300 do Ball { x = x, y = -100, radius = random(30, 90) } end
