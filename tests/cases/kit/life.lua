-- Animations, particles, tweens and timers, in play and in a pause.
local case = require "lib.case"
local sprite = Sprite { image = "lantern/tiles.png", cell = { 16, 16 }, animation = { from = 3, to = 5, ticks = 2 } }
local tagged = Sprite { image = "lantern/keeper.aseprite", animation = "run" }
local sparks = Particles { rate = 0.5, lifetime = 20 }
local rings, menu_rings = 0, 0
Timer { after = 3, every = 10, call = function() rings = rings + 1 end }
Timer { every = 10, pausable = false, call = function() menu_rings = menu_rings + 1 end }

case.run(function()
  local frames = {}
  for index = 1, 8 do
    frames[index] = sprite.frame
    case.wait(1)
  end
  assert(table.concat(frames) == "33445533" and tagged.frame == 4, table.concat(frames))
  local slide = Tween { target = sprite, to = { pos = vec(10, 20), alpha = 0.25 }, ticks = 12, ease = "back" }
  case.wait(32)
  assert(sprite.pos == vec(10, 20) and sprite.alpha == 0.25 and not slide.alive)
  assert(rings == 4 and sparks.count == 10, rings .. " " .. sparks.count)
  sparks:burst(100)
  world.paused = true
  case.wait(40)
  assert(rings == 4 and menu_rings == 8 and sparks.count == 110)

  local low, high = 1, 0
  for step = 0, 2000 do
    local here, beside = math.noise(step / 37, step / 91), math.noise(step / 37 + 0.001, step / 91)
    case.near("noise beside itself", beside, here, 0.01)
    low, high = math.min(low, here), math.max(high, here)
  end
  assert(low >= 0 and low < 0.25 and high > 0.75 and high <= 1)

  local style = { font = "lantern/letters.ttf", size = 8 }
  assert(gfx.measure("AI", style) == 9)
  local _, line = gfx.measure("A", style)
  style.wrap = 14
  local width, height = gfx.measure("AI AI AI", style)
  assert(width == 9 and height == 3 * line, width .. " " .. height)
end)
