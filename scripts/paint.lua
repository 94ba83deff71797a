-- Paint ramps and cups with the mouse, under a rain of balls: whatever you draw is solid at once.
-- Left button: paint. Right button: erase. Wheel: brush size. C: clear.
scene { title = "Paint", background = "#141a2b" }
world { gravity = 0.22, bounce = 0.35, draggable = false }
defaults("drop", { radius = 4.5, lifetime = 1200 })

local land = Land { name = "canvas", width = 800, height = 600 }
state.brush = 9

---Paints a line with round ends or, with no colour, erases one.
---@param from Vector
---@param to Vector
---@param radius number
---@param color? string
local function stroke(from, to, radius, color)
  local across = (to - from):normalized():rotated(math.pi / 2) * radius
  local paint = color and land.fill or land.carve
  paint(land, to, radius, color)
  if from ~= to then paint(land, { from + across, to + across, to - across, from - across }, color) end
end

---@param phase number
---@return string
local function rainbow(phase) return ("hsl(%.0f, 85%%, 64%%)"):format(phase % 360) end

---Something to start with: an arc round `centre`, between two angles.
---@param centre Vector
---@param radius number
---@param first number
---@param last number
local function arc(centre, radius, first, last)
  local from = centre + vec.polar(first, radius)
  for step = 0, 24 do
    local to = centre + vec.polar(first + (last - first) * step / 24, radius)
    stroke(from, to, 8, rainbow(to.x / 2 + 260))
    from = to
  end
end
arc(vec(330, -20), 260, 2.45, 1.5)
arc(vec(470, 60), 300, 0.75, 1.45)
arc(vec(400, 420), 100, 0.1, math.pi - 0.1)

function update()
  for _, x in ipairs { 190, 640 } do
    if world.tick % 3 == 0 then
      Ball { tag = "drop", x = x + random(-45, 45), y = -10, vy = 3,
        color = ("hsl(%.0f, 90%%, 78%%)"):format(random(180, 220)) }
    end
  end
  for _, drop in ipairs(world.bodies("drop")) do
    if drop.y > 620 then drop:remove() end
  end

  state.brush = math.max(3, math.min(40, state.brush + 2 * mouse.wheel))
  if mouse.down() then
    stroke(state.last or mouse.pos, mouse.pos, state.brush, rainbow(2 * world.tick))
  elseif mouse.down("right") then
    stroke(state.last or mouse.pos, mouse.pos, 2 * state.brush)
  end
  state.last = (mouse.down() or mouse.down("right")) and mouse.pos or nil
  if keys.pressed("c") then land:carve(400, 300, 600) end
end

function on_hit(_, b, hit)
  if b == land and hit.speed > 5 then
    sound.tone { frequency = 1400 - hit.point.y, ticks = 3, volume = 0.08, pan = hit.point.x / 400 - 1 }
  end
end

function draw()
  gfx.circle(mouse.pos, state.brush * (mouse.down("right") and 2 or 1), { stroke = "white", alpha = 0.6 })
  gfx.text("Left button: paint  ·  Right button: erase  ·  Wheel: brush size  ·  C: clear", 400, 567,
    { size = 14, align = "center", alpha = 0.7 })
end
