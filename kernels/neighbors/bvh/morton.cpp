#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <berth/kernels/neighbors/bvh/morton.hpp>

namespace berth::detail::neighbors {
namespace {

constexpr int max_code_bits = 32;
constexpr int max_axis_bits = 30;

/// A hundred cells for each point or more, in whole passes of a GPU's radix sort.
int code_bits_for(int points) {
  auto const needed = static_cast<int>(std::bit_width(static_cast<unsigned>(points))) + 7;
  return std::min(extend::round_up(needed, 8), max_code_bits);
}

/// Sets the moves that take the bits of a cell's number to the bits of `places`, in order.
template <class Real>
void route_bits(std::uint32_t places, MortonAxis<Real>& axis) {
  for (int bit = 0; places != 0; ++bit, places &= places - 1) {
    int const distance = std::countr_zero(places) - bit;
    int at = bit;
    for (int stage = 0; stage < MortonAxis<Real>::stages; ++stage) {
      if (int const step = 16 >> stage; (distance & step) != 0) {
        axis.moves[stage] |= std::uint32_t{1} << at;
        at += step;
      }
    }
  }
}

}  // namespace

template <class Real>
MortonFrame<Real> frame_around(Sample<Real> const& sample) {
  Bounds<Real> const& bounds = sample.summary.bounds;
  // With a shorter side, the cells per unit would overflow.
  double const side = std::max(double{bounds.longest_side()},
                               std::ldexp(double{std::numeric_limits<Real>::min()}, max_axis_bits));
  MortonFrame<Real> frame{.x = {}, .y = {}, .z = {}, .bits = code_bits_for(sample.population)};
  std::array const axes{&frame.x, &frame.y, &frame.z};
  std::array<std::uint32_t, 3> places{};

  // A cube is halved again and again. An axis gets a bit from the level on at which a cut falls
  // within the points' extent along it.
  int left = frame.bits;
  for (int level = 1; level <= max_axis_bits && left > 0; ++level) {
    double const cell = std::ldexp(side, -level);
    for (std::size_t a = 0; a < axes.size() && left > 0; ++a) {
      MortonAxis<Real>& axis = *axes.at(a);
      axis.lower = along(bounds.lower, static_cast<int>(a));
      if (double{along(bounds.upper, static_cast<int>(a)) - axis.lower} <= cell) continue;
      axis.cells_per_unit = static_cast<Real>(1 / cell);
      axis.last_cell = 2 * axis.last_cell + 1;
      places.at(a) |= std::uint32_t{1} << --left;
    }
  }
  for (std::size_t a = 0; a < axes.size(); ++a) route_bits(places.at(a), *axes.at(a));
  return frame;
}

template <class Real>
bool has_crowded_code(MortonFrame<Real> const& frame, Sample<Real> const& sample) {
  // One team sorts the points of a code. Up to this many, that takes less than finding splitters.
  constexpr std::int64_t most_points = 4096;
  constexpr int least_evidence = 4;
  sample.counter.reset(sample.points.size());
  int most = 0;
  for (auto const& point : sample.points)
    most = std::max(most, sample.counter.add(frame.code(point)));
  return most >= least_evidence &&
         std::int64_t{most} * sample.population > most_points * std::ssize(sample.points);
}

template MortonFrame<float> frame_around(Sample<float> const&);
template MortonFrame<double> frame_around(Sample<double> const&);
template bool has_crowded_code(MortonFrame<float> const&, Sample<float> const&);
template bool has_crowded_code(MortonFrame<double> const&, Sample<double> const&);

}  // namespace berth::detail::neighbors
