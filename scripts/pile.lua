-- Thousands of balls in a heap, to stir, to blast and to turn upside down.
-- Drag the big ball through the heap. Click anywhere else for a blast.
-- Arrow keys: tilt gravity. A slider goes up to 10,000 balls.
scene { title = "Pile", background = "#0f1220" }
world { bounce = param("bounce", 0.3, 0, 1), draggable = false }
walls { left = true, right = true, top = true, bottom = 564 }

local count = param("balls", 3000, 500, 10000, 500)
-- However many there are, they fill the same share of the room.
local radius = math.sqrt(42000 / count)
local columns = math.floor(760 / (2.3 * radius))
for i = 0, count - 1 do
  local x, y = 20 + (i % columns + random(0.4, 0.6)) * 2.3 * radius, 20 + i // columns * 2.3 * radius
  local color = ("hsl(%.0f, 85%%, %.0f%%)"):format(170 + x / 3.6, random(54, 70))
  Ball { name = "grain " .. i, x = x, y = y, radius = radius * random(0.8, 1.1), color = color }
end

local boulder = Ball { name = "boulder", x = 130, y = 480, radius = 44, color = "#f4f1e8", mass = 20000,
  draggable = true }
Wall { name = "paddle", pos = { 480, 440 }, from = { 380, 440 }, to = { 580, 440 }, thickness = 14, color = "#f4f1e8",
  spin = param("paddle", 0.025, -0.1, 0.1) }
gfx.text("Drag the big ball  ·  Click: blast  ·  Arrow keys: tilt gravity  ·  F3: hide the sliders", 400, 567,
  { size = 14, align = "center", alpha = 0.7 })

local REACH = 130

---@param centre Vector
local function blast(centre)
  for _, ball in ipairs(world.near(centre, REACH)) do
    local away = ball.pos - centre
    ball:push(away:normalized() * 16 * math.max(0, 1 - away:length() / REACH) + vec(0, -7))
  end
  state.blast = { pos = centre, tick = world.tick }
  sound.tone { wave = "noise", frequency = 200, slide = 30, ticks = 30, pan = centre.x / 400 - 1 }
end

---@param less Key
---@param more Key
---@return number
local function axis(less, more) return (keys.down(more) and 1 or 0) - (keys.down(less) and 1 or 0) end

function update()
  if mouse.pressed() and not boulder.held then blast(mouse.pos) end
  local tilt = vec(axis("left", "right"), axis("up", "down"))
  world.gravity = (tilt:length() > 0 and tilt:normalized() or vec(0, 1)) * param("gravity", 0.25, 0, 0.6)
end

function draw()
  local age = state.blast and (world.tick - state.blast.tick) / 16 or 1
  if age < 1 then gfx.circle(state.blast.pos, REACH * age ^ 0.5, { color = "white", alpha = 0.5 * (1 - age) }) end
end
