-- Pieces that there is no room for are refused before any is made, and the land stays as it was.
local land = Land { width = 3000, height = 3000 }
for index = 1, 60 do
  local x = 10 * index
  land:fill { { x, 10 }, { x + 3, 10 }, { x + 2303, 2990 }, { x + 2300, 2990 } }
end
local is_loose, why = pcall(land.loosen, land)
assert(not is_loose and why:find("memory limit"), why)
assert(#world.bodies() == 0 and land:contains { 10 + 1.5 + 1150, 1500 })

-- An inactive water keeps only its own drops.
local lake = Water { x = -2000, y = 0, width = 1000, height = 1000 }
local pools = {}
for index = 1, 3 do pools[index] = Water { x = -1000 + 100 * index, y = 0, width = 50, height = 50, active = false } end
pools[2].active = true
assert(lake.count == 40000 and pools[1].count == 100 and pools[2].count == 100)
assert(pools[2]:contains { -800, 0 } and not pools[2]:contains { -900, 0 })
print("ok")
quit()
