// Searches whose results commit e8f640c wrote into data/e8f640c/tunings.json. Their device and
// their clock are posed, so the entries apply on any machine. That file never changes, so these
// must not.
#pragma once

#include <string>
#include <vector>

#include <berth/berth.hpp>

namespace berth::test {

/// The settings that make no difference to a loop on a GPU, beside one that does.
struct OtherSettings {
  using category = OtherSettings;
  static constexpr std::string_view name = "OtherSettings";

  static void apply(LaunchRequest& request) {
    BlockSize(96).apply(request);
    MaximizeOccupancy::apply(request);
    ThreadCount(3).apply(request);
    SpreadMethod::Subproblem.apply(request);
    SubproblemSize(500).apply(request);
  }
};

/// In each search, more settings are faster.
inline std::vector<Tuning> run_released_searches() {
  Recording const space(known_device("h200"), {.registers = 64});
  double now = 0;
  auto const clock = [&] {
    for (LaunchPlan const& plan : space.launches()) {
      LaunchRequest const& asked = plan.request;
      now += 1e-3 * (asked.block_size > 0 ? 1 : 2) * (asked.occupancy_percent ? 1 : 2) *
             (asked.items_per_thread > 0 ? 1 : 2) * (asked.chunk > 0 ? 1 : 2) *
             (asked.favoured_block_size > 0 ? 1 : 2);
    }
    space.clear();
    return now;
  };
  auto const among = [&](std::vector<Candidates> const& candidates) {
    return TuneOptions{.candidates = candidates, .measure = {.clock = clock}, .progress = false};
  };
  auto const nothing = [](auto const&...) {};
  RangePolicy const range(space, 0, 100);

  TuneOptions cold = among({Schedule{Dynamic{8}}});
  cold.measure.cache = CacheState::cold;
  cold.measure.min_samples = 1;
  TuneOptions with_parameter = among({OtherSettings{}});
  with_parameter.parameters = {{"unroll", {4}}};
  with_parameter.reset = [] {};
  Factory const factory([&](Parameters const& /*parameters*/) { return nothing; });
  return {
      tune("sizes", range, nothing,
           among({BlockSize{64}, DesiredOccupancy{25}, ItemsPerThread{2}})),
      tune("cold", prefer(range, BlockSize{128}), nothing, cold),
      tune("box", MDRangePolicy(space, {0, 0, 0}, {4, 4, 8}), nothing, among({TileShape{4, 2, 2}})),
      tune("others", range, factory, with_parameter)};
}

}  // namespace berth::test
