-- Aim by dragging the future. Press F6 to pause, click the ball, and drag the end of its dotted path into the basket.
-- Carom finds vx and vy, and writes them in this file. Any wall can be dragged too, and Ctrl-Z undoes.
scene { title = "Hoop", background = "#18202c" }
world { gravity = 0.12, bounce = 0.7, grip = 0.2 }
walls { bottom = 520, left = true, right = true, top = true }

local ball = Ball {
  x = 330, y = 480,
  vx = 1, vy = -8,
  radius = 14, color = "#ff8c42",
}

Wall { from = { 460, 520 }, to = { 460, 330 }, thickness = 10 }
Wall { from = { 760, 120 }, to = { 760, 350 }, thickness = 10 }
local basket = Wall { points = { { 590, 370 }, { 600, 440 }, { 670, 440 }, { 680, 370 } },
  color = "white", bounce = 0.1 }

function update()
  if world.tick >= (state.scored and state.scored + 120 or 200) then restart() end
end

function draw()
  local middle = (basket.points[1] + basket.points[2] + basket.points[3] + basket.points[4]) / 4
  if ball.pos:distance(middle) < 36 and not state.scored then
    state.scored = world.tick
    sound.tone { frequency = 520, slide = 1040, ticks = 14 }
  end
  gfx.rect(0, 520, 800, 80, "#222d3d")
  local advice = "F6 pauses. Then click the ball, and drag\nthe end of its path into the basket."
  gfx.text(state.scored and "Basket!" or advice, 530, 56, { align = "center", size = state.scored and 30 or 16 })
end
