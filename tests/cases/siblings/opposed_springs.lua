-- A body between two, three or five springs of length 0 rests at the mean of their anchors, weighted by stiffness.
world { gravity = 0 }
local rigs = { { make = Box, count = 2, mass = 300 }, { make = Ball, count = 3, mass = 40 }, { make = Box, count = 5, mass = 5000 } }
for r, rig in ipairs(rigs) do
  local centre, turn, sum, total = vec(2000 * r, 0), random(2 * math.pi), vec(0, 0), 0
  -- It starts in line with the first spring, since two springs do not damp a swing across their line.
  rig.body = rig.make { pos = centre + vec.polar(turn, random(-80, 80)), width = 24, height = 24, mass = rig.mass }
  for i = 1, rig.count do
    local anchor, stiffness = centre + vec.polar(turn + 2 * math.pi * (i - 1) / rig.count, random(200, 320)), rig.mass * random(0.1, 0.25)
    Spring { a = rig.body, b = anchor, length = 0, stiffness = stiffness, damping = 0.7 }
    sum, total = sum + anchor * stiffness, total + stiffness
  end
  rig.rest = sum / total
end

function draw()
  if world.tick < 300 then return end
  for _, rig in ipairs(rigs) do
    local off = rig.body.pos:distance(rig.rest)
    assert(off < 0.5, ("between %d springs it rests %.2f px from the balance point"):format(rig.count, off))
  end
  print("ok")
  quit()
end
