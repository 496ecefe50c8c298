// The components of a field, each with its own windows and staggering, and the table that a plan
// keeps of those windows.
//
// A point has one place, that of a range of nodes which covers all its windows. So the sort and the
// tiles know of one width only, and each window lies at some offset in that range.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <berth/kernels/spread/values.hpp>
#include <berth/kernels/spread/windows.hpp>

namespace berth {
namespace detail::spread {

/// A Component without its precision.
struct ComponentWindows {
  std::vector<PiecewisePolynomial> windows;  ///< One for all axes, or one for each.
  std::array<bool, 3> staggered{};
};

}  // namespace detail::spread

/// One component of a field: its window along each axis, and where its nodes lie.
template <SpreadReal Real>
class Component {
  using Window = PolynomialWindow<Real>;

 public:
  explicit Component(Window const& all_axes) { add(all_axes); }
  Component(Window const& x, Window const& y) : Component(x) { add(y); }
  Component(Window const& x, Window const& y, Window const& z) : Component(x, y) { add(z); }

  /// The same, with node `j` at `j + 1/2` cells along these axes, which count from 0.
  [[nodiscard]] Component staggered(Integer auto... axes) const {
    Component copy = *this;
    ((copy.windows_.staggered.at(extend::checked<std::size_t>("a staggered axis", axes, 0, 2)) =
          true),
     ...);
    return copy;
  }

  /// Not public.
  [[nodiscard]] detail::spread::ComponentWindows const& windows() const { return windows_; }

 private:
  void add(Window const& window) { windows_.windows.push_back(detail::spread::pieces_of(window)); }

  detail::spread::ComponentWindows windows_;
};

/// The window of a plan with components: those that it spreads, and those that it interpolates.
template <SpreadReal Real, std::size_t Spread, std::size_t Interpolated>
  requires(Spread >= 1 && Spread <= detail::spread::max_components && Interpolated >= 1 &&
           Interpolated <= detail::spread::max_components)
struct Components {
  std::array<Component<Real>, Spread> spread;
  std::array<Component<Real>, Interpolated> interpolated;
};

namespace detail::spread {

template <class Window>
struct ComponentCounts {
  static constexpr bool listed = false;
  static constexpr int spread = 1;
  static constexpr int interpolated = 1;
};

template <class Real, std::size_t Spread, std::size_t Interpolated>
struct ComponentCounts<Components<Real, Spread, Interpolated>> {
  static constexpr bool listed = true;
  static constexpr int spread = Spread;
  static constexpr int interpolated = Interpolated;
};

/// Where a window lies in the range that covers all. It starts `lead` nodes in. If it is `shifted`
/// by half a cell against the range, it starts one further for fractions below 1/2.
struct WindowOffset {
  std::uint8_t lead = 0;
  bool shifted = false;

  // These take `2 * fraction - 1`, the variable of a window that is not shifted.

  template <class Real>
  [[nodiscard]] BERTH_INLINE_FUNCTION int first(Real unshifted) const {
    return lead + (shifted && unshifted < 0 ? 1 : 0);
  }

  /// The variable of the window's polynomials, from -1 to 1.
  template <class Real>
  [[nodiscard]] BERTH_INLINE_FUNCTION Real variable(Real unshifted) const {
    return unshifted - std::copysign(shifted ? Real{1} : Real{0}, unshifted);
  }

  friend bool operator==(WindowOffset, WindowOffset) = default;
};

/// A window along one axis, or its derivative by the fraction.
template <class Real>
struct AxisWindow {
  int width = 0;
  int terms = 1;
  WindowOffset offset{};
  Real coefficients[max_width][max_terms]{};  ///< For each node, from the constant upwards.

  /// Of node `i` of the window.
  [[nodiscard]] BERTH_INLINE_FUNCTION Real weight(int i, Real variable) const {
    Real sum = coefficients[i][terms - 1];
    BERTH_NO_UNROLL
    for (int power = terms - 2; power >= 0; --power) sum = sum * variable + coefficients[i][power];
    return sum;
  }

  friend bool operator==(AxisWindow const&, AxisWindow const&) = default;
};

/// The windows of one output, as indices in a table.
using WindowIds = PerAxis<std::uint8_t>;

inline constexpr int max_low_order = 4;

/// Windows of at most 4 nodes and 4 terms, such as B-splines up to the cubic one, and at most two
/// along an axis. One thread holds all of a point's weights in its registers. A shorter window is
/// padded with zeros.
template <class Real>
struct LowOrderWindows {
  struct Window {
    Real coefficients[max_low_order][max_low_order];
    WindowOffset offset;
    int width;
  };

  int order = 0;  ///< From 2 to 4: the most nodes or terms of any. 0 if they are not of low order.
  int reach = 0;  ///< The nodes from a point's place that they can touch, with their padding.
  bool padded = false;
  PerAxis<FixedArray<Window, 2>> windows{};
  /// For each component, whether it has an axis's second window. The first component has none.
  FixedArray<PerAxis<bool>, max_components> second{};
};

/// The windows of the components that are spread, or of those that are interpolated.
template <class Real>
struct ComponentList {
  std::vector<WindowIds> ids;
  LowOrderWindows<Real> low_order;
};

template <class Real>
struct WindowTable {
  int width = 0;  ///< Of the range that covers all windows.
  /// Whether the range lies half a cell below the point. Then its places are those of the windows
  /// that are not staggered, which are the most.
  bool lowered = false;
  std::vector<AxisWindow<Real>> windows;
  ComponentList<Real> spread;
  ComponentList<Real> interpolated;
  /// For each interpolated component its value, and then its derivative along each axis.
  std::vector<WindowIds> gradient;
};

/// Throws Error if a component does not suit a grid with so many axes.
template <class Real>
WindowTable<Real> tabulate(std::span<ComponentWindows const> spread,
                           std::span<ComponentWindows const> interpolated, int dimensions);

/// Of a window of the user's own type, it has only the width.
template <class Real, class Window>
WindowTable<Real> table_of(Window const& window, int dimensions) {
  if constexpr (ComponentCounts<Window>::listed) {
    std::vector<ComponentWindows> all;
    all.reserve(window.spread.size() + window.interpolated.size());
    for (auto const& each : window.spread) all.push_back(each.windows());
    for (auto const& each : window.interpolated) all.push_back(each.windows());
    return tabulate<Real>(std::span(all).first(window.spread.size()),
                          std::span(all).last(window.interpolated.size()), dimensions);
  } else if constexpr (std::same_as<Window, PolynomialWindow<Real>>) {
    std::array const only{Component(window).windows()};
    return tabulate<Real>(only, only, dimensions);
  } else {
    WindowTable<Real> table;
    table.width = checked_width(window.width());
    return table;
  }
}

}  // namespace detail::spread
}  // namespace berth
