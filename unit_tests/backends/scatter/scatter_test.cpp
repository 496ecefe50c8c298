// parallel_scatter against a serial loop.

#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "backends/scatter/hints.hpp"
#include "support/spaces.hpp"

#if BERTH_GPU_COMPILER
#include "backends/gpu/streams.hpp"
#endif

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Scatters);

/// It has padding, an array, and numbers of three kinds. In shared memory it gets more padding.
struct Mixed {
  float weight;
  double moments[2];
  int count;

  friend bool operator==(Mixed const&, Mixed const&) = default;
};

static_assert(ScatterValue<Mixed> && ScatterValue<std::complex<float>> &&
              ScatterValue<std::array<Mixed, 2>> && !ScatterValue<short> && !ScatterValue<int*>);

/// Up to three values an item. They are small multiples of a half, so any order gives the same
/// sums.
template <class Add>
BERTH_INLINE_FUNCTION void sprinkle(std::int64_t item, std::int64_t size, Add const& add) {
  for (unsigned k = 0; k < noise(item) % 4; ++k) {
    int const value = static_cast<int>(noise(item, k + 9) % 9) - 4;
    add(noise(item, k + 3) % size,
        Mixed{static_cast<float>(value), {0.5 * value, 3}, 1 + 99'999 * value});
  }
}

struct AddOnHost {
  Mixed* sums;

  BERTH_FUNCTION void operator()(std::int64_t index, Mixed const& value) const {
    sums[index].weight += value.weight;
    sums[index].moments[0] += value.moments[0];
    sums[index].moments[1] += value.moments[1];
    sums[index].count += value.count;
  }
};

std::vector<Mixed> sprinkled(int size, std::int64_t item_count, Mixed const& start = {}) {
  std::vector<Mixed> sums(static_cast<std::size_t>(size), start);
  for (std::int64_t item = 0; item < item_count; ++item)
    sprinkle(item, size, AddOnHost{sums.data()});
  return sums;
}

struct Sprinkle {
  struct InBox {};

  int* calls = nullptr;

  BERTH_FUNCTION void operator()(std::int64_t item, Scatter<Mixed> const& target) const {
    sprinkle(item, target.size(),
             [&](auto index, Mixed const& value) { target.add(index, value); });
    if (calls != nullptr && !target.repeated()) atomic_add(calls, 1);
  }

  BERTH_FUNCTION void operator()(InBox /*tag*/, int i, int j, Scatter<Mixed> const& target) const {
    (*this)(i * 70 + j, target);
  }

  /// The items pass through scratch memory and a collective, which a copy must leave alone.
  BERTH_FUNCTION void operator()(TeamMember const& member, Scatter<Mixed> const& target) const {
    auto* const passed = static_cast<int*>(member.team_shmem().get_shmem(5 * sizeof(int)));
    int const rank = member.team_scan(1);
    passed[4 - rank] = 5 * member.league_rank() + rank;
    member.team_barrier();
    (*this)(passed[rank], target);
  }
};

TYPED_TEST(Scatters, EveryMethodAddsTheSerialSumsToTheTarget) {
  [[maybe_unused]] FiveThreads const threads;
  auto const space = this->space();
  for (unsigned seed = 0; seed < 90; ++seed) {
    int const size = 1 + random_size(seed, 1 << (seed % 5 * 4 + 1));
    int const item_count = random_size(seed + 500, 60'000);
    Mixed const start{1, {2, -3}, 4};
    Buffer target(space, std::vector(static_cast<std::size_t>(size), start));
    Buffer<int, TypeParam> calls(space, 1);
    auto const policy = prefer(RangePolicy(space, 0, std::int64_t{item_count}),
                               AddingHints{seed, nth_method(seed), seed % 7 == 3});
    parallel_scatter(policy, Sprinkle{calls.data()}, target);
    ASSERT_TRUE(target.to_host() == sprinkled(size, item_count, start))
        << "seed " << seed << '\n'
        << explain_scatter(policy, Sprinkle{}, target);
    ASSERT_EQ(calls.to_host()[0], item_count) << "seed " << seed;
  }
}

TYPED_TEST(Scatters, BoxesAndTeamsScatterToo) {
  [[maybe_unused]] FiveThreads const threads;
  auto const space = this->space();
  MDRangePolicy<TypeParam, Rank<2>, Sprinkle::InBox, int> const box(space, {0, 0}, {50, 70});
  TeamPolicy teams(space, 700, 5);
  teams.set_scratch_size(0, PerTeam(5 * sizeof(int)));
  for (unsigned seed = 0; seed < 24; ++seed) {
    int const size = seed < 12 ? 37 : 20'000;
    AddingHints const hints{seed, nth_method(seed), seed % 7 == 3};
    Buffer<Mixed, TypeParam> target(space, size);
    parallel_scatter("box", prefer(box, hints), Sprinkle{}, target);
    ASSERT_TRUE(target.to_host() == sprinkled(size, 3500)) << "seed " << seed;
    target.zero();
    parallel_scatter("teams", prefer(teams, hints), Sprinkle{}, target.span());
    ASSERT_TRUE(target.to_host() == sprinkled(size, 3500)) << "seed " << seed;
  }
}

/// Item `i` adds `values[i]` at `indices[i]`.
struct Listed {
  std::int64_t const* indices;
  double const* values;

  BERTH_FUNCTION void operator()(std::int64_t item, Scatter<double> const& target) const {
    target.add(indices[item], values[item]);
  }
};

template <class Space>
std::vector<double> scattered(Space const& space, std::vector<std::int64_t> const& indices,
                              std::vector<double> const& values, int size, AddingHints hints) {
  Buffer const their_indices(space, indices);
  Buffer const their_values(space, values);
  Buffer<double, Space> target(space, size);
  parallel_scatter("listed", prefer(RangePolicy(space, 0, std::ssize(values)), hints),
                   Listed{their_indices.data(), their_values.data()}, target);
  space.fence();  // An empty target has nothing to copy.
  return target.to_host();
}

TYPED_TEST(Scatters, DeterministicGivesTheSameBitsUnderAnyHints) {
  [[maybe_unused]] FiveThreads const threads;
  constexpr int size = 300;
  std::vector<std::int64_t> indices;
  std::vector<double> values;
  std::vector<double> serial(size);
  std::vector<double> magnitudes(size);
  for (int i = 0; i < 80'000; ++i) {
    std::size_t const index = noise(i) % size;
    indices.push_back(static_cast<std::int64_t>(index));
    values.push_back(std::ldexp(noise(i, 1) / 3.0 - 7e8, static_cast<int>(noise(i, 2) % 60) - 90));
    serial[index] += values.back();
    magnitudes[index] += std::abs(values.back());
  }
  auto const first = scattered(this->space(), indices, values, size, {0, {}, true});
  for (std::size_t i = 0; i < size; ++i) {
    ASSERT_NEAR(first[i], serial[i], GpuExecutionSpace<TypeParam> ? 1e-14 * magnitudes[i] : 0);
  }
  for (unsigned seed = 1; seed < 18; ++seed) {
    AddingHints const hints{seed, nth_method(seed), true};
    ASSERT_TRUE(same_bytes(scattered(this->space(), indices, values, size, hints), first)) << seed;
  }
}

/// A block's words wrap around many times, upwards for element 0 and downwards for element 1. The
/// largest targets fit only in part in shared memory, or not at all.
TYPED_TEST(Scatters, DeterministicOnAGpuRoundsOnlyAtTheEnd) {
  if (!GpuExecutionSpace<TypeParam>) GTEST_SKIP() << "the host adds as a serial loop does";
  constexpr int count = 1 << 19;
  constexpr double all_ones = 0x1.fffffffffffffp0;
  for (int const size : {4, 20'000, 200'000}) {
    std::vector<std::int64_t> indices{0, 0, 2, 2, 2};
    std::vector<double> values{1e3, -1e3, 1, -0x1p-80, -1};
    for (int i = 0; i < count; ++i) {
      indices.insert(indices.end(), {0, 1, size - 1});
      values.insert(values.end(), {all_ones, -all_ones, i % 2 == 0 ? 0x1p60 : -0x1p60 + 128});
    }
    std::vector<double> expected(static_cast<std::size_t>(size));
    expected[0] = count * all_ones;
    expected[1] = -count * all_ones;
    expected[2] = -0x1p-80;
    expected.back() = 64.0 * count;
    for (unsigned nth = 0; nth < 6; ++nth) {
      AddingHints const hints{3 * nth, nth_method(nth), true};
      ASSERT_TRUE(scattered(this->space(), indices, values, size, hints) == expected)
          << size << ' ' << nth;
    }
  }
}

TYPED_TEST(Scatters, ExtremeValuesReachOnlyTheirOwnElement) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  std::vector<double> const values{inf, 1, inf, -inf, std::nan(""), 5e-324, 5e-324, 1e308, -2, 2};
  for (unsigned nth = 0; nth < 12; ++nth) {
    auto const sums = scattered(this->space(), {0, 0, 1, 1, 2, 3, 3, 4, 5, 5}, values, 7,
                                {0, nth_method(nth), nth >= 6});
    EXPECT_THAT(sums, ::testing::ElementsAre(inf, ::testing::IsNan(), ::testing::IsNan(), 1e-323,
                                             1e308, 0, 0));
  }
}

TYPED_TEST(Scatters, AnIndexOutOfRangeIsAnErrorThatNamesIt) {
  [[maybe_unused]] FiveThreads const threads;
  std::vector<std::int64_t> indices(30'000, 9);
  std::vector<double> const values(indices.size(), 1);
  for (unsigned nth = 0; nth < 12; ++nth) {
    AddingHints const hints{0, nth_method(nth), nth >= 6};
    for (std::int64_t const bad : {std::int64_t{10}, std::int64_t{-1}, std::int64_t{1} << 32}) {
      indices[20'001] = bad;
      EXPECT_FAILS(scattered(this->space(), indices, values, 10, hints), "launch 'listed'",
                   "index " + std::to_string(bad) + " is out of range: there are 10");
    }
    EXPECT_FAILS(scattered(this->space(), {0}, {1}, 0, hints), "there are 0");
    EXPECT_EQ(scattered(this->space(), {1}, {2}, 2, hints), (std::vector<double>{0, 2}));
    EXPECT_EQ(scattered(this->space(), {}, {}, 1, hints), std::vector<double>{0});
  }
}

TYPED_TEST(Scatters, WhileTunedLearnsEachCallAddsOnce) {
  set_tuning_cache({});
  auto const space = this->space();
  auto const policy = prefer(RangePolicy(space, 0, std::int64_t{3000}), Tuned{});
  auto const expected = sprinkled(100, 3000);
  Buffer<Mixed, TypeParam> target(space, 100);
  for (int call = 0; call < 300; ++call) {
    target.zero();
    parallel_scatter("learning", policy, Sprinkle{}, target);
    ASSERT_TRUE(target.to_host() == expected)
        << explain_scatter("learning", policy, Sprinkle{}, target);
  }
}

#if BERTH_GPU_COMPILER
TYPED_TEST(Scatters, AGraphReplaysEveryMethod) {
  auto const stream = new_stream();
  TypeParam const space(stream.get());
  Buffer<Mixed, TypeParam> target(space, 500);
  for (unsigned nth = 0; nth < 7; ++nth) {
    auto const policy = prefer(RangePolicy(space, 0, std::int64_t{9000}),
                               AddingHints{0, nth_method(nth), nth == 6});
    auto const graph = capture(stream.get(), [&] { parallel_scatter(policy, Sprinkle{}, target); });
    for (int replay = 0; replay < 2; ++replay) {
      target.zero();
      check(GPU_API(GraphLaunch)(graph.get(), stream.get()));
      EXPECT_TRUE(target.to_host() == sprinkled(500, 9000)) << nth;
    }
  }
}
#else
TYPED_TEST(Scatters, AFunctorsExceptionLeavesNoThreadWaiting) {
  [[maybe_unused]] FiveThreads const threads;
  std::vector<int> target(1000);
  auto const throwing = [](int i, Scatter<int> const& counts) {
    if (i == 70'000) throw std::domain_error("item");
    counts.add(i % 1000, 1);
  };
  for (SpreadMethod const method : spread_methods) {
    auto const policy = prefer(RangePolicy(this->space(), 0, 200'000), method, ThreadCount(5));
    EXPECT_THROW(parallel_scatter(policy, throwing, target), std::domain_error);
  }
}
#endif

}  // namespace
}  // namespace berth::test
