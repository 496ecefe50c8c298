// What histograms refuse, and how they are planned.

#include <berth/matchers.hpp>

#include "kernels/histogram/tables.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

using namespace berth::matchers;
using Bytes = std::vector<std::uint8_t>;

auto dense_matrix(std::vector<int> const& counts, Bytes const& bins) {
  return BinnedMatrix<Serial>::dense({}, counts, bins);
}

auto sparse_matrix(std::vector<std::int64_t> const& offsets, std::vector<int> const& features,
                   Bytes const& bins) {
  return BinnedMatrix<Serial>::sparse({}, std::vector{2, 0, 3}, offsets, features, bins);
}

TEST(BinnedMatrices, BadValuesAreRefusedWithTheirPlace) {
  EXPECT_FAILS(dense_matrix({2, 3}, {1, 2, 2, 0}), "row 1 has the bin 2 of feature 0, which has 2");
  EXPECT_FAILS(dense_matrix({2, 3}, {1, 2, 0}), "3 bins are no whole number of rows of 2");
  EXPECT_FAILS(dense_matrix({}, {}), "the number of features");
  EXPECT_FAILS(dense_matrix({2, -1}, {}), "feature 1 must have from 0 to 65536 bins, but has -1");
  EXPECT_FAILS(dense_matrix(std::vector(32'768, 65'536), {}), "at most 2147483647 bins");
  EXPECT_FAILS(sparse_matrix({0, 1}, {3}, {0}), "row 0 has the feature 3, but there are 3");
  EXPECT_FAILS(sparse_matrix({0, 1}, {-1}, {0}), "row 0 has the feature -1");
  EXPECT_FAILS(sparse_matrix({0, 1}, {1}, {0}), "of feature 1, which has 0");
  EXPECT_FAILS(sparse_matrix({0, 0, 3}, {2, 0, 2}, {0, 0, 1}), "row 1 has the feature 2 twice");
  EXPECT_FAILS(sparse_matrix({0, 9, 1}, {0}, {0}), "row 1 ends before it begins");
  EXPECT_FAILS(sparse_matrix({0, 2}, {0}, {0}), "end with the number of bins, which is 1");
  EXPECT_FAILS(sparse_matrix({}, {}, {}), "must begin with 0");
  EXPECT_FAILS(sparse_matrix({0, 1}, {0, 2}, {0}), "1 bins, but 2 features");
  EXPECT_FAILS(dense_matrix({2}, {}).first_bin(2), "the feature");
  EXPECT_EQ(sparse_matrix({0}, {}, {}).total_bins(), 5);
}

TEST(HistogramCalls, WrongSizesAreRefusedBeforeAnythingIsWritten) {
  auto const matrix = dense_matrix({2}, {0, 1, 1});
  std::vector<GradientPair> const gradients(3);
  std::vector<GradientSum> sums(2, {7, 7});
  auto const call = [&](int rows, std::size_t pairs, std::size_t bins) {
    gradient_histograms("root", HistogramPolicy(Serial{}, rows), matrix,
                        std::span(gradients).first(pairs), std::span(sums).first(bins));
  };
  EXPECT_FAILS(call(4, 3, 2), "launch 'root'", "4 rows, but the matrix only 3");
  EXPECT_FAILS(call(3, 2, 2), "3 rows, but there are 2 gradients");
  EXPECT_FAILS(call(3, 3, 1), "must be 1 x 2");
  EXPECT_THAT(sums, ::testing::Each(GradientSum{7, 7}));

  std::vector const rows{0, 1};
  auto const policy = [&](std::vector<std::int64_t> const& offsets) {
    return HistogramPolicy(Serial{}, rows, offsets).nodes();
  };
  EXPECT_FAILS(policy({}), "one more node offset than nodes");
  EXPECT_FAILS(policy({0, 3}), "from 0 to 3, but the list has 2 rows");
  EXPECT_FAILS(policy({0, 2, 1}), "node 1 ends before it begins");
  EXPECT_EQ(policy({0}), 0);
}

TEST(HistogramPlans, ARecordingKeepsOnePlanWithTheHintsOutcomes) {
  Recording const posing(known_device("h200"));
  Table const table(1, 600, 8, 16, 100);
  Loaded loaded(posing, table);
  loaded.launch(prefer(loaded.policy, DesiredOccupancy{25}, Deterministic{}));
  ASSERT_THAT(posing.launches(), ::testing::ElementsAre(::testing::AllOf(
                                     HasLabel("nodes"), HasOccupancy(25), HonoursEveryProperty())));
  EXPECT_EQ(posing.launches()[0].scatter.method, SpreadMethod::OutputDriven);
  EXPECT_EQ(loaded.explain(loaded.policy).scatter.method, SpreadMethod::Subproblem);
}

TEST(HistogramPlans, DeterministicCutsALargeNodeAlikeOnEveryGpuAndBorrowsNothing) {
  Table table(1, 100'000, 4, 16, 100);
  for (char const* const device : {"h200", "mi250x"}) {
    Loaded loaded(Recording(known_device(device)), table);
    LaunchPlan const plan = loaded.explain(
        prefer(require(loaded.policy, Deterministic{}, MemoryCap(0)), SpreadMethod::OutputDriven));
    EXPECT_EQ(plan.scatter.method, SpreadMethod::Subproblem);
    EXPECT_EQ(plan.scatter.copies, 128);
    EXPECT_EQ(plan.scatter.passes, 2);
    EXPECT_EQ(plan.temporary_bytes, 0);
    EXPECT_THAT(plan, HasOutcome("SpreadMethod", Status::ignored));
  }
}

TEST(HistogramPlans, DeterministicCutsOnlyNodesWithALargeShareOfTheRows) {
  Table table(1, 400'000, 1, 16, 100);
  auto const teams = [&](std::int64_t nodes) {
    table.nodes.clear();
    for (std::int64_t n = 0; n <= nodes; ++n) table.nodes.push_back(400'000 * n / nodes);
    Loaded loaded(Recording(known_device("h200")), table);
    return loaded.explain(prefer(loaded.policy, Deterministic{})).scatter.copies;
  };
  EXPECT_EQ(teams(40), 120);
  EXPECT_EQ(teams(50), 50);
}

TEST(HistogramPlans, LaunchBoundsAreIgnoredAndSaySo) {
  Table const table(1, 600, 8, 16, 100);
  Loaded loaded(Recording(known_device("h200")), table);
  for (SpreadMethod const method : {SpreadMethod::Subproblem, SpreadMethod::Atomic}) {
    auto const plain = prefer(loaded.policy, method);
    LaunchPlan const bounded = loaded.explain(prefer(plain, LaunchBounds<32>{}));
    EXPECT_THAT(bounded, HasOutcome("LaunchBounds", Status::ignored));
    EXPECT_EQ(bounded.block_size, loaded.explain(plain).block_size);
  }
}

TEST(HistogramPlans, NarrowerStripsFitTheSharedMemoryOfAnAmdGpu) {
  Table table(2, 3000, 21, 256, 100);
  table.deal(2, 3);
  Loaded loaded(Recording(known_device("mi250x")), table);
  auto const policy = prefer(loaded.policy, BlockSize(64));
  EXPECT_EQ(loaded.explain(policy).scatter.parts, 3);
  EXPECT_TRUE(loaded.run(policy) == table.serial_sums());
}

#if BERTH_HAS_OPENMP
TEST(HistogramPlans, TheHostTakesThreadsAndCopiesWhereTheyPay) {
  FiveThreads const threads;
  Table const table(3, 40'000, 32, 64, 100);
  Loaded loaded(OpenMP{}, table);
  LaunchPlan const large = loaded.explain(loaded.policy);
  EXPECT_EQ(large.scatter.method, SpreadMethod::Subproblem);
  EXPECT_EQ(large.threads, 5);
  EXPECT_EQ(large.scatter.copies, 4);
  EXPECT_EQ(loaded.explain(HistogramPolicy(OpenMP{}, 100)).threads, 1);
  EXPECT_THAT(loaded.explain(prefer(loaded.policy, AdditionsPerItem{32})),
              HasOutcome("AdditionsPerItem", Status::ignored));

  LaunchPlan const capped =
      loaded.explain(prefer(loaded.policy, SpreadMethod::Subproblem, MemoryCap(1000)));
  EXPECT_EQ(capped.temporary_bytes, 0);
  EXPECT_EQ(capped.scatter.parts, 4);
  EXPECT_THAT(capped, HasOutcome("SpreadMethod", Status::clamped));
}

TEST(HistogramPlans, OnlyAnyOrderLetsDeterministicThreadsShareANode) {
  FiveThreads const threads;
  Table const table(3, 100'000, 8, 64, 100);
  Loaded loaded(OpenMP{}, table);
  EXPECT_EQ(loaded.explain(prefer(loaded.policy, Deterministic{})).threads, 1);

  auto const any_order = require(loaded.policy, Deterministic::AnyOrder{});
  LaunchPlan const plan = loaded.explain(any_order);
  EXPECT_EQ(plan.threads, 5);
  EXPECT_EQ(plan.scatter.copies, 34);
  EXPECT_THAT(plan, HonoursEveryProperty());

  LaunchPlan const capped = loaded.explain(prefer(any_order, MemoryCap(0)));
  EXPECT_EQ(capped.scatter.copies, 1);
  EXPECT_THAT(capped, HasOutcome("MemoryCap", Status::clamped));
}
#endif

}  // namespace
}  // namespace berth::test
