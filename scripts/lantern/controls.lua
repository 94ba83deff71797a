-- What the player wants, from the keys or from a gamepad.
local KEYS = { left = { "left", "a" }, right = { "right", "d" }, up = { "up", "w" }, down = { "down", "s" },
  jump = { "space", "up", "w" }, choose = { "enter", "space" }, pause = { "p", "enter" } }
local BUTTONS = { jump = "a", choose = "a", pause = "start" }
local pad = Gamepad()

---@param test "down"|"pressed"
---@return fun(action: string): boolean
local function reader(test)
  return function(action)
    for _, key in ipairs(KEYS[action]) do
      if keys[test](key) then return true end
    end
    return pad[test](pad, BUTTONS[action] or action)
  end
end

local controls = { down = reader("down"), pressed = reader("pressed") }

---@return number way From -1, left, to 1, right.
function controls.way()
  local way = (controls.down("right") and 1 or 0) - (controls.down("left") and 1 or 0)
  return way ~= 0 and way or pad:axis("left_x")
end

return controls
