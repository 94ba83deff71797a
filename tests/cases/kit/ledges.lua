-- One-way tiles, and cells that are set in play. The input forces a reload at tick 130.
local case = require "lib.case"
param("edit", 0)
world { bounce = 0 }
local map = Tilemap { name = "map", size = 20, tiles = { ["#"] = {}, ["="] = { one_way = true }, ["~"] = { solid = false } }, rows = [[
.....
.....
=====
~~~~~
#####
]] }
local box = Box { x = 50, y = 74, width = 10, height = 10, vy = -7, upright = true }

function update()
  if world.tick == 60 then
    case.near("the box's height on the ledge", box.y, 35, 0.2)
    assert(box.ground == map and map:get(3, 3) == "=" and map:get(1, 1) == nil and map:get(99, 1) == nil)
  elseif world.tick == 120 then
    assert(box.asleep)
    map:set(3, 3, nil)
    map:set(1, 1, "#")
  elseif world.tick == 180 then
    case.near("its height once the ledge has gone", box.y, 75, 0.2)
    assert(map:get(3, 3) == nil and map:contains { 10, 10 } and not map:contains { 10, 70 }, "a save lost a cell")
    assert(select(2, pcall(map.set, map, 6, 1, "#")):find("outside the map"))
    print("ok")
    quit()
  end
end
