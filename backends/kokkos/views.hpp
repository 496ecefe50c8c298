// Lets spreading and scatters take Kokkos's Views and execution space instances.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <berth/backends/kokkos/counterpart.hpp>
#include <berth/backends/kokkos/results.hpp>
#include <berth/backends/serial/serial.hpp>
#include <berth/core/properties/adapter.hpp>

#if BERTH_HAS_OPENMP
#include <berth/backends/openmp/openmp.hpp>
#endif

namespace berth::detail {
namespace kokkos {

inline std::string shape_text(std::span<std::int64_t const> sides) {
  std::string text;
  for (std::int64_t const side : sides) text += (text.empty() ? "" : " x ") + std::to_string(side);
  return text;
}

/// Sides of 1 have no place in an order by stride, so they are passed over.
inline bool begins_with(std::span<std::int64_t const> sides, std::span<std::int64_t const> shape) {
  auto side = sides.begin();
  for (std::int64_t const wanted : shape) {
    if (wanted == 1) continue;
    while (side != sides.end() && *side == 1) ++side;
    if (side == sides.end() || *side != wanted) return false;
    ++side;
  }
  return true;
}

/// Throws Error unless a View of several dimensions holds vectors of this shape, one after another.
template <class View>
void check_shape(std::string_view what, View const& view, std::span<std::int64_t const> shape) {
  constexpr auto rank = static_cast<std::size_t>(View::rank);
  if (shape.empty()) {
    fail(what, " must be a View of rank 1, but '", view.label(), "' has rank ", rank);
  }

  std::array<std::size_t, rank> order{};
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t d) { return view.stride(d); });
  std::array<std::int64_t, rank> sides{};
  std::ranges::transform(order, sides.begin(),
                         [&](std::size_t d) { return static_cast<std::int64_t>(view.extent(d)); });
  if (!begins_with(sides, shape)) {
    fail("from the fastest index on, the sides of ", what, " must be ", shape_text(shape),
         ", but those of '", view.label(), "' are ", shape_text(sides));
  }
}

}  // namespace kokkos

template <kokkos::IsView View>
struct Adapter<View> {
  static constexpr Foreign kind = Foreign::array;

  template <class Space>
  static std::span<typename View::value_type> elements(std::string_view what, View const& view) {
    static_assert(
        Space::is_gpu ||
            Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>::accessible,
        "berth: a launch or a plan on the host cannot reach this View's memory");
    if (view.size() == 0) return {};
    if (view.span() != view.size()) {
      fail(what, " must be contiguous, but the View '", view.label(), "' has gaps");
    }
    return {view.data(), view.size()};
  }

  template <class T, class Space>
  static std::span<T> span(std::string_view what, View const& view,
                           [[maybe_unused]] std::span<std::int64_t const> shape) {
    static_assert(std::is_same_v<typename View::value_type, T> ||
                      std::is_same_v<typename View::value_type const, T>,
                  "berth: a View must hold the plan's own type, and not const if it is written");
    std::span<T> const all = elements<Space>(what, view);
    if constexpr (View::rank > 1) {
      if (!all.empty()) kokkos::check_shape(what, view, shape);
    }
    return all;
  }
};

template <class Instance>
  requires(static_cast<bool>(Kokkos::is_execution_space<Instance>::value))
struct Adapter<Instance> {
  static constexpr Foreign kind = Foreign::space;

  static auto adopt([[maybe_unused]] Instance const& instance) {
    static_assert(kokkos::KnownGpu<Instance> || kokkos::OnHost<Instance>,
                  "berth: this build has no back end for that execution space of Kokkos");
    if constexpr (kokkos::KnownGpu<Instance>) {
      return kokkos::GpuCounterpart<Instance>::of(instance);
    } else if constexpr (kokkos::is_serial<Instance>) {
      return Serial();
    } else {
      return DefaultHostSpace();
    }
  }
};

}  // namespace berth::detail
