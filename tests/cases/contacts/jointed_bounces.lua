-- A bounce goes by what the joints allow, and so keeps its energy.
world { gravity = 0, air_friction = 1, bounce = 1 }
local function near(value, wanted) assert(math.abs(value - wanted) < 0.05, value .. " is not " .. wanted) end

local shots = {}
for i, join in ipairs { Rod, Rope } do
  for side = -1, 1, 2 do
    local x = 200 * i + 50 * side
    join { a = Ball { x = x, y = 300 }, b = { x, 100 } }
    shots[#shots + 1] = Ball { x = x, y = 300 + 60 * side, vy = -5 * side }
  end
end

Wall { from = { 900, 402 }, to = { 1100, 402 } }
local lower, upper = Ball { x = 1000, y = 360, radius = 10, vy = 5 }, Ball { x = 1000, y = 280, radius = 10, vy = 5 }
Rod { a = lower, b = upper }

local bar, stone = Box { x = 1400, y = 300, width = 200, height = 10 }, Ball { x = 1450, y = 240, vy = 5 }
Pin { a = bar, at = bar.pos }

local vane = Box { x = 2000, y = 1000, width = 4, height = 100 }
local slug = Ball { x = 1700, y = 1000, radius = 2, vx = 500, mass = 1e4, bounce = 0 }
Pin { a = vane, at = vane.pos }

function draw()
  if world.tick < 14 then return end
  near(shots[1].vy, -5)
  near(shots[2].vy, 5)
  near(shots[3].vy, -5)
  near(shots[4].vy, 0) -- a rope goes slack
  near(lower.vy, -5)
  near(upper.vy, -5)
  near((stone.mass * stone.speed ^ 2 + bar.mass * 40100 / 12 * bar.spin ^ 2) / (25 * stone.mass), 1)
  near(slug.vx, -250)
  assert(bar.spin > 0.05)
  print("ok")
  quit()
end
