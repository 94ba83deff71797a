-- What holds a land, and what a save keeps of it. The input forces a reload at tick 100.
local case = require "lib.case"
world { bounce = 0, grip = 0.8 }
local land = Land { name = "land", crumble = true, threshold = 0.5 - param("edit", 0) / 100 }
local function block(x, y, width, height) return { { x, y }, { x + width, y }, { x + width, y + height }, { x, y + height } } end
land:fill(block(0, 500, 800, 100))
land:fill(block(100, 400, 20, 100))
land:fill(block(280, 400, 20, 100))
land:fill(block(100, 380, 200, 20))
land:fill(block(500, 100, 200, 30))
land:fill(block(400, 0, 20, 60))

function update()
  if world.tick == 1 then
    assert(#land:carve(block(90, 440, 40, 60)) == 0, "an arch stands on one leg")
    assert(#land:carve(block(270, 440, 40, 60)) == 1, "and not on none")
    assert(#land:carve(600, 100, 10) == 0 and land:contains { 600, 125 }, "a nick drops no island")
    local tip = land:carve(block(660, 90, 10, 50))
    assert(#tip == 1 and tip[1].x > 670 and land:contains { 510, 110 }, "an island keeps its larger part")
    assert(#land:carve(block(390, -9, 40, 12)) == 1, "the border that held it was carved away")
    assert(#land:carve(block(503, 90, 9, 50)) + #land:carve(block(490, 104, 20, 50)) <= 1)
    assert(#land:loosen() == 1 and #land:loosen() == 0 and land:contains { 400, 550 })
    state.count = #world.bodies("cutout")
  elseif world.tick == 300 then
    assert(#world.bodies("cutout") == state.count and not land:contains { 200, 390 } and not land:contains { 600, 125 })
    for _, piece in ipairs(world.bodies("cutout")) do assert(piece.asleep and piece.y < 500 and piece.y > 430, piece.y) end
    case.near("the arch's top", world.ray({ 200, 0 }, { 200, 600 }).point.y, 440, 1)
    print("ok")
    quit()
  end
end
