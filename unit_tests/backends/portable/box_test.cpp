#include <array>
#include <cstdint>
#include <random>

#include "support/spaces.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Box);

template <std::size_t N>
using Corner = std::array<std::int64_t, N>;

template <std::size_t N>
struct TallyCell {
  Tally tally;
  Corner<N> lower;
  Corner<N> upper;

  BERTH_FUNCTION void operator()(std::same_as<std::int64_t> auto... indices) const {
    std::int64_t const cell[N] = {indices...};
    std::int64_t place = 0;
    bool inside = true;
    for (std::size_t d = 0; d < N && inside; ++d) {
      inside = cell[d] >= lower[d] && cell[d] < upper[d];
      place = place * (upper[d] - lower[d]) + (cell[d] - lower[d]);
    }
    tally(inside ? place : -1);
  }
};

template <class BoxRank, class Space, std::size_t N = BoxRank::rank>
::testing::AssertionResult runs_each_once(Space const& space, Corner<N> const& lower,
                                          Corner<N> const& upper, Corner<N> const& tile = {}) {
  std::int64_t cells = 1;
  for (std::size_t d = 0; d < N; ++d) cells *= upper[d] - lower[d];
  Visits visits(space, cells);
  MDRangePolicy<Space, BoxRank> const box(space, lower, upper, tile);
  parallel_for(box, TallyCell<N>{visits.tally(), lower, upper});
  parallel_for(prefer(box, Schedule{Dynamic{5}}), TallyCell<N>{visits.tally(), lower, upper});
  return visits.each(2) << " from " << ::testing::PrintToString(lower) << " to "
                        << ::testing::PrintToString(upper) << " in tiles of "
                        << ::testing::PrintToString(tile);
}

template <class BoxRank, class Space>
void expect_random_boxes_work(Space const& space) {
  constexpr auto rank = static_cast<std::size_t>(BoxRank::rank);
  std::mt19937 random(rank);
  auto const below = [&](std::size_t limit) { return static_cast<std::int64_t>(random() % limit); };
  std::size_t const longest = rank <= 3 ? 40 : 7;
  for (int trial = 0; trial < 20; ++trial) {
    Corner<rank> lower{};
    Corner<rank> upper{};
    Corner<rank> tile{};
    for (std::size_t d = 0; d < rank; ++d) {
      lower[d] = below(20) - 10;
      upper[d] = lower[d] + 1 + below(longest);
      tile[d] = trial % 4 == 0 ? 0 : below(longest / 2 + 3);
    }
    EXPECT_TRUE((runs_each_once<BoxRank, Space, rank>(space, lower, upper, tile)));
  }
}

TYPED_TEST(Box, RunsEachCellOnceAtEveryRankAndInEveryOrder) {
  expect_random_boxes_work<Rank<2>>(this->space());
  expect_random_boxes_work<Rank<2, Iterate::Left>>(this->space());
  expect_random_boxes_work<Rank<3, Iterate::Left, Iterate::Right>>(this->space());
  expect_random_boxes_work<Rank<4, Iterate::Right, Iterate::Left>>(this->space());
  expect_random_boxes_work<Rank<5, Iterate::Left>>(this->space());
  expect_random_boxes_work<Rank<6>>(this->space());
}

TYPED_TEST(Box, TakesShapesThatNoGridOrBlockHas) {
  auto const space = this->space();
  EXPECT_TRUE(runs_each_once<Rank<2>>(space, {0, 0}, {2, 131'072}));
  EXPECT_TRUE(runs_each_once<Rank<2>>(space, {0, 0}, {2, 131'072}, {1, 1}));
  EXPECT_TRUE(runs_each_once<Rank<2>>(space, {0, 0}, {131'072, 2}, {1, 2}));
  EXPECT_TRUE(runs_each_once<Rank<3>>(space, {0, 0, 0}, {3, 4, 200}, {1, 1, 65}));
  EXPECT_TRUE(runs_each_once<Rank<2>>(space, {0, 0}, {100, 150}, {32, 64}));
  EXPECT_TRUE(runs_each_once<Rank<2>>(space, {0, 0}, {10, 15}, {INT64_MAX, INT64_MAX}));
  EXPECT_TRUE(runs_each_once<Rank<2>>(space, {INT64_MAX - 10, INT64_MIN},
                                      {INT64_MAX, INT64_MIN + 9}, {4, 4}));
  EXPECT_TRUE(runs_each_once<Rank<3>>(space, {0, 7, 0}, {5, 7, 5}, {2, 2, 2}));
}

struct Diagonal {};

struct TallyDiagonal {
  Tally tally;

  BERTH_FUNCTION void operator()(Diagonal /*tag*/, int i, int j) const {
    if (i == j) tally(i);
  }
};

TYPED_TEST(Box, PassesItsWorkTagAndCountsPastTwoToThe32OnAGpu) {
  int const side = GpuExecutionSpace<TypeParam> ? 70'001 : 701;
  Visits visits(this->space(), side);
  for (int const tile : {0, 24}) {
    parallel_for(
        with_tag<Diagonal>(MDRangePolicy(this->space(), {0, 0}, {side, side}, {tile, tile})),
        TallyDiagonal{visits.tally()});
  }
  EXPECT_TRUE(visits.each(2));
}

}  // namespace
}  // namespace berth::test
