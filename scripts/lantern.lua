-- A platformer: three Tiled levels of physics puzzles, with a title, a pause menu and a saved best time.
-- Left and Right, or a gamepad: walk. Space or Up: jump. P or Enter: pause.
scene { title = "Lantern", width = 960, height = 540, pixelated = true }
world { gravity = 0.3, bounce = 0, grip = 0.5, draggable = false }
camera { x = 240, y = 136, zoom = 2 }
sound.play("lantern/tune.wav", { loop = true, volume = 0.4 })

local controls = require "lantern.controls"
local Level = require "lantern.level"
local Menu = require "lantern.menu"
local write = require "lantern.write"

local LEVELS = 3
state.ticks, state.dark = 0, 0

---@param ticks integer
---@return string
local function clock(ticks) return ("%d:%05.2f"):format(ticks // 3600, ticks % 3600 / 60) end

---Fades out, changes the level, and fades in.
---@param number integer
local function go_to(number)
  state.menu, state.is_leaving = nil, true
  Tween { target = state, to = { dark = 1 }, ticks = 20, call = function()
    state.level:remove()
    state.level, state.is_leaving = Level.new(number), false
    Tween { target = state, to = { dark = 0 }, ticks = 20, pausable = false }
  end }
end

local function begin()
  state.ticks = 0
  go_to(1)
end

---@param heading string
local function show_title(heading)
  local best = scene.saved.best
  state.menu = Menu.new(heading, best and "Best time " .. clock(best) or "Light the three lamps", { { "Play", begin } })
end

local function pause()
  state.menu = Menu.new("Paused", state.level.title, {
    { "Go on", function() state.menu = nil end },
    { "Try this level again", function() go_to(state.level.number) end },
    { "Start over", begin },
  })
end

local function finish_level()
  if state.level.number < LEVELS then return go_to(state.level.number + 1) end
  scene.saved.best = math.min(state.ticks, scene.saved.best or state.ticks)
  show_title("Home in " .. clock(state.ticks))
end

function update()
  if not state.level then
    state.level = Level.new(1)
    show_title("Lantern")
  end
  if state.menu then
    state.menu:update()
  elseif state.is_leaving then
    state.level.keeper:walk(0)
  elseif controls.pressed("pause") then
    pause()
  else
    state.ticks = state.ticks + 1
    local outcome = state.level:update()
    state.is_leaving = outcome ~= nil
    if outcome == "lit" then Timer { after = 70, call = finish_level } end
    if outcome == "hurt" then Timer { after = 30, call = function() go_to(state.level.number) end } end
  end
  world.paused = state.menu ~= nil
end

---@param a Body
---@param hit Hit
function on_hit(a, b, hit)
  if hit.speed > 1.5 and a.tag ~= "keeper" and b.tag ~= "keeper" then
    sound.play("lantern/thud.wav", { volume = math.min(1, hit.speed / 6) })
  end
end

function draw()
  state.level:draw()
  if state.menu then return state.menu:draw() end
  write(state.level.title, 20, 16, { align = "left" })
  write(clock(state.ticks), 940, 16, { align = "right" })
  gfx.rect(0, 0, 960, 540, { color = "#120f2b", alpha = state.dark, screen = true })
end
