-- Classes in the other common style: methods are kept apart and copied down, and each instance names its class.
local function declare(class, name, method)
  class.methods[name] = method
  for child in pairs(class.children) do
    if not child.own[name] then declare(child, name, method) end
  end
end

return function(name, parent)
  local methods = {}
  methods.__index = methods
  local class = { name = name, parent = parent, methods = methods, own = {}, children = setmetatable({}, { __mode = "k" }) }
  if parent then
    parent.children[class] = true
    for key, method in pairs(parent.methods) do methods[key] = methods[key] or method end
  end
  return setmetatable(class, {
    __index = methods,
    __newindex = function(_, key, method)
      class.own[key] = true
      declare(class, key, method)
    end,
    __call = function(_, fields)
      fields.class = class
      return setmetatable(fields, methods)
    end,
  })
end
