std = "lua54"
max_line_length = 120
include_files = { "scripts/**/*.lua", "src/**/*.lua", "tests/**/*.lua", "benches/scenes/*.lua" }

globals = { "update", "draw", "on_hit", "on_leave", "on_break", "state", "scene", "world", "camera", "walls" }
read_globals = {
  "Ball", "Asteroid", "Box", "Polygon", "Wall", "Land", "Probe", "Pin", "Rod", "Rope", "Spring",
  "Capsule", "Compound", "Field", "Weld", "Slider", "Wheel", "Pulley", "Gear",
  "Cutout", "Water", "Sprite", "Tilemap", "Particles", "Canvas", "Timer", "Tween", "Gamepad",
  "defaults", "vec", "param", "plot", "random", "restart", "quit", "mouse", "keys", "gfx", "sound",
  "unpack", "loadstring", math = { fields = { "atan2", "pow", "noise" } },
}

-- Test scenes keep each check on one line.
files["tests"] = { max_line_length = 140 }
files["benches"] = { max_line_length = 140 }
