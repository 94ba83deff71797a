-- Balls rattle down through pegs, and their histogram grows into the bell curve.
-- Hold Space to pour faster. Enter: empty the bins. F3: sliders for the rows and the bounce.
scene { title = "Galton board", background = "#121826" }
world { gravity = 0.3, air_friction = 0.95, bounce = param("bounce", 0.3, 0, 0.9), draggable = false }
-- The balls pass through each other, so that each one is a trial of its own.
defaults("bead", { radius = 4.5, ignore = "bead" })
defaults("peg", { radius = 4.5, fixed = true, color = "#8e9bb8" })

local ROWS = param("rows", 12, 4, 14, 1)
local PITCH, ROW_HEIGHT, TOP, FLOOR = 30, 21, 64, 550
local MOUTH = TOP + ROWS * ROW_HEIGHT
local SCALE = { 0, 2, 4, 7, 9 }
state.bins, state.count, state.sum, state.squares = {}, 0, 0, 0

---@param bin number from 0, on the left, to `ROWS`
---@return number
local function x_of(bin) return 400 + (bin - ROWS / 2) * PITCH end

for row = 0, ROWS - 1 do
  for i = -1, row + 1 do Ball { tag = "peg", x = 400 + (i - row / 2) * PITCH, y = TOP + row * ROW_HEIGHT } end
end
Wall { name = "left lip", points = { { 350, 8 }, { 388, 34 }, { 388, 44 } } }
Wall { name = "right lip", points = { { 450, 8 }, { 412, 34 }, { 412, 44 } } }
for bin = -0.5, ROWS + 0.5 do gfx.line(x_of(bin), MOUTH + 6, x_of(bin), FLOOR, { color = "#28324a", behind = true }) end
gfx.line(x_of(-0.5), FLOOR + 2, x_of(ROWS + 0.5), FLOOR + 2, { color = "#8e9bb8", stroke_width = 4 })
gfx.text("Hold Space: pour faster  ·  Enter: empty the bins  ·  F3: sliders", 400, 574,
  { size = 14, align = "center", alpha = 0.7 })

---@param share number from 0 to 1
---@return string
local function hue(share) return ("hsl(%.0f, 85%%, 64%%)"):format(170 + 200 * share) end

---@param ball Ball
local function tally(ball)
  local bin = math.max(0, math.min(ROWS, math.floor((ball.x - x_of(-0.5)) / PITCH)))
  state.bins[bin] = (state.bins[bin] or 0) + 1
  state.count, state.sum, state.squares = state.count + 1, state.sum + bin, state.squares + bin * bin
  ball:remove()
  sound.tone { frequency = 220 * 2 ^ (bin // 5 + SCALE[bin % 5 + 1] / 12), volume = 0.12, pan = 2 * bin / ROWS - 1 }
end

function update()
  if keys.pressed("enter") then restart() end
  for _ = 1, keys.down("space") and 4 or world.tick % 2 do
    Ball { tag = "bead", x = 400 + random(-3, 3), y = 20, vy = 2, color = hue(world.tick / 120 % 1) }
  end
  for _, ball in ipairs(world.bodies("bead")) do
    if ball.y > MOUTH + 10 then tally(ball) end
  end
end

function draw()
  local tallest = 25
  for _, count in pairs(state.bins) do tallest = math.max(tallest, count) end
  local unit = (FLOOR - MOUTH - 40) / tallest
  for bin = 0, ROWS do
    local count = state.bins[bin] or 0
    gfx.rect(x_of(bin - 0.42), FLOOR - count * unit, 0.84 * PITCH, count * unit, hue(bin / ROWS))
  end
  gfx.text(("%d balls"):format(state.count), 24, 20, { size = 24 })
  if state.count < 10 then return end

  -- The normal curve with the same mean and spread as the bins.
  local mean = state.sum / state.count
  local spread = math.sqrt(math.max(0.01, state.squares / state.count - mean ^ 2))
  local curve, peak = {}, unit * state.count / (spread * math.sqrt(2 * math.pi))
  for bin = -0.5, ROWS + 0.5, 0.125 do
    curve[#curve + 1] = { x_of(bin), FLOOR - peak * math.exp(-((bin - mean) / spread) ^ 2 / 2) }
  end
  gfx.path(curve, { color = "white", stroke_width = 2.5 })
  gfx.text(("mean %.2f, spread %.2f\nfair coins: %.2f, %.2f"):format(mean, spread, ROWS / 2, math.sqrt(ROWS) / 2),
    24, 56, { size = 15, color = "#8e9bb8" })
end
