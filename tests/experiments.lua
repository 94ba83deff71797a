-- The experiments of docs/teaching.md, in metres. Each prints its row of the table. Choose one with --set number=N.
scene { metre = 100 }
local G, pi, sqrt, sin, cos = 9.81, math.pi, math.sqrt, math.sin, math.cos

local function wait(seconds)
  for _ = 1, math.floor(60 * seconds + 0.5) do coroutine.yield() end
end

-- The time at which value() next rises through 0, between two ticks.
local function rising(value)
  local now = value()
  repeat
    local before = now
    coroutine.yield()
    now = value()
    if before < 0 and now >= 0 then return world.time - now / (now - before) / 60 end
  until false
end

local function period(value, count)
  local first, last = rising(value), 0
  for _ = 1, count do last = rising(value) end
  return (last - first) / count
end

local function acceleration(body)
  wait(0.25)
  local before = body.vel
  wait(0.5)
  return (body.vel - before):length() / 0.5
end

-- Gives the place of a centre that lies this high over a slope of 30°.
local function over_slope(height)
  Wall { from = vec.polar(pi / 6, -1), to = vec.polar(pi / 6, 30), thickness = 0 }
  return vec.polar(-pi / 3, height)
end

local experiments = {}
local function add(title, formula, run) experiments[#experiments + 1] = { title, formula, run } end

add("range of a throw at 10 m/s and 45°", "v² / g", function()
  local ball = Ball { x = 0, y = 0, vel = vec.polar(-pi / 4, 10) }
  wait(0.1)
  local time = rising(function() return ball.y end)
  return 100 / G, ball.x - ball.vx * (world.time - time), "m"
end)

add("terminal speed with `air_friction = 0.98`", "g / (-60 ln 0.98)", function()
  local ball = Ball { air_friction = 0.98 }
  wait(15)
  return G / (-60 * math.log(0.98)), ball.vy, "m/s"
end)

add("height after a bounce of 0.8 from 2 m", "e² h", function()
  walls { bottom = 2.1 }
  local ball = Ball { y = 0, radius = 0.1, bounce = 0.8 }
  wait(1)
  return 0.64 * 2, 2 - ball.y + ball.vy ^ 2 / (2 * G), "m"
end)

add("period of a 1 m pendulum from 60°", "4 √(L / g) K(sin 30°)", function()
  local bob = Ball { pos = vec.polar(pi / 6, 1), radius = 0.02 }
  Rod { a = bob, b = { 0, 0 } }
  return 4 * sqrt(1 / G) * 1.6857503548, period(function() return bob.x end, 5), "s"
end)

add("its tension at the bottom, for 1 kg", "m g (3 - 2 cos 60°)", function()
  local bob = Ball { pos = vec.polar(pi / 6, 1), radius = 0.02, mass = 1 }
  local rod, most = Rod { a = bob, b = { 0, 0 } }, 0
  for _ = 1, 600 do
    coroutine.yield()
    most = math.max(most, rod.force:length())
  end
  return 2 * G, most, "N"
end)

add("period of 2 kg on a spring of 50 N/m", "2π √(m / k)", function()
  local bob = Ball { x = 0, y = 1, mass = 2 }
  Spring { a = bob, b = { 0, 0 }, stiffness = 50, damping = 0 }
  return 2 * pi * sqrt(2 / 50), period(function() return bob.vy end, 5), "s"
end)

add("period of 0.5 kg·m² on a sprung pin of 4 N·m", "2π √(I / κ)", function()
  local disc = Ball { inertia = 0.5, spin = 1 }
  Pin { a = disc, stiffness = 4, damping = 0 }
  return 2 * pi * sqrt(0.5 / 4), period(function() return disc.angle end, 5), "s"
end)

add("block on 30° with a grip of 0.3", "g (sin θ - μ cos θ)", function()
  local block = Box { pos = over_slope(0.05), angle = pi / 6, width = 0.3, height = 0.1, grip = 0.3, bounce = 0 }
  return G * (0.5 - 0.3 * cos(pi / 6)), acceleration(block), "m/s²"
end)

add("the force with which it presses, for 1 kg", "m g cos θ", function()
  local block, sum = Box { pos = over_slope(0.05), angle = pi / 6, height = 0.1, grip = 0.3, bounce = 0, mass = 1 }, 0
  wait(0.5)
  for _, contact in ipairs(block:contacts()) do sum = sum + contact.force:dot(contact.normal) end
  return G * cos(pi / 6), sum, "N"
end)

add("solid sphere rolling down 30°", "5/7 g sin θ", function()
  local ball = Ball { pos = over_slope(0.1), radius = 0.1, mass = 1, inertia = 0.4 * 0.01, grip = 1, bounce = 0 }
  return 5 / 7 * G * 0.5, acceleration(ball), "m/s²"
end)

add("disc slowed by a `rolling_grip` of 0.03", "2/3 c g", function()
  walls { bottom = 1 }
  local disc = Ball { y = 0.8, radius = 0.2, vx = 2, spin = 10, grip = 1, rolling_grip = 0.03 }
  return 2 / 3 * 0.03 * G, acceleration(disc), "m/s²"
end)

add("disc that starts to slide at 3 m/s, once it rolls", "2/3 v", function()
  walls { bottom = 1 }
  local disc = Ball { y = 0.8, radius = 0.2, vx = 3, grip = 0.2 }
  wait(1)
  return 2, disc.vx, "m/s"
end)

add("Atwood's machine with 3 kg and 2 kg", "g (M - m) / (M + m)", function()
  local heavy, light = Ball { x = 0, y = 3, mass = 3 }, Ball { x = 1, y = 3, mass = 2 }
  Pulley { a = heavy, b = light, over = { { 0, 0 }, { 1, 0 } } }
  return G / 5, acceleration(heavy), "m/s²"
end)

add("cart of 4 kg pulled over an edge by 1 kg", "g m / (M + m)", function()
  local cart, weight = Box { x = -3, y = 0, mass = 4 }, Ball { x = 0.1, y = 1, mass = 1 }
  Slider { a = cart }
  Pulley { a = cart, b = weight, over = { { 0, 0 }, { 0.1, 0 } } }
  return G / 5, acceleration(cart), "m/s²"
end)

add("1 kg at 3 m/s strikes 2 kg elastically", "2 m v / (m + M)", function()
  world { gravity = 0, bounce = 1 }
  Ball { x = 0, y = 0, vx = 3, mass = 1 }
  local target = Ball { x = 1, y = 0, mass = 2 }
  wait(1)
  return 2, target.vx, "m/s"
end)

add("ballistic pendulum: 0.1 kg at 20 m/s into 0.9 kg", "(m v / (m + M))² / 2g", function()
  world.bounce = 0
  local block, top = Box { x = 0, y = 2, mass = 0.9, upright = true }, 2
  Ball { x = -0.3, y = 2, vx = 20, radius = 0.02, mass = 0.1, gravity = 0 }
  Rod { a = block, b = { 0, 0 } }
  function on_hit(a, b)
    b.gravity = nil
    Weld { a = b, b = a }
  end
  wait(0.2)
  for _ = 1, 60 do
    coroutine.yield()
    top = math.min(top, block.y)
  end
  return 4 / (2 * G), 2 - top, "m"
end)

add("bead on a rod that turns at 2 rad/s, after 1 s", "r cosh ωt", function()
  world.gravity = 0
  local rod, bead = Box { x = 0, y = 0, fixed = true, spin = 2 }, Ball { x = 0.5, y = 0, vy = 1, spin = 2 }
  Slider { a = bead, b = rod }
  wait(1)
  return 0.5 * (math.exp(2) + math.exp(-2)) / 2, bead.pos:length(), "m"
end)

add("2 N·m turns gears of 1 and 8 kg·m², 2 to 1", "τ / (I + J / n²)", function()
  local small, large = Ball { x = 0, y = 0, inertia = 1 }, Ball { x = 1, y = 0, inertia = 8 }
  Pin { a = small }
  Pin { a = large }
  Gear { a = small, b = large, ratio = 2 }
  function update() small:torque(2) end
  wait(1)
  return 2 / 3, small.spin, "rad/s²"
end)

add("period of an orbit with e = 0.9, a = 2 m, GM = 10", "2π √(a³ / GM)", function()
  world.gravity = 0
  Field { x = 0, y = 0, strength = 10 }
  local comet = Ball { x = 3.8, y = 0, radius = 0.02, vy = sqrt(10 * 0.1 / 3.8) }
  return 2 * pi * sqrt(0.8), period(function() return comet.y end, 5), "s"
end)

add("period of two stars 2 m apart, with GM = 3 and 1", "2π √(d³ / G(M + m))", function()
  world.gravity = 0
  local large = Ball { x = -0.5, y = 0, vy = -sqrt(2) / 4 }
  local small = Ball { x = 1.5, y = 0, vy = 3 * sqrt(2) / 4 }
  Field { follow = large, strength = 3 }
  Field { follow = small, strength = 1 }
  return 2 * pi * sqrt(2), period(function() return small.y end, 3), "s"
end)

add("push on a ball that has slid 30° round a sphere, for 1 kg", "m g (3 cos θ - 2 cos 5°)", function()
  Ball { x = 0, y = 0, radius = 2, fixed = true }
  local ball = Ball { pos = vec.polar(math.rad(-85), 2.1), radius = 0.1, mass = 1, bounce = 0 }
  repeat coroutine.yield() until ball.x > 2.1 * sin(pi / 6)
  return G * (3 * -ball.y / 2.1 - 2 * cos(math.rad(5))), ball:contacts()[1].force:length(), "N"
end)

-- A tank with its floor at y = 0, and water of 1,000 kg/m².
local function tank(width, depth)
  return Water { x = width / 2, y = -depth / 2, width = width, height = depth, density = 1000 }
end

local function mean(count, value)
  local sum = 0
  for index = 1, count do sum = sum + value(index) end
  return sum / count
end

add("water: the lift on a sunken block of 0.8 by 0.6 m", "ρ g A", function()
  walls { left = 0, right = 2, bottom = 0 }
  local block = Box { x = 1, y = -0.8, width = 0.8, height = 0.6, mass = 100 }
  local rope = Rope { a = block, b = { 1, 0 } }
  tank(2, 1.6)
  wait(6)
  return 1000 * G * 0.48, 100 * G + mean(120, function() return rope.force.y, coroutine.yield() end), "N"
end)

add("water: the pressure 1.5 m down", "ρ g h", function()
  walls { left = 0, right = 1.5, bottom = 0 }
  local water = tank(1.5, 2)
  wait(6)
  return 1000 * G * 1.5, mean(10, function(index)
    local x = 0.2 + index / 10
    return water:pressure { x, water:level(x) + 1.5 }
  end), "N/m"
end)

add("water: a jet from a hole of 0.3 m, under a head of 2 m", "√(2 g h)", function()
  Wall { points = { { 0, -3 }, { 0, 0 }, { 6, 0 }, { 6, -0.5 } }, thickness = 0.01 }
  Wall { from = { 6, -0.8 }, to = { 6, -3 }, thickness = 0.01 }
  local water = tank(6, 2.9)
  wait(1)
  repeat coroutine.yield() until water:level(3) > -2.65
  local velocities, speeds = water:velocities(), {}
  for index, drop in ipairs(water:points()) do
    if drop.x > 6.3 and drop.x < 7 then speeds[#speeds + 1] = velocities[index].x end
  end
  return sqrt(2 * G * 2), mean(#speeds, function(index) return speeds[index] end), "m/s"
end)

local experiment = experiments[param("number", 1)]
if not experiment then return quit() end
draw = coroutine.wrap(function()
  local wanted, got, unit = experiment[3]()
  local row = "| %s | %s | %.5f %s | %.5f | %.3f%% |"
  print(row:format(experiment[1], experiment[2], wanted, unit, got, 100 * math.abs(got / wanted - 1)))
  quit()
  coroutine.yield()
end)
draw()
