// What an index is built over, and how the steps of a build are launched.
#pragma once

#include <berth/kernels/neighbors/coordinates.hpp>
#include <berth/kernels/neighbors/periods.hpp>

namespace berth::detail::neighbors {

/// Points, perhaps each with a radius; or boxes, which are sorted by their centres.
template <class Real>
struct Primitives {
  int size = 0;
  PointCoordinates<Real> points{};
  Real const* radii = nullptr;
  BoundingBox<Real> const* boxes = nullptr;
  Periods<Real> periods{};

  [[nodiscard]] BERTH_INLINE_FUNCTION bool is_valid(int i) const {
    if (boxes == nullptr) return has_coordinates_up_to(points[i], max_coordinate<Real>);
    auto const [lower, upper] = boxes[i];
    return has_coordinates_up_to(lower, max_coordinate<Real>) &&
           has_coordinates_up_to(upper, max_coordinate<Real>) && lower.x <= upper.x &&
           lower.y <= upper.y && lower.z <= upper.z;
  }

  /// Where it is sorted. One that is not valid, as a query may be, goes to the origin.
  [[nodiscard]] BERTH_INLINE_FUNCTION Point<Real> position(int i) const {
    if (boxes == nullptr) {
      Point<Real> const point = points[i];
      return periods.wrap(has_coordinates_up_to(point, max_coordinate<Real>) ? point
                                                                             : Point<Real>{});
    }
    if (!is_valid(i)) return {};
    auto const [lower, upper] = boxes[i];
    return {(lower.x + upper.x) / 2, (lower.y + upper.y) / 2, (lower.z + upper.z) / 2};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION StoredPoint<Real> stored(int i) const {
    return {position(i), i};
  }

  /// The `nth` of `count` different primitives, one from each of `count` equal parts. Its place in
  /// its part is scrambled, so that a pattern in the input cannot hide from the sample.
  [[nodiscard]] BERTH_INLINE_FUNCTION int sampled(int nth, int count) const {
    std::uint32_t scrambled = static_cast<std::uint32_t>(nth + 1) * 0x9E37'79B1U;
    scrambled = (scrambled ^ scrambled >> 15) * 0x85EB'CA6BU;
    return static_cast<int>(std::int64_t{nth} * size / count +
                            (scrambled >> 7) % static_cast<std::uint32_t>(size / count));
  }
};

/// The space that a build runs on, with the settings that its policy asks for.
template <class Space>
struct Steps {
  Space space;
  LaunchRequest request{};

  [[nodiscard]] auto over(int size) const {
    return prefer(RangePolicy(space, 0, size), extend::SameSettings(request));
  }

  [[nodiscard]] ThreadCount threads() const {
    return request.thread_count > 0 ? ThreadCount(request.thread_count) : ThreadCount();
  }
};

}  // namespace berth::detail::neighbors
