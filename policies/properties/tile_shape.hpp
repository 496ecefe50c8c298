#pragma once

#include <array>
#include <string_view>

#include <berth/core/request.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// The cells of a spreading tile along each axis, x first: `TileShape{16, 16}`. Axes that it
/// leaves out are Berth's choice.
class TileShape : public detail::ForSpreading {
 public:
  using category = TileShape;
  static constexpr std::string_view name = "TileShape";

  constexpr TileShape() = default;

  /// Throws Error unless all are positive.
  template <Integer... Cells>
    requires(sizeof...(Cells) >= 1 && sizeof...(Cells) <= 3)
  constexpr explicit TileShape(Cells... cells)
      : cells_{detail::checked("a TileShape's cells along an axis", cells, 1)...} {}

  /// 0 for an axis that was left out.
  [[nodiscard]] constexpr std::array<int, 3> value() const { return cells_; }

  constexpr void apply(LaunchRequest& request) const { request.spread.tile = cells_; }

 private:
  std::array<int, 3> cells_{};
};

}  // namespace berth
