-- The lamp keeper, whom the player moves.
local controls = require "lantern.controls"

local SPEED, PUSH, JUMP = 1.8, 0.35, 5.1
-- A jump counts this many ticks after leaving an edge, or before landing.
local GRACE = 6

---@class Keeper
---@field body Capsule
---@field sprite Sprite
---@field dust Particles
---@field since_ground integer
---@field since_press integer
local Keeper = {}
Keeper.__index = Keeper

---@param pos Vector
---@return Keeper
function Keeper.new(pos)
  return setmetatable({
    body = Capsule { tag = "keeper", pos = pos, length = 6, radius = 4, angle = math.pi / 2, upright = true, grip = 0,
      visible = false },
    sprite = Sprite { image = "lantern/keeper.aseprite", pos = pos, layer = 1 },
    dust = Particles { lifetime = 24, speed = 0.7, size = { 3, 0 }, color = "#c9cfe6", pixelated = true },
    since_ground = GRACE,
    since_press = GRACE,
  }, Keeper)
end

---Changes speed by at most `PUSH` a tick, so that a heavy thing is slow to push.
---@param way number
function Keeper:walk(way)
  local body = self.body
  body.vx = body.vx + math.max(-PUSH, math.min(PUSH, way * SPEED - body.vx))
  if way ~= 0 then self.sprite.flip = way < 0 end
  self.sprite.animation = body.ground and (way ~= 0 and "run" or "stand") or (body.vy < 0 and "rise" or "fall")
end

function Keeper:update()
  local body = self.body
  if body.ground and self.since_ground > 20 then self.dust:burst(8, body.pos + vec(0, 7)) end
  self.since_ground = body.ground and 0 or self.since_ground + 1
  self.since_press = controls.pressed("jump") and 0 or self.since_press + 1
  if self.since_ground < GRACE and self.since_press < GRACE then
    body.vy, self.since_ground, self.since_press = -JUMP, GRACE, GRACE
    sound.play("lantern/jump.wav", { pitch = random(0.9, 1.1) })
  end
  -- Letting go cuts a jump short.
  if body.vy < -2 and not controls.down("jump") then body.vy = body.vy + 0.5 end
  self:walk(controls.way())
end

function Keeper:hurt()
  self.dust:burst(60, self.body.pos)
  self.body.active, self.sprite.visible = false, false
  sound.play("lantern/hurt.wav")
end

function Keeper:draw()
  self.sprite.pos = self.body.pos - vec(0, 1)
  gfx.image("lantern/glow.png", self.body.pos + vec(self.sprite.flip and -5 or 5, 2),
    { align = "center", blend = "add", pixelated = false, scale = 1.4 + 0.3 * math.noise(world.tick / 12) })
end

return Keeper
