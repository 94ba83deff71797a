-- Knock the tower off its shelf.
-- Throw a ball with the mouse, or press space for one more. R starts again.

-- Leave this running, change a number, and save. What you changed takes effect, and all else flies on.
scene { title = "My scene", width = 800, height = 600, background = "#14181f" }
world { gravity = 0.4, bounce = 0.5, grip = 0.5 }
walls { left = true, right = true, bottom = true }

defaults("ball", { radius = 24, color = "tomato", mass = 4000, trail = 20 })
Ball { tag = "ball", x = 140, y = 200 }

Wall { from = { 510, 400 }, to = { 690, 400 }, thickness = 10 }
for row = 0, 3 do
  for column = 0, 3 - row do
    Box { tag = "crate", x = 549 + 34 * column + 17 * row, y = 379 - 32 * row, width = 32, height = 32, bounce = 0.1 }
  end
end

state.score = 0 -- `state` keeps its live values through a save

function update()
  if keys.pressed("space") then Ball { tag = "ball", pos = mouse.pos } end
  if keys.pressed("r") then restart() end
end

function on_hit(_, _, hit)
  local crate = hit:match("crate", "bottom")
  if not crate then return end
  state.score = state.score + 1
  sound.tone { frequency = 300 + 50 * state.score, ticks = 8, wave = "triangle", volume = 0.4 }
  crate.tag, crate.lifetime = "rubble", 60
  crate:shatter(5)
end

function draw()
  local score = state.score == 10 and "All down! Press R" or state.score .. " of 10"
  gfx.text(score, 400, 30, { size = 32, align = "center" })
  gfx.text("Throw the ball at the tower · space adds a ball", 400, 76, { color = "#9aa6b8", align = "center" })
end
