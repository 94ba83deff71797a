-- Two equal balls and a wall: exactly 3 hits (ball-ball, ball-wall, ball-ball).
world { gravity = 0, air_friction = 1, bounce = 1, sleep = false }
Wall { from = { 98, 0 }, to = { 98, 600 } }
Ball { x = 200, y = 300, mass = 1 }
Ball { x = 300, y = 300, mass = 1, vx = -1 }
local ticks = {}
function on_hit(_, b, hit) ticks[#ticks + 1] = ("tick %d %s speed %.2f"):format(world.tick, b.kind, hit.speed) end
function draw()
  if world.tick < 300 then return end
  assert(#ticks == 3, ("expected 3 hits, got %d: %s"):format(#ticks, table.concat(ticks, "; ")))
  print("ok") quit()
end
