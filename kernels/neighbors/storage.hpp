// The memory that a tree and a cell list both use: the sorted points, and room for sorting them.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/kernels/neighbors/primitives.hpp>
#include <berth/kernels/reserve.hpp>
#include <berth/kernels/sort.hpp>

namespace berth::detail::neighbors {

using Sorting = radix_sort::Sorting<std::uint32_t>;

template <class Space>
class Workspace {
 public:
  explicit Workspace(Space const& space) : words_(space, 0), sort_storage_(space, 0) {}

  /// Two unset arrays of `size` keys, and two of indices.
  Sorting prepare(int size, int key_bits) {
    auto const count = static_cast<std::size_t>(size);
    std::size_t const stride = extend::round_up(count, std::size_t{64});
    buffers::grow(words_, 4 * stride);
    auto const pairs = [&](std::size_t nth) {
      int* const first = words_.data() + 2 * nth * stride;
      return radix_sort::Pairs<std::uint32_t>{reinterpret_cast<std::uint32_t*>(first),
                                              first + stride};
    };
    return {pairs(0), pairs(1), count, key_bits, true};
  }

  void sort(Steps<Space> const& steps, Sorting& sorting) {
    extend::launch_unplanned("berth::bvh::sort", steps.space, [&] {
      radix_sort::sort_by_key(steps.space, sorting, sort_storage_, steps.threads());
    });
  }

  [[nodiscard]] std::size_t size_bytes() const {
    return words_.size_bytes() + sort_storage_.size_bytes();
  }

 private:
  Buffer<int, Space> words_;
  Buffer<std::byte, Space> sort_storage_;
};

/// Copies the points in the given order.
template <class Real>
struct StorePoints {
  Primitives<Real> primitives;
  int const* order;  ///< Null to keep the order that the stored points have.
  StoredPoint<Real>* points;

  BERTH_INLINE_FUNCTION void operator()(int i) const {
    points[i] = primitives.stored(order != nullptr ? order[i] : static_cast<int>(points[i].index));
  }
};

template <class Real>
struct WriteOrder {
  StoredPoint<Real> const* points;
  int* order;

  BERTH_INLINE_FUNCTION void operator()(int i) const {
    order[i] = static_cast<int>(points[i].index);
  }
};

/// What the primitives have besides a position, in the index's order. Either may be null.
template <class Real>
struct Extents {
  Real* reaches = nullptr;  ///< The `squared_reach` of each radius.
  BoundingBox<Real>* boxes = nullptr;
};

template <class Real>
struct StoreExtents {
  Primitives<Real> primitives;
  StoredPoint<Real> const* points;
  Extents<Real> extents;

  BERTH_INLINE_FUNCTION void operator()(int i) const {
    auto const index = points[i].index;
    if (extents.reaches != nullptr) extents.reaches[i] = squared_reach(primitives.radii[index]);
    if (extents.boxes != nullptr) extents.boxes[i] = primitives.boxes[index];
  }
};

}  // namespace berth::detail::neighbors
