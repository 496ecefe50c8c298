// Orders points along a Morton curve.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <berth/extend.hpp>
#include <berth/kernels/bvh/distance.hpp>
#include <berth/kernels/sort.hpp>

namespace berth::detail::bvh {

/// The cube that the curve fills, with 2^21 cells a side. Points outside it take the nearest cell.
template <class Real>
struct MortonFrame {
  static constexpr Real last_cell = (1 << 21) - 1;

  Point<Real> origin{};
  Real side = 0;
  Real cells_per_unit = 0;

  /// The cube at the box's lower corner that holds the box.
  static MortonFrame around(Bounds<Real> const& box) {
    // With a shorter side, `cells_per_unit` would overflow.
    Real const length = std::max(box.longest_side(), last_cell * std::numeric_limits<Real>::min());
    return {box.lower, length, last_cell / length};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint64_t code(Point<Real> const& point) const {
    if (!can_search_around(point)) return 0;
    return spread(point.x - origin.x) << 2 | spread(point.y - origin.y) << 1 |
           spread(point.z - origin.z);
  }

  /// The cell's number, with two zeros between its bits.
  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint64_t spread(Real offset) const {
    Real const inside = smaller(larger(offset, Real{0}), side);
    std::uint64_t bits = static_cast<std::uint32_t>(extend::opaque(inside) * cells_per_unit);
    bits = (bits | bits << 32) & 0x001F'0000'0000'FFFF;
    bits = (bits | bits << 16) & 0x001F'0000'FF00'00FF;
    bits = (bits | bits << 8) & 0x100F'00F0'0F00'F00F;
    bits = (bits | bits << 4) & 0x10C3'0C30'C30C'30C3;
    return (bits | bits << 2) & 0x1249'2492'4924'9249;
  }
};

/// What one piece of the input holds.
template <class Real>
struct Survey {
  Bounds<Real> bounds;
  Point<Real> sample{};
  IndexBeside<Real> first_bad = std::numeric_limits<int>::max();
};

template <class Real>
struct SurveyPiece {
  Point<Real> const* points;
  std::int64_t size;
  std::int64_t pieces;
  bool interleaved;  ///< Whether pieces are strided, so that a GPU's loads coalesce.
  Survey<Real>* surveys;

  BERTH_FUNCTION void operator()(std::int64_t piece) const {
    std::int64_t const begin = piece * size / pieces;
    std::int64_t const end = interleaved ? size : (piece + 1) * size / pieces;
    Survey<Real> survey{.bounds = {}, .sample = points[begin]};
    for (auto i = interleaved ? piece : begin; i < end; i += interleaved ? pieces : 1) {
      Point<Real> const point = points[i];
      if (!has_coordinates_up_to(point, max_coordinate<Real>)) {
        survey.first_bad = static_cast<int>(i);
        break;
      }
      survey.bounds.include(point);
    }
    surveys[piece] = survey;
  }
};

/// Cuts `all` down to the surroundings of most samples. One outlier, such as a scanner's "no
/// value", would otherwise put all others into one cell, and make every search visit them all.
template <class Real>
Bounds<Real> without_outliers(Bounds<Real> const& all, std::vector<Survey<Real>> const& surveys) {
  constexpr Real margin_in_sides = 512;  // Leaves most points a thousand cells a side.
  constexpr std::size_t most_samples = 1000;
  Bounds<Real> bulk;
  std::size_t const step = surveys.size() / most_samples + 1;
  std::vector<Real> values(surveys.size() / step);
  auto const outer = std::ssize(values) / 20;
  for (auto const axis : {&Point<Real>::x, &Point<Real>::y, &Point<Real>::z}) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = surveys[i * step].sample.*axis;
    std::ranges::nth_element(values, values.begin() + outer);
    bulk.lower.*axis = values.begin()[outer];
    std::ranges::nth_element(values, values.end() - 1 - outer);
    bulk.upper.*axis = values.end()[-1 - outer];
  }
  Real const margin = margin_in_sides * bulk.longest_side();
  if (margin == 0) return all;
  return {all.clamp({bulk.lower.x - margin, bulk.lower.y - margin, bulk.lower.z - margin}),
          all.clamp({bulk.upper.x + margin, bulk.upper.y + margin, bulk.upper.z + margin})};
}

/// Throws Error, naming the first such point, if a coordinate is not finite or is too large.
template <class Space, class Real>
MortonFrame<Real> frame_around(Space const& space, std::span<Point<Real> const> points) {
  if (points.empty()) return {};
  auto const size = static_cast<std::int64_t>(points.size());
  std::int64_t const pieces = std::min<std::int64_t>(size, 16'384);
  Buffer<Survey<Real>, Space> found(space, pieces, Uninitialized{});
  parallel_for(
      "berth::bvh::survey", RangePolicy(space, 0, pieces),
      SurveyPiece<Real>{points.data(), size, pieces, GpuExecutionSpace<Space>, found.data()});

  auto const surveys = found.to_host();
  Survey<Real> all;
  for (auto const& survey : surveys) {
    all.bounds.include(survey.bounds);
    all.first_bad = std::min(all.first_bad, survey.first_bad);
  }
  if (all.first_bad < size) {
    throw Error("the point with index " + std::to_string(all.first_bad) +
                " has a coordinate that is NaN, infinite, or beyond " +
                (sizeof(Real) == 4 ? "1e18" : "1e150"));
  }
  return MortonFrame<Real>::around(without_outliers(all.bounds, surveys));
}

template <class Real>
struct AssignCodes {
  MortonFrame<Real> frame;
  Point<Real> const* points;
  std::uint64_t* codes;
  int* indices;

  BERTH_FUNCTION void operator()(int i) const {
    codes[i] = frame.code(points[i]);
    indices[i] = i;
  }
};

/// Indices with their codes.
template <class Space>
struct Keyed {
  Buffer<std::uint64_t, Space> keys;
  Buffer<int, Space> indices;

  Keyed(Space const& space, std::size_t size)
      : keys(space, size, Uninitialized{}), indices(space, size, Uninitialized{}) {}

  radix_sort::Pairs<std::uint64_t> pairs() { return {keys.data(), indices.data()}; }
};

/// The points' indices and codes, sorted by code.
template <class Space, class Real>
Keyed<Space> sort_along_curve(Space const& space, MortonFrame<Real> const& frame,
                              std::span<Point<Real> const> points) {
  Keyed<Space> sorted(space, points.size());
  if (points.empty()) return sorted;
  parallel_for("berth::bvh::codes", RangePolicy(space, 0, static_cast<int>(points.size())),
               AssignCodes<Real>{frame, points.data(), sorted.keys.data(), sorted.indices.data()});
  constexpr int code_bits = 63;
  Keyed<Space> spare(space, points.size());
  radix_sort::Sorting<std::uint64_t> sorting{sorted.pairs(), spare.pairs(), points.size(),
                                             code_bits};
  Buffer<std::byte, Space> storage(space, 0);
  extend::launch_unplanned("berth::bvh::sort", space,
                           [&] { radix_sort::sort_by_key(space, sorting, storage); });
  space.fence();
  if (sorting.items.keys != sorted.keys.data()) std::swap(sorted, spare);
  return sorted;
}

}  // namespace berth::detail::bvh
