-- A heading and a list of choices, over the level.
local controls = require "lantern.controls"
local write = require "lantern.write"

local TOP, ROW = 280, 44

---@alias Choice { [1]: string, [2]: fun() }

---@class Menu
---@field heading string
---@field note string
---@field choices Choice[]
---@field chosen integer
local Menu = {}
Menu.__index = Menu

---@param heading string
---@param note string
---@param choices Choice[]
---@return Menu
function Menu.new(heading, note, choices)
  return setmetatable({ heading = heading, note = note, choices = choices, chosen = 1 }, Menu)
end

function Menu:update()
  local step = (controls.pressed("down") and 1 or 0) - (controls.pressed("up") and 1 or 0)
  self.chosen = (self.chosen + step - 1) % #self.choices + 1
  if step ~= 0 then sound.tone { wave = "triangle", frequency = 660, ticks = 4, volume = 0.3 } end
  local row = (mouse.y - camera.y) * camera.zoom + scene.height / 2
  local clicked = mouse.pressed() and self.choices[(row - TOP) // ROW + 1]
  if clicked then return clicked[2]() end
  if controls.pressed("choose") then self.choices[self.chosen][2]() end
end

function Menu:draw()
  gfx.rect(0, 0, 960, 540, { color = "#120f2b", alpha = 0.55, screen = true })
  write(self.heading, 480, 100, { size = 96, color = "#ffd45e" })
  write(self.note, 480, 204, { color = "#9aa5c4" })
  for index, choice in ipairs(self.choices) do
    local is_chosen = index == self.chosen
    write(is_chosen and "> " .. choice[1] or choice[1], 480, TOP + ROW * (index - 1),
      { size = 32, color = is_chosen and "#fff6d8" or "#9aa5c4" })
  end
  write("Enter chooses, and pauses the game", 480, 504, { size = 16, color = "#9aa5c4" })
end

return Menu
