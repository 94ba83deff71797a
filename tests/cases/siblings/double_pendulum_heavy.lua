-- Double pendulums with unequal arms, and a lower bob 5 to 16 times the upper, keep their energy within 5% for 10 s.
local G = 0.3
world { gravity = G, air_friction = 1, sleep = false }
local function energy(p)
  return p.a.mass * (p.a.speed ^ 2 / 2 + G * (p.upper - p.a.y)) + p.b.mass * (p.b.speed ^ 2 / 2 + G * (p.upper + p.lower - p.b.y))
end
local pendulums = {
  { upper = 80, lower = 140, ratio = 5 }, { upper = 150, lower = 90, ratio = 16 }, { upper = 110, lower = 130, ratio = 12 },
}
for i, p in ipairs(pendulums) do
  local pivot, way = vec(1000 * i, 0), vec.polar(math.pi + random(0.1, 0.5))
  p.a = Ball { pos = pivot + way * p.upper, radius = 5, mass = 30 }
  p.b = Ball { pos = p.a.pos + way * p.lower, radius = 11, mass = 30 * p.ratio }
  Rod { a = p.b, b = p.a }
  Rod { a = p.a, b = pivot }
  p.start = energy(p)
end

function draw()
  if world.tick < 600 then return end
  for _, p in ipairs(pendulums) do
    local share = energy(p) / p.start
    assert(math.abs(share - 1) < 0.05, ("mass ratio %d: expected energy 1, got %.3f"):format(p.ratio, share))
  end
  print("ok")
  quit()
end
