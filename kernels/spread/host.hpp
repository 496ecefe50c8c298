// The host's kernels. They are compiled into the library, for the widest vectors that the processor
// has. Only the user's window, and the calls that read and write at points, are compiled where
// they are used.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <berth/kernels/spread/components.hpp>
#include <berth/kernels/spread/sources.hpp>

namespace berth::detail::spread {

/// A number for each point of a batch.
template <class Real>
using Lanes = std::array<Real, host_batch>;

/// A window without its type. It sets `weights[i]` for each node `i`, in the first `count` lanes.
template <class Real>
using Weigher = void (*)(void const* window, int width, Lanes<Real> const& fractions, int count,
                         Lanes<Real>* weights);

template <class Window, class Real>
void weigh_lanes(void const* window, int width, Lanes<Real> const& fractions, int count,
                 Lanes<Real>* weights) {
  auto const& typed = *static_cast<Window const*>(window);
  if (count == host_batch || std::same_as<Window, PolynomialWindow<Real>>) {
    weigh<extend::Caller<Serial>>(
        typed, width, fractions,
        [&](std::size_t lane, int i, Real weight) { weights[i][lane] = weight; });
    return;
  }
  for (std::size_t lane = 0; std::cmp_less(lane, count); ++lane) {
    weigh<extend::Caller<Serial>>(
        typed, width, std::array{fractions[lane]},
        [&](std::size_t /*only*/, int i, Real weight) { weights[i][lane] = weight; });
  }
}

template <class Real>
struct HostWindows {
  void const* window = nullptr;     ///< The plan's only one, if there is no table.
  Weigher<Real> weigher = nullptr;  ///< Null for a PolynomialWindow.
  AxisWindow<Real> const* table = nullptr;
  WindowIds const* ids = nullptr;  ///< For each output.
};

/// Something of the user's at the points, without its type. `copy` moves the numbers of a batch
/// between it and `rows`, which has one row for each number of a point.
template <class Real>
struct HostAccess {
  void const* object = nullptr;
  void (*copy)(void const* object, Lanes<int> const& indices, int count,
               Lanes<Real>* rows) = nullptr;
  // Of the first numbers, if they are in an array.
  char const* first = nullptr;
  std::int64_t stride_bytes = 0;
};

template <class Real, int Dimensions, class Source>
void read_coordinates(void const* object, Lanes<int> const& indices, int count, Lanes<Real>* rows) {
  Source const& source = *static_cast<Source const*>(object);
  for (std::size_t lane = 0; std::cmp_less(lane, count); ++lane) {
    PerAxis<Real> const coordinates = source.of(indices[lane]);
    for (int d = 0; d < Dimensions; ++d) rows[d][lane] = coordinates[d];
  }
}

template <class Real, int Parts, class Values>
void load_strengths(void const* object, Lanes<int> const& indices, int count, Lanes<Real>* rows) {
  Values const& values = *static_cast<Values const*>(object);
  for (std::size_t lane = 0; std::cmp_less(lane, count); ++lane) {
    auto const cells = values.load(indices[lane]);
    for (int i = 0; i < Values::outputs * Parts; ++i) rows[i][lane] = cells[i / Parts][i % Parts];
  }
}

template <class Real, int Parts, class Values>
void store_values(void const* object, Lanes<int> const& indices, int count, Lanes<Real>* rows) {
  Values const& values = *static_cast<Values const*>(object);
  for (std::size_t lane = 0; std::cmp_less(lane, count); ++lane) {
    FixedArray<Cell<Real, Parts>, Values::outputs> cells;
    for (int i = 0; i < Values::outputs * Parts; ++i) cells[i / Parts][i % Parts] = rows[i][lane];
    values.store(indices[lane], cells);
  }
}

/// The functor of a league of teams of one.
template <class Real>
struct HostJob {
  Shape const& shape;
  PointList<Real> points;
  Bins bins;
  HostAccess<Real> coordinates;  ///< Only for points that are read in place.
  HostAccess<Real> values;
  HostWindows<Real> windows;
  FixedArray<GridRef<Real>, max_components> grids;  ///< Their strides count Reals.
  int components;
  int outputs;
  int parts;
  bool interpolates;
  bool adds = false;        ///< For BlockGather: to what the grid holds.
  bool one_thread = false;  ///< So additions to the grid need not be atomic.
  Real* extras = nullptr;

  void operator()(TeamMember const& member) const;
};

extern template struct HostJob<float>;
extern template struct HostJob<double>;

}  // namespace berth::detail::spread
