#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include <berth/kernels/neighbors/cell_list/layout.hpp>

namespace berth::detail::neighbors {
namespace {

using PerAxis = std::array<double, 3>;

double product(PerAxis const& values) {
  return values[0] * values[1] * values[2];
}

template <class Real>
CellAxis<Real> make_axis(Bounds<Real> const& bounds, int index, double side) {
  auto const limit =
      static_cast<Real>(std::min(std::ldexp(side, 61), double{max_coordinate<Real>}));
  CellAxis<Real> axis{.lower = std::clamp(along(bounds.lower, index), -limit, limit),
                      .upper = std::clamp(along(bounds.upper, index), -limit, limit),
                      .cells_per_unit = static_cast<Real>(1 / side)};
  axis.first_cell = static_cast<std::int64_t>(axis.cell(axis.lower));
  return axis;
}

template <class Real>
double cells_along(CellAxis<Real> const& axis) {
  return static_cast<double>(axis.cell(axis.upper) + 1);
}

/// The slots that an axis needs so that its cells seldom share one. That is all its cells, unless
/// most points lie in a few layers, as in a plane with strays, or in two planes far apart.
template <class Real>
double slots_needed(Sample<Real> const& sample, CellAxis<Real> const& axis, int index) {
  std::array<std::uint64_t, 128> memory{};
  std::span const cells(memory.data(), std::min(memory.size(), sample.points.size()));
  sample.counter.reset(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = axis.cell(along(sample.points[i * sample.points.size() / cells.size()], index));
    sample.counter.add(cells[i]);
  }
  // Three quarters of the points share their layer with at least so many others.
  for (auto& cell : cells) cell = static_cast<std::uint64_t>(sample.counter.count(cell) - 1);
  auto const quartile = cells.begin() + std::ssize(cells) / 4;
  std::ranges::nth_element(cells, quartile);
  if (*quartile == 0) return cells_along(axis);
  double const layers = static_cast<double>(cells.size() - 1) / static_cast<double>(*quartile);
  return std::min(cells_along(axis), std::round(layers) + 2);
}

/// Cuts the largest down to one size, so that the product is at most `most`.
PerAxis share_out(PerAxis needed, double most) {
  PerAxis sorted = needed;
  std::ranges::sort(sorted);
  double const cap =
      std::max({std::cbrt(most), std::sqrt(most / sorted[0]), most / sorted[0] / sorted[1]});
  for (double& each : needed) each = std::floor(std::min(each, cap));
  return needed;
}

/// With a common divisor, the cells along a diagonal would come round to the same few slots.
template <class Real>
void make_coprime(std::array<CellAxis<Real>*, 3> const& axes) {
  int earlier = 1;
  for (CellAxis<Real>* const axis : axes) {
    if (axis->slots >= cells_along(*axis)) continue;
    // Where floating-point numbers are further apart than cells, they are so by powers of two.
    while (std::gcd(axis->slots, earlier) > 1 || axis->slots % 2 == 0) --axis->slots;
    earlier *= axis->slots;
  }
}

/// A key that differs for different points, bar a rare accident.
std::uint64_t key_of(double x, double y, double z) {
  auto const bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  return bits(x) ^ std::rotl(bits(y), 21) * 3 ^ std::rotl(bits(z), 42) * 5;
}

template <class Real>
SlotCrowding estimate_crowding(Sample<Real> const& sample, CellGrid<Real> const& grid,
                               bool aliases) {
  int most = 0;
  auto const others_with_same = [&](auto const& key) {
    sample.counter.reset(sample.points.size());
    double pairs = 0;
    for (auto const& point : sample.points) {
      int const earlier = sample.counter.add(key(point));
      pairs += earlier;
      most = std::max(most, earlier + 1);
    }
    auto const size = static_cast<double>(sample.points.size());
    return 2 * pairs * sample.population / (size * size);
  };
  std::size_t ascents = 0;
  int previous = 0;
  double const in_slot = others_with_same([&](Point<Real> const& point) {
    int const slot = grid.slot_of(point);
    ascents += slot >= std::exchange(previous, slot) ? 1U : 0U;
    return static_cast<std::uint64_t>(slot);
  });
  // Unlike the grid's, these cells are not clamped.
  auto const cell_of = [per_unit = double{grid.x.cells_per_unit}](Point<Real> const& point) {
    auto const layer = [&](Real x) { return std::floor(double{x} * per_unit); };
    return key_of(layer(point.x), layer(point.y), layer(point.z));
  };
  auto const place_of = [](Point<Real> const& point) {
    return key_of(double{point.x}, double{point.y}, double{point.z});
  };
  double const in_cell = aliases && in_slot > 0 ? others_with_same(cell_of) : in_slot;
  bool const has_heap = most >= 3;
  return {.own_cell = in_cell,
          .other_cells = std::max(in_slot - in_cell, 0.0),
          .same_place = has_heap ? others_with_same(place_of) : 0,
          .has_heap = has_heap,
          .presorted = 4 * ascents > 3 * sample.points.size()};
}

}  // namespace

int max_slots(int points) {
  // A table that fits a cache is cheap, and spares sparse points the sharing of slots.
  constexpr int cached = 1 << 21;
  return std::min(std::max(points, 16 * std::clamp(points, 64, cached / 16)), 1 << 30);
}

template <class Real>
CellLayout<Real> lay_out_cells(Sample<Real> const& sample, double side) {
  // A little more than the radius, so that a search seldom touches a fourth layer by rounding.
  side = std::clamp(side * 1.0001, 16 * double{least_distance<Real>},
                    4 * double{max_coordinate<Real>});
  Bounds<Real> const& bounds = sample.summary.bounds;
  CellGrid<Real> grid{make_axis(bounds, 0, side), make_axis(bounds, 1, side),
                      make_axis(bounds, 2, side), static_cast<Real>(side)};
  double const most = max_slots(sample.population);
  PerAxis slots{cells_along(grid.x), cells_along(grid.y), cells_along(grid.z)};
  bool const wraps = product(slots) > most;
  if (wraps) {
    slots = share_out({slots_needed(sample, grid.x, 0), slots_needed(sample, grid.y, 1),
                       slots_needed(sample, grid.z, 2)},
                      most);
  }
  grid.x.slots = static_cast<int>(slots[0]);
  grid.y.slots = static_cast<int>(slots[1]);
  grid.z.slots = static_cast<int>(slots[2]);
  if (wraps) make_coprime<Real>({&grid.x, &grid.y, &grid.z});
  // All points beyond the coordinates that an axis clamps to share its outermost cells.
  bool const clamps = Point<Real>{grid.x.lower, grid.y.lower, grid.z.lower} != bounds.lower ||
                      Point<Real>{grid.x.upper, grid.y.upper, grid.z.upper} != bounds.upper;
  return {grid, wraps || clamps, estimate_crowding(sample, grid, wraps || clamps)};
}

template <class Real>
double side_holding(Sample<Real> const& sample, int count) {
  Point<Real> const extent = bulk_of(sample).diagonal();
  PerAxis sides{double{extent.x}, double{extent.y}, double{extent.z}};
  std::ranges::sort(sides, std::greater{});
  // The points may fill a line, a plane or a volume. The roots come first, against overflow.
  double const share = static_cast<double>(count) / sample.population;
  return std::max({share * sides[0], std::sqrt(share * sides[0]) * std::sqrt(sides[1]),
                   std::cbrt(share * sides[0]) * std::cbrt(sides[1]) * std::cbrt(sides[2])});
}

template CellLayout<float> lay_out_cells(Sample<float> const&, double);
template CellLayout<double> lay_out_cells(Sample<double> const&, double);
template double side_holding(Sample<float> const&, int);
template double side_holding(Sample<double> const&, int);

}  // namespace berth::detail::neighbors
