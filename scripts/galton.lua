-- Balls rattle down through pegs, and their histogram grows into the bell curve.
-- Hold Space to pour faster. Enter: empty the bins. The sliders set the bounce and the rows.
scene { title = "Galton board", background = "#121826" }
world { gravity = 0.7, air_friction = 0.93, bounce = param("bounce", 0.5, 0.3, 0.8), draggable = false }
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
gfx.text("Hold Space: pour faster  ·  Enter: empty the bins  ·  F3: hide the sliders", 400, 567,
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
  -- Counts from another board would spoil this one's.
  local board = ROWS + world.bounce
  if keys.pressed("enter") or (state.board or board) ~= board then restart() end
  state.board = board
  for _ = 1, keys.down("space") and 4 or world.tick % 2 do
    Ball { tag = "bead", x = 400 + random(-3, 3), y = 20, vy = 2, color = hue(world.tick / 120 % 1) }
  end
  for _, ball in ipairs(world.bodies("bead")) do
    if ball.y > MOUTH + 10 then tally(ball) end
  end
end

function draw()
  -- What fair coins would give: the normal curve with a mean of half the rows, and a spread of half their root.
  local mean, spread, count = ROWS / 2, math.sqrt(ROWS) / 2, math.max(state.count, 60)
  local peak = count / (spread * math.sqrt(2 * math.pi))
  local tallest = peak
  for _, height in pairs(state.bins) do tallest = math.max(tallest, height) end
  local unit, curve = (FLOOR - MOUTH - 30) / tallest, {}
  for bin = -0.5, ROWS + 0.5, 0.125 do
    curve[#curve + 1] = { x_of(bin), FLOOR - unit * peak * math.exp(-((bin - mean) / spread) ^ 2 / 2) }
  end
  gfx.polygon({ { x_of(ROWS + 0.5), FLOOR }, { x_of(-0.5), FLOOR }, table.unpack(curve) }, "#8e9bb830")
  for bin = 0, ROWS do
    local height = unit * (state.bins[bin] or 0)
    gfx.rect(x_of(bin - 0.42), FLOOR - height, 0.84 * PITCH, height, hue(bin / ROWS))
  end
  gfx.path(curve, { color = "white", stroke_width = 2.5 })

  local figures = ("Fair coins: %.2f ± %.2f"):format(mean, spread)
  if state.count > 0 then
    local found = state.sum / state.count
    local variance = math.max(0, state.squares / state.count - found ^ 2)
    figures = figures .. ("\nThese pegs: %.2f ± %.2f"):format(found, math.sqrt(variance))
  end
  gfx.text(("Balls: %d"):format(state.count), 24, 20, { size = 24 })
  gfx.text(figures, 24, 56, { size = 15, color = "#8e9bb8" })
end
