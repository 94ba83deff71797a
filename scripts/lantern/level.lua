-- One level: a Tiled map, and what stands in it.
local Keeper = require "lantern.keeper"
local things = require "lantern.things"

---@class Level
---@field number integer
---@field title string
---@field map Tilemap
---@field keeper Keeper
---@field lamp Sprite
---@field lift Box?
---@field hints MapObject[]
---@field fixtures Object[] What it has besides bodies and their joints.
local Level = {}
Level.__index = Level

---@param number integer
---@return Level
function Level.new(number)
  local map = Tilemap { file = ("lantern/level-%d.tmx"):format(number), solid = { "ground" }, layer = -1 }
  local fireflies = Particles { x = map.width / 2, y = 150, width = map.width, height = 120, rate = 0.25,
    lifetime = 200, speed = 0.15, size = 1.5, color = "#d9f28a", alpha = { 1, 0 }, blend = "add" }
  local level = { number = number, title = map.properties.title, map = map, hints = {}, fixtures = { map, fireflies } }
  walls { left = -4, right = map.width + 4 }
  for _, object in ipairs(map.objects) do
    if object.class == "start" then level.keeper = Keeper.new(object.pos) end
    if object.class == "hint" then table.insert(level.hints, object) end
    if things[object.class] then things[object.class](object, level) end
  end
  camera.x = 240
  return setmetatable(level, Level)
end

function Level:remove()
  for _, list in ipairs { world.bodies(), self.fixtures, { self.keeper.sprite, self.keeper.dust } } do
    for _, object in ipairs(list) do object:remove() end
  end
end

function Level:light_lamp()
  local sparks = Particles { pos = self.lamp.pos - vec(0, 11), rate = 0.4, lifetime = 60, speed = 1.5, gravity = 0.03,
    size = { 3, 0 }, color = { "#fff6d8", "#f08a36" }, blend = "add" }
  sparks:burst(80)
  table.insert(self.fixtures, sparks)
  self.lamp.frame = 2
  sound.play("lantern/light.wav")
end

---@return "lit"|"hurt"|nil outcome
function Level:update()
  local body = self.keeper.body
  self.keeper:update()
  camera.x = math.max(240, math.min(self.map.width - 240, camera.x + (body.x + 30 - camera.x) * 0.1))
  local _, tile = self.map:get(self.map:cell_at(body.pos))
  if tile and tile.class == "spikes" then
    self.keeper:hurt()
    return "hurt"
  elseif body.pos:distance(self.lamp.pos) < 16 then
    self:light_lamp()
    return "lit"
  end
end

function Level:draw()
  self.keeper:draw()
  if self.lamp.frame == 2 then
    gfx.image("lantern/glow.png", self.lamp.pos - vec(0, 11),
      { align = "center", blend = "add", pixelated = false, scale = 3 })
  end
  for _, hint in ipairs(self.hints) do
    gfx.text(hint.name, hint.pos.x, hint.y, { font = "lantern/letters.ttf", size = 8, wrap = hint.width,
      align = "center", color = "#c9cfe6", alpha = 1.6 - math.abs(self.keeper.body.x - hint.pos.x) / 100 })
  end
end

return Level
