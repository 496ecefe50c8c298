// What the tuners gain, what they cost, and whether what they report holds.

#include <complex>

#include <berth/tools/measure/stopwatch.hpp>

#include "common/spaces.hpp"
#include "harness/cache_off.hpp"
#include "harness/harness.hpp"
#include "suites/bvh/bvh_data.hpp"
#include "suites/spread/spread_data.hpp"
#include "suites/tuning/tuning_offline.hpp"

namespace berth::bench {
namespace {

/// With --points, that many; else `on_gpu`, or a fiftieth on the host.
template <class Space>
std::int64_t points_for(Harness const& harness, std::int64_t on_gpu) {
  if (harness.options().points > 0) return harness.options().points;
  return Space::is_gpu ? on_gpu : on_gpu / 50;
}

template <class Space>
void tune_searches(Harness& harness, Space const& space) {
  std::string const radius = "offline/bvh/radius";
  std::string const nearest = "offline/bvh/nearest";
  if (!harness.wants(radius) && !harness.wants(nearest)) return;
  BvhData data(space, apps::Distribution::uniform, points_for<Space>(harness, 1'000'000));
  auto const time = [&](std::string const& name, auto const& functor, auto const& check) {
    if (!harness.wants(name)) return;
    auto const range = data.range();
    time_offline(harness, name,
                 {[&](TuneOptions const& options) { return tune(name, range, functor, options); },
                  [&](Tuning const& tuning) {
                    return [policy = prefer(range, tuning), &functor] {
                      parallel_for(policy, functor);
                    };
                  },
                  check});
  };
  time(radius, data.count_within(true), [&](auto const& run) { return data.check_counts(run); });
  time(nearest, data.find_nearest(false), [&](auto const& run) { return data.check_nearest(run); });
}

template <class Space>
void tune_spreading(Harness& harness, Space const& space, SpreadProblem const& problem) {
  using Value = std::complex<float>;
  struct Running final : Spreading {
    std::function<void()> run;

    void set_points(std::array<void*, 3> const& /*coordinates*/) override {}
    void execute(void* /*values*/, void* /*grid*/) override { run(); }
  };

  if (!harness.wants(problem.name)) return;
  SpreadData data(space, problem);
  auto const points = static_cast<std::size_t>(problem.points);
  std::array<std::span<float const>, 3> axes;
  std::ranges::transform(data.axes(), axes.begin(), [&](void* axis) {
    return std::span(static_cast<float const*>(axis), points);
  });
  std::span const strengths(reinterpret_cast<Value const*>(data.values.data()), points);
  std::span const grid(reinterpret_cast<Value*>(data.grid.data()),
                       static_cast<std::size_t>(problem.cells()));
  Axis const axis = Axis::periodic(problem.nodes);
  auto const make_plan = [&](Tuning const& tuning) {
    return std::make_shared<SpreadPlan<Value, 3, Space>>(
        prefer(SpreadPolicy(space, axis, axis, axis), tuning),
        ExpSemicircle<float>(problem.tolerance()));
  };
  time_offline(harness, problem.name,
               {[&](TuneOptions const& options) {
                  return make_plan({})->tune(problem.name, axes, strengths, grid, options);
                },
                [&](Tuning const& tuning) {
                  auto const plan = make_plan(tuning);
                  plan->set_points(axes[0], axes[1], axes[2]);
                  return [=] { plan->spread(strengths, grid); };
                },
                [&](std::function<void()> const& run) {
                  Running running;
                  running.run = run;
                  return data.check_spreading(running, true);
                }});
}

/// A sample is a program's first 1,000 launches, with a fence after every tenth, or after each.
template <class Policy, class Functor>
void time_learning(Harness& harness, std::string const& kernel, Policy const& policy,
                   Functor const& functor,
                   std::function<std::string(std::function<void()> const&)> const& check) {
  constexpr int launches = 1000;
  CacheOff const off;
  for (int const interval : {10, 1}) {
    std::string const name = "online/" + kernel + "/fence/" + std::to_string(interval);
    if (!harness.wants(name)) continue;
    auto const contender = [&](std::string const& implementation, auto const& hinted) {
      auto const sample = [&, hinted] {
        set_tuning_cache({.mode = CacheMode::off});  // All is forgotten.
        double const start = detail::steady_seconds();
        for (int i = 1; i <= launches; ++i) {
          parallel_for(name, hinted, functor);
          if (i % interval == 0) policy.space().fence();
        }
        return (detail::steady_seconds() - start) / launches;
      };
      return Contender{.name = implementation,
                       .check = [&check, sample] { return check(sample); },
                       .timed_run = sample};
    };
    std::span<Row> const rows = harness.compare(
        {.name = name, .clock = Clock::wall},
        {contender("berth", policy), contender("berth/online", prefer(policy, Tuned{})),
         contender("berth/auto-occupancy", prefer(policy, DesiredOccupancy{AUTO}))});
    for (Row& row : rows.subspan(1)) {
      if (!row.ok() || !rows[0].ok()) continue;
      row.remark = "slowest sample " +
                   as_ratio(std::ranges::max(row.timing.samples) / rows[0].timing.median) +
                   " of no hint";
    }
  }
}

struct Doubling {
  float const* from;
  float* to;

  BERTH_FUNCTION void operator()(int i) const { to[i] = 2 * from[i] + 1; }
};

template <class Space>
void learn_online(Harness& harness, Space const& space) {
  auto const wanted = [&](std::string const& kernel) {
    return harness.wants("online/" + kernel + "/fence/10") ||
           harness.wants("online/" + kernel + "/fence/1");
  };
  if (wanted("bvh")) {
    BvhData data(space, apps::Distribution::clustered, points_for<Space>(harness, 400'000));
    time_learning(harness, "bvh", data.range(), data.count_within(true),
                  [&](auto const& run) { return data.check_counts(run); });
  }
  if (!wanted("stream") && !harness.wants("online/settled")) return;
  auto const size = static_cast<int>(points_for<Space>(harness, 40'000'000));
  Buffer<float, Space> const from(space, size);
  Buffer<float, Space> to(space, size);
  Doubling const functor{from.data(), to.data()};
  auto const check = [&](int written, std::function<void()> const& run) {
    to.zero();
    run();
    return std::ranges::count(to.to_host(), 1.0F) == written ? "" : "the output is wrong";
  };
  if (wanted("stream")) {
    time_learning(harness, "stream", RangePolicy(space, 0, size), functor,
                  [&](auto const& run) { return check(size, run); });
  }

  if (!harness.wants("online/settled")) return;
  CacheOff const off;
  RangePolicy const one(space, 0, 1);
  std::function<void()> const plain = [&] { parallel_for("online/settled", one, functor); };
  std::function<void()> const tuned = [&] {
    parallel_for("online/settled", prefer(one, Tuned{}), functor);
  };
  for (int i = 1; i <= 100'000; ++i) {
    tuned();
    if (i % 10 == 0) space.fence();
  }
  std::string const status(
      explain("online/settled", prefer(one, Tuned{}), functor).outcomes[0].reason);
  harness.compare({.name = "online/settled", .clock = Clock::wall},
                  {{"berth", plain, [&] { return check(1, plain); }},
                   {.name = "berth/online",
                    .run = tuned,
                    .check = [&] { return check(1, tuned); },
                    .remark = status}});
}

}  // namespace

void run_tuning_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    tune_searches(harness, space);
    std::int64_t const points = points_for<Space>(harness, 1 << 21);
    int const nodes = Space::is_gpu ? 128 : 32;
    tune_spreading(harness, space, {"offline/spread/uniform", 3, nodes, points});
    tune_spreading(harness, space, {"offline/spread/clustered", 3, nodes, points, 0.0625, 0.5});
    tune_products(harness);
    learn_online(harness, space);
  });
}

}  // namespace berth::bench
