#include <memory>

#include <berth/tools/profile/recorder.hpp>
#include <berth/tools/profile/session.hpp>
#include <berth/tools/profile/text.hpp>

#include "suites/profiler/profiler_suite.hpp"

namespace berth::bench {
namespace {

namespace profile = detail::profile;

/// Enough that each run has its share of those launches which a GPU times.
constexpr int launches_per_run = 100;

/// `recorder` is null for a profiler that is off.
Contender in_mode(std::string const& name, ProfilerCase const& problem,
                  std::function<void()> const& launch, profile::Recorder* recorder) {
  auto const run = [&launch, recorder] {
    profile::Recorder* const before = profile::exchange_recorder(recorder);
    auto const restore = [before](void const* /*unused*/) { profile::exchange_recorder(before); };
    std::unique_ptr<void const, decltype(restore)> const restored(&launch, restore);
    for (int i = 0; i < launches_per_run; ++i) launch();
  };
  // Several times, to get past a label's first calls, which a GPU times without exception.
  auto const check = [&problem, run] {
    bool right = true;
    for (int i = 0; i < 4; ++i) right = right && problem.verify(run);
    return right ? "" : "the output is wrong";
  };
  return {name, run, check};
}

}  // namespace

void compare_profiler_modes(Harness& harness, ProfilerCase const& problem) {
  profile::Recorder on;
  profile::Recorder every({.every = true});
  profile::Recorder trace({.trace = true});
  std::vector<Contender> contenders{in_mode("raw", problem, problem.bare, nullptr),
                                    in_mode("berth", problem, problem.hooked, nullptr),
                                    in_mode("berth/on", problem, problem.hooked, &on),
                                    in_mode("berth/trace", problem, problem.hooked, &trace)};
  if (harness.place().launcher != nullptr) {
    contenders.push_back(in_mode("berth/every", problem, problem.hooked, &every));
  }
  auto const rows = harness.compare({.name = problem.name, .clock = Clock::wall}, contenders);
  if (!rows.front().ok()) return;
  double const bare = rows.front().timing.median;
  if (double const each = 1e6 * bare / launches_per_run; each < 75 || each > 125) {
    rows.front().remark = "the machine is too busy to fit a launch to 100 us";
  }
  for (Row& row : rows.subspan(1)) {
    if (!row.ok()) continue;
    double const added = row.timing.median - bare;
    row.remark = profile::joined({"adds ", profile::with_decimals(100 * added / bare, 2), "%, ",
                                  profile::with_decimals(1e6 * added / launches_per_run, 2),
                                  " us a launch"});
  }
}

}  // namespace berth::bench
