-- What the top level sets of the collector still holds in play.
collectgarbage("setpause", 300)
collectgarbage("generational")

function update()
  assert(collectgarbage("incremental") == "generational")
  assert(collectgarbage("setpause", 200) == 300)
  print("ok")
  quit()
end
