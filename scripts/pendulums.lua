-- A simple pendulum, a chaotic double one and Newton's cradle, with a live plot of energy.
-- Drag any bob and let it go. Enter: start again. The sliders set gravity, drag and length.
scene { title = "Pendulums", width = 960, height = 720, background = "#121826" }
local gravity = param("gravity", 0.25, 0.05, 0.8)
world { gravity = gravity, air_friction = 1 - param("drag", 0, 0, 0.02), bounce = 1, sleep = false }
-- The two pendulums swing through everything; only the cradle's balls collide.
defaults("bob", { radius = 18, ignore = { "bob", "steel" } })
defaults("steel", { radius = 22, image = "steel.svg" })

---@param text string
---@param x number
---@param y number
local function label(text, x, y) gfx.text(text, x, y, { align = "center", color = "#8e9bb8", behind = true }) end

---Hangs a new ball on a rod, at an angle from straight down.
---@param ball Ball
---@param from Vector|Ball a fixed point, or another ball
---@param length number
---@param angle number
---@return Ball
local function hang(ball, from, length, angle)
  ball.pos = vec(from.x, from.y) + vec.polar(math.pi / 2 - angle, length)
  Rod { name = ball.name .. " rod", a = ball, b = from, length = length }
  return ball
end

local PIVOT, length = vec(330, 70), param("length", 240, 60, 300)
local simple = hang(Ball { name = "simple", tag = "bob", color = "#ffc15e", trail = 30 }, PIVOT, length, 0.7)
gfx.line(PIVOT - vec(50, 0), PIVOT + vec(50, 0), { color = "#39445f", stroke_width = 8, behind = true })
label(("Simple: a small swing takes %.2f s"):format(2 * math.pi * math.sqrt(length / gravity) / 60), PIVOT.x, 30)

local HUB = vec(690, 440)
local upper = hang(Ball { name = "upper", tag = "bob", color = "#4db5ff" }, HUB, 110, 2.2)
hang(Ball { name = "lower", tag = "bob", color = "#ff6b9d", trail = 400 }, upper, 110, 2.9)
gfx.circle(HUB, 220, { color = "#161e30", stroke = "#222c44", behind = true })
label("Double: it never repeats", HUB.x, 668)

for i = 1, 5 do
  -- A hair's gap passes the blow on from one ball to the next.
  hang(Ball { name = "steel " .. i, tag = "steel" }, vec(220 + (i - 3) * 44.05, 440), 160, i == 1 and -0.7 or 0)
end
gfx.line(110, 440, 330, 440, { color = "#39445f", stroke_width = 8, behind = true })
label("Newton's cradle", 220, 668)
gfx.text("Drag a bob  ·  Enter: start again  ·  F3: hide the sliders", 480, 687,
  { size = 14, align = "center", alpha = 0.7 })

function update()
  if keys.pressed("enter") then restart() end
  -- Of the simple pendulum, for a unit of mass, with height measured from the bottom of its swing.
  local kinetic, potential = simple.speed ^ 2 / 2, gravity * (PIVOT.y + length - simple.y)
  plot("kinetic", kinetic)
  plot("potential", potential)
  plot("total", kinetic + potential)
end

function on_hit(_, _, hit)
  sound.tone { frequency = 2400, slide = 1800, ticks = 2, volume = math.min(0.6, hit.speed / 8), pan = -0.4 }
end
