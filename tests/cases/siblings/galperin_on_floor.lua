-- Galperin's blocks, with mass ratio 100, slide on a frictionless floor under gravity. There are 31 hits between the
-- blocks and the wall, and the heavy block leaves at nearly the speed it came with.
world { gravity = 0.4, air_friction = 1, bounce = 1, grip = 0 }
walls { bottom = true }
walls.bottom.bounce = 0
Wall { from = { 98, 400 }, to = { 98, 600 } }
-- The gap is wide enough that no two hits fall in one tick. The last comes before tick 900.
local speed, gap = random(0.45, 0.6), random(100, 120)
Box { x = 120 + gap, y = 585, width = 40, height = 30, mass = 10 }
local heavy = Box { x = 200 + gap, y = 585, width = 80, height = 30, mass = 1000, vx = -speed }
local hits = 0

function on_hit(_, b) if b ~= walls.bottom then hits = hits + 1 end end

function draw()
  if world.tick < 1200 then return end
  assert(hits == 31, ("expected 31 hits, got %d"):format(hits))
  -- Each of the 16 hits between the blocks turns the scaled velocity by 2 atan(1 / 10).
  local vx = -speed * math.cos(32 * math.atan(0.1))
  assert(math.abs(heavy.vx / vx - 1) < 0.02, ("the heavy block leaves at %.3f, not %.3f"):format(heavy.vx, vx))
  print("ok")
  quit()
end
