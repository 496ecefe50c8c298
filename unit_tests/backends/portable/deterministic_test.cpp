// `require(policy, Deterministic{})` gives the same bits under any hints.

#include <array>
#include <bit>
#include <set>
#include <vector>

#include "support/random_hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Determinism);

/// Of so many magnitudes that each order of adding them rounds differently.
BERTH_FUNCTION float wild(int i) {
  return static_cast<float>(static_cast<int>(noise(i)) >> noise(i, 1) % 24) / 1024;
}

struct AddWild {
  BERTH_FUNCTION void operator()(int i, float& sum) const { sum += wild(i); }
  BERTH_FUNCTION void operator()(int i, int j, float& sum) const { sum += wild(i * 1000 + j); }
  BERTH_FUNCTION void operator()(TeamMember const& member, float& sum) const {
    float row = 0;
    parallel_reduce(
        TeamVectorRange(member, 100),
        [&](int j, float& part) { (*this)(member.league_rank(), j, part); }, row);
    sum += row + wild(member.team_rank());
  }
};

struct AddWildToArray {
  BERTH_FUNCTION void operator()(int i, float* sums) const { sums[i % 2] += wild(i); }
};

/// How many different results `run(policy)` gives.
template <class P, class Run>
std::size_t variety(P const& policy, unsigned trials, Run const& run) {
  std::set<decltype(run(prefer(policy, RandomHints{0})))> results;
  for (unsigned seed = 0; seed < trials; ++seed) {
    results.insert(run(prefer(policy, RandomHints{seed, false})));
  }
  return results.size();
}

constexpr auto bits_of_sum = [](auto const& policy) {
  float sum = 0;
  parallel_reduce(policy, AddWild{}, sum);
  return std::bit_cast<std::uint32_t>(sum);
};

TYPED_TEST(Determinism, OfReductions) {
  auto const space = this->space();
  auto const fixed = [](auto const& policy) { return require(policy, Deterministic{}); };
  for (int const size : {100, 5000, 300'007, 3'000'017}) {
    EXPECT_EQ(variety(fixed(RangePolicy(space, 0, size)), 30, bits_of_sum), 1U) << size;
  }
  EXPECT_EQ(variety(fixed(MDRangePolicy(space, {0, 0}, {301, 777}, {4, 32})), 30, bits_of_sum), 1U);
  EXPECT_EQ(variety(fixed(TeamPolicy(space, 9001, 2, 8)), 15, bits_of_sum), 1U);
  EXPECT_EQ(variety(fixed(TeamPolicy(space, 101, 45)), 15, bits_of_sum), 1U);
  for (std::size_t const length : {2U, 200U, 3000U, 20'000U}) {
    EXPECT_EQ(variety(fixed(RangePolicy(space, 0, 100'003)), 15,
                      [&](auto const& policy) {
                        std::vector<float> sums(length);
                        parallel_reduce(policy, AddWildToArray{}, sums);
                        return sums;
                      }),
              1U);
  }
}

TYPED_TEST(Determinism, IsWhatMakesTheseSumsAgree) {
  RangePolicy const range(this->space(), 0, 300'007);
  float unused = 0;
  LaunchPlan const plan = explain_reduce(range, AddWild{}, unused);
  if (plan.threads == 1 || std::is_same_v<TypeParam, Recording>) {
    GTEST_SKIP() << "one thread has only one order";
  }
  EXPECT_GT(variety(range, 30, bits_of_sum), 1U);
}

struct ScanWild {
  float* out;

  BERTH_FUNCTION void operator()(int i, float& sum, bool final) const {
    sum += wild(i);
    if (final) out[i] = sum;
  }
};

TYPED_TEST(Determinism, OfScans) {
  for (int const size : {100, 9000, 400'009}) {
    Buffer<float, TypeParam> out(this->space(), size + 1);
    auto const range = require(RangePolicy(this->space(), 0, size), Deterministic{});
    EXPECT_EQ(variety(range, 30,
                      [&](auto const& policy) {
                        out.zero();
                        parallel_scan(policy, ScanWild{out.data()}, out.data() + size);
                        return out.to_host();
                      }),
              1U)
        << size;
  }
}

TYPED_TEST(Determinism, OutlastsLaunchBoundsAndNeedsAFixedTeamSize) {
  auto const range = require(RangePolicy(this->space(), 0, 50'000), Deterministic{});
  EXPECT_EQ(bits_of_sum(prefer(range, LaunchBounds<1>{})), bits_of_sum(range));
  EXPECT_EQ(bits_of_sum(prefer(range, LaunchBounds<64, 2>{})), bits_of_sum(range));
  EXPECT_FAILS(bits_of_sum(require(TeamPolicy(this->space(), 5, AUTO), Deterministic{})),
               "require(Deterministic)", "fixed team size");
}

}  // namespace
}  // namespace berth::test
