-- A slow hit with no bounce shares the speed out, and jointed bodies wrap together.
world { gravity = 0, air_friction = 1, bounce = 0, wrap = true }
local struck = {}
for i = 1, 8 do
  Ball { x = 350 + 0.13 * i, y = 50 * i, vx = 0.9, mass = 1 }
  struck[i] = Ball { x = 400, y = 50 * i, mass = 1 }
end
local front, back = Ball { x = 790, y = 550, vx = 5, radius = 5 }, Ball { x = 750, y = 550, vx = 5, radius = 5 }
Rod { a = front, b = back }

local post = Ball { x = 780, y = 500, radius = 5, fixed = true }
Rope { a = Ball { x = 790, y = 500, vx = 5, radius = 5 }, b = post, length = 100 }

function on_hit(_, _, hit) assert(math.abs(hit.impulse - 0.45) < 0.01, hit.impulse) end

function draw()
  assert(math.abs(front.x - back.x - 40) < 0.01 and math.abs(front.vx - 5) < 0.01)
  assert(post.x == 780)
  if world.tick < 60 then return end
  for _, ball in ipairs(struck) do assert(math.abs(ball.vx - 0.45) < 0.02, ball.vx) end
  assert(math.abs(front.x - 290) < 0.01)
  print("ok")
  quit()
end
