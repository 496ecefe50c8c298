// Scatters whose items add many values, stated or counted.

#include <climits>

#include <berth/matchers.hpp>

#include "backends/scatter/hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(CostlyScatters);

/// No whole number of pages, and more than a thread holds.
constexpr int wide_target = 1'000'003;
constexpr int row_additions = 36;

/// An item adds three rows of 12 values. The rows of one item in `stray_every` lie anywhere, and
/// those of the others move through the target with the items.
template <class T>
struct AddRows {
  std::int64_t items;
  unsigned stray_every;
  T unit;
  int* calls = nullptr;

  template <class Sums>
  BERTH_FUNCTION void operator()(std::int64_t item, Sums const& sums) const {
    std::int64_t const size = sums.size();
    std::int64_t const start = noise(item) % stray_every == 0
                                   ? std::int64_t{noise(item, 1)}
                                   : item / 64 * 64 * size / items + item % 64;
    for (std::int64_t k = 0; k < row_additions; ++k) {
      sums.add((start + k / 12 * 4096 + k % 12) % size, unit * static_cast<T>(1 + (item + k) % 7));
    }
    if (calls != nullptr && !sums.repeated()) atomic_add(calls + item, 1);
  }
};

template <class T>
struct SerialSums {
  T* values;
  std::int64_t count;

  BERTH_FUNCTION void add(std::int64_t index, T value) const { values[index] += value; }
  [[nodiscard]] BERTH_FUNCTION std::int64_t size() const { return count; }
  [[nodiscard]] static BERTH_FUNCTION bool repeated() { return true; }
};

template <class T>
std::vector<T> serial_sums(AddRows<T> const& rows, int size) {
  std::vector<T> sums(static_cast<std::size_t>(size), 1);
  for (std::int64_t item = 0; item < rows.items; ++item)
    rows(item, SerialSums<T>{sums.data(), size});
  return sums;
}

template <class Space, class T>
std::vector<T> sums_with(Space const& space, AddRows<T> rows, int size, auto const&... hints) {
  Buffer target(space, std::vector<T>(static_cast<std::size_t>(size), 1));
  Buffer<int, Space> calls(space, rows.items);
  rows.calls = calls.data();
  auto const policy = prefer(RangePolicy(space, 0, rows.items), hints...);
  static_cast<void>(explain_scatter(policy, rows, target));
  parallel_scatter(policy, rows, target);
  EXPECT_THAT(calls.to_host(), ::testing::Each(1));
  return target.to_host();
}

TYPED_TEST(CostlyScatters, NoStatementChangesTheSumsOrRepeatsAnItem) {
  [[maybe_unused]] FiveThreads const threads;
  for (unsigned seed = 0; seed < 36; ++seed) {
    int const size = seed / 6 % 2 == 0 ? wide_target : 1 + random_size(seed, 9000);
    AddRows<int> const rows{1 + random_size(seed + 70, 9000), seed % 5 == 0 ? 1U : 50U, 1};
    std::array<int, 3> const counts{0, row_additions, seed % 2 == 0 ? 1 : INT_MAX};
    int const count = counts.at(seed / 12);
    AdditionsPerItem const stated = count > 0 ? AdditionsPerItem(count) : AdditionsPerItem();
    ASSERT_TRUE(sums_with(this->space(), rows, size, stated, AddingHints{seed, nth_method(seed)}) ==
                serial_sums(rows, size))
        << "seed " << seed;
  }
}

TYPED_TEST(CostlyScatters, DeterministicKeepsItsBitsWhetherStatedOrCounted) {
  [[maybe_unused]] FiveThreads const threads;
  for (unsigned const stray_every : {1U, 1000U}) {
    AddRows<float> const rows{20'000, stray_every, 0.1F};
    auto const counted = sums_with(this->space(), rows, 30'011, Deterministic{}, ThreadCount(5));
    auto const stated = sums_with(this->space(), rows, 30'011, Deterministic{}, ThreadCount(3),
                                  AdditionsPerItem{row_additions}, MemoryCap(1 << 16));
    EXPECT_TRUE(same_bytes(counted, stated));
    if (!TypeParam::is_gpu) {
      EXPECT_TRUE(same_bytes(counted, serial_sums(rows, 30'011)));
    }
  }
}

#if BERTH_HAS_OPENMP && !BERTH_GPU_COMPILER
/// Launches, and returns the plan that the profiler would get.
template <Policy P, class Functor, class T>
LaunchPlan plan_after_launch(P const& policy, Functor const& functor, std::vector<T>& target) {
  detail::ScatterOperation<P, Functor, T> const scatter(policy, functor, target);
  detail::launch("counted", policy, scatter);
  return detail::explain_operation("counted", policy, scatter);
}

TEST(CountedScatters, TheFirstItemsTellTheAdditionsAndWhereTheyLie) {
  FiveThreads const threads;
  AddRows<double> const rows{400'000, UINT_MAX, 1};
  RangePolicy const range(OpenMP{}, 0, rows.items);
  std::vector<double> target(wide_target, 1);
  EXPECT_TRUE(explain_scatter(range, rows, target).scatter.provisional);
  LaunchPlan const plan = plan_after_launch(prefer(range, MemoryCap(4 << 20)), rows, target);
  EXPECT_TRUE(target == serial_sums(rows, wide_target));
  EXPECT_FALSE(plan.scatter.provisional);
  EXPECT_EQ(plan.scatter.additions, row_additions);
  EXPECT_EQ(plan.threads, 5);
  EXPECT_GT(plan.scatter.pages, 0) << plan;
  EXPECT_THAT(::testing::PrintToString(plan),
              ::testing::HasSubstr("after one thread had run the first 256"));

  auto const anywhere = [](std::int64_t item, Scatter<double> const& sums) {
    for (unsigned k = 0; k < 4; ++k) sums.add(noise(item, k) % wide_target, 1);
  };
  EXPECT_EQ(plan_after_launch(prefer(range, MemoryCap(4 << 20)), anywhere, target).scatter.pages,
            0);
}

TEST(CountedScatters, ATileOrATeamIsCountedWhole) {
  FiveThreads const threads;
  std::vector<int> target(3);
  auto const cell = [](int /*i*/, int /*j*/, Scatter<int> const& sums) {
    for (int k = 0; k < 3; ++k) sums.add(k, 1);
  };
  MDRangePolicy<OpenMP, Rank<2>, void, int> const box({}, {0, 0}, {400, 400}, {40, 40});
  LaunchPlan const of_box = plan_after_launch(box, cell, target);
  EXPECT_EQ(of_box.scatter.counted, 1600);
  EXPECT_EQ(of_box.scatter.additions, 3);

  auto const member = [&](TeamMember const& /*member*/, Scatter<int> const& sums) {
    cell(0, 0, sums);
  };
  EXPECT_EQ(plan_after_launch(TeamPolicy(OpenMP{}, 100, 4), member, target).scatter.additions, 12);
  EXPECT_THAT(target, ::testing::Each(160'400));
}

TEST(CountedScatters, ARequiredScheduleOutlastsTheCounting) {
  FiveThreads const threads;
  auto const anywhere = [](std::int64_t item, Scatter<double> const& sums) {
    for (unsigned k = 0; k < 2000; ++k) sums.add(noise(item, k) % 4096, 1);
  };
  std::vector<double> target(4096);
  auto const range =
      prefer(RangePolicy(OpenMP{}, 0, std::int64_t{100}), SpreadMethod::OutputDriven);
  EXPECT_THAT(plan_after_launch(require(range, Schedule{Dynamic{}}), anywhere, target),
              matchers::HonoursEveryProperty());
}

TEST(CountedScatters, PagesTakeValuesOfAnySizeUnderAnyCap) {
  FiveThreads const threads;
  using Triple = std::array<int, 3>;
  constexpr int size = 200'001;
  auto const add = [](std::int64_t item, Scatter<Triple> const& sums) {
    sums.add(item % 3 == 0 ? noise(item) % size : size - 1 - item % 100, {1, 2, 3});
  };
  std::vector<Triple> expected(size);
  RangePolicy const range(OpenMP{}, 0, std::int64_t{60'000});
  parallel_scatter(prefer(range, ThreadCount(1)), add, expected);
  for (int const cap : {400'000, 2'000'000}) {
    std::vector<Triple> target(size);
    auto const policy = require(range, SpreadMethod::Subproblem, ThreadCount(5), MemoryCap(cap));
    EXPECT_GT(plan_after_launch(policy, add, target).scatter.pages, 0);
    EXPECT_TRUE(target == expected);
  }
}

TEST(CountedScatters, AnErrorLeavesTheCountingAndThePages) {
  FiveThreads const threads;
  std::vector<double> target(wide_target);
  auto const policy = require(RangePolicy(OpenMP{}, 0, 50'000), SpreadMethod::Subproblem,
                              ThreadCount(5), MemoryCap(4 << 20));
  for (int const bad : {0, 40'000}) {
    auto const add = [bad](int item, Scatter<double> const& sums) {
      sums.add(item == bad ? wide_target : item, 1);
    };
    EXPECT_FAILS(parallel_scatter("bad", policy, add, target), "launch 'bad'", "index 1000003");
  }
}
#endif

}  // namespace
}  // namespace berth::test
