// The work of scenes/dam.lua in LiquidFun. It takes the particle iterations, the pressure strength and whether the water fills
// its tank. It prints the milliseconds of a tick, and by how many percent the drops' mean height has fallen.
#include <box2d/box2d.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

int main(int, char** arguments) {
  const float metre = 30, width = 1000 / metre, height = 500 / metre, spacing = 5 / metre;
  const int ticks = 400, iterations = atoi(arguments[1]);
  const float tank = atoi(arguments[3]) ? width : 2 * width;
  b2World world(b2Vec2(0, -0.4f * 3600 / metre));
  b2BodyDef still;
  b2Body* ground = world.CreateBody(&still);
  b2PolygonShape box;
  for (b2Vec2 centre : {b2Vec2(-100, 0), b2Vec2(tank + 100, 0), b2Vec2(0, -100)}) {
    box.SetAsBox(100, 100, centre, 0);
    ground->CreateFixture(&box, 0);
  }
  b2ParticleSystemDef settings;
  settings.radius = spacing / b2_particleStride / 2;
  settings.pressureStrength = atof(arguments[2]);
  b2ParticleSystem* water = world.CreateParticleSystem(&settings);
  for (int index = 0; index < 20000; index++) {
    b2ParticleDef drop;
    drop.position.Set((index % 200 + 0.5f) * spacing, (index / 200 + 0.5f) * spacing);
    water->CreateParticle(drop);
  }
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; tick++) world.Step(1 / 60.0f, 8, 3, iterations);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  double sum = 0;
  for (int index = 0; index < 20000; index++) sum += water->GetPositionBuffer()[index].y;
  printf("%.1f %.2f\n", time.count() / ticks, 100 * (1 - sum / 20000 / (height / 2)));
}
