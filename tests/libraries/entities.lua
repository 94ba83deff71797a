-- Entities and systems that point at each other, with a grid of cells keyed by entity for finding neighbours.
local World = {}

function World:add(entity)
  entity.world, self.entities[#self.entities + 1] = self, entity
  local cell = entity.x // 10
  self.cells[cell] = self.cells[cell] or setmetatable({}, { __mode = "k" })
  self.cells[cell][entity] = true
  return entity
end

function World:near(x)
  local found = {}
  for entity in pairs(self.cells[x // 10] or {}) do found[#found + 1] = entity end
  return found
end

function World:update()
  for _, system in ipairs(self.systems) do
    for _, entity in ipairs(self.entities) do
      if system.filter(entity) then system:process(entity) end
    end
  end
end

return {
  having = function(key) return function(entity) return entity[key] ~= nil end end,
  world = function(...)
    local world = setmetatable({ entities = {}, cells = {}, systems = { ... } }, { __index = World })
    for _, system in ipairs(world.systems) do system.world = world end
    return world
  end,
}
