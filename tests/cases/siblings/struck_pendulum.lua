-- Small bobs on Pins swing through a rain of far heavier balls. No room ever has 5% more energy than it began with,
-- and each bob stays at its arm's length.
local G = 0.5
world { gravity = G, grip = 0.8, bounce = 0.4 }
local function energy(room)
  local sum = 0
  for _, b in ipairs(room) do
    local inertia = b.kind == "ball" and b.radius ^ 2 / 2 or (b.width ^ 2 + b.height ^ 2) / 12
    sum = sum + b.mass * (b.speed ^ 2 / 2 + inertia * b.spin ^ 2 / 2 + G * (600 - b.y))
  end
  return sum
end
local rooms = { { make = Ball, size = 9, arm = 150 }, { make = Box, size = 12, arm = 240 }, { make = Ball, size = 15, arm = 280 } }
for r, room in ipairs(rooms) do
  local x = 2000 * r
  Wall { points = { { x - 350, -1200 }, { x + 350, -1200 }, { x + 350, 600 }, { x - 350, 600 } }, closed = true }
  room.pivot = vec(x, 120)
  room[1] = room.make { x = x - room.arm, y = 120, width = room.size, height = room.size }
  Pin { a = room[1], b = room.pivot }
  for i = 1, 14 do room[i + 1] = Ball { x = x + random(-110, 110), y = 60 - 70 * i, radius = random(18, 28) } end
  room.start = energy(room)
end

function draw()
  for r, room in ipairs(rooms) do
    local share, arm = energy(room) / room.start, room[1].pos:distance(room.pivot)
    assert(share < 1.05, ("room %d has %.3g times its energy at tick %d"):format(r, share, world.tick))
    assert(math.abs(arm / room.arm - 1) < 0.1, ("bob %d is %.1f px from its pin at tick %d, not %d"):format(r, arm, world.tick, room.arm))
  end
  if world.tick < 600 then return end
  print("ok")
  quit()
end
