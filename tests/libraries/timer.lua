-- Timers and tweens, kept as a set of tables that hold closures. The module is a timer of its own too.
local Timer = {}
Timer.__index = Timer

local function new() return setmetatable({ tasks = {} }, Timer) end

function Timer:every(period, action, count)
  local task = { left = period, period = period, action = action, count = count or math.huge }
  self.tasks[task] = true
  return task
end

function Timer:after(ticks, action) return self:every(ticks, action, 1) end

function Timer:tween(ticks, subject, key, goal)
  local from, done = subject[key], 0
  return self:every(1, function()
    done = done + 1
    subject[key] = from + (goal - from) * done / ticks
  end, ticks)
end

function Timer:update()
  for task in pairs(self.tasks) do
    task.left = task.left - 1
    if task.left == 0 then
      task.left, task.count = task.period, task.count - 1
      if task.count == 0 then self.tasks[task] = nil end
      task.action()
    end
  end
end

local shared, module = new(), { new = new }
for name, method in pairs(Timer) do
  if type(method) == "function" then module[name] = function(...) return method(shared, ...) end end
end
return module
