-- Every kind of body and joint, in its default look and in others.
scene { width = 320, height = 200 }
world { gravity = 0 }
local ball = Ball { x = 40, y = 40, radius = 28, angle = 1 }
Ball { x = 100, y = 40, color = "#ffffff80", stroke = "gold", stroke_width = 3 }
Ball { x = 135.5, y = 40.25, radius = 2 }
local box = Box { x = 180, y = 40, width = 50, height = 24, angle = 0.4 }
local rock = Asteroid { x = 270, y = 50, size = 36, splits = 3, seed = 4 }
local cup = Polygon { points = { { 20, 110 }, { 35, 110 }, { 35, 160 }, { 75, 160 }, { 75, 110 }, { 90, 110 }, { 80, 180 },
  { 20, 180 } } }
Spring { a = box, b = { 150, 180 } }
Rope { a = rock, b = { 200, 130 }, length = 150 }
Rod { a = ball, b = { 120, 120 } }
Pin { a = cup, at = { 70, 168 } }
