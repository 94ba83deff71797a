-- Land from a picture, carved and filled; walls, a side, a picture on a body, and a probe.
scene { width = 320, height = 200, background = "#345" }
walls { bottom = 190 }
local land = Land { image = "../cases/assets/disc-smooth.png", x = 10, y = 10, scale = 0.35 }
land:carve(150, 60, 30)
land:fill({ { 20, 150 }, { 120, 170 }, { 30, 185 } }, "olive")
Wall { points = { { 220, 30 }, { 300, 50 }, { 240, 90 } }, thickness = 6 }
Box { x = 280, y = 140, angle = 0.5, image = "../cases/assets/disc-smooth.png", stroke = "white", fixed = true }
Probe { x = 175, y = 130, radius = 24, segments = 12 }
