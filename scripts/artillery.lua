-- Two tanks take turns to shell each other across a hill, in a changing wind, and every shot leaves a crater.
-- Aim with the mouse: the further from the tank, the harder. Click to fire. Enter: new game.
scene { title = "Artillery" }
world { gravity = 0.2, air_friction = 1, bounce = 0.1, grip = 1.5, draggable = false }
defaults("shell", { radius = 7, color = "#fff3c4", stroke = "#33253b", stroke_width = 2, trail = 45 })
defaults("dirt", { radius = 3, color = "#c99a7a", bounce = 0.4, ignore = { "dirt", "tank", "shell" } })

gfx.image("dusk.svg", 0, 0, { behind = true, screen = true })
local land = Land { image = "valley.svg" }
walls { bottom = land.height }
local tanks = {
  Box { name = "Red", tag = "tank", x = 180, y = 405, width = 52, height = 28, image = "tank-red.svg" },
  Box { name = "Blue", tag = "tank", x = 1220, y = 425, width = 52, height = 28, image = "tank-blue.svg" },
}
tanks[1].data = { health = 100, aim = vec(7, -9), color = "#ff6b5b" }
tanks[2].data = { health = 100, aim = vec(-7, -9), color = "#4db5ff" }

local BLAST, TOP_POWER, WIDE = 56, 17.5, 800 / land.width
state.turn, state.wind, state.wait = 1, 0.01, 0
camera { x = land.width / 2, y = land.height - 300 / WIDE, zoom = WIDE }

---@param tank Box
---@return Vector
local function muzzle(tank) return tank.pos + vec(0, -8) + tank.data.aim:normalized() * 34 end

---@return Box? loser
local function beaten()
  for _, tank in ipairs(tanks) do
    if tank.data.health <= 0 then return tank end
  end
end

---@param pos Vector
local function end_turn(pos)
  world.find("shell"):remove()
  state.turn, state.wind, state.wait, state.impact = 3 - state.turn, random(-0.03, 0.03), 60, pos
end

---@param pos Vector
local function explode(pos)
  land:carve(pos, BLAST)
  for _, tank in ipairs(world.near(pos, 1.5 * BLAST, "tank")) do
    local force = math.max(0.15, 1 - pos:distance(tank.pos) / (2 * BLAST))
    tank.data.health = math.max(0, tank.data.health - math.ceil(60 * force))
    tank:push(((tank.pos - pos):normalized() + vec(0, -1)) * 2 * force)
  end
  for _ = 1, 40 do
    Ball { tag = "dirt", pos = pos, vel = vec.polar(random(-math.pi, 0), random(2, 8)), lifetime = random(30, 90) }
  end
  sound.tone { wave = "noise", frequency = 260, slide = 25, ticks = 50, volume = 1.5 }
  end_turn(pos)
end

---Eases toward a point, as close as it can come while the ground stays in view.
---@param target Vector
local function follow(target)
  local zoom = math.max(WIDE, math.min(1, 600 / (land.height - target.y + 200)))
  camera.zoom = camera.zoom + (zoom - camera.zoom) * 0.06
  local half = vec(400, 300) / camera.zoom
  camera.x = math.max(half.x, math.min(land.width - half.x, camera.x + (target.x - camera.x) * 0.12))
  camera.y = land.height - half.y
end

function update()
  local tank, shell = tanks[state.turn], world.find("shell")
  state.wait = state.wait - 1
  if shell then
    shell:push(vec(state.wind, 0))
    follow(shell.pos)
    if math.abs(shell.x - land.width / 2) > land.width / 2 + 100 then end_turn(shell.pos) end
  elseif state.wait > 0 then
    follow(state.impact)
  else
    follow(vec(land.width / 2, -land.width))
    if mouse.pos ~= tank.pos then tank.data.aim = ((mouse.pos - tank.pos) / 22):limited(TOP_POWER) end
    if mouse.pressed() and not beaten() then
      Ball { name = "shell", tag = "shell", pos = muzzle(tank), vel = tank.data.aim }
      sound.tone { wave = "noise", frequency = 500, slide = 80, ticks = 14 }
    end
  end
  if keys.pressed("enter") then restart() end
end

function on_hit(_, _, hit)
  if hit:match("shell") then explode(hit.point) end
end

function draw()
  for i, tank in ipairs(tanks) do
    local color, x = tank.data.color, i == 1 and 20 or 580
    gfx.line(tank.pos + vec(0, -8), muzzle(tank), { color = color, stroke_width = 7, behind = true })
    gfx.rect(x, 22, 200, 12, { color = "#00000060", screen = true })
    gfx.rect(x, 22, 2 * tank.data.health, 12, { color = color, screen = true })
    gfx.text(tank.name .. "  " .. tank.data.health, x, 40, { screen = true })
  end
  local tank, loser = tanks[state.turn], beaten()
  if state.wait > 40 then
    local heat = (state.wait - 40) / 20
    gfx.circle(state.impact, BLAST * (1.5 - heat / 2), { color = "#ffe9a8", alpha = heat })
  elseif state.wait <= 0 and not loser and not world.find("shell") then
    for t = 3, 27, 3 do
      local dot = muzzle(tank) + tank.data.aim * t + vec(0, world.gravity * t * t / 2)
      gfx.circle(dot, 4, { color = "white", stroke = "#2b0f3d", alpha = 1 - t / 32 })
    end
  end
  local news = world.find("shell") and "" or tank.name .. " to fire"
  if loser then news = loser.name .. " is beaten! Press Enter" end
  gfx.text(news, 400, 70, { size = 24, align = "center", color = (loser or tank).data.color, screen = true })
  gfx.text("wind", 400, 14, { size = 14, align = "center", screen = true })
  gfx.arrow(400 - 2000 * state.wind, 42, 400 + 2000 * state.wind, 42, { stroke_width = 3, screen = true })
  gfx.text("Mouse: aim and power  ·  Click: fire  ·  Enter: new game", 400, 567,
    { size = 14, align = "center", alpha = 0.8, screen = true })
end
