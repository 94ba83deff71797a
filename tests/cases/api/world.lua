-- Forces, fields, leaving, breaking and the queries.
local function near(got, wanted, by)
  if got ~= got or math.abs(got - wanted) > by then error(("%g is not %g"):format(got, wanted), 2) end
end
local function wait(ticks)
  for _ = 1, ticks do coroutine.yield() end
end
local function clear()
  for _, body in ipairs(world.bodies()) do body:remove() end
end
world { bounce = 0, grip = 0.5, air_friction = 1 }
walls { bottom = 500 }

draw = coroutine.wrap(function()
  -- A force lasts one step, wakes a sleeper, and moves it only past its grip.
  local crate = Box { x = 100, y = 480, mass = 10 }
  local puck = Box { x = 300, y = 0, mass = 10, gravity = 0, spin_friction = 0.5 }
  wait(60)
  assert(crate.asleep)
  puck:force({ 20, 0 }, puck.pos + vec(0, -10))
  wait(1)
  near(puck.spin, 200 / puck.inertia, 1e-6)
  for _ = 1, 30 do
    crate:force({ 1.9, 0 }, crate.pos + vec(0, 20))
    wait(1)
  end
  near(crate.x, 100, 0.01)
  near(puck.vx, 2, 1e-6)
  near(puck.spin, 0, 1e-6)
  for _ = 1, 30 do
    crate:force({ 3, 0 }, crate.pos + vec(0, 20))
    wait(1)
  end
  near(crate.vx, 3, 0.01)
  puck.density = 2
  near(puck.mass, 3200, 1e-9)
  clear()

  -- A field keeps to its tag and its radius, is ground for what lies on a planet, and goes with the body that it follows.
  local planet = Ball { x = 400, y = 0, radius = 100, fixed = true }
  local field = Field { pos = planet, strength = 4000, on = "moon", radius = 300 }
  local moon, rock = Box { tag = "moon", x = 600, y = 0, gravity = 0 }, Box { x = 200, y = 0, gravity = 0 }
  local far = Ball { tag = "moon", x = 400, y = -400, gravity = 0 }
  wait(200)
  near(moon.x, 520, 0.1)
  assert(moon.ground == planet and moon.asleep and rock.x == 200 and far.y == -400)
  field.strength = -4000
  wait(20)
  assert(moon.x > 530)
  planet:remove()
  assert(not field.alive)
  local thrown = world.blast(rock.pos - vec(70, 0), 100, 8)
  assert(#thrown == 1 and thrown[1] == rock)
  near(rock.vx, 4, 1e-9)
  clear()

  -- Every hit has its leave: through a sensor, off a floor, and asleep in between.
  local log = {}
  function on_hit(_, b) log[#log + 1] = "+" .. b.kind end
  function on_leave(_, b) log[#log + 1] = "-" .. b.kind end
  local ball = Ball { x = 100, y = 100 }
  Box { x = 100, y = 300, fixed = true, sensor = true }
  wait(200)
  assert(ball.asleep and ball.ground == walls.bottom)
  near(ball:contacts()[1].force.y, -0.4 * ball.mass, 0.01)
  ball.vy = -3
  wait(3)
  assert(table.concat(log, " ") == "+box -box +side -side" and not ball.ground, table.concat(log, " "))
  clear()

  -- A jerk breaks a rope that would bear the weight. Jointed bodies meet only if they are told to.
  local hanging = Ball { x = 100, y = 100, mass = 10 }
  local rope, broken = Rope { a = hanging, b = { 100, 90 }, length = 100, strength = 20 }, nil
  function on_break(joint) broken = joint end
  local base, top = Box { x = 400, y = 480 }, Box { x = 400, y = 400 }
  local link = Rope { a = top, b = base, length = 200, collide = true }
  wait(100)
  assert(broken == rope and not rope.alive and rope.a == hanging and top.ground == base)
  link.collide = false
  wait(60)
  near(top.y, 480, 0.1)
  clear()

  -- A cast glides over flush tiles, passes up through a one-way wall, and stops at what is in the way.
  for x = 20, 380, 40 do Box { x = x, y = 320, fixed = true } end
  local post, hero = Box { tag = "post", x = 300, y = 280, fixed = true }, Box { x = 50, y = 280 }
  local shelf = Wall { from = { 0, 200 }, to = { 100, 200 }, one_way = true }
  wait(10)
  local hit = world.cast(hero, { 400, 0 })
  assert(hit.object == post and not world.cast(hero, { 0, -200 }) and not world.cast(hero, { 400, 0 }, "door"))
  near(hit.distance, 210, 0.05)
  assert(world.ray({ 10, 0 }, { 10, 250 }).object == shelf and not world.ray({ 10, 250 }, { 10, 0 }))
  assert(#world.within(vec(270, 250), vec(20, 20)) == 1 and #world.within(0, 0, 800, 600, "post") == 1)

  local spark, time = Ball { y = 0, lifetime = 2 }, world.time
  world.paused = true
  wait(10)
  assert(spark.alive and spark.y == 0 and world.time == time)
  print("ok")
  quit()
  coroutine.yield()
end)
