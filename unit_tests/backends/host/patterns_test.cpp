// What is special to reductions and scans on the host.

#include <numeric>
#include <stdexcept>
#include <vector>

#include "support/allocations.hpp"
#include "support/spaces.hpp"
#include "support/values.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(HostPatterns);

constexpr auto count_up = [](auto const& /*item*/, auto& count, auto... /*final*/) { ++count; };

TYPED_TEST(HostPatterns, AnExceptionReachesTheCallerAndLeavesTheResult) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    auto const range = prefer(RangePolicy(this->space(), 0, 200'000), RandomHints{seed});
    int const bad = random_size(seed, 200'000);
    int result = -1;
    auto const throwing = [&](int i, int& sum, auto... final) {
      if (i == bad && ((final || seed % 2 == 0) && ...)) throw std::domain_error("bad");
      ++sum;
    };
    EXPECT_THROW(parallel_reduce(range, throwing, result), std::domain_error);
    EXPECT_THROW(parallel_scan(range, throwing, result), std::domain_error);
    EXPECT_EQ(result, -1);
    parallel_scan(range, count_up, result);
    EXPECT_EQ(result, 200'000);
  }
}

TYPED_TEST(HostPatterns, AMemberThatThrowsBlocksNoCollective) {
  for (int const members : {2, 40}) {
    for (int const thrower : {0, 1}) {
      EXPECT_THROW(parallel_for(TeamPolicy(this->space(), 3, members),
                                [&](TeamMember const& member) {
                                  int value = member.team_scan(1);
                                  if (member.team_rank() == thrower) throw std::domain_error("bad");
                                  member.team_reduce(Sum(value));
                                  member.team_broadcast(value, thrower);
                                }),
                   std::domain_error);
    }
  }
  EXPECT_FAILS(parallel_for(TeamPolicy(this->space(), 1, 2),
                            [](TeamMember const& member) {
                              int value = 0;
                              member.team_broadcast(value, 2);
                            }),
               "member 2 of a team of 2");
}

TYPED_TEST(HostPatterns, CanRunInsideEachOther) {
  int total = 0;
  parallel_reduce(
      RangePolicy(this->space(), 0, 40),
      [&](int i, int& sum) {
        int reduced = 0;
        int scanned = 0;
        parallel_reduce(RangePolicy(this->space(), 0, i), count_up, reduced);
        parallel_scan(require(RangePolicy(this->space(), 0, i), Deterministic{}), count_up,
                      scanned);
        sum += reduced + scanned;
      },
      total);
  EXPECT_EQ(total, 40 * 39);
}

TEST(OnTheHost, SerialAddsInTheOrderOfAPlainLoop) {
  std::vector<float> values(10'000);
  for (int i = 0; float& value : values) value = 1 / static_cast<float>(++i);
  float sum = 0;
  parallel_reduce(
      RangePolicy(Serial{}, std::size_t{0}, values.size()),
      [&](std::size_t i, float& part) { part += values[i]; }, sum);
  EXPECT_EQ(sum, std::accumulate(values.begin(), values.end(), 0.0F));
}

TEST(OnTheHost, ARepeatedLaunchAllocatesNothing) {
  int sum = 0;
  int total = 0;
  auto const launch = [&] {
    parallel_reduce(RangePolicy(DefaultHostSpace{}, 0, 100'000), count_up, sum);
    parallel_scan(RangePolicy(DefaultHostSpace{}, 0, 100'000), count_up, total);
  };
  launch();
  EXPECT_EQ(allocations_during(launch), 0U);
  EXPECT_EQ(std::pair(sum, total), std::pair(100'000, 100'000));
}

TEST(OnTheHost, RecordingKeepsThePlansThatExplainGives) {
  Recording const posing(known_device("h200"));
  auto const range = prefer(RangePolicy(posing, 0, 100'000), DesiredOccupancy{25});
  double result = 0;
  parallel_reduce("sum", range, count_up, result);
  parallel_scan("offsets", range, count_up, result);
  EXPECT_THAT(posing.launches(),
              ::testing::ElementsAre(explain_reduce("sum", range, count_up, result),
                                     explain_scan("offsets", range, count_up, result)));
  EXPECT_EQ(posing.launches().front().request.pattern, Pattern::reduce);
  EXPECT_EQ(posing.launches().back().occupancy(), 25);
}

}  // namespace
}  // namespace berth::test
