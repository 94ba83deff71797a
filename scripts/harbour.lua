-- A harbour with a mill wheel, a tug, and a steel barge that floats until it is overloaded.
-- Drag anything. Right click: drop a steel block. The slider turns the water to honey.
scene { title = "Harbour", width = 960, height = 600 }
world { gravity = 0.3, bounce = 0.1, grip = 0.6 }
walls { left = true, right = true, bottom = 580 }
defaults("steel", { density = 15.7, color = "#c9d3e6", stroke = "#c9d3e6", stroke_width = 1 })
defaults("crate", { width = 30, height = 30, image = "crate.svg", density = 0.8 })
gfx.image("dusk.svg", 0, 0, { behind = true, scale = { 1.2, 1 } })
gfx.rect(0, 580, 960, 20, "#8a7350")

local thickness = param("viscosity", 0, 0, 1)
local water = Water { x = 480, y = 500, width = 960, height = 160, viscosity = thickness }
Wall { points = { { 0, 150 }, { 0, 186 }, { 118, 204 } }, thickness = 10, color = "#7a4a26" }
local wheel = Cutout { name = "wheel", image = "mill-wheel.svg", x = 140, y = 322, spin_friction = 0.98 }
Pin { a = wheel }
gfx.polygon({ { 140, 322 }, { 100, 580 }, { 180, 580 } }, { color = "#9aa0b0", behind = true })

-- Its keel keeps it upright.
Compound { name = "tug", parts = {
  Cutout { image = "tug.svg", x = 400, y = 408, density = 0.4 },
  Box { x = 406, y = 438, width = 90, height = 6, density = 5, visible = false },
} }
Compound { name = "barge", parts = {
  Box { tag = "steel", x = 700, y = 419, width = 220, height = 2 },
  Box { tag = "steel", x = 591, y = 375, width = 2, height = 86 },
  Box { tag = "steel", x = 809, y = 375, width = 2, height = 86 },
} }
for index = 0, 2 do Box { tag = "crate", x = 660 + 40 * index, y = 400 } end
Ball { x = 890, y = 300, radius = 20, density = 0.15, color = "#ff6b5b" }
Box { tag = "steel", x = 530, y = 380, width = 24, height = 24 }
state.drops = water.count

function update()
  -- A pump takes from the bottom what the chute brings.
  if water.count < state.drops + 200 then water:pour({ 24, 166 }, { 2, 0 }, 2) end
  if water.count > state.drops then water:drain({ 140, 580 }, 12) end
  if mouse.pressed("right") then Box { tag = "steel", pos = mouse.pos, width = 20, height = 20 } end
end

function draw()
  gfx.text("Drag anything  ·  Right click: drop a steel block", 480, 26,
    { size = 15, align = "center", color = "white" })
end
