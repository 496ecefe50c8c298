// No rule changes a result, or makes a launch fail.

#include <random>

#include "support/hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(AnyRule);

/// Counts its calls in each pattern.
struct CountCalls {
  int* calls;

  BERTH_FUNCTION void operator()(int i) const { atomic_add(calls + i, 1); }
  BERTH_FUNCTION void operator()(std::int64_t i, std::int64_t j, int& sum) const {
    atomic_add(calls + 100 * i + j, 1);
    ++sum;
  }
  BERTH_FUNCTION void operator()(int i, int& sum, bool final) const {
    if (final && sum == i) atomic_add(calls + i, 1);
    ++sum;
  }
  BERTH_FUNCTION void operator()(int i, Scatter<int> const& scatter) const {
    atomic_add(calls + i, 1);
    scatter.add(31 * i, 1);
  }
};

/// Of a few settings of the table, with values from all over their ranges.
std::string random_rule(std::mt19937& random) {
  std::string rule = random() % 4 == 0 ? "tuned" : "kokkos";
  for (detail::SettingRow const& row : detail::setting_table) {
    if (!row.run_time || row.setting == detail::Setting::variant || random() % 4 != 0) continue;
    auto const value = std::int64_t{1} << (random() % 4 == 0 ? random() % 40 : random() % 9);
    auto const inside =
        std::clamp(value - static_cast<std::int64_t>(random() % 2), row.least, row.most);
    rule += ", " + std::string(row.name) + "=" + std::to_string(inside);
  }
  return rule;
}

TYPED_TEST(AnyRule, RunsEachItemOnce) {
  constexpr int items = 3000;
  auto const space = TestFixture::space();
  RangePolicy const range(space, 0, items);
  Buffer<int, TypeParam> calls(space, items);
  Buffer<int, TypeParam> target(space, 31 * items);
  CountCalls const count{calls.data()};
  std::mt19937 random(16);
  for (int round = 1; round <= 60; ++round) {
    std::string const rule = random_rule(random);
    SCOPED_TRACE(rule);
    ScopedHints const hints(rule);
    int sum = 0;
    int total = 0;
    parallel_for(range, count);
    parallel_reduce(MDRangePolicy(space, {0, 0}, {30, 100}), count, sum);
    parallel_scan(range, count, total);
    parallel_scatter(range, count, target);
    ASSERT_EQ(sum, items);
    ASSERT_EQ(total, items);
    ASSERT_THAT(calls.to_host(), ::testing::Each(4 * round));
    ASSERT_EQ(target.to_host().at(31 * (items - 1)), round);
  }
}

}  // namespace
}  // namespace berth::test
