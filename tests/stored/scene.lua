-- Leans on everything that could make two runs differ: pairs, table.sort, coroutines, random and the math library.
world { gravity = param("gravity", 0.4, 0, 1), grip = 0.3 }
walls { left = true, right = true, top = true, bottom = true }
Ball { name = "big", x = 400, y = 570, radius = 30, bounce = 0.2 }

local weights = {}
local spawner = coroutine.wrap(function()
  for i = 1, math.huge do
    local body = (i % 4 == 0 and Asteroid or Ball) { x = random(50, 750), y = 50, vx = math.sin(i) ^ 3, lifetime = 150 }
    weights[body], weights[{}], weights["key" .. i] = i % 3, 0, 0
    for _ = 1, math.random(5, 12) do coroutine.yield() end
  end
end)

function update()
  spawner()
  local bodies, place = {}, 0
  for key in pairs(weights) do
    place = place + 1
    if type(key) == "userdata" and key.alive then bodies[#bodies + 1] = { body = key, place = place } end
  end
  table.sort(bodies, function(a, b) return weights[a.body] < weights[b.body] end)
  for rank, entry in ipairs(bodies) do
    entry.body:push(param("wind", 0) + 0.001 * (rank - entry.place % 5), keys.down("space") and -0.5 or 0)
  end
  plot("bodies", #bodies)
end
