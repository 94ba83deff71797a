-- A pinball table that is only a picture, with flippers, bumpers and a plunger on top.
-- Hold Space to pull the plunger, and let go. Left and Right: flippers. Enter: new game.
-- Light all five letters for a bonus and a second ball.
scene { title = "Pinball" }
world { gravity = 0.17, bounce = 0.45, max_speed = 21, draggable = false }
defaults("marble", { radius = 8, color = "#dfe8f7", trail = 8 })
defaults("bumper", { radius = 22, fixed = true, bounce = 0.9, color = "#ff4f9a", stroke = "#ffe3f0", stroke_width = 3 })
defaults("letter", { radius = 13, fixed = true, sensor = true, visible = false })

gfx.image("playfield.svg", 0, 0, { behind = true })
Land { image = "table.svg" }
local left = Wall { name = "left", from = { 150, 520 }, to = { 208, 520 }, thickness = 14, color = "#ffd166" }
local right = Wall { name = "right", from = { 298, 520 }, to = { 240, 520 }, thickness = 14, color = "#ffd166" }
local gate = Wall { name = "gate", from = { 396, 230 }, to = { 424, 204 }, thickness = 3, color = "#ffd166" }
Wall { tag = "kicker", from = { 94, 372 }, to = { 138, 454 }, thickness = 6, color = "white" }
Wall { tag = "kicker", from = { 354, 372 }, to = { 310, 454 }, thickness = 6, color = "white" }
for _, pos in ipairs { { 172, 186 }, { 276, 186 }, { 224, 268 } } do Ball { tag = "bumper", pos = pos } end
for i, letter in ipairs { "C", "A", "R", "O", "M" } do
  Ball { tag = "letter", name = letter, x = 224 + (i - 3) * 48, y = 345 - 7 * (i - 3) ^ 2, data = { lit = false } }
end

local LANE = vec(412, 551)
state.score, state.balls, state.pull, state.lit = 0, 3, 0, 0

---A wall hits with the speed of its surface, so a flipper is turned by its spin and not by its angle.
---@param flipper Wall
---@param key Key
---@param rest number its angle when the key is up
local function swing(flipper, key, rest)
  local wanted = keys.down(key) and -rest or rest
  flipper.spin = math.max(-0.26, math.min(0.26, wanted - flipper.angle))
  if keys.pressed(key) then sound.tone { wave = "noise", frequency = 220, ticks = 4, volume = 0.6 } end
end

local function plunge()
  if keys.down("space") then
    state.pull = math.min(1, state.pull + 0.025)
  elseif state.pull > 0 then
    for _, ball in ipairs(world.near(LANE, 10, "marble")) do ball.vy = -14 - 6 * state.pull end
    sound.tone { wave = "saw", frequency = 90, slide = 500, ticks = 12, volume = 0.6 }
    state.pull = 0
  end
end

---@param letter Ball
local function light(letter)
  letter.data.lit, state.lit, state.score = true, state.lit + 1, state.score + 250
  sound.tone { wave = "triangle", frequency = 440 * 2 ^ (state.lit / 5), ticks = 14 }
  if state.lit < 5 then return end
  for _, other in ipairs(world.bodies("letter")) do other.data.lit = false end
  state.lit, state.score = 0, state.score + 5000
  if #world.bodies("marble") == 1 then Ball { tag = "marble", pos = LANE, vy = -18 } end
  sound.tone { wave = "square", frequency = 330, slide = 1320, ticks = 40, volume = 0.5 }
end

function update()
  swing(left, "left", 0.5)
  swing(right, "right", -0.5)
  plunge()
  for _, ball in ipairs(world.bodies("marble")) do
    -- The gate lets a ball up out of the lane, and not back in.
    ball.ignore = ball.vy < -1 and gate or nil
    if ball.y > 620 then
      ball:remove()
      if #world.bodies("marble") == 0 then state.balls = state.balls - 1 end
      sound.tone { wave = "saw", frequency = 220, slide = 55, ticks = 40, volume = 0.6 }
    end
  end
  if #world.bodies("marble") == 0 and state.balls > 0 then Ball { tag = "marble", pos = LANE } end
  if keys.pressed("enter") then restart() end
end

function on_hit(_, _, hit)
  local ball, other, away = hit:match("marble")
  if other.tag == "bumper" or other.tag == "kicker" then
    -- An exact kick could bat the ball between the two kickers for ever.
    ball:push(away:rotated(random(-0.4, 0.4)) * 3.5)
    state.score, other.data.hit_at = state.score + (other.tag == "bumper" and 100 or 10), world.tick
    sound.tone { wave = "square", frequency = 900 - other.y, ticks = 7, volume = 0.5 }
  elseif other.tag == "letter" and not other.data.lit then
    light(other)
  end
end

function draw()
  for _, bumper in ipairs(world.bodies("bumper")) do
    local flash = math.max(0, 1 - (world.tick - (bumper.data.hit_at or -99)) / 14)
    gfx.circle(bumper.pos, 42 - 16 * flash, { color = "white", alpha = 0.6 * flash })
    gfx.circle(bumper.pos, 18, "#c22a72")
    gfx.text("★", bumper.x, bumper.y - 15, { size = 25, align = "center", color = "#ffe9a8" })
  end
  for _, letter in ipairs(world.bodies("letter")) do
    local fill, ink = "#1c1646", "#8f7fe0"
    if letter.data.lit then fill, ink = "#ffd166", "#2b0f3d" end
    gfx.circle(letter.pos, 14, { color = fill, stroke = "#8f7fe0", behind = true })
    gfx.text(letter.name, letter.x, letter.y - 9, { align = "center", color = ink, behind = true })
  end
  gfx.rect(403, 561 + 24 * state.pull, 18, 8, "#ffd166")
  gfx.line(412, 569 + 24 * state.pull, 412, 600, { color = "#ffd166", stroke_width = 4 })

  gfx.text(state.score, 625, 208, { size = 48, align = "center", color = "#ffd166" })
  gfx.text(state.balls > 0 and ("● "):rep(state.balls) or "Game over: press Enter", 625, 278,
    { size = 18, align = "center" })
  gfx.text("Hold Space, let go: launch\n← →: flippers\n\nLight C A R O M\nfor a second ball", 625, 370,
    { size = 17, align = "center", alpha = 0.75 })
end
