// The offline tuner, without the types of what it tunes.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <berth/backends/launch/place.hpp>
#include <berth/tools/tune/tuning.hpp>

namespace berth::detail {

/// The work, with one value for each of the user's parameters.
struct TunableWork {
  /// Settings that give the same plan are tried once. It throws Error for work that cannot launch.
  std::function<LaunchPlan(Settings const&)> plan{};
  std::function<void(Settings const&)> run{};
  /// If there is one, it is called, untimed, before runs with these settings.
  std::function<void(Settings const&)> select{};
  int box_rank = 0;      ///< Of a box that has no tile of its own.
  bool settled = false;  ///< As for `signature_of`.
};

struct Workload {
  Place place{};
  std::function<TunableWork(Parameters const&)> make{};
  void const* code = nullptr;  ///< Any address in the executable or library that holds the kernels.
  /// All that its tuning depends on, and that its plan does not show.
  std::string description{};
};

Tuning tune_workload(std::string_view label, Workload const& workload, TuneOptions const& options);

}  // namespace berth::detail
