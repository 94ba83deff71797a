-- A basket whose mouth faces the wall on its right, so that only a shot off that wall goes in.
world { gravity = 0.05, bounce = 0.9 }
local ball = Ball { x = 330, y = 420, vx = 0.5, vy = -5, radius = 10 }
local wall = Wall { from = { 770, 0 }, to = { 770, 600 } }
Wall { points = { { 660, 330 }, { 580, 330 }, { 580, 440 }, { 670, 440 } }, bounce = 0.1 }
local net = Box { x = 620, y = 385, width = 30, height = 30, sensor = true, fixed = true }

function on_hit(_, other)
  state.banked = state.banked or other == wall
  if other == net then print(state.banked and "basket off the wall" or "basket") end
end

function draw()
  if world.tick == 180 then print("tick 180", ball.x, ball.y) end
end
