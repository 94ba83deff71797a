-- A clockwork of gears. Its crank drives a piston, and works a pulley that lifts a weight.
-- Drag any part. Space: stop or start the motor. The slider sets its speed.
scene { title = "Clockwork", background = "#1b1712" }
-- A Gear draws its two bodies with teeth, so they need no colour of their own.
defaults("gear", { color = false, ignore = "gear", spin_friction = 0.999 })

---A wheel on a fixed axle, with holes painted on by draw().
---@param pos Vector
---@param radius number
---@return Ball
local function wheel(pos, radius)
  local disc = Ball { tag = "gear", pos = pos, radius = radius }
  Pin { a = disc, color = "#f0dcae", stroke_width = 3 }
  return disc
end

---A new wheel whose teeth are in those of another.
---@param other Ball
---@param angle number
---@param radius number
---@return Ball
local function mesh(other, angle, radius)
  local disc = wheel(other.pos + vec.polar(angle, other.radius + radius + 2), radius)
  Gear { a = other, b = disc, ratio = radius / other.radius, color = "#c9973f" }
  return disc
end

local driver = Ball { name = "driver", tag = "gear", x = 110, y = 250, radius = 27, color = "#d9603b" }
local motor = Pin { a = driver, color = "#f0dcae" }
local great = mesh(driver, 0.3, 81)
local crank = mesh(mesh(great, -0.5, 36), 0.4, 54)
local lower = mesh(great, 1.7, 45)

-- A gear needn't touch: this one is a chain, and turns the hand of a clock half as fast.
local dial = wheel(vec(150, 84), 54)
Gear { a = great, b = dial, ratio = -2, color = "#c9973f", stroke_width = 3 }
local hand = Capsule { from = dial.pos, to = dial.pos + vec(0, -44), radius = 4, color = "#1b1712" }
Weld { a = hand, b = dial, visible = false }

local piston = Box { name = "piston", x = lower.x + 210, y = lower.y, width = 70, height = 40, mass = 300,
  color = "#9aa7b8" }
Slider { a = piston, limits = { -70, 6 } }
local rod = Rod { a = piston, b = lower, at_b = lower.pos + vec(32, 0), color = "#f0dcae", stroke_width = 6 }
Spring { a = piston, b = { 620, lower.y }, stiffness = 2, stroke_width = 3 }

local weight = Capsule { name = "weight", from = { 690, 300 }, to = { 690, 340 }, radius = 22, mass = 500,
  color = "#5fa8d3" }
local rope = Pulley { a = weight, at_a = { 690, 280 }, b = crank, at_b = crank.pos + vec(0, -40),
  over = { { 690, 70 }, { crank.x, 70 } }, stroke_width = 3 }

function update()
  if keys.pressed("space") then state.stopped = not state.stopped end
  motor.motor = not state.stopped and param("speed", 0.08, -0.2, 0.2)
end

function draw()
  for _, gear in ipairs(world.bodies("gear")) do
    for hole = 1, gear.radius > 30 and gear ~= dial and 5 or 0 do
      local centre = gear.pos + vec.polar(gear.angle + hole * 2 * math.pi / 5, 0.55 * gear.radius)
      gfx.circle(centre, 0.2 * gear.radius, "#00000066")
    end
  end
  rod:draw()
  rope:draw()
  gfx.text("Drag any part  ·  Space: stop or start the motor", 400, 567, { size = 14, align = "center", alpha = 0.7 })
end
