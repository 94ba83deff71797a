-- The arcade game, with rocks that are built at random and shatter along real cracks.
-- Left and Right: turn. Up: thrust. Space: fire. Enter: new game.
-- 0 to 6: rebuild the rocks with that many splits. B: rebuild them as they are.
scene { title = "Asteroids" }
world { gravity = 0, air_friction = 1, bounce = 0.8, wrap = true, draggable = false, sleep = false }
defaults("rock", { color = "#39405c", stroke = "#b9c6ee", stroke_width = 2, roughness = 0.22, max_speed = 3 })
defaults("shot", { radius = 2.5, color = "#8ff7ff", sensor = true, lifetime = 50, trail = 5 })
defaults("spark", { radius = 1.5, color = "#ffc15e", sensor = true, air_friction = 0.95, trail = 4 })
gfx.image("space.svg", 0, 0, { behind = true })

-- A rock's mass is its area. One smaller than this turns to sparks instead of breaking.
local CENTRE, SMALLEST = vec(400, 300), 1400
local HULL = { { 18, 0 }, { -12, 11 }, { -6, 0 }, { -12, -11 } }
local ship = Polygon { name = "ship", pos = CENTRE, angle = -math.pi / 2, points = HULL, color = "#123c52",
  stroke = "#8ff7ff", stroke_width = 2, air_friction = 0.988, max_speed = 7 }
state.score, state.lives, state.wave, state.splits, state.shield, state.reload = 0, 3, 0, 3, 180, 0

---@param pos Vector
---@param count integer
local function explode(pos, count)
  for _ = 1, count do
    Ball { tag = "spark", pos = pos, vel = vec.polar(random(2 * math.pi), random(1, 6)), lifetime = random(12, 36) }
  end
  sound.tone { wave = "noise", frequency = 4000 / count, slide = 40, ticks = 12 + count, pan = pos.x / 400 - 1 }
end

local function next_wave()
  state.wave, state.shield = state.wave + 1, 180
  for i = 1, 4 + state.wave do
    local bearing = 2 * math.pi * i / (4 + state.wave)
    Asteroid { tag = "rock", pos = ship.pos + vec.polar(bearing, 240), size = random(38, 66), splits = state.splits,
      vel = vec.polar(bearing + random(1.5, 2.5), random(0.4, 0.8 + 0.2 * state.wave)), spin = random(-0.015, 0.015) }
  end
  sound.tone { wave = "triangle", frequency = 220, slide = 660, ticks = 24, volume = 0.6 }
end

---Makes new outlines. Fragments are plain polygons, and keep theirs.
---@param splits integer
local function rebuild(splits)
  state.splits = splits
  for _, rock in ipairs(world.bodies("asteroid")) do rock:build(splits) end
end

local function fly()
  ship.spin = (keys.down("right") and 0.075 or 0) - (keys.down("left") and 0.075 or 0)
  if keys.down("up") then
    ship:push(ship:heading() * 0.16)
    Ball { tag = "spark", pos = ship.pos - ship:heading() * 10, lifetime = 12,
      vel = ship.vel - ship:heading():rotated(random(-0.3, 0.3)) * 4 }
    if world.tick % 5 == 0 then sound.tone { wave = "noise", frequency = 90, volume = 0.35 } end
  end
  if keys.pressed("space") or keys.down("space") and state.reload <= 0 then
    state.reload = 11
    Ball { tag = "shot", pos = ship.pos + ship:heading() * 20, vel = ship.vel + ship:heading() * 9 }
    sound.tone { wave = "square", frequency = 1100, slide = 300, ticks = 7, volume = 0.35 }
  end
end

function update()
  state.shield, state.reload = state.shield - 1, state.reload - 1
  if ship.active then fly() end
  if #world.bodies("rock") == 0 then next_wave() end
  for splits = 0, 6 do
    if keys.pressed(tostring(splits)) then rebuild(splits) end
  end
  if keys.pressed("b") then rebuild(state.splits) end
  if keys.pressed("enter") then restart() end
end

function on_hit(_, _, hit)
  local shot, rock = hit:match("shot", "rock")
  if shot then
    shot:remove()
    explode(hit.point, 12)
    state.score = state.score + (rock.mass < SMALLEST and 50 or 20)
    if rock.mass < SMALLEST then return rock:remove() end
    for _, piece in ipairs(rock:shatter(3)) do piece:push((piece.pos - rock.pos):normalized() * 0.9) end
  elseif hit:match("ship", "rock") and state.shield <= 0 then
    explode(ship.pos, 50)
    state.lives, state.shield = state.lives - 1, 180
    ship.pos, ship.vel, ship.active = CENTRE, vec(0, 0), state.lives > 0
  end
end

function draw()
  if ship.active and state.shield > 0 then
    gfx.circle(ship.pos, 27, { color = "#8ff7ff22", stroke = "#8ff7ff", alpha = math.min(0.7, state.shield / 60) })
  end
  gfx.text(state.score, 20, 14, { size = 30 })
  gfx.text(("▲ "):rep(state.lives), 20, 52, "#8ff7ff")
  gfx.text(("Wave %d\nWhole rocks: %d splits"):format(state.wave, state.splits), 780, 18,
    { align = "right", alpha = 0.8 })
  if not ship.active then
    gfx.text("GAME OVER", 400, 240, { size = 54, align = "center" })
    gfx.text("Press Enter to play again", 400, 312, { size = 18, align = "center" })
  end
  gfx.text("← →: turn  ·  ↑: thrust  ·  Space: fire  ·  0 to 6: splits  ·  B: rebuild", 400, 567,
    { size = 14, align = "center", alpha = 0.7 })
end
