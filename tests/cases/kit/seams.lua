-- On a floor of small tiles, a box slides and a ball rolls as they do on one wall, and a ball bounces straight up at a seam.
local case = require "lib.case"
scene { width = 2000 }
world { bounce = 0, air_friction = 1 }
Wall { from = { 0, 510 }, to = { 2000, 510 }, thickness = 20 }
Tilemap { y = 200, size = 8, rows = ("#"):rep(250) .. "\n" .. ("#"):rep(250), tiles = { ["#"] = {} } }

local function riders(floor)
  return { Box { x = 300, y = floor - 10, width = 20, height = 20, vx = 7 },
    Ball { x = 100, y = floor - 6, radius = 6, vx = 5, grip = 0.5 },
    Ball { x = 40, y = floor - 80, radius = 9, bounce = 0.9 } }
end
local on_tiles, on_wall = riders(200), riders(500)

case.run(function()
  for _ = 1, 200 do
    case.wait(1)
    for index, body in ipairs(on_tiles) do
      case.near("the gap between the paths", (body.pos + vec(0, 300)):distance(on_wall[index].pos), 0, 0.3)
    end
  end
end)
