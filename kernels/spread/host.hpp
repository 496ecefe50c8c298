// The host's kernels. They are compiled into the library, for the widest vectors that the processor
// has; only the window is compiled where it is used.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <berth/kernels/spread/sources.hpp>
#include <berth/kernels/spread/windows.hpp>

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

/// The functor of a league of teams of one.
template <class Real>
struct HostJob {
  Shape const& shape;
  PointList<Real> points;
  Real const* in;
  Real* out;
  int parts;
  bool interpolates;
  void const* window;
  Weigher<Real> weigher;  ///< Null for a PolynomialWindow.
  Bins bins;
  Real* extras;

  void operator()(TeamMember const& member) const;
};

extern template struct HostJob<float>;
extern template struct HostJob<double>;

}  // namespace berth::detail::spread
