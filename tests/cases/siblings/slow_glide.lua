-- Frictionless boxes at 0.01 px a tick keep gliding, on a side, a wall and a fixed box. Speed and distance hold within 2%.
world { gravity = 0.4, bounce = 0, grip = 0, air_friction = 1 }
walls { bottom = true }
Wall { from = { 1000, 402 }, to = { 1400, 402 } }
Box { x = 2200, y = 420, width = 400, height = 40, fixed = true }
local TICKS = 1000
local gliders = { { x = 200, floor = 600, vx = 0.01 }, { x = 1200, floor = 400, vx = -0.01 }, { x = 2200, floor = 400, vx = 0.01 } }
for _, it in ipairs(gliders) do
  local height = random(15, 40)
  it.box = Box { x = it.x, y = it.floor - height / 2, width = random(30, 70), height = height, vx = it.vx }
end

function draw()
  if world.tick < TICKS then return end
  for i, it in ipairs(gliders) do
    local gone = it.box.x - it.x
    assert(math.abs(it.box.vx / it.vx - 1) < 0.02 and math.abs(gone / (it.vx * TICKS) - 1) < 0.02,
      ("box %d went %.2f px and has vx %.4f, not %.0f and %.2f"):format(i, gone, it.box.vx, it.vx * TICKS, it.vx))
  end
  print("ok")
  quit()
end
