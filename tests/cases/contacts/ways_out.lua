-- What starts inside something gets out, though a side blocks the nearest way or two ways are as near.
world { bounce = 0.3 }
walls { left = true, right = true, bottom = true }
local land = Land { width = 800, height = 600 }
land:fill { { 0, 400 }, { 800, 400 }, { 800, 600 }, { 0, 600 } }
local buried = { Ball { x = 80, y = 588, radius = 12 }, Ball { x = 785, y = 480, radius = 8 }, Box { y = 580 } }
Wall { from = { 300, 200 }, to = { 500, 200 } }
local on_line = Ball { y = 200 }

function draw()
  if world.tick < 200 then return end
  for _, body in ipairs(buried) do assert(body.y < 400, body.y) end
  assert(math.abs(on_line.y - 178) < 0.5, on_line.y)
  print("ok")
  quit()
end
