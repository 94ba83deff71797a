-- Drops that sinking boxes crush against the floor stay above it, even where their places have the fewest digits.
local case = require "lib.case"
Water { x = 0, y = -70000, width = 10, height = 10, gravity = 0 }
walls { left = 0, right = 400, bottom = 600 }
local water = Water { x = 200, y = 585, width = 400, height = 30 }
for x = 60, 340, 140 do Box { x = x, y = 450, width = 100, height = 80, density = 3, vx = 0.5, bounce = 0 } end
case.run(function()
  case.wait(300)
  for _, drop in ipairs(water:points()) do assert(drop.y <= 600, drop.y) end
end)
