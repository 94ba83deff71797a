-- A ball that slides or rolls to and fro in a bowl keeps its height.
world { air_friction = 1 }
local land = Land { width = 800, height = 600 }
land:fill { { 0, 0 }, { 800, 0 }, { 800, 600 }, { 0, 600 } }
land:carve(400, 250, 250)
local start, highest = vec(400, 250) + vec.polar(0.5, 229.9), {}
for _, grip in ipairs { 0, 1 } do highest[Ball { pos = start, grip = grip, tag = "ball", ignore = "ball" }] = 480 end

function draw()
  if world.tick < 1000 then return end
  for ball, y in pairs(highest) do highest[ball] = math.min(y, ball.y) end
  if world.tick < 1200 then return end
  for _, y in pairs(highest) do assert(math.abs((480 - y) / (480 - start.y) - 0.98) < 0.025, y) end
  print("ok")
  quit()
end
