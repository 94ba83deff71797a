-- Keys, buttons, the wheel, the camera and params, driven by input.input.
camera { x = 1000, y = 0, zoom = 2 }
local size = param("size", 5)
local expected = {
  function() return keys.pressed("space") and keys.released("space") and keys.down("space") end,
  function() return not keys.down("space") and keys.down("shift") and not keys.down("left_shift") end,
  function() return mouse.pos == vec(1050, -50) and mouse.pressed("right") and not mouse.down() and mouse.wheel == -2 end,
  function() return mouse.down("right") and not mouse.pressed("right") and mouse.wheel == 0 and size == 7 end,
}

function update()
  assert(expected[world.tick](), "tick " .. world.tick)
  if world.tick < #expected then return end
  print("ok")
  quit()
end
