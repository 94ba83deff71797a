-- Your picture, made solid. Repaint it while this runs, and the land changes.
-- Choose a tool with 1 to 4 or a click, and use it with the left button. The right button always digs.
-- Space rains balls, and R starts again.
scene { width = 1100, height = 760 }
local land = Land { image = "picture.png", fit = true, crumble = true }
scene { width = math.max(land.width, 360), height = math.max(land.height, 240), background = land.sky or "#cfe3f2" }
land.pos = { (scene.width - land.width) // 2, scene.height - land.height }
world { bounce = 0.2, grip = 0.5 }
walls { left = true, right = true, bottom = true }
local water = Water {}

local MOST_BALLS, MOST_DROPS, SPADE = 1500, 15000, 18
local TOOLS, BUTTON = { "Balls", "Pour", "Dig", "Loosen" }, vec(84, 26)
state.balls, state.tool = {}, "Balls"

---@param pos Point
local function drop(pos)
  local ball = Ball { pos = pos, vx = random(-0.5, 0.5), radius = random(5, 9), bounce = 0.55, draggable = false }
  table.insert(state.balls, ball)
  if #state.balls > MOST_BALLS then table.remove(state.balls, 1):remove() end
end

---@param pos Vector
local function dig(pos)
  for _, piece in ipairs(world.near(pos, SPADE, "cutout")) do piece:carve(pos, SPADE) end
  land:carve(pos, SPADE)
end

---@param index integer
---@return Vector corner
local function button(index) return vec(scene.width / 2 + (index - 3) * BUTTON.x, scene.height - BUTTON.y - 18) end

---@return string? tool
local function chosen()
  for index, tool in ipairs(TOOLS) do
    local offset = mouse.pos - button(index)
    local is_on_it = offset.x >= 0 and offset.x < BUTTON.x and offset.y >= 0 and offset.y < BUTTON.y
    if keys.pressed(tostring(index)) or (is_on_it and mouse.pressed()) then return tool end
  end
end

function update()
  local tool = chosen()
  if tool == "Loosen" then land:loosen() else state.tool = tool or state.tool end
  if mouse.pressed() then state.pressed_at = not tool and world.tick end
  local held = mouse.down() and state.pressed_at and world.tick - state.pressed_at
  if held and state.tool == "Balls" and (held == 0 or held > 12 and held % 4 == 0) then drop(mouse.pos) end
  if held and state.tool == "Pour" and water.count < MOST_DROPS then water:pour(mouse.pos, { 0, 5 }, 8) end
  if held and state.tool == "Dig" or mouse.down("right") then dig(mouse.pos) end
  if keys.down("space") then drop { random(10, scene.width - 10), -10 } end
  if keys.pressed("r") then restart() end
  world.draggable = state.tool == "Balls"
end

function draw()
  for index, tool in ipairs(TOOLS) do
    local corner = button(index)
    gfx.rect(corner, BUTTON - vec(4, 0), tool == state.tool and "#2f8fe0" or "#000000a0")
    gfx.text(index .. " " .. tool, corner + vec(BUTTON.x / 2 - 2, 5), { color = "white", size = 13, align = "center" })
  end
end
