// Picks the kernel for a shape, and gives it its arguments.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <berth/kernels/spread/box_deposit.hpp>
#include <berth/kernels/spread/box_interpolate.hpp>
#include <berth/kernels/spread/gather.hpp>
#include <berth/kernels/spread/host.hpp>
#include <berth/kernels/spread/point_interpolate.hpp>
#include <berth/kernels/spread/rows.hpp>
#include <berth/kernels/spread/slide_interpolate.hpp>

namespace berth::detail::spread {

/// In place of a source of coordinates, for points that the plan has copied.
struct FixedPoints {};

/// Whether the kernels for windows of low order are compiled. A plan that has neither components
/// nor moving points does without them.
template <class K, class Source>
inline constexpr bool has_box_kernels =
    K::polynomial && K::parts == 1 && (K::Counts::listed || !std::same_as<Source, FixedPoints>);

/// What one call moves between the points and the grids.
template <class Cell, class Values>
struct Transfer {
  Values values;
  FixedArray<GridRef<Cell>, Values::components> grids{};
};

/// Refers to all that a plan keeps for its kernels.
template <class Space, class K, class Source>
struct Dispatch {
  using Real = typename K::Real;
  using Value = typename K::Value;

  Source const& source;
  PointList<Real> const& list;
  Bins const& bins;
  typename K::Window const& window;
  WindowTable<Real> const& table;
  AxisWindow<Real> const* table_on_space;
  Value* extras;
  bool one_thread;
  Segment const* segments;  ///< Those of one round, for a coloured shape.

  /// Calls `use(kernel, component)` for each launch that spreads in this shape. The component is
  /// the first of that launch.
  template <class Values, class Use>
  void spreaders(Shape const& shape, Transfer<Value, Values> const& transfer, bool adds,
                 Use const& use) const {
    if (shape.all_components(Space::is_gpu)) {
      spread_all(shape, transfer, [&](auto const& kernel) { use(kernel, 0); });
      return;
    }
    for (int c = 0; c < Values::components; ++c) {
      using One = decltype(one_component(transfer.values, c));
      spread_one(shape,
                 Transfer<Value, One>{one_component(transfer.values, c), {transfer.grids[c]}}, c,
                 adds, [&](auto const& kernel) { use(kernel, c); });
    }
  }

  /// Calls `use(kernel)`.
  template <class Values, class Use>
  void interpolator(Shape const& shape, Transfer<Value, Values> const& transfer,
                    Use const& use) const {
    constexpr bool gradient = Values::outputs > Values::components;
    auto const& ids = gradient ? table.gradient : table.interpolated.ids;
    if constexpr (!Space::is_gpu) {
      use(on_host<gradient, true>(shape, transfer, ids.data()));
    } else if (shape.boxed) {
      with_order<BoxInterpolate>(shape, transfer, table.interpolated.low_order, use);
    } else if (shape.summed_points > 0 || shape.by_points) {
      if constexpr (Values::outputs == 1 && K::dimensions > 1) {
        interpolate_by_planes(job_of(shape, list, transfer, windows<false, 1>(ids)), use);
      }
    } else {
      with_points(shape, [&](auto const& points) {
        auto const job = job_of(shape, points, transfer, windows<gradient, Values::outputs>(ids));
        use(Interpolate<std::remove_const_t<decltype(job)>>{{{job}}});
      });
    }
  }

 private:
  static constexpr bool moving = !std::same_as<Source, FixedPoints>;
  /// Of the kernels that slide. A line has no axis to slide along.
  static constexpr auto depths = K::dimensions > 1 ? slide_depths(sizeof(Real))
                                                   : std::array{1, 1, 1, 1};

  template <class Points, class Values, class Windows>
  [[nodiscard]] Job<K, Points, Windows, Values> job_of(Shape const& shape, Points const& points,
                                                       Transfer<Value, Values> const& transfer,
                                                       Windows const& its_windows) const {
    return {shape, points, bins, transfer.values, transfer.grids, its_windows};
  }

  template <bool Gradient, int Outputs>
  [[nodiscard]] auto windows([[maybe_unused]] std::vector<WindowIds> const& ids) const {
    if constexpr (Gradient || K::Counts::listed) {
      TableWindows<Real, Outputs> listed{table_on_space, {}};
      std::ranges::copy(ids, listed.ids.items);
      return listed;
    } else {
      return PlainWindow<K>{window};
    }
  }

  [[nodiscard]] auto in_place() const {
    if constexpr (moving) {
      return PointsInPlace<Real, Source>{source, list.order, list.size};
    } else {
      return list;
    }
  }

  template <class Use>
  void with_points(Shape const& shape, Use const& use) const {
    if (shape.in_place) {
      use(in_place());
    } else {
      use(list);
    }
  }

  template <template <class, int> class Kernel, class Values, class Use>
  void with_order(Shape const& shape, Transfer<Value, Values> const& transfer,
                  LowOrderWindows<Real> const& low, Use const& use) const {
    if constexpr (has_box_kernels<K, Source>) {
      auto const job = job_of(shape, in_place(), transfer, low);
      using J = std::remove_const_t<decltype(job)>;
      if (low.order == 2) use(Kernel<J, 2>{{job}});
      if (low.order == 3) use(Kernel<J, 3>{{job}});
      if (low.order == 4) use(Kernel<J, 4>{{job}});
    }
  }

  template <class Values, class Use>
  void spread_all(Shape const& shape, Transfer<Value, Values> const& transfer,
                  Use const& use) const {
    if constexpr (!Space::is_gpu) {
      use(on_host<false, false>(shape, transfer, table.spread.ids.data()));
    } else if (shape.boxed) {
      with_order<BoxDeposit>(shape, transfer, table.spread.low_order, use);
    } else {
      auto const job =
          job_of(shape, in_place(), transfer, windows<false, Values::outputs>(table.spread.ids));
      use(Scatter<std::remove_const_t<decltype(job)>>{{{job}}});
    }
  }

  template <class Values, class Use>
  void spread_one(Shape const& shape, Transfer<Value, Values> const& transfer, int component,
                  bool adds, Use const& use) const {
    if constexpr (Space::is_gpu) {
      auto const job = job_of(shape, list, transfer,
                              windows<false, K::Counts::spread>(table.spread.ids).only(component));
      using J = std::remove_const_t<decltype(job)>;
      if (shape.method == SpreadMethod::OutputDriven) {
        with_depth<depths>(shape,
                           [&](auto depth) { use(Slide<J, decltype(depth)::value>{{{job}}}); });
      } else if (shape.coloured) {
        if constexpr (K::dimensions > 1) {
          with_depth<depths>(shape, [&](auto depth) {
            use(Slide<J, decltype(depth)::value, Coloured<Value>>{{{job}}, {segments, extras}});
          });
        }
      } else if (shape.method == SpreadMethod::BlockGather) {
        use(Gather<J>{{job}, extras, adds});
      } else {
        use(ScatterByTiles<J>{{{job}}});
      }
    } else {
      HostJob<Real> job =
          on_host<false, false>(shape, transfer, table.spread.ids.data() + component);
      job.adds = adds;
      use(job);
    }
  }

  /// For points that are sorted for OutputDriven.
  template <class J, class Use>
  static void interpolate_by_planes(J const& job, Use const& use) {
    if (job.shape.by_points) {
      with_depth<point_depths>(
          job.shape, [&](auto depth) { use(PointInterpolate<J, decltype(depth)::value>{{job}}); });
    } else if constexpr (K::dimensions == 3) {
      with_depth<depths>(job.shape, [&](auto depth) {
        use(SlideInterpolate<J, decltype(depth)::value>{{{job}}});
      });
    }
  }

  /// Calls `use(depth)` with the shape's depth as a constant. It is one of `Depths`.
  template <auto Depths, std::size_t Index = 0, class Use>
  static void with_depth(Shape const& shape, Use const& use) {
    if (shape.depth == Depths[Index]) {
      use(std::integral_constant<int, Depths[Index]>{});
    } else if constexpr (Index + 1 < Depths.size()) {
      with_depth<Depths, Index + 1>(shape, use);
    }
  }

  template <bool Gradient, bool Interpolates, class Values>
  [[nodiscard]] HostJob<Real> on_host(Shape const& shape, Transfer<Value, Values> const& transfer,
                                      [[maybe_unused]] WindowIds const* ids) const {
    HostJob<Real> job{.shape = shape,
                      .points = list,
                      .bins = bins,
                      .coordinates = {},
                      .values = {&transfer.values},
                      .windows = {&window},
                      .grids = {},
                      .components = Values::components,
                      .outputs = Values::outputs,
                      .parts = K::parts,
                      .interpolates = Interpolates,
                      .one_thread = one_thread,
                      .extras = reinterpret_cast<Real*>(extras)};
    if constexpr (moving) {
      if (shape.in_place) {
        job.coordinates = {&source, &read_coordinates<Real, K::dimensions, Source>};
      }
    }
    if constexpr (Interpolates) {
      job.values.copy = &store_values<Real, K::parts, Values>;
    } else {
      job.values.copy = &load_strengths<Real, K::parts, Values>;
    }
    if constexpr (requires { transfer.values.firsts; }) {
      job.values.first = reinterpret_cast<char const*>(transfer.values.firsts[0]);
      job.values.stride_bytes = transfer.values.stride_bytes;
    }
    if constexpr (Gradient || K::Counts::listed) {
      job.windows = {nullptr, nullptr, table.windows.data(), ids};
    } else if constexpr (!K::polynomial) {
      job.windows.weigher = &weigh_lanes<typename K::Window, Real>;
    }
    for (int c = 0; c < Values::components; ++c) {
      job.grids[c].nodes = reinterpret_cast<Real*>(transfer.grids[c].nodes);
      for (int d = 0; d < 3; ++d) job.grids[c].strides[d] = transfer.grids[c].strides[d] * K::parts;
    }
    return job;
  }
};

}  // namespace berth::detail::spread
