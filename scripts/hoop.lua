-- Aim by dragging the future. Press F6 to pause, click the ball, and drag the end of its dotted path into the basket.
-- Carom finds vx and vy, and writes them in this file. Any wall can be dragged too, and Ctrl-Z undoes.
scene { title = "Hoop", background = "#18202c" }
world { gravity = 0.12, bounce = 0.7, grip = 0.2 }
walls { bottom = 560, left = true, right = true }

local ball = Ball {
  x = 330, y = 480,
  vx = 1, vy = -8,
  radius = 14, color = "#ff8c42",
}

Wall { from = { 450, 560 }, to = { 450, 330 }, thickness = 10 }
Wall { from = { 760, 120 }, to = { 760, 380 }, thickness = 10 }
Wall { points = { { 590, 400 }, { 600, 470 }, { 670, 470 }, { 680, 400 } }, color = "#e9eef5", bounce = 0.1 }
local net = Box { x = 635, y = 450, width = 50, height = 24, sensor = true, fixed = true, visible = false }

function on_hit(a, b)
  if a == ball and b == net and not state.scored then
    state.scored = true
    sound.tone { frequency = 520, slide = 1040, ticks = 14 }
  end
end

function draw()
  gfx.rect(0, 560, 800, 40, "#222d3d")
  local advice = "F6 pauses. Then click the ball, and drag its dotted path into the basket."
  gfx.text(state.scored and "Basket!" or advice, 400, 570, { align = "center" })
end
