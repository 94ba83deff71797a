-- A lab in metres: a block on an incline, and Atwood's machine. The plots set measurement beside theory.
-- The sliders set the slope, the friction and the heavy mass. Each run starts again when it is over.
scene { title = "Lab", width = 960, height = 600, metre = 100, background = "#f5f2e9", reload = "replay" }
local g, slope = world.gravity, math.rad(param("slope", 20, 10, 35, 1))
local grip, m1, m2 = param("friction", 0.25, 0, 0.6), param("heavy, kg", 1.1, 1, 2), 1
world { bounce = 0, grip = grip }
walls { bottom = 5.4 }
for i = 0, 9 do gfx.line(i, 0, i, 6, { color = "#e2ddcd", stroke_width = 1, behind = true }) end
for i = 0, 5 do gfx.line(0, i + 0.4, 9.6, i + 0.4, { color = "#e2ddcd", stroke_width = 1, behind = true }) end
gfx.rect(0, 5.4, 9.6, 0.6, { color = "#d8d1bc", behind = true })

local foot, along = vec(4.4, 5.4), vec.polar(slope, 1)
local top = foot - along * 4.2
Polygon { points = { top, foot, { top.x, foot.y } }, fixed = true, color = "#c9b48a" }
local block = Box { name = "block", pos = top + along * 0.3 + along:rotated(-math.pi / 2) * 0.15, angle = slope,
  width = 0.5, height = 0.3, mass = 1, color = "#e4572e", show = { "forces" } }

local heavy = Box { name = "heavy", x = 5.5, y = 2.6, width = 0.44, height = 0.44, mass = m1, color = "#2f6fb5",
  show = { "forces" } }
local light = Box { x = 6.3, y = 4.4, width = 0.4, height = 0.4, mass = m2, color = "#7fb2e5" }
local rope = Pulley { a = heavy, b = light, over = { { 5.5, 0.9 }, { 6.3, 0.9 } }, color = "#4a5568" }

local sliding = math.max(0, g * (math.sin(slope) - grip * math.cos(slope)))
local falling = g * (m1 - m2) / (m1 + m2)

---@param name string
---@param speed number
---@param formula string
---@param theory number
local function graph(name, speed, formula, theory)
  plot(name .. ", m/s", math.floor(speed * 1e6 + 0.5) / 1e6, { panel = formula })
  plot(name .. ", theory", theory * world.time, { panel = formula })
end

function draw()
  graph("block", block.speed, "v = g t (sin θ − μ cos θ)", sliding)
  graph("heavy mass", heavy.vy, "v = g t (M − m) / (M + m)", falling)

  local t = math.max(world.time, 1 / 60)
  gfx.text(("t = %.2f s"):format(world.time), 0.2, 0.25, { size = 24 })
  gfx.text(("Block: %.3f m/s², in theory %.3f"):format(block.speed / t, sliding), 0.2, 0.65, "#b23c17")
  gfx.text(("Heavy mass: %.3f m/s², in theory %.3f"):format(heavy.vy / t, falling), 0.2, 0.95, "#2f6fb5")
  gfx.text(("Tension: %.3f N, in theory %.3f"):format(-rope.force.y, m1 * (g - falling)), 0.2, 1.25, "#2f6fb5")
  gfx.text("The grid is 1 m", 4.8, 5.6, { size = 14, align = "center" })
  -- The formulas hold only until a body gets to the bottom.
  if world.time >= 4 or heavy.ground or block.x > foot.x - 0.4 then restart() end
end
