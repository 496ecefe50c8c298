#include "points/generate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include <berth/core/error.hpp>

namespace berth::apps {

Cloud generate_points(std::size_t count, Distribution distribution, std::uint64_t seed) {
  constexpr std::size_t clumps = 2000;
  constexpr double sigma = 0.004;

  // The standard fixes the engine's numbers, but not those of its distributions.
  std::mt19937_64 engine(seed);
  auto const unit = [&] { return static_cast<double>(engine() >> 11) * 0x1p-53; };
  auto const anywhere = [&] { return Point<double>{unit(), unit(), unit()}; };
  auto const near = [&](double centre) {
    double const length = std::sqrt(-2 * std::log(1 - unit()));
    return centre + sigma * length * std::cos(2 * std::numbers::pi * unit());
  };

  Cloud centres(clumps);
  std::ranges::generate(centres, anywhere);
  Cloud points(count);
  std::ranges::generate(points, [&] {
    if (distribution == Distribution::uniform || unit() < 0.5) return anywhere();
    auto const& centre = centres[engine() % clumps];
    return Point<double>{near(centre.x), near(centre.y), near(centre.z)};
  });
  return points;
}

std::vector<Point<float>> to_float(Cloud const& points) {
  std::vector<Point<float>> narrow(points.size());
  std::ranges::transform(points, narrow.begin(), [](Point<double> const& point) {
    return Point<float>{static_cast<float>(point.x), static_cast<float>(point.y),
                        static_cast<float>(point.z)};
  });
  // A tree refuses points that are merely too close, but it would take these for duplicates.
  auto const differ = std::ranges::not_equal_to{};
  if (std::ranges::adjacent_find(narrow, differ) == narrow.end() &&
      std::ranges::adjacent_find(points, differ) != points.end()) {
    throw Error("the points lie too close together for float, which rounds them all to one");
  }
  return narrow;
}

}  // namespace berth::apps
