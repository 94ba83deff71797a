-- A pile of any number of balls, as deep as that of pile.lua. The view zooms out to hold a wider one.
local count, touch, report = param("count", 10000), param("touch", ""), param("report", 0)
local columns = math.max(125, count // 80)
local width = 30 + 10 * columns
scene { width = 1280, height = 720, background = "#102030" }
world { bounce = 0.2, grip = 0.3, air_friction = 1, sleep = param("sleep", false) }
walls { left = 0, right = width, bottom = 720 }
camera { x = width / 2, y = 720 - 360 * width / 1280, zoom = 1280 / width }

local balls = {}
for i = 0, count - 1 do
  balls[i + 1] = Ball { x = 20 + 10 * (i % columns), y = 44 + 8 * (i // columns), vx = random(-1, 1), radius = 3 }
end

function update()
  if world.tick == report then print(report) end
  if touch == "vx" then
    for _, ball in ipairs(balls) do ball.vx = ball.vx * 0.999 end
  elseif touch == "vel" then
    for _, ball in ipairs(balls) do ball.vel = ball.vel * 0.999 end
  elseif touch == "color" then
    for _, ball in ipairs(balls) do ball.color = ball.color == "red" and "blue" or "red" end
  elseif touch == "bounce" then
    for _, ball in ipairs(balls) do ball.bounce = ball.bounce * 0.999 end
  end
end
