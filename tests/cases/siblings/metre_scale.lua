-- In a scene an eightieth the usual size, a pyramid, a tapering tower and a gate stand. No box moves by 0.05 units.
world { gravity = 0.4 / 80, bounce = 0, grip = 0.6 }
camera { x = 0, y = -2, zoom = 80 }
Box { x = 0, y = 0.25, width = 10, height = 0.5, fixed = true }
local boxes = {}
local function place(x, base, width, height)
  local box = Box { x = x, y = -base - height / 2, width = width, height = height }
  boxes[#boxes + 1] = { box = box, start = box.pos }
end
for row = 0, 3 do
  for i = 0, 3 - row do place(-4 + 0.55 * (i + row / 2), 0.4 * row, 0.5, 0.4) end
end
for i = 0, 6 do place(random(-0.02, 0.02), 0.35 * i, 0.9 - 0.07 * i, 0.35) end
place(2.5, 0, 0.3, 0.9)
place(3.7, 0, 0.3, 0.9)
place(3.1, 0.9, random(1.6, 2), 0.25)

function draw()
  if world.tick < 400 then return end
  for i, it in ipairs(boxes) do
    local moved = it.box.pos:distance(it.start)
    assert(moved < 0.05, ("box %d moved by %.3f"):format(i, moved))
  end
  print("ok")
  quit()
end
