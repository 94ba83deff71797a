-- Filling, pouring and draining, and oil on water. The input forces a reload at tick 100.
local case = require "lib.case"
walls { left = 0, right = 100, bottom = 600 }
local oil = Water { name = "oil", x = 50, y = 560, width = 100, height = 80, density = 1 }
local water = Water { name = "water", points = { { 0, 420 }, { 100, 420 }, { 100, 520 }, { 0, 520 } }, viscosity = param("edit", 0) / 50 }
Box { x = 50, y = 470, width = 40, height = 50, fixed = true, lifetime = 5 }
local spare = Water { name = "spare", ignore = "net" }

local function mean_y(liquid)
  local sum = 0
  for _, drop in ipairs(liquid:points()) do sum = sum + drop.y end
  return sum / liquid.count
end

function update()
  if world.tick == 2 then
    assert(oil.count == 320 and spare.count == 0 and spare:level(50) == nil and oil.density == 1 and water.density == 2)
    case.near("the drops beside a later box", water.count, 320, 8)
    assert(oil:contains { 50, 560 } and not oil:contains { 50, 470 } and not water:contains { 50, 560 })
    spare:pour({ 50, 100 }, { 0, 1 }, 30)
    assert(spare.count == 30 and spare:velocities()[30]:distance { 0, 1 } < 1e-6 and spare:drain({ 50, 100 }, 40) == 30)
    assert(select(2, pcall(Water, { width = 1e5, height = 1e5 })):find("limit of 500,000 drops"))
    assert(select(2, pcall(function() oil.height = 1e6 end)):find("limit") and oil.count == 320 and oil.height == 80)
  elseif world.tick == 99 then
    state.y = mean_y(water)
  elseif world.tick == 101 then
    case.near("the water's height through a save", mean_y(water), state.y, 3)
    oil.active = false
    assert(oil.count == 320)
    oil.active = true
  elseif world.tick == 1500 then
    assert(mean_y(water) > mean_y(oil) + 40, "the oil is not on top")
    oil:remove()
    assert(oil.count == 320 and #oil:points() == 0)
    print("ok")
    quit()
  end
end
