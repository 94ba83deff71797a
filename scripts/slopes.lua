-- A creature walks painted ground, up walls and under islands, standing along a probe's normal.
-- Left and Right: walk. Space or Up: jump. Down: let go. Enter: start again.
scene { title = "Slopes" }
gfx.image("day.svg", 0, 0, { behind = true })
Land { image = "islands.svg" }

local SPEED, JUMP, GRAVITY = 2.8, 8.5, 0.3
-- The probe stays this far in the ground, so that it still feels it after a step over a brow.
local SINK = 4
local feet = Probe { name = "feet", x = 150, y = 400, radius = 19, visible = false }
state.vel, state.up, state.facing, state.stride, state.airborne, state.stars = vec(0, 0), vec(0, -1), 1, 0, 0, 0

local STARS = { { 300, 440 }, { 470, 508 }, { 712, 420 }, { 760, 258 }, { 478, 270 }, { 478, 430 }, { 220, 402 },
  { 190, 248 }, { 450, 226 }, { 520, 100 } }
defaults("star", { radius = 13, image = "star.svg", fixed = true, sensor = true })
for _, pos in ipairs(STARS) do Ball { tag = "star", pos = pos, spin = 0.02 } end

---@param touch Sample
---@param way number -1, 0 or 1
local function walk(touch, way)
  state.up, state.vel = touch.normal, touch.normal:rotated(math.pi / 2) * way * SPEED
  state.stride = state.stride + way * 0.35
  feet.pos = feet.pos + touch.normal * (touch.depth - SINK)
  if keys.pressed("space") or keys.pressed("up") then
    state.vel, state.airborne = state.vel + touch.normal * JUMP, 3
    sound.tone { wave = "square", frequency = 260, slide = 620, ticks = 9, volume = 0.4 }
  elseif keys.pressed("down") and touch.normal.y > -0.3 then
    state.vel, state.airborne = touch.normal * 2, 4
  end
end

---@param way number -1, 0 or 1
local function fall(way)
  state.vel = (state.vel + vec((way * SPEED - state.vel.x) * 0.06, GRAVITY)):limited(10)
  state.up = state.up:lerp(vec(0.01, -1), 0.12):normalized()
  state.airborne = state.airborne - 1
end

function update()
  local way = (keys.down("right") and 1 or 0) - (keys.down("left") and 1 or 0)
  if way ~= 0 then state.facing = way end
  local touch = state.airborne <= 0 and feet:sample()
  if touch then walk(touch, way) else fall(way) end
  feet.pos = feet.pos + state.vel
  feet.x = math.max(20, math.min(780, feet.x))

  for _, star in ipairs(world.near(feet.pos, 16, "star")) do
    star:remove()
    state.stars = state.stars + 1
    sound.tone { wave = "triangle", frequency = 523 * 2 ^ (state.stars / #STARS), ticks = 16 }
  end
  if keys.pressed("enter") then restart() end
end

function draw()
  local ahead = state.up:rotated(math.pi / 2)
  for side = -1, 1, 2 do
    local step = vec.polar(state.stride, side)
    gfx.circle(feet.pos + ahead * (5 * side + 4 * step.x) - state.up * (12 + 2 * step.y), 4, "#8f2b1e")
  end
  gfx.image("walker.svg", feet.pos + state.up * 2,
    { align = "center", angle = ahead:angle(), scale = { 0.5 * state.facing, 0.5 } })
  gfx.text(("★ %d of %d"):format(state.stars, #STARS), 20, 16, { size = 24, color = "#14304f" })
  if state.stars >= #STARS then gfx.text("All found! Enter starts again", 400, 30, { size = 26, align = "center" }) end
  gfx.text("← →: walk, even upside down  ·  Space: jump  ·  ↓: let go", 400, 567,
    { size = 14, align = "center" })
end
