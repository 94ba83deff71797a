-- What each class of object in a Tiled map becomes.
local WOOD, ROPE = "#b98452", "#9aa5c4"

---@type table<string, fun(object: MapObject, level: Level)>
local things = {}

---@param object { pos: Vector, width: number, height: number }
---@param keys table
---@return Box
local function box(object, keys)
  keys.pos, keys.width, keys.height = object.pos, object.width, object.height
  if not keys.image then keys.color, keys.stroke, keys.stroke_width = WOOD, "#56342f", 1 end
  return Box(keys)
end

function things.crate(object) box(object, { image = "lantern/crate.png", density = 0.6 }) end

-- A drawbridge, held up by a stay that only the boulder's blow breaks.
function things.beam(object, level)
  local beam, top = box(object, { density = 0.3, ignore = level.map }), vec(object.pos.x, object.y)
  Pin { a = beam, at = top + vec(0, object.height - 4), limits = { 0, math.pi / 2 }, color = ROPE }
  Rod { a = beam, at_a = top, b = top - vec(110, 100), strength = 110, color = ROPE, stroke_width = 1 }
end

function things.boulder(object)
  Ball { pos = object.pos, radius = object.width / 2, image = "lantern/boulder.png", density = 1.2 }
end

function things.lamp(object, level)
  level.lamp = Sprite { image = "lantern/lamp.png", cell = { 16, 32 }, pos = object.pos }
  level.fixtures[#level.fixtures + 1] = level.lamp
end

function things.bridge(object)
  local count, last = object.width // 16, nil
  for index = 1, count do
    local left = vec(object.x + 16 * (index - 1), object.pos.y)
    local plank = box({ pos = left + vec(8, 0), width = 14, height = object.height }, { density = 2 })
    Rope { a = plank, at_a = left + vec(2, 0), b = last or left - vec(2, 0), at_b = last and left - vec(2, 0),
      length = 4.3, color = ROPE, stroke_width = 1 }
    last = plank
  end
  local post = vec(object.x + 16 * count + 2, object.pos.y)
  Rope { a = last, at_a = post - vec(4, 0), b = post, color = ROPE, stroke_width = 1 }
end

function things.swing(object)
  local seat = box(object, { density = 3, air_friction = 0.99 })
  for side = -1, 1, 2 do
    local corner = object.pos + vec(side * (object.width / 2 - 2), 0)
    Rope { a = seat, at_a = corner, b = vec(corner.x, -8), color = ROPE, stroke_width = 1 }
  end
end

function things.lift(object, level)
  level.lift = box(object, { mass = 100, air_friction = 0.9 })
  Slider { a = level.lift, axis = { 0, 1 }, limits = { 0, 24 }, visible = false }
end

-- The gate outweighs the empty lift, which must come before it in the map.
function things.gate(object, level)
  local gate = box(object, { image = "lantern/gate.png", mass = 150, air_friction = 0.9 })
  Slider { a = gate, axis = { 0, 1 }, visible = false }
  Pulley { a = level.lift, b = gate, at_b = vec(gate.x, object.y), over = { { level.lift.x, 28 }, { gate.x, 28 } },
    color = ROPE, stroke_width = 1 }
end

return things
