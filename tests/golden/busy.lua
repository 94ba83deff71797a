-- Works every part of the physics, for the pinned hash: a pile, polygons, land with craters, joints and a moving wall.
world { bounce = 0.4, grip = 0.3 }
walls { left = true, right = true, bottom = true }
local land = Land { image = "hills.svg" }
for i = 0, 599 do Ball { x = 100 + 9 * (i % 40) + random(), y = 9 * (i // 40), radius = random(3, 4) } end
for i = 1, 12 do (i % 2 == 0 and Asteroid { size = 18 } or Box { width = 30, height = 16 }).pos = { 40 * i, -60 } end
Wall { from = { 200, 330 }, to = { 260, 330 }, spin = 0.05 }

local last = Box { x = 600, y = 40, width = 60, height = 8 }
Pin { a = last, at = { 575, 40 } }
for i, join in ipairs { Rod, Rope, Spring } do
  local link = Ball { x = 600 + 30 * i, y = 40, radius = 8 }
  join { a = link, b = last }
  last = link
end

function update()
  if world.tick % 50 == 0 then land:carve(random(100, 400), 420, 25) end
end
