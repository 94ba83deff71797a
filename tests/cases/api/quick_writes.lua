-- The quick way of writing a body's field takes and refuses just what the constructor does.
local ball = Ball {}
local values = { 0, 1, 0.5, -1, 1e30, 0 / 0, true, false, "red", "#0f08", "reed", "", "1",
  "\xff", vec(1, 2), { 1, 0, 0 } }
local fields = { "x", "vel", "spin", "color", "stroke", "stroke_width", "bounce", "grip", "mass", "gravity", "visible",
  "fixed", "sensor", "throw_speed", "lifetime", "max_speed" }
local function same(a, b)
  if type(a) == "table" then return table.concat(a, " ") == table.concat(b, " ") end
  return a == b and math.type(tonumber(a) or 0) == math.type(tonumber(b) or 0)
end
for _, field in ipairs(fields) do
  for _, value in ipairs(values) do
    local context, before = field .. " = " .. tostring(value), ball[field]
    local is_made, made = pcall(Ball, { [field] = value })
    assert(pcall(function() ball[field] = value end) == is_made, context)
    assert(same(ball[field], is_made and made[field] or not is_made and before), context)
  end
end
print("ok")
quit()
