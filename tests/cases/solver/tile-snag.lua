-- A frictionless box slides over level, abutting fixed tiles. It gets to x = 468.5, as on one long Box.
-- It must not stop at a seam.
world { gravity = param("g", 0.6), bounce = 0, grip = 0, air_friction = 1 }
for i = 0, 40 do Box { x = i * 16 + 8, y = 308, width = 16, height = 16, fixed = true } end
local hero = Box { x = 20, y = 292.5, width = 10, height = 15, upright = true, vx = 1.5 }
function update()
  if world.tick < 300 then return end
  assert(math.abs(hero.x - 468.5) < 1, ("expected x 468.5, got x %.1f, vx %.1f"):format(hero.x, hero.vx))
  print("ok")
  quit()
end
