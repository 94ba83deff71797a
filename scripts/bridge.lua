-- A truss bridge that breaks under a loaded truck. Each rod turns red as it nears its strength.
-- Enter: start again. Space: drop a crate. The sliders set the rods' strength and the truck's load.
scene { title = "Bridge" }
world { grip = 0.9, bounce = 0.1 }
walls { left = -200, right = 1000, bottom = 600 }
gfx.image("day.svg", 0, 0, { behind = true })
Land { image = "gorge.svg" }
defaults("knot", { radius = 4, mass = 40, color = "#33415c", ignore = "traffic" })

local STRENGTH, BAYS, LEFT, SPAN, DECK = param("strength", 2600, 1000, 6000), 6, 221, 59.6, 304
local rods, planks, knots = {}, {}, {}
for i = 1, BAYS do
  local x = LEFT + SPAN * (i - 1)
  planks[i] = Box { x = x + SPAN / 2, y = DECK, width = SPAN, height = 8, mass = 150,
    color = "#8a5a33", stroke = "#5d3b20" }
  knots[i] = Ball { tag = "knot", x = x + SPAN / 2, y = DECK - 62 }
  Pin { a = planks[i], b = planks[i - 1], at = { x, DECK }, strength = 1.5 * STRENGTH }
  for _, foot in ipairs { x, x + SPAN } do
    rods[#rods + 1] = Rod { a = knots[i], b = planks[i], at_b = { foot, DECK }, strength = STRENGTH, stroke_width = 4 }
  end
  if i > 1 then rods[#rods + 1] = Rod { a = knots[i], b = knots[i - 1], strength = STRENGTH, stroke_width = 4 } end
end
-- The far end hangs from a link, so that the bridge can bend without pulling at its banks.
Rod { a = planks[BAYS], at_a = { LEFT + SPAN * BAYS, DECK }, b = { LEFT + SPAN * BAYS + 13, DECK + 70 },
  color = "#33415c", stroke_width = 4 }

local truck = Compound { name = "truck", tag = "traffic", parts = {
  Box { x = 60, y = 272, width = 84, height = 10, color = "#33415c" },
  Box { x = 90, y = 254, width = 24, height = 26, color = "#ffb703" },
  Box { x = 46, y = 249, width = 54, height = 36, mass = param("load", 3000, 200, 8000), image = "crate.svg" },
} }
for _, x in ipairs { 34, 88 } do
  local tyre = Ball { tag = "traffic", x = x, y = 288, radius = 11, color = "#566079", stroke = "#20242e",
    stroke_width = 4 }
  Wheel { a = tyre, b = truck, stiffness = 300, motor = 0.12, torque = 20000, limits = { -6, 3 } }
end

function update()
  if keys.pressed("space") then Box { x = random(280, 520), y = 0, width = 28, height = 28, image = "crate.svg" } end
  if keys.pressed("enter") then restart() end
end

function on_break()
  state.broken = (state.broken or 0) + 1
  sound.tone { wave = "noise", ticks = 12, volume = 0.5 }
end

function draw()
  local worst = 0
  for _, rod in ipairs(rods) do
    local share = rod.alive and math.min(1, rod.force:length() / STRENGTH) or 0
    rod.color, worst = { 0.25 + 0.75 * share, 0.35 - 0.2 * share, 0.5 - 0.4 * share }, math.max(worst, share)
  end
  local news = state.broken and "Broken! Try stronger rods" or ("The worst rod is at %.0f%%"):format(100 * worst)
  gfx.text(news, 20, 16, { size = 24, color = "#14304f" })
  gfx.text("Space: drop a crate  ·  Enter: start again", 400, 567, { size = 14, align = "center" })
end
