-- A double pendulum whose lower bob is 10 times the upper. Energy must stay within 5% for 10 s.
world { gravity = 0.4, air_friction = 1, sleep = false }
local pivot, arm = vec(400, 300), vec(math.sin(math.rad(120)), math.cos(math.rad(120))) * 100
local a = Ball { pos = pivot + arm, radius = 8, mass = 1 }
local b = Ball { pos = a.pos + arm, radius = 8, mass = 10 }
Rod { a = a, b = pivot }
Rod { a = b, b = a }
local function energy() return a.speed ^ 2 / 2 + 0.4 * (400 - a.y) + 10 * (b.speed ^ 2 / 2 + 0.4 * (500 - b.y)) end
local start = energy()
function draw()
  if world.tick < 600 then return end
  assert(math.abs(energy() / start - 1) < 0.05, ("expected energy 1, got %.3f"):format(energy() / start))
  print("ok") quit()
end
