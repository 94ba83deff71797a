-- A game's load: 200 bodies, each with a coroutine that steers it. It plays ten times as fast, to get old sooner.
scene { width = 1280, height = 720, speed = 10 }
walls { left = true, right = true, bottom = true }

local minds = {}
for i = 1, 200 do
  local ball = Ball { x = 6 * i + 30, y = random(600), radius = 8 }
  minds[i] = coroutine.wrap(function()
    while true do
      local goal = vec(random(1280), random(720))
      for _ = 1, 60 do
        ball.vel = ball.vel + (goal - ball.pos) * 0.001
        coroutine.yield()
      end
    end
  end)
end

function update()
  for _, mind in ipairs(minds) do mind() end
end
