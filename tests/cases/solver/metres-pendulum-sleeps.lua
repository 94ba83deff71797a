-- One unit is one metre. A 1 m pendulum from 5 degrees is back at its start after 2 s. Tolerance 5 mm.
-- It must not fall asleep, though it is slower than 0.005 units a tick.
world { gravity = 9.81 / 3600, air_friction = 1 }
camera { x = 0, y = 0.5, zoom = 200 }
local bob = Ball { x = math.sin(0.087), y = math.cos(0.087), radius = 0.03 }
Rod { a = bob, b = { 0, 0 } }
function draw()
  if world.tick < 120 then return end
  assert(math.abs(bob.x - 0.087) < 0.005, ("expected x 0.087, got %.3f, asleep %s"):format(bob.x, bob.asleep))
  print("ok") quit()
end
