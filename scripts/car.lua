-- A car with sprung wheels, on painted hills. Reach the flag.
-- Right and Left: drive. Space: brake. Enter: start again. The sliders set the springs and the engine.
scene { title = "Car" }
world { grip = 1.2, bounce = 0.1, spin_friction = 0.995 }
walls { left = 0, right = 4000 }
gfx.image("day.svg", 0, 0, { behind = true, screen = true })
Land { image = "downs.svg" }

local FINISH = 3760
gfx.line(FINISH, 470, FINISH, 360, { color = "#33415c", stroke_width = 4, behind = true })
gfx.polygon({ { FINISH, 360 }, { FINISH + 56, 378 }, { FINISH, 396 } }, { color = "#ff5b4d", behind = true })

local car = Compound { name = "car", parts = {
  Polygon { points = { { 158, 392 }, { 172, 366 }, { 208, 366 }, { 230, 392 } }, density = 0.2,
    color = "#d9f1ff", stroke = "#e8483b", stroke_width = 5 },
  Capsule { from = { 150, 404 }, to = { 250, 404 }, radius = 14, color = "#e8483b" },
  Ball { x = 257, y = 400, radius = 4.5, color = "#ffe9a8" },
} }

local axles = {}
for i, x in ipairs { 158, 242 } do
  local tyre = Ball { x = x, y = 440, radius = 18, color = "#566079", stroke = "#20242e", stroke_width = 7 }
  axles[i] = Wheel { a = tyre, b = car, stiffness = param("springs", 90, 40, 400), damping = 0.9, limits = { -16, 8 },
    color = "#f4f6fa" }
end
defaults("crate", { width = 30, height = 30, image = "crate.svg", density = 0.2 })
for i = 0, 5 do Box { tag = "crate", x = 3880 + i % 2 * 32, y = 452 - i // 2 * 31 } end

function update()
  local pedal = (keys.down("right") and 1 or 0) - (keys.down("left") and 1 or 0)
  for _, axle in ipairs(axles) do
    -- A motor that holds a spin of 0 is a brake, and no motor coasts.
    axle.motor = keys.down("space") and 0 or pedal ~= 0 and 0.3 * pedal
    axle.torque = 1000 * param("engine", 16, 4, 40)
  end
  if car.x > FINISH then state.time = state.time or world.time end
  if keys.pressed("enter") then restart() end
end

function draw()
  camera.pos = camera.pos:lerp(vec(math.max(400, math.min(3600, car.x + 120)), math.min(500, car.y - 60)), 0.1)
  local news = ("%.0f m to go"):format((FINISH - car.x) / 30)
  if state.time then news = ("Finished in %.1f s"):format(state.time) end
  gfx.text(news, 20, 16, { size = 24, color = "#14304f", screen = true })
  gfx.text("← →: drive  ·  Space: brake  ·  Enter: start again", 400, 567,
    { size = 14, align = "center", screen = true })
end
