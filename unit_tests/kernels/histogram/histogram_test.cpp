// Gradient histograms against a serial loop.

#include <cmath>
#include <limits>

#include "kernels/histogram/tables.hpp"
#include "support/spaces.hpp"

#if BERTH_GPU_COMPILER
#include "backends/gpu/streams.hpp"
#endif

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Histograms);

struct TableShape {
  int rows;
  int features;
  int most_bins;
  unsigned percent;
  int nodes;  ///< 0 for one with all rows.
};

/// A Recording runs each member of a team as a fiber, so it gets small teams.
template <class Space>
unsigned hint_seed(unsigned seed) {
  for (;; ++seed) {
    LaunchRequest request;
    RandomHints{seed}.apply(request);
    bool const small = request.block_size > 0 && request.block_size < 50;
    if (small || !std::is_same_v<Space, Recording>) return seed;
  }
}

TYPED_TEST(Histograms, EveryMethodGivesTheSerialSums) {
  [[maybe_unused]] FiveThreads const threads;
  constexpr TableShape shapes[]{
      {1, 1, 1, 100, 0},        {9000, 100, 256, 100, 0}, {20'000, 7, 16, 100, 5},
      {3000, 137, 256, 100, 3}, {5000, 45, 3, 100, 600},  {2000, 13, 256, 100, 40},
      {4000, 11, 5000, 100, 2}, {9000, 22, 6, 90, 0},     {6000, 600, 256, 20, 2},
      {2000, 60, 65'536, 4, 0}, {3000, 40, 20, 30, 300},  {50, 9, 4, 0, 2}};
  unsigned seed = 0;
  for (TableShape const& shape : shapes) {
    Table table(seed, shape.rows, shape.features, shape.most_bins, shape.percent);
    if (shape.nodes > 0) table.deal(seed, shape.nodes);
    auto const expected = table.serial_sums();
    Loaded loaded(this->space(), table);
    for (unsigned nth = 0; nth < 9; ++nth) {
      AddingHints const hints{hint_seed<TypeParam>(nth == 5 ? 0 : ++seed), nth_method(nth),
                              nth == 6, nth == 8};
      ASSERT_TRUE(loaded.with(hints) == expected)
          << shape.rows << " x " << shape.features << ", seed " << hints.seed << '\n'
          << loaded.explain(prefer(loaded.policy, hints));
    }
  }
}

TYPED_TEST(Histograms, SumsThatOutgrowTheCachesAreRightToo) {
  if (TypeParam::name() == "Recording") GTEST_SKIP() << "it runs what the GPUs run, slowly";
  Table table(1, 6000, 21, 256, 100);
  table.deal(1,
             static_cast<int>(std::min<std::int64_t>(detail::host_caches().last / 80'000, 6000)));
  EXPECT_TRUE(Loaded(this->space(), table).with({}) == table.serial_sums());
}

TYPED_TEST(Histograms, ACountOfRowsIsOneNodeWithTheFirstOnes) {
  Table table(2, 700, 5, 9, 100);
  Loaded loaded(this->space(), table);
  EXPECT_EQ(loaded.matrix.first_bin(1), 9);
  EXPECT_EQ(loaded.matrix.first_bin(5), loaded.matrix.total_bins());
  for (int const rows : {700, 123, 0}) {
    table.nodes[1] = rows;
    EXPECT_TRUE(loaded.run(HistogramPolicy(this->space(), rows)) == table.serial_sums()) << rows;
  }
}

/// Each bin's gradients have their own magnitude, from the smallest float to the largest.
void spread_magnitudes(Table& table) {
  for (std::size_t row = 0; row < table.gradients.size(); ++row) {
    int const exponent = 17 * table.bins[static_cast<std::size_t>(table.offsets[row])] - 150;
    auto const item = static_cast<std::int64_t>(row);
    table.gradients[row] = {std::ldexp(static_cast<float>(noise(item)) * 0x1p-30F,
                                       exponent - static_cast<int>(noise(item, 2) % 40)),
                            std::ldexp(static_cast<float>(noise(item, 1)), -exponent / 2)};
  }
}

TYPED_TEST(Histograms, ASmallSumKeepsItsDigitsBesideALargeOne) {
  [[maybe_unused]] FiveThreads const threads;
  Table table(3, 20'000, 4, 17, 100);
  spread_magnitudes(table);
  auto const expected = table.serial_sums();
  Loaded loaded(this->space(), table);
  auto const first = loaded.with({hint_seed<TypeParam>(0), {}, true});
  if (!TypeParam::is_gpu) {
    EXPECT_TRUE(same_bytes(first, expected));
  }
  for (unsigned nth = 1; nth <= 6; ++nth) {
    unsigned const seed = hint_seed<TypeParam>(nth);
    EXPECT_TRUE(same_bytes(loaded.with({seed, nth_method(nth), true}), first)) << nth;
    auto const sums = loaded.with({seed, nth_method(nth)});
    for (std::size_t bin = 0; bin < sums.size(); ++bin) {
      ASSERT_NEAR(sums[bin].gradient, expected[bin].gradient, 1e-12 * expected[bin].gradient);
      ASSERT_NEAR(sums[bin].hessian, expected[bin].hessian, 1e-12 * expected[bin].hessian);
    }
  }
}

/// A sum in fixed point, or in slices, is as close to the serial one as rounding allows.
TYPED_TEST(Histograms, DeterministicInAnyOrderSharesALargeNodeWithTheSameBits) {
  [[maybe_unused]] FiveThreads const threads;
  for (unsigned const percent : {100U, 60U}) {
    Table table(8, 30'000, percent == 100 ? 35 : 12, 17, percent);
    if (percent == 100) spread_magnitudes(table);
    for (std::int64_t row = 0; percent < 100 && row < 30'000; ++row) {
      table.gradients.data()[row] = {3e38F / static_cast<float>(1 + noise(row) % 1000),
                                     1e-16F * static_cast<float>(noise(row, 1))};
    }
    table.nodes = {0, 100, 100, 29'000, 30'000};
    auto const expected = table.serial_sums();
    Loaded loaded(this->space(), table);
    AddingHints const plain{hint_seed<TypeParam>(0), {}, true, true};
    EXPECT_EQ(loaded.explain(prefer(loaded.policy, plain)).scatter.method,
              SpreadMethod::Subproblem);
    auto const first = loaded.with(plain);
    for (std::size_t bin = 0; bin < first.size(); ++bin) {
      ASSERT_NEAR(first[bin].gradient, expected[bin].gradient, 1e-12 * expected[bin].gradient);
      ASSERT_NEAR(first[bin].hessian, expected[bin].hessian, 1e-12 * expected[bin].hessian);
    }
    for (unsigned nth = 1; nth <= (TypeParam::name() == "Recording" ? 2 : 12); ++nth) {
      AddingHints const hints{hint_seed<TypeParam>(nth), nth_method(nth), true, true};
      EXPECT_TRUE(same_bytes(loaded.with(hints), first)) << nth;
    }
    EXPECT_TRUE(same_bytes(loaded.run(prefer(loaded.policy, plain, MemoryCap(0))), first));
  }
}

TYPED_TEST(Histograms, AnInfinityOrANanReachesOnlyItsOwnBinsOfASharedNode) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  constexpr float least = std::numeric_limits<float>::denorm_min();
  constexpr float most = std::numeric_limits<float>::max();
  constexpr int rows = 5 << 15;
  Table table(4, rows, 1, 6, 100);
  for (std::size_t row = 0; row < rows; ++row) {
    table.bins[row] = static_cast<std::uint16_t>(row % 5);
    table.gradients[row] = row % 5 == 3 ? GradientPair{-most, least} : GradientPair{-1, 2};
  }
  table.gradients[0] = {inf, -inf};
  table.gradients[1].gradient = inf;
  table.gradients[rows - 4].gradient = -inf;
  table.gradients[rows - 3].hessian = std::nanf("");
  using ::testing::FieldsAre;
  constexpr double each = 1 << 15;
  EXPECT_THAT(Loaded(this->space(), table).with({hint_seed<TypeParam>(0), {}, true, true}),
              ::testing::ElementsAre(FieldsAre(inf, -inf), FieldsAre(::testing::IsNan(), 2 * each),
                                     FieldsAre(-each, ::testing::IsNan()),
                                     FieldsAre(-each * most, each * least),
                                     FieldsAre(-each, 2 * each), FieldsAre(0, 0)));
}

TYPED_TEST(Histograms, AnInfinityOrANanReachesOnlyItsOwnBins) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  Table table(4, 6, 1, 5, 100);
  table.bins = {0, 0, 1, 1, 2, 3};
  table.gradients = {{inf, 1}, {2, -inf}, {inf, 3}, {-inf, 4}, {5, std::nanf("")}, {1e-30F, 6}};
  Loaded loaded(this->space(), table);
  using ::testing::FieldsAre;
  for (unsigned nth = 0; nth < 6; ++nth) {
    EXPECT_THAT(loaded.with({0, nth_method(nth)}),
                ::testing::ElementsAre(FieldsAre(inf, -inf), FieldsAre(::testing::IsNan(), 7),
                                       FieldsAre(5, ::testing::IsNan()), FieldsAre(1e-30F, 6),
                                       FieldsAre(0, 0)));
  }
}

TYPED_TEST(Histograms, ARowOutOfRangeIsAnErrorThatNamesIt) {
  [[maybe_unused]] FiveThreads const threads;
  for (unsigned const percent : {100U, 50U}) {
    for (int const bad : {9000, -1}) {
      Table table(5, 9000, 20, 4, percent);
      table.listed[7000] = bad;
      Loaded loaded(this->space(), table);
      for (unsigned nth = 0; nth < 7; ++nth) {
        AddingHints const hints{hint_seed<TypeParam>(0), nth_method(nth), false, nth == 6};
        EXPECT_FAILS(loaded.with(hints), "launch 'nodes'",
                     "row " + std::to_string(bad) + " is out of range: there are 9000");
      }
    }
  }
}

TYPED_TEST(Histograms, WhileTunedLearnsTheSumsAreRight) {
  if (TypeParam::name() == "Recording") GTEST_SKIP() << "it runs what the GPUs run, slowly";
  set_tuning_cache({});
  Table const table(6, 4000, 12, 32, 100);
  auto const expected = table.serial_sums();
  Loaded loaded(this->space(), table);
  for (int call = 0; call < 200; ++call) {
    ASSERT_TRUE(loaded.run(prefer(loaded.policy, Tuned{})) == expected) << call;
  }
}

#if BERTH_GPU_COMPILER
TYPED_TEST(Histograms, AGraphReplaysThem) {
  auto const stream = new_stream();
  Table table(7, 30'000, 40, 256, 100);
  table.deal(7, 300);
  Loaded loaded(TypeParam(stream.get()), table);
  for (bool const deterministic : {false, true}) {
    auto const policy = prefer(loaded.policy, AddingHints{0, {}, deterministic});
    auto const graph = capture(stream.get(), [&] { loaded.launch(policy); });
    for (int replay = 0; replay < 2; ++replay) {
      check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
      EXPECT_TRUE(loaded.sums.to_host() == table.serial_sums());
    }
  }
}
#endif

}  // namespace
}  // namespace berth::test
