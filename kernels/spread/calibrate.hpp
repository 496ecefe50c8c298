// Times the ways to spread one set of points.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <berth/kernels/spread/choice.hpp>

namespace berth::detail::spread {

/// A plan with its points, as the tuner drives it.
struct Bench {
  Place place;
  void const* code;
  std::function<Decision(Settings const&)> decide;
  std::function<void(Settings const&)> arrange;  ///< Sorts the points for these settings.
  std::function<void()> spread;
};

/// Problems of one class share a tuning.
std::string class_of(Problem const& problem);

/// Without candidates in `options`, it takes the usual ones for the settings that `learning` and
/// the policy leave open.
Tuning calibrate(std::string_view label, Problem const& problem, Bench const& bench,
                 Learning learning, TuneOptions options);

}  // namespace berth::detail::spread
