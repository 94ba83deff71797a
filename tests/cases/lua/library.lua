-- Lua's library does what its manual says. Plain Lua 5.4 passes all of this.
local wrong = {}
local function check(name, test)
  local ran, result = pcall(test)
  if not (ran and result) then wrong[#wrong + 1] = name .. (ran and "" or ": " .. tostring(result)) end
end
check("randomseed takes a string of digits", function() math.randomseed(tostring(os.time()):reverse():sub(1, 6)) return true end)
check("random takes a string of digits", function() return math.random("3") end)
check("random(nil) is an error", function() return not pcall(math.random, nil) end)
check("randomseed returns its seeds", function() return select("#", math.randomseed(42)) == 2 end)
check("randomseed uses its second argument", function()
  math.randomseed(1, 2)
  local first = math.random(0)
  math.randomseed(1, 3)
  return first ~= math.random(0)
end)
check("os.time normalises its table", function()
  local date = { year = 2000, month = 1, day = 32 }
  os.time(date)
  return date.month == 2 and date.day == 1
end)
check("next does not keep weak keys alive", function()
  local weak, kept = setmetatable({}, { __mode = "k" }), {}
  for i = 1, 5 do kept[i] = {} weak[kept[i]] = i end
  next(weak, (next(weak)))
  for i = 1, 5 do kept[i] = nil end
  collectgarbage() collectgarbage()
  return next(weak) == nil
end)
check("pairs gives three results of __pairs", function()
  return select("#", pairs(setmetatable({}, { __pairs = function() return next, {}, nil, 1 end }))) == 3
end)
check("wrap reports an error in __close", function()
  local _, why = pcall(coroutine.wrap(function()
    local _ <close> = setmetatable({}, { __close = function() error("closing", 0) end })
    error("body", 0)
  end))
  return why:find("closing")
end)
check("a caught error names the caller's line", function()
  return select(2, pcall(function() table.insert({}, 5, 1) end)):find("library%.lua:%d+")
end)
check("require 'package' works", function() return require "package" == package end)
check("setmetatable(t) is an error", function() return not pcall(setmetatable, {}) end)
check("a coroutine's error names the caller's line", function()
  return select(2, coroutine.resume(coroutine.create(function() table.remove({}, 5) end))):find("library%.lua:%d+")
end)
check("debug.getmetatable passes over __metatable", function()
  local metatable = { __metatable = "locked" }
  return debug.getmetatable(setmetatable({}, metatable)) == metatable
end)
if #wrong > 0 then error("\n" .. table.concat(wrong, "\n"), 0) end
print("ok")
if quit then quit() end
