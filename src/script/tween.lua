-- Moves a tween's target. It is Lua, since the target may be anything that can be indexed.
---@type fun(name: any, from: any, to: any, share: number): any
local mix = ...
local pairs = pairs

---@param tween { target: any, to: table, from: table? }
---@param share number? How far it is from start to end. With none, it only checks that the values can be mixed.
---@param is_last boolean
return function(tween, share, is_last)
  local target, from = tween.target, tween.from or {}
  for name, goal in pairs(tween.to) do
    if from[name] == nil then from[name] = mix(name, target[name], goal, 0) end
    if share then target[name] = mix(name, from[name], goal, is_last and 1 or share) end
  end
  if share then tween.from = from end
end
