#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "kernels/gemm/exact.hpp"
#include "support/spaces.hpp"

#if BERTH_GPU_COMPILER
#include "backends/gpu/streams.hpp"
#endif

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Gemm);

template <class Space>
void expect_exact(Space const& space, GemmCase const& given) {
  EXPECT_TRUE(ExactProduct<float>(given).comes_out(space));
  EXPECT_TRUE(ExactProduct<double>(given).comes_out(space));
}

TYPED_TEST(Gemm, IsExactInRandomShapesAndForms) {
  std::minstd_rand random(5);
  auto const one_of = [&](auto const& values) { return values[random() % values.size()]; };
  std::array const sizes{1, 2, 3, 6, 15, 16, 17, 31, 32, 33, 47, 64, 65, 100};
  for (unsigned form = 0; form < 64; ++form) {
    std::array const mnk{one_of(sizes), one_of(sizes), one_of(sizes)};
    expect_exact(this->space(),
                 {shape_in_form(mnk[0], mnk[1], mnk[2], form, one_of(std::array{0, 1, 4})),
                  one_of(std::array{0, 0, 1, 2}), one_of(std::array{1.0, -2.0, 0.5}),
                  one_of(std::array{0.0, 1.0, -0.5})});
  }
}

TYPED_TEST(Gemm, ReadsNothingThatAZeroLeavesOut) {
  for (double const beta : {0.0, 1.0, 3.0}) {
    expect_exact(this->space(), {.shape = {35, 19, 7}, .alpha = 0, .beta = beta});
    expect_exact(this->space(), {.shape = {35, 19, 0}, .alpha = INFINITY, .beta = beta});
    expect_exact(this->space(), {.shape = {0, 19, 7}, .beta = beta});
    expect_exact(this->space(), {.shape = {35, 0, 7}, .beta = beta});
  }
}

/// Settings that reach every kernel of the space.
template <class Real, class Space>
std::vector<Tuning> all_gemm_kernels(Space const& space, [[maybe_unused]] GemmShape const& shape,
                                     [[maybe_unused]] int parts = 1) {
  std::vector<Tuning> tunings;
  if constexpr (Space::is_gpu) {
    detail::gemm::TileChooser const chooser({1, 1, 1, sizeof(Real)}, space.facts());
    for (int tile = 0; tile < std::ssize(detail::gemm::tiles_of<Real>()); ++tile) {
      // On Recording, a thousand teams of a thin tile take seconds.
      auto const& each = detail::gemm::tiles_of<Real>().at(static_cast<std::size_t>(tile));
      if (each.is_thin() &&
          each.teams_for(static_cast<int>(shape.m), static_cast<int>(shape.n)) > 32)
        continue;
      int const stages = chooser.fits({tile, 3 + tile % 3, 1}) ? 3 + tile % 3 : 3;
      if (!chooser.fits({tile, stages, 1})) continue;
      tunings.push_back(gemm_tuning(
          {{"tile", tile}, {"stages", stages}, {"band", 1 + tile % 4}, {"parts", parts}}));
    }
  } else {
    tunings.push_back(gemm_tuning({{"rows", 1}, {"columns", 7}, {"depth", 5}}));
    tunings.push_back(gemm_tuning({{"rows", 128}, {"columns", 120}, {"depth", 64}}));
  }
  return tunings;
}

template <class Real, class Space>
void expect_all_kernels_exact(Space const& space) {
  // Between them, both factors take every route into scratch, with whole tiles and moved ones.
  for (GemmCase const& given : {GemmCase{shape_in_form(132, 136, 197, 2, 4), 0, 2, -1},
                                GemmCase{shape_in_form(131, 129, 70, 1, 1), 1, 1, 0},
                                GemmCase{shape_in_form(129, 131, 64, 2, 4), 0, 1, 1},
                                GemmCase{shape_in_form(130, 70, 86, 1, 4), 0, 1, 0},
                                GemmCase{shape_in_form(5, 9, 33, 0), 3, -1, 2}}) {
    ExactProduct<Real> const product(given);
    for (Tuning const& tuning : all_gemm_kernels<Real>(space, given.shape)) {
      EXPECT_TRUE(product.comes_out(space, tuning)) << tuning.parameters().begin()->second;
    }
  }
}

TYPED_TEST(Gemm, IsExactWithEveryKernel) {
  expect_all_kernels_exact<float>(this->space());
  expect_all_kernels_exact<double>(this->space());
}

template <class Real, class Space>
void expect_exact_in_parts(Space const& space) {
  // Trees of one level and of several, with a short last part and a short last group.
  for (auto const& [given, parts] :
       {std::pair{GemmCase{shape_in_form(34, 6, 1094, 0, 4), 0, 2, -1}, 35},
        {GemmCase{shape_in_form(3, 5, 2101, 3, 1), 1, 1, 0}, 2},
        {GemmCase{shape_in_form(130, 66, 98, 2, 4), 0, -1, 1}, 3}}) {
    ExactProduct<Real> const product(given);
    for (Tuning const& tuning : all_gemm_kernels<Real>(space, given.shape, parts)) {
      EXPECT_TRUE(product.comes_out(space, tuning)) << tuning.parameters().begin()->second;
    }
  }
}

TYPED_TEST(Gemm, IsExactWithKSplitAmongTeams) {
  expect_exact_in_parts<float>(this->space());
  expect_exact_in_parts<double>(this->space());
  expect_exact(this->space(), {.shape = {1, 1, 100'003}, .alpha = 2, .beta = 1});
  expect_exact(this->space(), {.shape = {16, 16, 4096}});
}

/// Each thin tile gets a C that ends within its second tile, with both orders of both factors.
template <class Real, class Space>
void expect_thin_tiles_exact(Space const& space) {
  int index = -1;
  for (detail::gemm::Tile const& tile : detail::gemm::tiles_of<Real>()) {
    ++index;
    if (!tile.is_thin()) continue;
    for (int form = 0; form < 4; ++form) {
      auto const side = [&](int length) { return length > 4 ? length * 3 / 2 + 1 : 1 + 2 * form; };
      GemmShape const shape = shape_in_form(side(tile.rows), side(tile.columns), 2 * tile.depth + 3,
                                            static_cast<unsigned>(form), 1);
      ExactProduct<Real> const product({shape, form % 2, 2, form < 2 ? 0 : -1.0});
      Tuning const tuning =
          gemm_tuning({{"tile", index}, {"stages", 3}, {"band", 2}, {"parts", 1 + form % 3}});
      EXPECT_TRUE(product.comes_out(space, tuning)) << "tile " << index;
    }
  }
}

TYPED_TEST(Gemm, IsExactWithAThinC) {
  if constexpr (TypeParam::is_gpu) {
    expect_thin_tiles_exact<float>(this->space());
    expect_thin_tiles_exact<double>(this->space());
  }
  for (unsigned const form : {0U, 1U, 4U}) {
    expect_exact(this->space(), {shape_in_form(2100, 1, 70, form)});
    expect_exact(this->space(), {shape_in_form(3, 2100, 3, form)});
  }
}

TYPED_TEST(Gemm, IsExactWhenOnlyTheLastTilesAreSplit) {
  if constexpr (TypeParam::is_gpu) {
    // Two tiles of 32 by 16 more than there are multiprocessors.
    int const n = 16 * this->space().facts().multiprocessors + 17;
    ExactProduct<double> const product({shape_in_form(32, n, 70, 0), 0, 2, -1});
    EXPECT_TRUE(product.comes_out(
        this->space(), gemm_tuning({{"tile", 3}, {"stages", 3}, {"band", 4}, {"parts", 3}})));
  }
}

template <class Real>
void use_every_bit(ExactProduct<Real>& product) {
  std::mt19937_64 random(2024);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  for (Real& value : product.a.elements) value = uniform(random);
  for (Real& value : product.b.elements) value = uniform(random);
}

#if BERTH_GPU_COMPILER

// The parts end in another order each time, and launches that overlap need workspaces of their own.
TYPED_TEST(Gemm, InPartsHasTheSameBitsOnAnyStreamAndInAGraph) {
  ExactProduct<float> product(GemmCase{.shape = {64, 64, 16'384}});
  use_every_bit(product);
  auto const expected = product.computed(this->space());
  Buffer a(this->space(), product.a.elements);
  Buffer b(this->space(), product.b.elements);
  std::array const streams{new_stream(), new_stream(), new_stream()};
  std::vector<Buffer<float, Gpu>> results;
  results.reserve(streams.size());
  for (auto const& stream : streams) results.emplace_back(Gpu(stream.get()), product.c.elements);
  auto const multiply = [&](Buffer<float, Gpu>& c) {
    gemm(c.space(), product.shape, 1, product.a.in(a.data()), product.b.in(b.data()), 0,
         product.c.in(c.data()));
  };
  auto const graph = capture(streams[0].get(), [&] { multiply(results[0]); });
  for (int round = 0; round < 10; ++round) {
    for (auto& c : results) c.copy_from(product.c.elements);
    for (int turn = 0; turn < 5; ++turn) {
      check(GPU_API(GraphLaunch)(graph.get(), streams[0].get()));
      multiply(results[1]);
      multiply(results[2]);
    }
    for (auto const& c : results) ASSERT_EQ(c.to_host(), expected);
  }
}

#endif

/// With factors that use every bit. The tolerance is too tight for arithmetic of less than full
/// precision, such as TF32.
template <class Real, class Space>
void expect_full_precision(Space const& space, GemmShape const& shape) {
  ExactProduct<Real> product({shape});
  use_every_bit(product);
  product.c.elements = product.computed(space);

  Real const tolerance = std::numeric_limits<Real>::epsilon() * static_cast<Real>(shape.k + 8);
  for (std::int64_t i = 0; i < shape.m; ++i) {
    for (std::int64_t j = 0; j < shape.n; ++j) {
      long double sum = 0;
      for (std::int64_t p = 0; p < shape.k; ++p) {
        sum += static_cast<long double>(product.a(i, p)) * product.b(p, j);
      }
      ASSERT_LE(std::abs(product.c(i, j) - sum), tolerance) << "row " << i << ", column " << j;
    }
  }
}

TYPED_TEST(Gemm, RoundsAtFullPrecision) {
  expect_full_precision<float>(this->space(), {40, 24, 500});
  expect_full_precision<double>(this->space(), shape_in_form(40, 24, 500, 5));
}

// A, B and C are blocks of one array, and lie in each other's gaps. Little of it is ever touched.
TYPED_TEST(Gemm, ReachesBeyondTwoToThe31Elements) {
  constexpr std::int64_t side = 40;
  constexpr std::int64_t leading = std::int64_t{1} << 26;
  auto const space = this->space();
  std::optional<Buffer<float, TypeParam>> array;
  try {
    array.emplace(space, side * leading, Uninitialized{});
  } catch (Error const& error) {
    GTEST_SKIP() << error.what();
  }
  auto const all = array->span();
  auto const copy = [&](float* to, float const* from) {
    detail::Memory<TypeParam>::copy(space, to, from, side * sizeof(float));
  };
  for (unsigned const form : {0U, 3U}) {
    ExactProduct<float> product({shape_in_form(side, side, side, form)});
    GemmShape shape = product.shape;
    shape.lda = shape.ldb = shape.ldc = leading;
    for (std::int64_t j = 0; j < side; ++j) {
      copy(all.data() + j * leading, &product.a(0, 0) + j * side);
      copy(all.data() + j * leading + side, &product.b(0, 0) + j * side);
    }
    gemm(space, shape, 1, all, all.subspan(side), 0, all.subspan(2 * side));
    for (std::int64_t j = 0; j < side; ++j) {
      copy(&product.c(0, j), all.data() + j * leading + 2 * side);
    }
    EXPECT_TRUE(product.is(product.c.elements));
  }
}

TYPED_TEST(Gemm, RunsWhatItsTunerChose) {
  auto const space = this->space();
  ExactProduct<float> const product({shape_in_form(33, 20, 9, 1, 1), 0, 2, 1});
  Buffer a(space, product.a.elements);
  Buffer b(space, product.b.elements);
  Tuning const tuning =
      tune_gemm<float>(space, product.shape, product.a.in(a.data()), product.b.in(b.data()),
                       {.measure = {.budget_seconds = 0.1, .batch_seconds = 1e-5}, .retune = true});
  EXPECT_EQ(tuning.report().label, "gemm/float/column-major/TN/40x20x10/unaligned");
  EXPECT_FALSE(tuning.parameters().empty());
  for (Trial const& trial : tuning.report().trials) {
    EXPECT_NE(trial.status, TrialStatus::invalid) << trial.reason;
  }
  EXPECT_TRUE(product.comes_out(space, tuning));
}

}  // namespace
}  // namespace berth::test
