-- A solar system. Every planet pulls too, so the moon keeps to its planet and the comet is nudged.
-- Drag a body to throw it. Right click: a new planet. Wheel: zoom. Enter: start again.
scene { title = "Solar system", background = "#070b18" }
world { gravity = 0, exact = true }
for _ = 1, 160 do
  gfx.circle(random(800), random(600), random(0.4, 1.3), { alpha = random(0.2, 0.8), behind = true, screen = true })
end

-- Here G is 1, so a body's field is as strong as the body is heavy.
local sun = Ball { name = "sun", x = 400, y = 300, radius = 20, mass = 1200, color = "#ffd166", fixed = true }
Field { follow = sun, strength = sun.mass }

---Starts a body at the far end of an orbit round another.
---@param body Ball
---@param centre Ball
---@param offset Vector
---@param eccentricity number
---@return Ball
local function orbit(body, centre, offset, eccentricity)
  local speed = math.sqrt(centre.mass * (1 - eccentricity) / offset:length())
  body.pos, body.vel = centre.pos + offset, centre.vel + offset:normalized():rotated(math.pi / 2) * speed
  Field { follow = body, strength = body.mass }
  return body
end

orbit(Ball { radius = 4, mass = 0.05, color = "#c9b8a8", trail = 90 }, sun, vec.polar(1, 62), 0.15)
orbit(Ball { radius = 7, mass = 0.3, color = "#5fd3a6", trail = 200 }, sun, vec.polar(3.5, 105), 0)
local giant = orbit(Ball { name = "giant", radius = 8, mass = 24, color = "#ff9b6b", trail = 500 },
  sun, vec.polar(5.6, 265), 0)
orbit(Ball { name = "moon", radius = 2.5, mass = 0.01, color = "#e6ecff", trail = 70 }, giant, vec.polar(0, 17), 0)
local comet = orbit(Ball { name = "comet", radius = 3, mass = 0.001, color = "#8fe3ff", trail = 240 },
  sun, vec(-185, 30), 0.7)

function update()
  if mouse.pressed("right") and mouse.pos:distance(sun.pos) > 40 then
    orbit(Ball { radius = 5, mass = 0.2, trail = 200 }, sun, mouse.pos - sun.pos, 0)
  end
  camera.zoom = math.max(0.2, math.min(4, camera.zoom * 1.1 ^ mouse.wheel))
  if keys.pressed("enter") then restart() end
end

function on_hit(a, b)
  if a == sun then b:remove() end
end

function draw()
  for ring = 1, 6 do gfx.circle(sun.pos, 20 + 2 * ring ^ 1.6, { color = "#ffb347", alpha = 0.05, behind = true }) end
  if comet.alive then
    local away = comet.pos - sun.pos
    gfx.line(comet.pos, comet.pos + away * 2400 / away:dot(away), { color = "#8fe3ff", alpha = 0.35, stroke_width = 4 })
  end
  gfx.text("Drag a planet  ·  Right click: a new one  ·  Wheel: zoom  ·  Enter: start again", 400, 567,
    { size = 14, align = "center", alpha = 0.7, screen = true })
end
