-- Newton's cradles of four, six and seven touching balls, with several lifted on the right, keep their energy within 5%.
local G = 0.5
world { gravity = G, air_friction = 1, bounce = 1, sleep = false }
local function energy(cradle)
  local sum = 0
  for _, ball in ipairs(cradle) do sum = sum + ball.speed ^ 2 / 2 + G * (cradle.length - ball.y) end
  return sum
end
local cradles = {
  { count = 4, lifted = 2, radius = 25, length = 260 },
  { count = 6, lifted = 4, radius = 15, length = 180 },
  { count = 7, lifted = 3, radius = 12, length = 150 },
}
for c, cradle in ipairs(cradles) do
  local lift = math.rad(random(25, 40))
  for i = 1, cradle.count do
    local pivot, angle = vec(1000 * c + 2 * cradle.radius * i, 0), i > cradle.count - cradle.lifted and lift or 0
    cradle[i] = Ball { pos = pivot + vec(math.sin(angle), math.cos(angle)) * cradle.length, radius = cradle.radius }
    Rod { a = cradle[i], b = pivot }
  end
  cradle.start = energy(cradle)
end

function draw()
  if world.tick < 480 then return end
  for _, cradle in ipairs(cradles) do
    local share = energy(cradle) / cradle.start
    assert(math.abs(share - 1) < 0.05, ("%d of %d lifted: expected energy 1, got %.3f"):format(cradle.lifted, cradle.count, share))
  end
  print("ok")
  quit()
end
