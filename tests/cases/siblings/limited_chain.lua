-- Chains of planks on hinges with limits fall from level, out to the left. Nothing drives them, so none may gain 5% of
-- the energy that its whole fall can give.
local G = 0.5
world { gravity = G }
local chains = {
  { count = 8, width = 44, height = 10, limit = random(0.2, 0.4) },
  { count = 11, width = 36, height = 5, limit = random(0.7, 0.9) },
  { count = 15, width = 22, height = 8, limit = random(0.4, 0.6) },
}
for c, chain in ipairs(chains) do
  local x = 2000 * c
  for i = 1, chain.count do
    local hinge = vec(x - chain.width * (i - 1), 0)
    chain[i] = Box { x = hinge.x - chain.width / 2, y = 0, width = chain.width, height = chain.height }
    Pin { a = chain[i], b = chain[i - 1] or hinge, at = hinge, limits = { -chain.limit, chain.limit } }
  end
end

function draw()
  for _, chain in ipairs(chains) do
    local inertia, energy = (chain.width ^ 2 + chain.height ^ 2) / 12, 0
    for _, link in ipairs(chain) do energy = energy + link.speed ^ 2 / 2 + inertia * link.spin ^ 2 / 2 - G * link.y end
    local gain = energy / (G * chain.width * chain.count ^ 2 / 2)
    assert(gain < 0.05, ("%d links gained %.3f of their fall's energy by tick %d"):format(chain.count, gain, world.tick))
  end
  if world.tick < 600 then return end
  print("ok")
  quit()
end
