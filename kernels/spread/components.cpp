#include <algorithm>

#include <berth/kernels/spread/components.hpp>

namespace berth::detail::spread {
namespace {

PiecewisePolynomial const& window_along(ComponentWindows const& component, int d) {
  return component.windows.at(component.windows.size() == 1 ? 0 : static_cast<std::size_t>(d));
}

int stagger_along(ComponentWindows const& component, int d) {
  return component.staggered.at(static_cast<std::size_t>(d)) ? 1 : 0;
}

/// The nodes that a component needs in the range that covers all windows.
int checked_reach(ComponentWindows const& component, int dimensions) {
  if (std::ssize(component.windows) > 1 && std::ssize(component.windows) != dimensions) {
    extend::fail("a component has windows for ", component.windows.size(),
                 " axes, but the grid has ", dimensions);
  }
  int reach = 0;
  for (int d = 0; d < 3; ++d) {
    if (d < dimensions) {
      reach = std::max(reach, window_along(component, d).width + stagger_along(component, d));
    } else if (stagger_along(component, d) > 0) {
      extend::fail("a component is staggered along axis ", d, ", but the grid's last axis is ",
                   dimensions - 1);
    }
  }
  if (reach > max_width) {
    extend::fail("a staggered window's width must be at most ", max_width - 1, ", but is ",
                 max_width);
  }
  return reach;
}

template <class Real>
AxisWindow<Real> placed_in(WindowTable<Real> const& table, PiecewisePolynomial const& pieces,
                           int stagger) {
  int const half_cells = table.width - pieces.width - stagger + (table.lowered ? 1 : 0);
  AxisWindow<Real> window{
      .width = pieces.width,
      .offset = {static_cast<std::uint8_t>(half_cells / 2), half_cells % 2 == 1}};
  for (int i = 0; i < pieces.width; ++i) {
    auto const& piece = pieces.coefficients.at(static_cast<std::size_t>(i));
    for (int power = 0; power < pieces.terms; ++power) {
      auto const coefficient = static_cast<Real>(piece.at(static_cast<std::size_t>(power)));
      window.coefficients[i][power] = coefficient;
      if (coefficient != 0) window.terms = std::max(window.terms, power + 1);
    }
  }
  return window;
}

/// The polynomials' variable changes twice as fast as the fraction.
template <class Real>
AxisWindow<Real> derivative_of(AxisWindow<Real> const& window) {
  AxisWindow<Real> derivative{window.width, std::max(window.terms - 1, 1), window.offset};
  for (int i = 0; i < window.width; ++i) {
    for (int power = 1; power < window.terms; ++power) {
      derivative.coefficients[i][power - 1] =
          static_cast<Real>(2 * power) * window.coefficients[i][power];
    }
  }
  return derivative;
}

/// Adds the window to the table unless it is there.
template <class Real>
std::uint8_t id_of(AxisWindow<Real> const& window, WindowTable<Real>& table) {
  auto const id = std::ranges::find(table.windows, window) - table.windows.begin();
  if (id == std::ssize(table.windows)) table.windows.push_back(window);
  return static_cast<std::uint8_t>(id);
}

template <class Real>
LowOrderWindows<Real> as_low_order(WindowTable<Real> const& table, std::span<WindowIds const> all,
                                   int dimensions) {
  LowOrderWindows<Real> low{.order = 2};
  int narrowest = max_low_order;
  int last_start = 0;
  for (int d = 0; d < dimensions; ++d) {
    std::array<std::uint8_t, 2> ids{all[0][d], all[0][d]};
    for (int c = 0; c < std::ssize(all); ++c) {
      std::uint8_t const id = all[static_cast<std::size_t>(c)][d];
      if (id == ids[0]) continue;
      if (ids[1] != ids[0] && ids[1] != id) return {};
      ids[1] = id;
      low.second[c][d] = true;
    }
    for (int which = 0; which < 2; ++which) {
      AxisWindow<Real> const& window = table.windows.at(ids.at(static_cast<std::size_t>(which)));
      auto& kept = low.windows[d][which];
      kept = {{}, window.offset, window.width};
      for (int i = 0; i < max_low_order; ++i) {
        std::copy_n(window.coefficients[i], max_low_order, kept.coefficients[i]);
      }
      low.order = std::max({low.order, window.width, window.terms});
      narrowest = std::min(narrowest, window.width);
      last_start = std::max(last_start, window.offset.first(-1));
    }
  }
  if (low.order > max_low_order) return {};
  low.reach = last_start + low.order;
  low.padded = narrowest < low.order;
  return low;
}

template <class Real>
ComponentList<Real> list_of(std::span<ComponentWindows const> components, int dimensions,
                            WindowTable<Real>& table) {
  ComponentList<Real> list;
  for (ComponentWindows const& each : components) {
    WindowIds& ids = list.ids.emplace_back();
    for (int d = 0; d < dimensions; ++d) {
      ids[d] = id_of(placed_in(table, window_along(each, d), stagger_along(each, d)), table);
    }
  }
  list.low_order = as_low_order<Real>(table, list.ids, dimensions);
  return list;
}

}  // namespace

template <class Real>
WindowTable<Real> tabulate(std::span<ComponentWindows const> spread,
                           std::span<ComponentWindows const> interpolated, int dimensions) {
  WindowTable<Real> table;
  int widest = 0;
  for (auto const components : {spread, interpolated}) {
    for (ComponentWindows const& each : components) {
      table.width = std::max(table.width, checked_reach(each, dimensions));
      for (PiecewisePolynomial const& window : each.windows)
        widest = std::max(widest, window.width);
    }
  }
  table.lowered = widest < table.width;
  table.spread = list_of(spread, dimensions, table);
  table.interpolated = list_of(interpolated, dimensions, table);
  for (WindowIds const& ids : table.interpolated.ids) {
    table.gradient.push_back(ids);
    for (int d = 0; d < dimensions; ++d) {
      table.gradient.push_back(ids);
      table.gradient.back()[d] = id_of(derivative_of(table.windows.at(ids[d])), table);
    }
  }
  return table;
}

template WindowTable<float> tabulate(std::span<ComponentWindows const>,
                                     std::span<ComponentWindows const>, int);
template WindowTable<double> tabulate(std::span<ComponentWindows const>,
                                      std::span<ComponentWindows const>, int);

}  // namespace berth::detail::spread
