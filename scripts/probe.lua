-- A ring feels painted ground by testing points on its rim, and finds which way is out.
-- Move the mouse over the hills, under the overhang and into the cave.
-- Wheel, or Up and Down: more or fewer points. Click: drop a ball. Right button: dig.
scene { title = "Probe" }
world { bounce = 0.6, draggable = false }
defaults("marble", { radius = 9, color = "#7fe7ff", lifetime = 900 })

gfx.image("dusk.svg", 0, 0, { behind = true })
local land = Land { image = "hills.svg" }
local probe = Probe { radius = 36, segments = 32, stroke_width = 2 }

function update()
  -- Until the mouse first moves, the ring follows the ground by itself.
  state.start = state.start or mouse.pos
  state.by_hand = state.by_hand or mouse.pos ~= state.start
  if state.by_hand then
    probe.pos = mouse.pos
  else
    local x = 200 + 130 * math.sin(world.tick / 100 - 0.8)
    local ground = world.ray({ x, 0 }, { x, 600 })
    if ground then probe.pos = ground.point + ground.normal * 22 end
  end

  if mouse.wheel > 0 or keys.pressed("up") then probe.segments = math.min(probe.segments * 2, 1024) end
  if mouse.wheel < 0 or keys.pressed("down") then probe.segments = math.max(probe.segments // 2, 4) end
  if mouse.pressed() then Ball { tag = "marble", pos = probe.pos } end
  if mouse.down("right") then land:carve(probe.pos, probe.radius - 10) end
end

function draw()
  local touch = probe:sample(land)
  local reading = ("0 of %d points in the ground"):format(probe.segments)
  if touch then
    -- Where the ring would be just clear, and the slope that it feels.
    local along = touch.normal:rotated(math.pi / 2) * 70
    gfx.circle(probe.pos + touch.normal * touch.depth, probe.radius, { stroke = "white", alpha = 0.3 })
    gfx.line(touch.point - along, touch.point + along, { color = "#7fe7ff", stroke_width = 1.5 })
    reading = ("%d of %d points in the ground\nnormal %.1f°\ndepth %.1f px%s"):format(
      touch.hits, probe.segments, math.deg(touch.angle), touch.depth, touch.buried and ", buried" or "")
  end
  gfx.text(reading, 20, 18, { size = 18 })
  gfx.text("Mouse: feel the ground  ·  Wheel: points  ·  Click: drop a ball  ·  Right button: dig", 400, 567,
    { size = 14, align = "center", alpha = 0.75 })
end
