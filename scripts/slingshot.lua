-- Pull back a stone and bring down the towers, and the grumps that hide in them.
-- Press anywhere, drag back and let go. Enter: build it all again.
scene { title = "Slingshot" }
world { gravity = 0.25, bounce = 0.15, grip = 0.7, draggable = false }
walls { bottom = 540 }
defaults("stone", { radius = 13, mass = 1600, color = "#4a5068", stroke = "#2b2f40", trail = 40, lifetime = 420 })
defaults("plank", { color = "#e9b56b", stroke = "#8a5a2b" })
defaults("crate", { width = 36, height = 36, image = "crate.svg", mass = 700 })
defaults("glass", { color = "#c9f1ffb0", stroke = "white" })
defaults("grump", { radius = 15, image = "grump.svg" })
defaults("puff", { radius = 4, color = "#a678f0", sensor = true, lifetime = 25 })

local SLING, REACH, POWER = vec(130, 430), 90, 0.18
state.shots = 0
gfx.image("day.svg", 0, 0, { behind = true })
gfx.image("meadow.svg", 0, 540)
for _, fork in ipairs { { 130, 540 }, SLING + vec(-16, -4), SLING + vec(16, -4) } do
  gfx.line(130, 475, fork, { color = "#7a4a26", stroke_width = 9, behind = true })
end

---Two posts and a beam, with a grump between them.
---@param x number
---@param floor number the y that it stands on
---@param posts string their tag
---@return number top
local function storey(x, floor, posts)
  for side = -1, 1, 2 do Box { tag = posts, x = x + 34 * side, y = floor - 30, width = 13, height = 60 } end
  Box { tag = "plank", x = x, y = floor - 66, width = 96, height = 12 }
  Ball { tag = "grump", x = x, y = floor - 15 }
  return floor - 72
end

Box { tag = "crate", x = 500, y = storey(500, storey(500, 540, "plank"), "glass") - 18 }
storey(720, storey(720, storey(720, 540, "plank"), "plank"), "glass")
for i = 0, 2 do Box { tag = "crate", x = 610, y = 522 - 36 * i } end

-- A wrecking ball on a rope, and a perch that tips on a pin.
Rope { a = Ball { name = "wrecker", x = 610, y = 310, radius = 22, image = "steel.svg" }, b = { 610, 0 },
  color = "#5b4636" }
local perch = Box { name = "perch", tag = "plank", x = 400, y = 250, width = 110, height = 12 }
Pin { a = perch, at = { 400, 246 }, limits = { -0.9, 0.9 }, color = "#5b4636" }
gfx.line(400, 0, 400, 246, { color = "#5b4636", stroke_width = 3, behind = true })
Ball { tag = "grump", x = 400, y = 229 }

---@return Vector pull from the sling to the stone
local function pull() return state.grab and (mouse.pos - state.grab):limited(REACH) or vec(0, 0) end

---@param grump Ball
local function pop(grump)
  for i = 1, 12 do Ball { tag = "puff", pos = grump.pos, vel = vec.polar(i * math.pi / 6, random(2, 4)) } end
  grump:remove()
  sound.tone { wave = "triangle", frequency = 300, slide = 1200, ticks = 10 }
end

function update()
  if mouse.pressed() then state.grab = mouse.pos end
  if mouse.released() then
    if pull():length() > 10 then
      Ball { tag = "stone", pos = SLING + pull(), vel = -pull() * POWER }
      state.shots = state.shots + 1
      sound.tone { wave = "saw", frequency = 120, slide = 420, ticks = 9, volume = 0.6 }
    end
    state.grab = nil
  end
  for _, grump in ipairs(world.bodies("grump")) do
    if math.abs(grump.x - 400) > 420 then pop(grump) end
  end
  if keys.pressed("enter") then restart() end
end

function on_hit(a, b, hit)
  if hit.speed < 2.5 or hit:match("puff") then return end
  sound.tone { wave = "noise", frequency = random(120, 260), ticks = 5, volume = math.min(1, hit.speed / 12) }
  for _, body in ipairs { a, b } do
    if body.tag == "grump" then
      pop(body)
    elseif body.tag == "glass" and body.kind == "box" then
      for _, shard in ipairs(body:shatter(5)) do shard.lifetime = random(60, 120) end
      sound.tone { wave = "noise", frequency = 2500, ticks = 14, volume = 0.6 }
    end
  end
end

function draw()
  local stone, left = SLING + pull(), #world.bodies("grump")
  gfx.path({ SLING + vec(-16, -4), stone, SLING + vec(16, -4) }, { color = "#c2413a", stroke_width = 4 })
  gfx.circle(stone, 13, { color = "#4a5068", stroke = "#2b2f40" })
  for t = 3, state.grab and 36 or 0, 3 do
    gfx.circle(stone - pull() * POWER * t + vec(0, world.gravity * t * (t + 1) / 2), 3,
      { color = "#1f3550", alpha = 1 - t / 42 })
  end
  local news = left > 0 and ("Grumps left: %d"):format(left) or "All down! Press Enter"
  gfx.text(("%s\nShots: %d"):format(news, state.shots), 20, 16, { size = 22, color = "#14304f" })
  gfx.text("Press, drag back and let go  ·  Enter: build again", 400, 567, { size = 14, align = "center" })
end
