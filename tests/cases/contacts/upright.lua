-- Nothing but its own spin turns an upright body, and grip still slows it.
world { grip = 0.8, bounce = 0 }
walls { bottom = 500 }
Box { x = 300, y = 495, width = 40, height = 10, fixed = true }
local hero = Box { x = 100, y = 475, width = 30, height = 50, upright = true }
local puck = Ball { x = 400, y = 480, vx = 5, upright = true }
local lantern = Box { x = 700, y = 100, upright = true }
Pin { a = lantern, at = { 650, 100 }, motor = 0.1 }
Rod { a = Box { x = 900, y = 100, upright = true, name = "bob" }, b = { 1000, 100 } }
hero:push(vec(1, 0), hero.pos - vec(0, 25))

function update() hero.vx = 4 end

function draw()
  for _, body in ipairs(world.bodies()) do assert(body.angle == 0 and body.spin == 0) end
  if world.tick < 100 then return end
  assert(math.abs(hero.x - 265) < 1 and puck.speed < 0.01 and math.abs(lantern.y - 100) < 0.5, hero.x)
  assert(math.abs(world.find("bob").pos:distance(vec(1000, 100)) - 100) < 0.1)
  print("ok")
  quit()
end
