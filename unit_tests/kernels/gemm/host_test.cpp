#include <cstdint>
#include <random>
#include <set>
#include <span>
#include <vector>

#include "kernels/gemm/exact.hpp"
#include "support/errors.hpp"

namespace berth::test {
namespace {

using detail::gemm::InstructionSet;

template <class Real>
void expect_exact_with(InstructionSet instructions, GemmCase const& given) {
  ExactProduct<Real> exact(given);
  auto const product = detail::gemm::make_product<Real>(
      exact.shape, exact.alpha, exact.a.in(exact.a.elements.data()),
      exact.b.in(exact.b.elements.data()), exact.beta, exact.c.in(exact.c.elements.data()));
  auto [teams, kernel] =
      detail::gemm::launch_for(Serial{}, product, detail::gemm::BlockChoice{128, 60, 16}, {});
  kernel.instructions = instructions;
  parallel_for(teams, kernel);
  EXPECT_TRUE(exact.is(exact.c.elements));
}

class GemmInstructions : public ::testing::TestWithParam<InstructionSet> {};

TEST_P(GemmInstructions, AreExact) {
  if (GetParam() > detail::gemm::widest_instruction_set()) GTEST_SKIP() << "not on this processor";
  for (unsigned form = 0; form < 4; ++form) {
    for (int const m : {2, 4, 8, 16, 32, 61, 131}) {
      GemmCase const given{shape_in_form(m, 67, 35, form, 1), 1, 2, form % 2 == 0 ? 0 : -1.0};
      expect_exact_with<float>(GetParam(), given);
      expect_exact_with<double>(GetParam(), given);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, GemmInstructions,
                         ::testing::Values(InstructionSet::baseline, InstructionSet::avx2,
                                           InstructionSet::avx512),
                         [](auto const& each) { return std::to_string(each.index); });

class GemmArguments : public ::testing::Test {
 protected:
  void multiply(GemmShape const& shape, Tuning const& tuning = {}) {
    gemm(Serial{}, shape, 1, a, b, 0, std::span(c), tuning);
  }

  [[nodiscard]] Tuning tuned(GemmShape const& shape, TuneOptions options) const {
    options.measure.budget_seconds = 0.05;
    options.retune = true;
    return tune_gemm<float>(Serial{}, shape, a, b, options);
  }

  void TearDown() override { EXPECT_EQ(c, std::vector<float>(6, 7)); }

  std::vector<float> a = std::vector<float>(8, 1);
  std::vector<float> b = std::vector<float>(12, 1);
  std::vector<float> c = std::vector<float>(6, 7);
};

TEST_F(GemmArguments, OutOfRangeAreNamed) {
  EXPECT_FAILS(multiply({-1, 3, 4}), "gemm: m must be from 0 to 2147483647, but is -1");
  EXPECT_FAILS(multiply({2, std::int64_t{1} << 31, 4}), "gemm: n", "2147483648");
  EXPECT_FAILS(multiply({2, 3, -4}), "gemm: k");
  EXPECT_FAILS(multiply({.m = 2, .n = 3, .k = 4, .lda = 1}), "lda must be from 2");
  EXPECT_FAILS(multiply({.m = 2, .n = 3, .k = 4, .transpose_a = true, .lda = 3}), "lda", "from 4");
  EXPECT_FAILS(multiply({.m = 2, .n = 3, .k = 4, .ldb = -4}), "ldb", "is -4");
  EXPECT_FAILS(multiply({.m = 2, .n = 3, .k = 4, .layout = MatrixLayout::row_major, .ldc = 2}),
               "ldc must be from 3");
  EXPECT_FAILS(tuned({.m = 2, .n = 3, .k = 4, .ldc = 1}, {}), "ldc");
}

TEST_F(GemmArguments, ThatAreTooShortAreNamed) {
  EXPECT_FAILS(multiply({2, 3, 5}), "A needs 10 elements, but its span has 8");
  EXPECT_FAILS(multiply({.m = 2, .n = 3, .k = 4, .ldb = 5}), "B needs 14");
  EXPECT_FAILS(multiply({4, 2, 2}), "C needs 8");
  EXPECT_FAILS(tuned({1 << 30, 1 << 30, 1}, {}), "A needs 1073741824");
}

TEST_F(GemmArguments, FromAnotherTunerAreRefused) {
  EXPECT_FAILS(multiply({2, 3, 4}, gemm_tuning({{"tile", 0}})), "no parameter 'rows'", "tune_gemm");
  EXPECT_FAILS(multiply({2, 3, 4}, gemm_tuning({{"rows", 64}, {"columns", 6}, {"depth", 513}})),
               "'depth' must be from 1 to 512, but is 513");
}

TEST_F(GemmArguments, OfTheTunerNarrowItsSearch) {
  Tuning const tuning =
      tuned({2, 3, 4}, {.parameters = {{"depth", {1, 2, 3}}},
                        .constraint = [](Parameters const& each) { return each["depth"] != 2; },
                        .exhaustive = true});
  std::set<std::int64_t> depths;
  for (Trial const& trial : tuning.report().trials) depths.insert(trial.parameters["depth"]);
  EXPECT_EQ(depths, (std::set<std::int64_t>{1, 3}));
  EXPECT_FAILS(tuned({2, 3, 4}, {.parameters = {{"tile", {0}}}}), "'tile'", "rows, columns, depth");
  EXPECT_TRUE(tuned({0, 3, 4}, {}).parameters().empty());
}

TEST(GemmOverlap, IsRefusedExactlyIfCSharesAnElement) {
  std::minstd_rand random(9);
  auto const from_1_to = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
  std::vector<float> memory(100);
  std::vector<float> const b(9);
  for (int round = 0; round < 500; ++round) {
    GemmShape shape{from_1_to(3), from_1_to(3), from_1_to(3)};
    shape.lda = shape.m - 1 + from_1_to(6);
    shape.ldc = shape.m - 1 + from_1_to(6);
    int const a_at = from_1_to(20);
    int const c_at = from_1_to(20);
    std::set<std::int64_t> places;
    for (int i = 0; i < shape.m; ++i) {
      for (int j = 0; j < shape.k; ++j) places.insert(a_at + j * shape.lda + i);
      for (int j = 0; j < shape.n; ++j) places.insert(c_at + j * shape.ldc + i);
    }
    auto const multiply = [&] {
      gemm(Serial{}, shape, 1, {memory.data() + a_at, 50}, b, 0,
           std::span(memory.data() + c_at, 50));
    };
    if (std::ssize(places) == shape.m * (shape.k + shape.n)) {
      EXPECT_NO_THROW(multiply());
    } else {
      EXPECT_FAILS(multiply(), "C must not overlap A");
    }
  }
  EXPECT_FAILS(gemm(Serial{}, {1, 1, 1}, 1, b, memory, 0, std::span(memory)), "overlap B");
}

TEST(GemmChoice, FillsEveryKnownGpuAndFitsIt) {
  for (DeviceFacts const& device : known_devices()) {
    for (int const size : {1, 64, 512, 1024, 4096, 2'147'483'647}) {
      detail::gemm::TileChooser const chooser({size, size, size, sizeof(float)}, device);
      EXPECT_TRUE(chooser.fits(chooser.usual())) << device.name << ' ' << size;
      auto const& tile =
          detail::gemm::float_tiles.at(static_cast<std::size_t>(chooser.usual().tile));
      if (size >= 512) {
        EXPECT_GT(2 * tile.teams_for(size, size), device.multiprocessors);
      }
    }
  }
}

detail::gemm::Split usual_split(int m, int n, int k, int element_bytes) {
  detail::gemm::TileChooser const chooser({m, n, k, element_bytes}, known_device("h200"));
  return chooser.split(chooser.usual());
}

TEST(GemmChoice, SplitsKOnlyWhereMultiprocessorsWouldIdle) {
  for (int const bytes : {4, 8}) {
    for (int const side : {1, 16, 64, 128, 256}) {
      EXPECT_GE(usual_split(side, side, 1 << 18, bytes).teams(), 120) << side;
    }
    for (int const side : {64, 256, 512, 1024, 2048}) {
      EXPECT_EQ(usual_split(side, side, side, bytes).parts, 1) << side;
    }
  }
  auto const uneven = usual_split(1536, 1536, 1536, sizeof(double));
  EXPECT_GT(uneven.parts, 1);
  EXPECT_GT(uneven.whole_tiles, uneven.tiles);
}

// On an H200, 132 whole tiles and 132 parts of the 128 x 128 tile take as long as 264 whole ones.
TEST(GemmChoice, DoesNotStartPartsBesideOneRoundOfTheLargestTiles) {
  for (auto const& split : {usual_split(1536, 1536, 1536, sizeof(float)),
                            usual_split(513, 4099, 4099, sizeof(float))}) {
    EXPECT_GT(split.parts, 1);
    EXPECT_GE(split.whole_tiles, 2 * 132);
  }
}

TEST(GemmChoice, LaysAThinTileAlongAThinC) {
  for (int const bytes : {4, 8}) {
    auto const tile_for = [&](int m, int n, int k) {
      auto const index = static_cast<std::size_t>(
          detail::gemm::TileChooser({m, n, k, bytes}, known_device("h200")).usual().tile);
      return bytes == 4 ? detail::gemm::float_tiles.at(index)
                        : detail::gemm::double_tiles.at(index);
    };
    for (int const k : {1, 3, 64}) {
      for (int const few : {1, 3}) {
        EXPECT_EQ(tile_for(1 << 20, few, k).columns, 4) << k;
        EXPECT_GE(tile_for(1 << 20, few, k).rows, 64) << k;
        EXPECT_EQ(tile_for(few, 1 << 20, k).rows, 4) << k;
        EXPECT_GE(tile_for(few, 1 << 20, k).columns, 64) << k;
      }
    }
    EXPECT_TRUE(tile_for(15, 1, 11'000).is_dot());
    EXPECT_FALSE(tile_for(1024, 1024, 64).is_thin());
  }
}

TEST(GemmChoice, HasNoMorePartsThanKAndTheWorkspaceAllow) {
  auto const split = [](int side, int k) {
    return detail::gemm::TileChooser({side, side, k, sizeof(float)}, known_device("h200"))
        .split({.tile = 5, .stages = 3, .band = 1, .parts = 2048});
  };
  EXPECT_EQ(split(16, 0).parts, 1);
  EXPECT_EQ(split(16, 32).parts, 1);
  EXPECT_EQ(split(16, 65).parts, 3);
  auto const longest = split(64, 2'147'483'647);
  EXPECT_EQ(longest.slots(), extend::TeamWorkspace::counters);
  EXPECT_EQ(longest.steps, 1 << 23);
}

TEST(GemmChoice, OfATuningWithoutPartsIsWhole) {
  detail::gemm::TileChooser const chooser({64, 64, 16'384, sizeof(float)}, known_device("h200"));
  EXPECT_EQ(chooser.read(Parameters({{"tile", 5}, {"stages", 4}, {"band", 1}})).parts, 1);
  EXPECT_FAILS(chooser.read(Parameters({{"tile", 5}, {"stages", 4}, {"band", 1}, {"parts", 0}})),
               "'parts' must be from 1 to 2048");
}

TEST(GemmPlan, ShowsThePartsAndTheirWorkspace) {
  Recording const space(known_device("h200"));
  ExactProduct<float> const product(GemmCase{.shape = {32, 32, 160}});
  EXPECT_TRUE(product.comes_out(
      space, gemm_tuning({{"tile", 5}, {"stages", 3}, {"band", 1}, {"parts", 5}})));
  ASSERT_EQ(space.launches().size(), 1);
  EXPECT_EQ(space.launches()[0].grid_size, 2 * 5);
  EXPECT_EQ(space.launches()[0].temporary_bytes, sizeof(float) * 32 * 32 * 5);
}

TEST(GemmChoice, GivesEveryThreadABlockOnceThatPays) {
  auto const teams = [](int m, int n, int k) {
    auto const choice = detail::gemm::BlockChooser({m, n, k, sizeof(double)}, 16).usual();
    return detail::divide_up(m, choice.rows) * detail::divide_up(n, choice.columns);
  };
  EXPECT_EQ(teams(32, 32, 32), 1);
  EXPECT_GE(teams(512, 512, 512), 15);
  EXPECT_GE(teams(4, 100'000, 100), 15);
  EXPECT_GE(teams(2'147'483'647, 1, 1), 15);
}

}  // namespace
}  // namespace berth::test
