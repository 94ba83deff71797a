-- A breaking dam of 1,000 by 500 px in a tank twice as wide. With `still`, the water fills its tank.
local share = math.sqrt(param("drops", 20000) / 20000)
local width, height, bodies, is_still = 1000 * share, 500 * share, param("bodies", 0), param("still", false)
local tank = is_still and width or 2 * width
scene { width = 1280, height = 720 }
camera { x = tank / 2, y = -height * 0.7, zoom = 1280 / tank }
world { bounce = 0.1, grip = 0.3 }
walls { left = 0, right = tank, bottom = 0 }
local water = Water { x = width / 2, y = -height / 2, width = width, height = height }
for index = 0, bodies - 1 do
  local make = index % 2 == 0 and Ball or Box
  make { x = (index % 25 + 0.5) * width / 25, y = -height - 20 - 32 * (index // 25), width = 26, height = 26 }
end

function draw()
  if world.tick ~= 400 then return end
  local sum = 0
  for _, drop in ipairs(water:points()) do sum = sum - drop.y end
  print(("%.2f"):format(100 * (1 - sum / water.count / (height / 2))))
end
