-- What the C library or the process could change is the same everywhere. The page's tests run this too.
assert(tostring(0 / 0) == "nan" and ("%5.1f"):format(-(0 / 0)) == "  nan", "a NaN has no sign")
local sum = 0
for _ = 1, 60 do
  local t = {}
  for _ = 1, 60 do t[random() < 0.5 and math.random(12) or "k" .. math.random(12)] = random() < 0.65 or nil end
  sum = sum * 13 % 1000003 + #t
end
for i = 1, 50 do Ball { x = (1 + i / 7) ^ (i / 13) % 800, y = sum % 500, radius = 3 } end
function update() if world.tick == 30 then print("ok") quit() end end
