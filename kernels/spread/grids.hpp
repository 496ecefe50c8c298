// Grids that are not one dense array: with ghost cells, padding, or their axes in another order.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <berth/kernels/neighbors/coordinates.hpp>
#include <berth/kernels/spread/layout.hpp>

namespace berth {
namespace detail::spread {

/// A StridedGrid without its address.
struct GridExtent {
  std::array<std::int64_t, 3> strides{};
  std::int64_t first = 0;
  std::int64_t elements = 0;
  /// The most nodes along each axis, if the grid knows that; else 0.
  std::array<std::int64_t, 3> sides{};
};

/// Throws Error unless each node of `grid` has an element of its own.
Strides checked_strides(GridExtent const& extent, GridLayout const& grid);

}  // namespace detail::spread

/// Refers to a grid whose node `(i, j, k)` is
/// `elements[first + i * strides[0] + j * strides[1] + k * strides[2]]`. A plan reads and writes no
/// other element, and throws Error unless each of its nodes has one of its own.
template <class Value>
class StridedGrid {
 public:
  StridedGrid(std::span<Value> elements, std::array<std::int64_t, 3> const& strides,
              std::int64_t first = 0)
      : StridedGrid(elements.data(), {strides, first, std::ssize(elements)}) {}

  // The rest is not public.
  StridedGrid(Value* elements, detail::spread::GridExtent const& extent)
      : elements_(elements), extent_(extent) {}
  [[nodiscard]] Value* elements() const { return elements_; }
  [[nodiscard]] detail::spread::GridExtent const& extent() const { return extent_; }

 private:
  Value* elements_;
  detail::spread::GridExtent extent_;
};

/// Of a View in any layout, or a part of one. Its index `d` runs along axis `d`, from node 0.
template <detail::neighbors::Strided View>
  requires(static_cast<std::size_t>(View::rank) >= 1 && static_cast<std::size_t>(View::rank) <= 3)
[[nodiscard]] auto strided_grid(View const& view) {
  detail::spread::GridExtent extent{.elements = view.size() > 0 ? 1 : 0, .sides = {1, 1, 1}};
  for (std::size_t d = 0; d < static_cast<std::size_t>(View::rank) && view.size() > 0; ++d) {
    extent.strides.at(d) = static_cast<std::int64_t>(view.stride(d));
    extent.sides.at(d) = static_cast<std::int64_t>(view.extent(d));
    extent.elements += extent.strides.at(d) * (extent.sides.at(d) - 1);
  }
  return StridedGrid<std::remove_pointer_t<decltype(view.data())>>(view.data(), extent);
}

}  // namespace berth
