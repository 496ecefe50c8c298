#include "suites/tuning/tuning_offline.hpp"

#include <fmt/core.h>

#include <berth/tools/measure/statistics.hpp>

#include "common/spaces.hpp"
#include "harness/cache_off.hpp"
#include "suites/gemm/gemm_problem.hpp"

namespace berth::bench {
namespace {

std::string story_of(Tuning const& tuning, Row const& row) {
  TuningReport const& report = tuning.report();
  double const reported = report.from_cache ? report.stored_seconds : report.timing.median;
  std::string const search = report.from_cache
                                 ? "from the cache"
                                 : std::to_string(report.trials.size()) + " tried in " +
                                       detail::as_duration(report.seconds_spent);
  return report.settings + "; " + search + "; " + as_ratio(row.timing.median / reported) +
         " of the time reported";
}

}  // namespace

std::string as_ratio(double ratio) {
  return fmt::format("{:.3f}", ratio);
}

void time_offline(Harness& harness, std::string const& name, Tunable const& work) {
  TuneOptions options{.measure = {.cache = harness.options().cache}};
  std::vector<std::pair<std::string, Tuning>> tunings{{"berth", {}},
                                                      {"berth/tuned", work.tune(options)}};
  if (harness.options().variants && !tunings.back().second.report().from_cache) {
    CacheOff const off;
    options.exhaustive = true;
    options.measure.budget_seconds = 600;
    tunings.emplace_back("berth/exhaustive", work.tune(options));
  }
  std::vector<Contender> contenders;
  for (auto const& [implementation, tuning] : tunings) {
    std::function<void()> const run = work.with(tuning);
    contenders.push_back({implementation, run, [&work, run] { return work.check(run); }});
  }
  std::span<Row> const rows = harness.compare({name}, contenders);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].ok()) rows[i].remark = story_of(tunings[i].second, rows[i]);
  }
}

void tune_products(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    for (auto const& [size, shape] : {std::pair{"32x256x32", GemmShape{32, 256, 32}},
                                      {"64", GemmShape{64, 64, 64}},
                                      {"1024", GemmShape{1024, 1024, 1024}}}) {
      std::string const name = std::string("offline/gemm/") + size;
      if (!harness.wants(name)) continue;
      GemmProblem<float, Space> problem(space, shape);
      time_offline(
          harness, name,
          {[&](TuneOptions const& options) { return problem.tune(options); },
           [&](Tuning const& tuning) { return [&problem, tuning] { problem.run(tuning); }; },
           [&](std::function<void()> const& run) { return problem.check(run); }});
    }
  });
}

}  // namespace berth::bench
