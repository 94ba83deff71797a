-- How the engine calls a script: it gives true, or false and the error.
local note_frames = ...
local xpcall, pcall, tostring, type, getmetatable = xpcall, pcall, tostring, type, getmetatable

local function handle(fault)
  local is_stopped = note_frames()
  -- After a stop the handler runs with hooks off, so it must not run the script's own code.
  if is_stopped or type(fault) ~= "table" then return fault end
  local ok, text = pcall(function()
    return getmetatable(fault) and tostring(fault) or fault.message or fault.msg
  end)
  return ok and text or fault
end

return function(body, ...) return xpcall(body, handle, ...) end
