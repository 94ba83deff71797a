-- Text in the game's own font, with a shadow. The font's pixels are an eighth of its size.
---@param text string
---@param x number
---@param y number
---@param style { size: number?, color: string?, align: string? }
return function(text, x, y, style)
  local size = style.size or 24
  for shift = size / 8, 0, -size / 8 do
    gfx.text(text, x + shift, y + shift, { font = "lantern/letters.ttf", size = size, screen = true,
      align = style.align or "center", color = shift > 0 and "#120f2b" or style.color or "#fff6d8" })
  end
end
