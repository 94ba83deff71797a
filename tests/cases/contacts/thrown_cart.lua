-- A cart that lands on one wheel bounces alike, whenever in the tick it strikes.
world { gravity = 0, air_friction = 1, bounce = 0.9 }
walls { bottom = true }
local carts = {}
for i = 1, 13 do
  local frame = Box { x = 400 * i, y = 504 + i, angle = 1.4, width = 120, height = 20, vx = 4, vy = 13 }
  carts[i] = { frame }
  for side = -1, 1, 2 do
    local axle = frame.pos + vec(side * 45, 20):rotated(1.4)
    table.insert(carts[i], Ball { pos = axle, radius = 18, vel = frame.vel })
    Pin { a = carts[i][#carts[i]], b = frame, at = axle }
  end
end

function draw()
  if world.tick < 8 then return end
  for _, cart in ipairs(carts) do
    local now, before = cart[1].mass * (120 ^ 2 + 20 ^ 2) / 12 * cart[1].spin ^ 2, 0
    for _, part in ipairs(cart) do now, before = now + part.mass * part.speed ^ 2, before + part.mass * 185 end
    assert(math.abs(now / before - 0.83) < 0.03, now / before)
  end
  print("ok")
  quit()
end
