#include <cstdint>
#include <limits>

#include "support/spaces.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Range);

template <class Index>
struct FromBegin {
  Tally tally;
  Index begin;

  BERTH_FUNCTION void operator()(std::same_as<Index> auto i) const {
    tally(static_cast<std::uint64_t>(i) - static_cast<std::uint64_t>(begin));
  }
};

template <class Space, class Index>
::testing::AssertionResult runs_each_once(Space const& space, Index begin, Index end) {
  Visits visits(space, static_cast<std::int64_t>(end - begin));
  RangePolicy const range(space, begin, end);
  parallel_for(range, FromBegin<Index>{visits.tally(), begin});
  parallel_for(prefer(range, Schedule{Dynamic{7}}), FromBegin<Index>{visits.tally(), begin});
  return visits.each(2);
}

template <class Index, class Space>
void expect_both_ends_work(Space const& space) {
  constexpr Index lowest = std::numeric_limits<Index>::min();
  constexpr Index highest = std::numeric_limits<Index>::max();
  constexpr Index count = sizeof(Index) == 1 ? 127 : 1500 % highest;
  EXPECT_TRUE(runs_each_once(space, static_cast<Index>(highest - count), highest));
  EXPECT_TRUE(runs_each_once(space, lowest, static_cast<Index>(lowest + count)));
}

TYPED_TEST(Range, RunsEachIndexOnce) {
  for (int const size : {1, 2, 31, 32, 33, 255, 256, 257, 100'003, 5'000'011}) {
    EXPECT_TRUE(runs_each_once(this->space(), 0, size)) << size;
  }
  EXPECT_TRUE(runs_each_once(this->space(), -700, 300));
  EXPECT_TRUE(runs_each_once(this->space(), std::int8_t{-128}, std::int8_t{127}));
}

TYPED_TEST(Range, ReachesTheLimitsOfEveryIndexType) {
  expect_both_ends_work<std::uint8_t>(this->space());
  expect_both_ends_work<std::int16_t>(this->space());
  expect_both_ends_work<int>(this->space());
  expect_both_ends_work<unsigned>(this->space());
  expect_both_ends_work<std::int64_t>(this->space());
  expect_both_ends_work<std::uint64_t>(this->space());
}

TYPED_TEST(Range, RunsNothingWhenEmptyAndRefusesAnEndBeforeTheBegin) {
  EXPECT_TRUE(runs_each_once(this->space(), 5, 5));
  EXPECT_FAILS(RangePolicy(this->space(), 5, 4), "end (4) is before the begin (5)");
}

/// Sets a bit for each index that is a multiple of 2^shift, and notes one that was set before.
struct SetBit {
  unsigned* bits;
  int* repeated;
  int shift;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    if ((i & ((1 << shift) - 1)) != 0) return;
    unsigned const bit = 1U << (i >> shift) % 32;
    if ((atomic_fetch_or(bits + (i >> shift) / 32, bit) & bit) != 0) atomic_store(repeated, 1);
  }
};

TYPED_TEST(Range, CountsPastTwoToThe32) {
  // A GPU checks every index. The host has time only for a sample, which has the first and last.
  int const shift = GpuExecutionSpace<TypeParam> ? 0 : 12;
  auto const space = this->space();
  std::int64_t const items = (std::int64_t{1} << 32) + 1;
  std::vector<unsigned> expected(static_cast<std::size_t>(items >> shift) / 32, ~0U);
  expected.push_back(1);

  Buffer<unsigned, TypeParam> bits(space, expected.size());
  Buffer<int, TypeParam> repeated(space, 1);
  parallel_for(RangePolicy(space, 0, items), SetBit{bits.data(), repeated.data(), shift});
  EXPECT_TRUE(bits.to_host() == expected);
  if constexpr (GpuExecutionSpace<TypeParam>) {
    bits.zero();
    parallel_for(prefer(RangePolicy(space, 0, items), Schedule{Dynamic{4096}}),
                 SetBit{bits.data(), repeated.data(), shift});
    EXPECT_TRUE(bits.to_host() == expected);
  }
  EXPECT_EQ(repeated.to_host().front(), 0);
}

struct Once {};
struct Twice {};

struct Tagged {
  Tally tally;

  BERTH_FUNCTION void operator()(Once /*tag*/, std::int64_t i) const { tally(i); }
  BERTH_FUNCTION void operator()(Twice const& /*tag*/, std::int64_t i) const {
    tally(i);
    tally(i);
  }
};

TYPED_TEST(Range, PassesItsWorkTag) {
  Visits visits(this->space(), 1000);
  RangePolicy<TypeParam, Once> const once(this->space(), 0, 1000);
  parallel_for(once, Tagged{visits.tally()});
  EXPECT_TRUE(visits.each(1));
  parallel_for(with_tag<Twice>(once), Tagged{visits.tally()});
  EXPECT_TRUE(visits.each(3));
}

template <class Space>
void tally_with_a_lambda(Space const& space, Tally tally) {
  parallel_for(
      std::string("lambda"), RangePolicy(space, 0, 1000), BERTH_LAMBDA(int i) { tally(i); });
}

TYPED_TEST(Range, TakesALambda) {
  Visits visits(this->space(), 1000);
  tally_with_a_lambda(this->space(), visits.tally());
  EXPECT_TRUE(visits.each());
}

#if BERTH_GPU_COMPILER
constexpr int most_functor_bytes = detail::Vendor::max_functor_bytes / 8 * 8;
#else
constexpr int most_functor_bytes = 32'000;
#endif

struct Large {
  static constexpr int size = (most_functor_bytes - sizeof(Tally)) / sizeof(int);
  Tally tally;
  int places[size];

  BERTH_FUNCTION void operator()(int i) const { tally(places[i]); }
};

TYPED_TEST(Range, TakesAFunctorOfTheLargestSize) {
  static_assert(sizeof(Large) == most_functor_bytes);
  Visits visits(this->space(), Large::size);
  Large functor{visits.tally(), {}};
  for (int i = 0; i < Large::size; ++i) functor.places[i] = Large::size - 1 - i;
  parallel_for(RangePolicy(this->space(), 0, Large::size), functor);
  EXPECT_TRUE(visits.each());
}

}  // namespace
}  // namespace berth::test
