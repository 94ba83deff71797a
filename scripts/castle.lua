-- A drawing of a castle and a dam. Shoot holes in it: the towers fall with their paint on, and the lake pours through.
-- Click: fire at that spot. Enter: draw it all again. F7 rewinds.
scene { title = "Castle", width = 960, height = 600, background = "#faf4e4" }
world { gravity = 0.3, bounce = 0.05, grip = 0.7, draggable = false }
walls { left = true, right = true, bottom = true }
defaults("shell", { radius = 6, density = 8, color = "#2e2a3a", trail = 14, lifetime = 240 })
defaults("rubble", { density = 4 })

local land = Land { image = "castle.svg", crumble = true }
Water { name = "lake", points = { { 0, 185 }, { 330, 185 }, { 330, 450 }, { 0, 450 } }, spacing = 4 }
local dust = Particles { lifetime = 40, speed = 4, gravity = 0.1, size = { 7, 0 }, color = { "#ffb347", "#8a8296" } }

local GUN, CRATER, SPEED = vec(500, 60), 36, 16

---@param target Vector
local function fire(target)
  local ticks = math.max(1, GUN:distance(target) / SPEED)
  Ball { tag = "shell", pos = GUN, vel = (target - GUN) / ticks - vec(0, world.gravity * (ticks + 1) / 2) }
end

---@param point Vector
local function explode(point)
  for _, piece in ipairs(world.near(point, CRATER, "rubble")) do piece:carve(point, CRATER) end
  for _, piece in ipairs(land:carve(point, CRATER)) do piece.tag = "rubble" end
  world.blast(point, 2 * CRATER, 1.5)
  dust:burst(60, point)
  sound.tone { wave = "noise", frequency = 500, slide = 60, ticks = 24, volume = 0.6 }
end

---@param hit Hit
function on_hit(_, _, hit)
  local shell, _, normal = hit:match("shell")
  if not (shell and shell.alive) then return end
  shell:remove()
  explode(hit.point - normal * CRATER * 0.6)
end

function update()
  if mouse.pressed() then fire(mouse.pos) end
  if keys.pressed("enter") then restart() end
end

function draw()
  local ink = { color = "#2e2a3a", stroke_width = 2 }
  gfx.line(GUN - vec(0, 60), GUN, ink)
  gfx.line(GUN, GUN + (mouse.pos - GUN):normalized() * 24, { color = ink.color, stroke_width = 12 })
  gfx.circle(GUN, 12, { color = "#e0584f", stroke = ink.color })
  gfx.text("Click: fire  ·  Enter: draw it again", 16, 26, { size = 15, color = ink.color })
end
