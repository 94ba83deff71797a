-- A crate that is dropped on a small box doesn't go through it.
world { grip = 0.5 }
walls { bottom = 500 }
local stacks = {}
for i, drop in ipairs { 20, 20, 100, 300 } do
  stacks[i] = { small = Box { x = 1000 * i, y = 490, width = 20, height = 20 },
    crate = Box { x = 1000 * i, y = 405 - drop, width = 150, height = 150 } }
end
-- The others bounce, and may come down anywhere.
stacks[1].small.bounce, stacks[1].crate.bounce = 0, 0

function draw()
  for _, stack in ipairs(stacks) do assert(not stack.crate:contains(stack.small.pos)) end
  if world.tick < 600 then return end
  assert(math.abs(stacks[1].crate.y - 405) < 1, stacks[1].crate.y)
  print("ok")
  quit()
end
