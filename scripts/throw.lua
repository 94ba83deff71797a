-- Grab the ball and throw it; then change a number in the script, save, and it flies on under the new law.
-- Drag with the mouse, and let go while moving to throw.
scene { title = "Throw", width = 800, height = 600, background = "#14181f" }
world { gravity = 0.4, air_friction = 0.999, bounce = 0.9, max_speed = 10, throw_speed = 0.9 }
walls { left = true, right = true, bottom = true }

Ball { x = 400, y = 120, radius = 32, color = "tomato", trail = 40 }

gfx.text("Grab the ball and throw it", 400, 30, { size = 26, align = "center", alpha = 0.85, behind = true })
gfx.text("Then change gravity in the script, and save (F1 says where)", 400, 68,
  { align = "center", alpha = 0.5, behind = true })

function on_hit(_, _, hit)
  sound.tone { frequency = 110 + 8 * hit.speed, slide = 70, ticks = 8, volume = math.min(1, hit.speed / 10) }
end
