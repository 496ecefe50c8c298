#pragma once

#include <array>
#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// How points are added into a grid, or values into the target of a scatter. The comments here are
/// for spreading; docs/properties.md has the table for both.
class SpreadMethod : public detail::ForAdding {
 public:
  using category = SpreadMethod;
  static constexpr std::string_view name = "SpreadMethod";

  static SpreadMethod const Auto;          ///< Chosen once the points are known. The default.
  static SpreadMethod const Atomic;        ///< Points in input order, straight into the grid.
  static SpreadMethod const SortedAtomic;  ///< The same, sorted by tile.
  static SpreadMethod const Subproblem;    ///< Into a tile in scratch memory, then into the grid.
  static SpreadMethod const OutputDriven;  ///< Threads own a tile's cells, in registers.
  static SpreadMethod const BlockGather;   ///< Each tile collects its points. No atomics at all.
  static SpreadMethod const Measure;       ///< The fastest, as timed when the points are set.

  constexpr SpreadMethod() = default;

  constexpr void apply(LaunchRequest& request) const {
    if (method_ == detail::Method::measure) {
      request.learning = detail::Learning::all;
    } else {
      request.spread.method = method_;
    }
  }

  friend constexpr bool operator==(SpreadMethod a, SpreadMethod b) {
    return a.method_ == b.method_;
  }

  // To and from the values in a request and in a ScatterPlan, whose type has no public name.
  friend constexpr bool operator==(SpreadMethod a, detail::Method b) { return a.method_ == b; }
  constexpr explicit SpreadMethod(detail::Method method) : method_(method) {}
  [[nodiscard]] constexpr detail::Method value() const { return method_; }

 private:
  detail::Method method_ = detail::Method::automatic;
};

inline constexpr SpreadMethod SpreadMethod::Auto{detail::Method::automatic};
inline constexpr SpreadMethod SpreadMethod::Atomic{detail::Method::atomic};
inline constexpr SpreadMethod SpreadMethod::SortedAtomic{detail::Method::sorted_atomic};
inline constexpr SpreadMethod SpreadMethod::Subproblem{detail::Method::subproblem};
inline constexpr SpreadMethod SpreadMethod::OutputDriven{detail::Method::output_driven};
inline constexpr SpreadMethod SpreadMethod::BlockGather{detail::Method::block_gather};
inline constexpr SpreadMethod SpreadMethod::Measure{detail::Method::measure};

/// All methods but Auto and Measure. They are the candidates for tuning.
inline constexpr std::array spread_methods{SpreadMethod::Atomic, SpreadMethod::SortedAtomic,
                                           SpreadMethod::Subproblem, SpreadMethod::OutputDriven,
                                           SpreadMethod::BlockGather};

constexpr std::string_view to_string(SpreadMethod method) {
  return detail::name_of(method.value());
}

}  // namespace berth
