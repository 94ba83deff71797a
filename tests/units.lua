-- Uses every name that has a unit, and prints each result in pixels and ticks. With --set metre=N it speaks in SI.
local metre = param("metre", 0)
if metre > 0 then scene { metre = metre } end
-- One pixel, one per tick and one unit of mass, in the script's units.
local L, R = metre > 0 and 1 / metre or 1, metre > 0 and 60 or 1
local M = L * L
local V, A, F, E = L * R, L * R * R, M * L * R * R, M * L * L * R * R
local function at(x, y) return vec(x, y) * L end
local function say(name, value, unit)
  for _, part in ipairs(type(value) == "number" and { value } or { value.x, value.y }) do print(name, part / unit) end
end

world { exact = true, gravity = 0.25 * A, max_speed = 30 * V, grip = 0.5, bounce = 0.25 }
walls { left = 8 * L, right = 792 * L, top = -400 * L, bottom = 560 * L }
camera { x = 416 * L, y = 304 * L }
defaults("small", { radius = 8 * L, mass = 64 * M, inertia = 4096 * M * L * L })
local land = Land { x = 640 * L, y = 480 * L, width = 128 * L, height = 64 * L }
land:fill(at(704, 544), 48 * L)
land:carve { at(640, 480), at(680, 480), at(680, 544) }
local belt = Wall { from = at(16, 256), to = at(256, 256), thickness = 8 * L, belt = 1 * V }
local function small(x, y) return Ball { tag = "small", pos = at(x, y) } end
local bodies = {
  Box { x = 64 * L, y = 232 * L, width = 32 * L, height = 16 * L, vx = 0.5 * V, density = 2 },
  Ball { pos = at(704, 448), vy = 1 * V, spin = 0.125 * R },
  Asteroid { pos = at(560, 64), size = 24 * L, seed = 1, vel = vec(0, -1) * V, gravity = vec(0, 0.0625) * A },
  Polygon { points = { at(320, 32), at(352, 32), at(320, 64) } },
  Capsule { from = at(400, 32), to = at(448, 32), radius = 8 * L },
  small(64, 64), small(128, 64), small(192, 64), small(320, 320), small(384, 320), small(448, 320), small(512, 320),
}
local joints = {
  Rod { a = bodies[4], at_a = at(320, 32), b = at(320, 0), length = 32 * L, strength = 1e4 * F },
  Spring { a = bodies[5], b = bodies[4], at_b = at(352, 32), stiffness = 4 * M * R * R },
  Pin { a = bodies[6], at = at(48, 64), motor = 0.0625 * R, torque = 128 * E, stiffness = 64 * E, limits = { -1, 1 } },
  Slider { a = bodies[7], axis = { 1, 1 }, motor = -1 * V, thrust = 16 * F, limits = { -8 * L, 8 * L } },
  Wheel { a = bodies[8], stiffness = 2 * M * R * R, motor = 0.25 * R, torque = 64 * E, limits = { 0, 64 * L } },
  Pulley { a = bodies[9], b = bodies[10], over = { at(320, 192), at(384, 192) }, ratio = 2 },
}
local field = Field { pos = at(480, 288), strength = 16 * A * L ^ 1.5, falloff = 1.5, radius = 64 * L }
local water = Water { pos = at(64, 536), width = 64 * L, height = 48 * L, spacing = 8 * L, gravity = 0.125 * A }
local cutout = Cutout { image = "star.svg", pos = at(256, 520), width = 32 * L }
local probe = Probe { pos = at(704, 488), radius = 16 * L }

function on_hit(_, _, hit)
  say("hit.point", hit.point, L)
  say("hit.speed", hit.speed, V)
  say("hit.impulse", hit.impulse, M * V)
end

function update()
  bodies[3]:force(vec(8, 0) * F, bodies[3].pos + at(0, 4))
  bodies[12]:torque(16 * E)
  if world.tick == 5 then
    bodies[11]:push(vec(1, 0) * V, at(448, 316))
    bodies[12].vx = 1 * V
    cutout:carve(at(256, 512), 4 * L)
    water:pour(at(64, 448), vec(1, 0) * V, 3)
    say("drained", water:drain(at(40, 520), 16 * L), 1)
    say("level", water:level(64 * L), L)
    say("drop", water:points()[1], L)
    say("drop's velocity", water:velocities()[1], V)
    say("pressure", water:pressure(at(64, 552)), F / L)
    say("cutout.mass", cutout.mass, M)
    world.blast(at(560, 96), 64 * L, 2 * V)
  end
end

function draw()
  gfx.circle(at(96, 400), 16 * L)
  gfx.rect(at(128, 384), at(32, 32))
  gfx.line(at(176, 384), at(208, 416))
  gfx.arrow(at(224, 384), at(256, 416))
  gfx.path { at(96, 448), at(128, 480), at(160, 448) }
  gfx.polygon { at(176, 448), at(208, 480), at(240, 448) }
  gfx.text("units", at(96, 496))
  gfx.image("star.svg", at(192, 496))
  gfx.rect(8, 8, 16, 16, { screen = true })
  if world.tick < 30 then return end
  local units = { x = L, y = L, pos = L, vx = V, vy = V, vel = V, speed = V, angle = 1, spin = R, mass = M }
  units.density, units.inertia, units.energy, units.max_speed, units.gravity = 1, M * L * L, E, V, A
  for _, body in ipairs(bodies) do
    for name, unit in pairs(units) do say(name, body[name], unit) end
  end
  for _, joint in ipairs(joints) do say("force", joint.force, F) end
  local contact, sample = bodies[1]:contacts()[1], probe:sample()
  local ray, cast = world.ray(at(600, 400), at(600, 600)), world.cast(bodies[3], at(0, 800))
  local lengths = { contact.point, sample.point, sample.depth, ray.point, ray.distance, cast.distance, mouse.pos, mouse.x,
    bodies[1].width, bodies[2].radius, bodies[3].size, bodies[4].points[1], bodies[5].length, bodies[5].to, belt.from,
    belt.thickness, land.width, field.radius, camera.pos, joints[1].at_a, joints[2].length, joints[3].at,
    joints[4].limits[1], joints[6].over[1] }
  for index, length in ipairs(lengths) do say("length " .. index, length, L) end
  say("contact.force", contact.force, F)
  say("time", world.time, 1)
  say("near", #world.near(at(384, 320), 96 * L) + 100 * #world.within(at(0, 0), at(256, 128)), 1)
  say("at", world.at(bodies[1].pos) == bodies[1] and belt:contains(at(32, 256)) and 1 or 0, 1)
  quit()
end
