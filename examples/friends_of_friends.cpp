// Follows 64 clumps of particles as they drift through a periodic box, and finds them anew at each
// step by friends-of-friends clustering. The clumps that straddle the box's faces stay whole.

#include <iostream>
#include <random>
#include <set>
#include <vector>

#include <berth/neighbors.hpp>

namespace {

struct Particle {
  float position[3];
  float velocity[3];
};

std::vector<Particle> make_clumps() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> scatter(-0.02F, 0.02F);
  auto const near = [&](int layer) {
    return 0.25F * static_cast<float>(layer % 4) + scatter(random);
  };
  std::vector<Particle> particles;
  particles.reserve(64'000);
  for (int i = 0; i < 64'000; ++i) {
    particles.push_back({{near(i), near(i / 4), near(i / 16)}, {0.37F, -0.11F, 0.25F}});
  }
  return particles;
}

}  // namespace

int main() try {
  berth::DefaultSpace const space;
  berth::Buffer particles(space, make_clumps());
  berth::Buffer<int> labels(space, particles.size());
  berth::RangePolicy const all(space, 0, static_cast<int>(particles.size()));

  constexpr float linking_length = 0.012F;
  berth::Period const unit{0, 1};
  auto const positions = berth::coordinates_of(particles, &Particle::position);
  auto index = berth::build_index(
      berth::SearchPolicy(space, {.radius = linking_length}, berth::PeriodicBox{unit, unit, unit}),
      positions);
  std::cout << berth::explain(index);

  for (int step = 0; step < 3; ++step) {
    Particle* const moving = particles.data();
    berth::parallel_for(
        "drift", all, BERTH_LAMBDA(int i) {
          // The index takes positions outside the box for their images inside.
          for (int axis = 0; axis < 3; ++axis) moving[i].position[axis] += moving[i].velocity[axis];
        });
    index.rebuild(positions);
    berth::find_clusters(all, index, linking_length, labels.span());

    auto const found = labels.to_host();
    std::cout << "step " << step << ": " << std::set(found.begin(), found.end()).size()
              << " clusters\n";
  }
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
