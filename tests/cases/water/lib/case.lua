-- Lets a scene check itself as a straight story: case.run(function() case.wait(60) case.near(...) end).
local case = {}

function case.near(what, got, wanted, tolerance)
  if got ~= got or math.abs(got - wanted) > tolerance then
    error(("%s is %.5g, not %.5g (within %.2g)"):format(what, got, wanted, tolerance), 2)
  end
end

function case.wait(ticks)
  for _ = 1, ticks do coroutine.yield() end
end

-- The story starts at once, and goes on at the end of each tick.
function case.run(story)
  draw = coroutine.wrap(function()
    story()
    print("ok")
    quit()
    while true do coroutine.yield() end
  end)
  draw()
end

return case
