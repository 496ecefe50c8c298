// Synthetic point sets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <berth/kernels/neighbors/geometry.hpp>

namespace berth::apps {

using Cloud = std::vector<Point<double>>;

enum class Distribution : std::uint8_t {
  uniform,   ///< In the unit cube.
  clustered  ///< Half uniform, half in 2,000 Gaussian clumps with a sigma of 0.004.
};

/// Points in random order. A seed gives the same ones with every standard library.
Cloud generate_points(std::size_t count, Distribution distribution, std::uint64_t seed);

/// Throws Error if different points all round to one.
std::vector<Point<float>> to_float(Cloud const& points);

}  // namespace berth::apps
