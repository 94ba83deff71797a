-- Lua that uses nothing of the engine: arithmetic, calls, small tables and strings.
local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end

function update()
  local sum, points, words = fibonacci(22), {}, {}
  for i = 1, 200000 do sum = sum + i % 7 * 0.5 end
  for i = 1, 5000 do points[i] = { x = i, y = math.sqrt(i) } end
  for i, point in ipairs(points) do words[i % 100 + 1] = "p" .. point.x end
  return sum + #table.concat(words)
end
