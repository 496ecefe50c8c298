// The suite `scatter`: each item adds one double at a random index.

#include <random>
#include <string>
#include <vector>

#include "common/spaces.hpp"
#include "harness/harness.hpp"
#include "harness/raw_loops.hpp"

namespace berth::bench {
namespace {

struct AddAtIndices {
  BERTH_FUNCTION void operator()(std::int64_t i, Scatter<double> const& sums) const {
    sums.add(indices[i], 0.5);
  }

  /// Without the library.
  BERTH_FUNCTION void operator()(std::int64_t i) const { atomic_add(target + indices[i], 0.5); }

  std::int32_t const* indices;
  double* target;
};

/// A run-time choice, so that all rows share one kernel.
struct ScatterHints {
  using category = ScatterHints;
  static constexpr std::string_view name = "ScatterHints";

  char const* row;
  SpreadMethod method{};
  bool deterministic = false;

  void apply(LaunchRequest& request) const {
    if (method != SpreadMethod::Auto) method.apply(request);
    request.deterministic = deterministic;
  }
};

template <class Space>
void time_scatter(Harness& harness, Space const& space, int target_bits, int item_bits) {
  std::string const series = "double/2^" + std::to_string(target_bits);
  Case const problem{.name = series + "/items=2^" + std::to_string(item_bits),
                     .series = series,
                     .size = std::int64_t{1} << item_bits};
  if (!harness.wants(problem.name)) return;

  std::vector<double> expected(std::size_t{1} << target_bits);
  std::vector<std::int32_t> drawn(std::size_t{1} << item_bits);
  std::mt19937 random(static_cast<unsigned>(target_bits));
  for (std::int32_t& index : drawn) {
    index = static_cast<std::int32_t>(random() % expected.size());
    expected[static_cast<std::size_t>(index)] += 0.5;
  }
  Buffer const indices(space, drawn);
  Buffer<double, Space> target(space, expected.size());
  AddAtIndices const functor{indices.data(), target.data()};
  RangePolicy const range(space, 0, problem.size);

  std::vector<Contender> contenders;
  auto const enter = [&](std::string const& name, std::function<void()> const& run) {
    contenders.push_back({name, run, [&, run] {
                            target.zero();
                            run();
                            return target.to_host() == expected ? "" : "a sum is wrong";
                          }});
  };
  for (ScatterHints const& hints : {ScatterHints{"berth"},
                                    {"berth/atomic", SpreadMethod::Atomic},
                                    {"berth/private", SpreadMethod::Subproblem},
                                    {"berth/owned", SpreadMethod::OutputDriven},
                                    {"berth/deterministic", SpreadMethod::Auto, true}}) {
    auto const policy = prefer(range, hints);
    enter(hints.row, [&, policy] { parallel_scatter("scatter", policy, functor, target); });
    LaunchPlan const plan = explain_scatter(policy, functor, target);
    contenders.back().remark = to_string(SpreadMethod(plan.scatter.method));
    if (plan.on_host()) contenders.back().remark += ", threads: " + std::to_string(plan.threads);
    if (plan.outcomes[0].status != Status::honoured) {
      contenders.back().unsupported = plan.scatter.reason;
    }
  }
  if constexpr (Space::is_gpu) {
    enter("raw", [&] { raw_loop(space, problem.size, functor); });
  } else {
    enter("serial", [&] {
      for (std::int32_t const index : indices.span()) target.data()[index] += 0.5;
    });
  }
  harness.compare(problem, contenders);
}

}  // namespace

void run_scatter_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&](auto const& space) {
    for (int const target_bits : {4, 10, 14, 18, 22, 25}) {
      for (int const item_bits : {12, 15, 18, 21, 24}) {
        time_scatter(harness, space, target_bits, item_bits);
      }
    }
  });
}

}  // namespace berth::bench
