#include <array>
#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

#include <berth/berth.hpp>

#include "support/errors.hpp"

namespace berth::test {
namespace {

template <class Index, class P>
constexpr bool indexed_by(P const& /*policy*/) {
  return std::is_same_v<typename P::index_type, Index>;
}

using Cells = std::vector<std::array<int, 2>>;

template <class P>
Cells order_of(P const& policy) {
  Cells cells;
  parallel_for(
      policy, [&](auto i, auto j) { cells.push_back({static_cast<int>(i), static_cast<int>(j)}); });
  return cells;
}

constexpr Serial serial;

TEST(RangePolicy, HasTheIndexTypeOfItsBounds) {
  EXPECT_TRUE(indexed_by<int>(RangePolicy(serial, 0, 5)));
  EXPECT_TRUE(indexed_by<std::uint8_t>(RangePolicy(serial, std::uint8_t{0}, std::uint8_t{5})));
  EXPECT_TRUE(indexed_by<std::int64_t>(RangePolicy(serial, 0, 5U)));
  EXPECT_TRUE(indexed_by<std::int64_t>(RangePolicy<Serial>(0, 5)));
  static_assert(std::is_same_v<decltype(RangePolicy(0, 5)), RangePolicy<DefaultSpace, void, int>>);
}

TEST(RangePolicy, NeverWrapsABound) {
  EXPECT_FAILS(RangePolicy(serial, 0, UINT64_MAX), "index type", "18446744073709551615");
  EXPECT_FAILS((RangePolicy<Serial, void, int>(0, std::int64_t{1} << 31)), "index type",
               "2147483648");
  EXPECT_FAILS((RangePolicy<Serial, void, unsigned>(-1, 5)), "index type", "-1");
  EXPECT_FAILS(RangePolicy(serial, INT64_MIN, INT64_MAX), "number of indices");
  EXPECT_EQ(RangePolicy(serial, INT_MIN, INT_MAX).end(), INT_MAX);
}

TEST(MDRangePolicy, DeducesRankAndIndexFromListsAndArrays) {
  std::size_t const n = 3;
  EXPECT_TRUE(indexed_by<int>(MDRangePolicy(serial, {0, 0}, {2, 3})));
  EXPECT_TRUE(indexed_by<int>(MDRangePolicy(serial, {0, 0}, {2, 3}, {n, 1})));
  EXPECT_TRUE(indexed_by<std::int64_t>(MDRangePolicy(serial, {0, 0}, {n, n})));
  EXPECT_TRUE(indexed_by<std::int64_t>(MDRangePolicy(serial, {0, 0}, {2, n})));
  EXPECT_TRUE(
      indexed_by<int>(MDRangePolicy(serial, std::array{0, 0}, std::array{2, 3}, std::array{1, 1})));
  EXPECT_TRUE(indexed_by<int>(MDRangePolicy(serial, {0, 0}, std::array{2, 3})));
  EXPECT_TRUE(indexed_by<int>(MDRangePolicy(serial, std::array{0, 0}, {2, 3})));
  static_assert(decltype(MDRangePolicy(serial, {0, 0, 0}, {2, n, 4L}, {1, 1, 1}))::rank == 3);
  static_assert(decltype(MDRangePolicy({0, 0, 0, 0}, {2, 2, 2, 2}, {1, 1, 1, 1}))::rank == 4);
  static_assert(decltype(MDRangePolicy({0, 0, 0}, {2, n, 2}))::rank == 3);
}

TEST(MDRangePolicy, RefusesABadBox) {
  EXPECT_FAILS(MDRangePolicy(serial, {0, 5}, {2, 3}), "end (3) is before the begin (5)");
  EXPECT_FAILS(MDRangePolicy(serial, {0, 0}, {2, 3}, {1, -1}), "tile");
  EXPECT_FAILS(MDRangePolicy(serial, {0, 0}, {2, UINT64_MAX}), "index type");
  EXPECT_FAILS(MDRangePolicy(serial, {0, 0, 0}, {INT_MAX, INT_MAX, INT_MAX}), "2^63");
}

TEST(MDRangePolicy, RunsInTheOrderAskedFor) {
  using enum Iterate;
  EXPECT_EQ(order_of(MDRangePolicy(serial, {0, 0}, {2, 2})),
            (Cells{{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
  EXPECT_EQ(order_of(MDRangePolicy<Serial, Rank<2, Left>>({0, 0}, {2, 2})),
            (Cells{{0, 0}, {1, 0}, {0, 1}, {1, 1}}));
  EXPECT_EQ(order_of(MDRangePolicy<Serial, Rank<2, Left, Right>>({0, 0}, {3, 3}, {2, 2})),
            (Cells{{0, 0}, {0, 1}, {1, 0}, {1, 1}, {2, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}}));
}

TEST(MDRangePolicy, GivesATileABlockOfItsOwnWhereThatCostsNoOccupancy) {
  MDRangePolicy const box(Recording(known_device("h200")), {0, 0}, {4096, 4096}, {4, 32});
  auto const nothing = [](int, int) {};
  EXPECT_EQ(explain(box, nothing).block_size, 128);
  EXPECT_EQ(explain(prefer(box, DesiredOccupancy{1}), nothing).resident_warps, 1);
}

TEST(TeamPolicy, RefusesBadSizes) {
  EXPECT_FAILS(TeamPolicy(serial, -1, AUTO), "league size");
  EXPECT_FAILS(TeamPolicy(serial, std::int64_t{1} << 31, AUTO), "league size");
  EXPECT_FAILS(TeamPolicy(serial, 1, 0), "team size must be from 1 to 1024");
  EXPECT_FAILS(TeamPolicy(serial, 1, 1, 3), "power of two");
  EXPECT_FAILS(PerTeam(-1), "scratch");
  EXPECT_FAILS(TeamPolicy(serial, 1, 1).set_scratch_size(2, PerTeam(8)), "level 2");
}

}  // namespace
}  // namespace berth::test
