-- Boxes let go on the left of frictionless bowls climb most of the way up the right, and never 2% above their start.
world { gravity = 0.5, air_friction = 1, bounce = 0, grip = 0, sleep = false }
local bowls = {
  { radius = 160, sides = 80, width = 24, height = 10 },
  { radius = 220, sides = 120, width = 22, height = 22 },
  { radius = 380, sides = 110, width = 50, height = 16 },
}
for b, bowl in ipairs(bowls) do
  local centre, points = vec(1000 * b, 0), {}
  for i = 0, bowl.sides do points[i + 1] = centre + vec.polar(math.pi * i / bowl.sides, bowl.radius) end
  Wall { points = points }
  -- The box's centre runs on a circle of radius `path` while its lower corners are on the wall's inner face.
  local face, angle = bowl.radius * math.cos(math.pi / bowl.sides / 2) - 2, math.rad(random(140, 160))
  bowl.path = math.sqrt(face ^ 2 - (bowl.width / 2) ^ 2) - bowl.height / 2
  bowl.box = Box { pos = centre + vec.polar(angle, bowl.path), width = bowl.width, height = bowl.height, angle = angle - math.pi / 2 }
  bowl.x, bowl.start, bowl.far = centre.x, bowl.path - bowl.box.y, 0
end

function draw()
  for b, bowl in ipairs(bowls) do
    local height = (bowl.path - bowl.box.y) / bowl.start
    assert(height < 1.02, ("bowl %d: it rose to %.3f of its starting height at tick %d"):format(b, height, world.tick))
    if bowl.box.x > bowl.x then bowl.far = math.max(bowl.far, height) end
  end
  if world.tick < 1500 then return end
  for b, bowl in ipairs(bowls) do assert(bowl.far > 0.8, ("bowl %d: it climbed only %.3f of the far side"):format(b, bowl.far)) end
  print("ok")
  quit()
end
