-- Stiff springs, damped critically or more, draw light bodies in from any direction and never through the anchor.
-- Each body rests at its spring's length, and then at a new one.
world { gravity = 0 }
local rigs = {
  { make = Ball, mass = 0.05, stiffness = 2, damping = 1 }, { make = Box, mass = 3, stiffness = 30, damping = 1 },
  { make = Ball, mass = 2, stiffness = 160, damping = 1 }, { make = Box, mass = 0.5, stiffness = 15, damping = 2 },
}
for i, rig in ipairs(rigs) do
  rig.anchor, rig.way = vec(2000 * i, 0), vec.polar(random(2 * math.pi))
  rig.body = rig.make { pos = rig.anchor + rig.way * random(250, 450), width = 8, height = 8, mass = rig.mass }
  rig.spring = Spring { a = rig.body, b = rig.anchor, length = random(12, 30), stiffness = rig.stiffness, damping = rig.damping }
end

function draw()
  for i, rig in ipairs(rigs) do
    assert((rig.body.pos - rig.anchor):dot(rig.way) > 0, ("body %d is past its anchor at tick %d"):format(i, world.tick))
    if world.tick % 150 == 0 then
      local off = rig.body.pos:distance(rig.anchor + rig.way * rig.spring.length)
      assert(off < 0.5, ("body %d is %.1f px from its place at tick %d"):format(i, off, world.tick))
      rig.spring.length = random(80, 200)
    end
  end
  if world.tick < 300 then return end
  print("ok")
  quit()
end
