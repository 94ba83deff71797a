-- Every drawing call, with styles and under a camera.
scene { width = 320, height = 200, background = "ivory" }
camera { x = 150, zoom = 1.25 }
Ball { x = 60, y = 60, fixed = true, color = "teal" }
gfx.rect(30, 50, 90, 20, { color = "gold", behind = true })

function draw()
  gfx.circle(130, 60, 22, { stroke = "crimson", stroke_width = 4 })
  gfx.rect(170, 45, 60, 30, { color = "royalblue", angle = 0.3, alpha = 0.5, stroke = "navy" })
  gfx.line(30, 100, 270, 110, "gray")
  gfx.arrow({ 240, 90 }, { 270, 35 }, { color = "green", stroke_width = 3 })
  gfx.path({ 30, 150, 50, 120, 70, 150, 90, 120 }, { color = "purple", stroke_width = 8, alpha = 0.4 })
  gfx.polygon({ { 110, 120 }, { 160, 125 }, { 130, 135 }, { 150, 160 } }, { 1, 0.5, 0 })
  gfx.text("Größe Ωж ★", 220, 125, { align = "center", angle = 0.2 })
  gfx.text("on screen", 316, 178, { align = "right", screen = true, color = "white", stroke = "black", stroke_width = 1 })
end
