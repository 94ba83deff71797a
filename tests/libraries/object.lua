-- Classes in the simplest common style: a class is its instances' metatable, and inherits through its own.
local Object = {}
Object.__index = Object

function Object:extend()
  local class = { super = self }
  class.__index = class
  for key, value in pairs(self) do
    if key:sub(1, 2) == "__" and key ~= "__index" then class[key] = value end
  end
  return setmetatable(class, self)
end

function Object:is(class)
  local own = getmetatable(self)
  while own and own ~= class do own = getmetatable(own) end
  return own == class
end

function Object:__call(...)
  local instance = setmetatable({}, self)
  if instance.init then instance:init(...) end
  return instance
end

return Object
