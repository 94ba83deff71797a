-- Your picture, made solid. Repaint it while this runs, and the land changes under the balls.
-- Click or drag to drop balls. Drag with the right button to dig. Space rains, and R starts again.
scene { width = 1100, height = 760 }
local land = Land { image = "picture.png", fit = true }
scene { width = math.max(land.width, 360), height = math.max(land.height, 240), background = land.sky or "#cfe3f2" }
land.pos = { (scene.width - land.width) // 2, scene.height - land.height }
world { bounce = 0.55, grip = 0.3 }
walls { left = true, right = true, bottom = true }

local MOST_BALLS = 1500
state.balls = {}

---@param pos Point
local function drop(pos)
  table.insert(state.balls, Ball { pos = pos, vx = random(-0.5, 0.5), radius = random(5, 9), draggable = false })
  if #state.balls > MOST_BALLS then table.remove(state.balls, 1):remove() end
end

function update()
  if mouse.pressed() then state.pressed_at = world.tick end
  local held = mouse.down() and world.tick - state.pressed_at
  if held and (held == 0 or held > 12 and held % 4 == 0) then drop(mouse.pos) end
  if keys.down("space") then drop { random(10, scene.width - 10), -10 } end
  if mouse.down("right") then land:carve(mouse.pos, 18) end
  if keys.pressed("r") then restart() end
end

function draw()
  local middle = scene.width / 2
  gfx.rect(middle - 175, 8, 350, 24, "#00000088")
  gfx.text("Click: drop balls · Right button: dig · Space: rain", middle, 12,
    { color = "white", size = 13, align = "center" })
end
