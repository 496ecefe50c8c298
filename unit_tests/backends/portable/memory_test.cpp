// Buffer and the atomics.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/spaces.hpp"

namespace berth::test {
namespace {

using ::testing::ElementsAre;

BERTH_SUITE_ON_SPACES(Memory);

TYPED_TEST(Memory, ABufferStartsAsZerosAndCopiesBothWays) {
  Buffer<int, TypeParam> large(this->space(), 1'000'003);
  EXPECT_TRUE(large.to_host() == std::vector(1'000'003, 0));

  Buffer small(this->space(), std::vector{1, 2, 3});
  EXPECT_THAT(small.to_host(), ElementsAre(1, 2, 3));
  small.copy_from(std::vector{4, 5, 6});
  large = std::move(small);
  EXPECT_THAT(large.to_host(), ElementsAre(4, 5, 6));
  EXPECT_TRUE((Buffer<int, TypeParam>(this->space(), 0).to_host().empty()));
}

TYPED_TEST(Memory, ABufferRefusesWrongSizesAndLeavesTheSpaceUsable) {
  using Doubles = Buffer<double, TypeParam>;
  EXPECT_FAILS(Doubles(this->space(), -1), "size of a Buffer");
  EXPECT_FAILS(Doubles(this->space(), SIZE_MAX / 4), "size of a Buffer");
  EXPECT_FAILS(Doubles(this->space(), 3).copy_from(std::vector{1.0}), "3 elements and 1");
  EXPECT_THAT(Doubles(this->space(), 1).to_host(), ElementsAre(0));
}

TYPED_TEST(Memory, RunningOutIsAnError) {
  using Doubles = Buffer<double, TypeParam>;
  EXPECT_FAILS(Doubles(this->space(), std::int64_t{1} << 55), "288230376151711744 bytes");
  EXPECT_THAT(Doubles(this->space(), 1).to_host(), ElementsAre(0));
}

constexpr int updates = 3000;

template <class T>
struct Update {
  T* cells;
  T* exchanged;

  BERTH_FUNCTION void operator()(int i) const {
    T const value = static_cast<T>(i) + 1;
    atomic_add(cells + 0, value);
    atomic_sub(cells + 1, 1);
    atomic_min(cells + 2, value);
    atomic_max(cells + 3, value);
    for (T seen = atomic_load(cells + 4), before;
         (before = atomic_compare_exchange(cells + 4, seen, seen + 2)) != seen;) {
      seen = before;
    }
    exchanged[i] = atomic_exchange(exchanged + updates, value);
    if constexpr (std::integral<T>) {
      atomic_fetch_or(cells + 5, value);
      atomic_fetch_and(cells + 6, value | 5);
      atomic_fetch_xor(cells + 7, value);
    }
    if constexpr (std::is_signed_v<T>) atomic_min(cells + 8, -value);
    memory_fence();
  }
};

template <class T, class Space>
void expect_atomics_work(Space const& space) {
  Buffer cells(space, std::vector<T>{0, updates + 7, 99, 0, 0, 0, 127, 1, 1});
  Buffer<T, Space> exchanged(space, updates + 1);
  parallel_for(RangePolicy(space, 0, updates), Update<T>{cells.data(), exchanged.data()});

  constexpr bool bits = std::integral<T>;
  constexpr int sum = updates * (updates + 1) / 2;
  EXPECT_EQ(cells.to_host(), (std::vector<T>{sum, 7, 1, updates, 2 * updates, bits ? 4095 : 0,
                                             bits ? 5 : 127, bits ? updates + 1 : 1,
                                             static_cast<T>(std::is_signed_v<T> ? -updates : 1)}));
  // Each value was handed on exactly once.
  auto handed = exchanged.to_host();
  std::ranges::sort(handed);
  std::vector<T> each(updates + 1);
  std::iota(each.begin(), each.end(), T{0});
  EXPECT_TRUE(handed == each);
}

TYPED_TEST(Memory, AtomicsLoseNoUpdate) {
  expect_atomics_work<int>(this->space());
  expect_atomics_work<unsigned>(this->space());
  expect_atomics_work<std::int64_t>(this->space());
  expect_atomics_work<std::uint64_t>(this->space());
  expect_atomics_work<float>(this->space());
  expect_atomics_work<double>(this->space());
}

}  // namespace
}  // namespace berth::test
