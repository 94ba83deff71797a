-- One unit is one metre. Pendulums let go from a few degrees stay awake, and are at the far end after half a period of
-- 2 pi sqrt(length / g) and back after a whole one, within 6% of the amplitude.
local G = 9.81 / 3600
world { gravity = G, air_friction = 1 }
camera { x = 5, y = 1, zoom = 80 }
local pendulums = { { make = Ball, length = 0.4 }, { make = Box, length = 0.75 }, { make = Ball, length = 2.2 } }
for i, p in ipairs(pendulums) do
  local pivot, length, angle = vec(2.5 * i, 0), p.length * random(0.9, 1.1), -math.rad(random(2, 4))
  p.bob = p.make { pos = pivot + vec(math.sin(angle), math.cos(angle)) * length, width = 0.08, height = 0.08 }
  Rod { a = p.bob, b = pivot }
  p.x, p.amplitude, p.period = pivot.x, p.bob.x - pivot.x, 2 * math.pi * math.sqrt(length / G)
end

function draw()
  for i, p in ipairs(pendulums) do
    for halves = 1, 4 do
      if world.tick == math.floor(halves * p.period / 2 + 0.5) then
        local share = (p.bob.x - p.x) / p.amplitude * (-1) ^ halves
        assert(math.abs(share - 1) < 0.06 and not p.bob.asleep,
          ("pendulum %d is at %.3f of its amplitude after %d swings, asleep %s"):format(i, share, halves, p.bob.asleep))
      end
    end
  end
  if world.tick < 400 then return end
  print("ok")
  quit()
end
