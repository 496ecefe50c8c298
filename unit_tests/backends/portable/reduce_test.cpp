// Reductions over each policy, with values of any size.

#include <climits>
#include <span>
#include <vector>

#include "support/spaces.hpp"
#include "support/values.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Reduce);

constexpr int width = 37;

/// Each item of a range, cell of a box, and member of a team has the value of its number.
template <class T>
struct Add {
  BERTH_FUNCTION void operator()(int i, T& sum) const { sum += T::of(i); }
  BERTH_FUNCTION void operator()(int i, int j, T& sum) const { sum += T::of(i * width + j); }
  BERTH_FUNCTION void operator()(TeamMember const& member, T& sum) const {
    sum += T::of(member.league_rank() * member.team_size() + member.team_rank());
  }
};

template <class T, class P>
T reduced(P const& policy) {
  T sum = T::of(-1);
  parallel_reduce(policy, Add<T>{}, sum);
  return sum;
}

template <class T, class Space>
void expect_serial_results(Space const& space, unsigned trials, int most) {
  for (unsigned seed = 0; seed < trials; ++seed) {
    int const size = seed < 2 ? most : random_size(seed, most);
    EXPECT_EQ(reduced<T>(prefer(RangePolicy(space, -5, size - 5), RandomHints{seed})),
              serial_sum<T>(-5, size - 5))
        << sizeof(T) << " bytes, seed " << seed;
  }
}

TYPED_TEST(Reduce, RangesGiveTheSerialResultUnderRandomHints) {
  expect_serial_results<Bytes<4>>(this->space(), 150, 300'000);
  expect_serial_results<Bytes<4>>(this->space(), 2, 5'000'011);
}

TYPED_TEST(Reduce, ValuesOfAnySizeGiveTheSerialResult) {
  expect_serial_results<Bytes<1>>(this->space(), 20, 100'000);
  expect_serial_results<Bytes<3>>(this->space(), 20, 100'000);
  expect_serial_results<Bytes<17>>(this->space(), 20, 100'000);
  expect_serial_results<Bytes<200>>(this->space(), 20, 50'000);
  expect_serial_results<Bytes<261>>(this->space(), 10, 20'000);  // More than warps pass at once.
}

TYPED_TEST(Reduce, BoxesAndTeamsGiveTheSerialResultUnderRandomHints) {
  using T = Bytes<4>;
  for (unsigned seed = 0; seed < 40; ++seed) {
    int const rows = random_size(seed, 3000);
    int const tile = static_cast<int>(seed % 3) * 5;
    MDRangePolicy const box(this->space(), {0, 0}, {rows, width}, {tile, tile});
    EXPECT_EQ(reduced<T>(prefer(box, RandomHints{seed})),
              serial_sum<T>(0, std::int64_t{rows} * width))
        << seed;

    int const members = std::array{1, 2, 3, 33, 100}[seed % 5];
    int const league = members < 10 ? rows * 4 : rows / 10;
    TeamPolicy const teams(this->space(), league, members, seed % 2 == 0 ? 1 : 4);
    EXPECT_EQ(reduced<T>(prefer(teams, RandomHints{seed})),
              serial_sum<T>(0, std::int64_t{league} * members))
        << seed;
  }
}

TYPED_TEST(Reduce, EachBlockSizeGivesTheSameResult) {
  using T = Bytes<4>;
  auto const expected = serial_sum<T>(0, 20'011);
  for (int size = 1; size <= 1024; size += size < 70 ? 1 : 53) {
    EXPECT_EQ(reduced<T>(prefer(RangePolicy(this->space(), 0, 20'011), BlockSize{size})), expected)
        << size;
  }
}

TYPED_TEST(Reduce, NoItemsGiveTheIdentity) {
  using T = Bytes<4>;
  auto const space = this->space();
  for (unsigned seed = 0; seed < 12; ++seed) {
    EXPECT_EQ(reduced<T>(prefer(RangePolicy(space, 7, 7), RandomHints{seed})), T{});
    EXPECT_EQ(reduced<T>(prefer(MDRangePolicy(space, {0, 0}, {0, 9}), RandomHints{seed})), T{});
    EXPECT_EQ(reduced<T>(prefer(TeamPolicy(space, 0, 3), RandomHints{seed})), T{});
  }
}

struct AddTen {
  BERTH_FUNCTION void operator()(int /*i*/, int& sum) const { sum += 10; }
};

TYPED_TEST(Reduce, OneItemUnderLaunchBoundsOfOne) {
  int sum = -1;
  parallel_reduce(prefer(RangePolicy(this->space(), 0, 1), LaunchBounds<1>{}), AddTen{}, sum);
  EXPECT_EQ(sum, 10);
}

struct CountAndSum {
  BERTH_FUNCTION void operator()(std::int64_t i, std::int64_t& count, std::uint64_t& sum) const {
    ++count;
    sum += static_cast<std::uint64_t>(i);
  }
};

TYPED_TEST(Reduce, ReachesTheEndsOfTheIndexType) {
  std::int64_t count = 0;
  std::uint64_t sum = 0;
  parallel_reduce(RangePolicy(this->space(), INT_MAX - 1000, INT_MAX), CountAndSum{}, count, sum);
  EXPECT_EQ(std::pair(count, sum),
            std::pair(std::int64_t{1000}, std::uint64_t{INT_MAX} * 1000 - 500'500));

  if (!GpuExecutionSpace<TypeParam>) return;
  constexpr std::int64_t many = (std::int64_t{1} << 32) + 1;
  RangePolicy const range(this->space(), 0, many);
  auto const expected = std::pair(many, std::uint64_t{many} * (many / 2));
  parallel_reduce(range, CountAndSum{}, count, sum);
  EXPECT_EQ(std::pair(count, sum), expected);
  count = 0;
  parallel_reduce(require(range, Deterministic{}), CountAndSum{}, count, sum);
  EXPECT_EQ(std::pair(count, sum), expected);
}

/// Fills all of its scratch memory, sums it with a nested reduction, and reads it again afterwards.
struct ThroughScratch {
  int bytes;

  BERTH_FUNCTION void operator()(TeamMember const& member, std::int64_t& total) const {
    auto* const scratch = static_cast<std::uint8_t*>(member.team_scratch(0).get_shmem(bytes));
    parallel_for(TeamThreadRange(member, bytes),
                 [&](int i) { scratch[i] = static_cast<std::uint8_t>(i % 3); });
    member.team_barrier();
    int before = 0;
    parallel_reduce(
        TeamThreadRange(member, bytes), [&](int i, int& sum) { sum += scratch[bytes - 1 - i]; },
        before);
    single(PerTeam(member), [&] { total += before; });
    parallel_for(TeamThreadRange(member, bytes), [&](int i) { total += scratch[i]; });
  }
};

TYPED_TEST(Reduce, TeamsGetScratchUpToTheAdvertisedMaximum) {
  TeamPolicy teams(this->space(), 5, 100);
  auto const total_with = [&](int bytes, unsigned seed) {
    std::int64_t total = 0;
    teams.set_scratch_size(0, PerTeam(bytes));
    parallel_reduce("scratch", prefer(teams, RandomHints{seed}), ThroughScratch{bytes}, total);
    return total;
  };
  int const most = teams.scratch_size_max(0);
  for (int const bytes : {1, 100, 49'153, most}) {
    for (unsigned seed = 0; seed < 4; ++seed) {
      EXPECT_EQ(total_with(bytes, seed), 2 * 5 * (bytes / 3 * 3 + bytes % 3 / 2)) << bytes;
    }
  }
  EXPECT_FAILS(total_with(most + 1, 0), "'scratch'", "maximum of " + std::to_string(most));
}

/// An array as Kokkos spells it.
struct Histogram {
  using value_type = int[];
  int value_count;

  BERTH_FUNCTION void operator()(int i, value_type bins) const {
    ++bins[noise(i) % static_cast<unsigned>(value_count)];
  }
  BERTH_FUNCTION void operator()(int i, int j, value_type bins) const {
    (*this)(i* width + j, bins);
  }
  BERTH_FUNCTION void operator()(TeamMember const& member, value_type bins) const {
    member.team_barrier();
    (*this)(member.league_rank() * member.team_size() + member.team_rank(), bins);
  }
};

TYPED_TEST(Reduce, ArraysOfRunTimeLength) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Histogram const histogram{std::array{1, 2, 7, 127, 128, 1500}[seed % 6]};
    int const rows = random_size(seed, 400);
    std::vector<int> expected(static_cast<std::size_t>(histogram.value_count) + 1);
    for (int i = 0; i < rows * width; ++i) histogram(i, expected.data());
    expected.back() = -1;  // Past the end.

    auto const expect = [&](auto const& policy) {
      std::vector<int> bins(expected.size(), -1);
      parallel_reduce(prefer(policy, RandomHints{seed}), histogram, bins.data());
      EXPECT_EQ(bins, expected) << seed;
    };
    expect(RangePolicy(this->space(), 0, rows * width));
    expect(MDRangePolicy(this->space(), {0, 0}, {rows, width}));
    expect(TeamPolicy(this->space(), rows, width, 2));
  }
}

struct ColumnMaxima {
  using value_type = double[];
  unsigned value_count = 3;

  BERTH_FUNCTION void operator()(int i, value_type most) const {
    double& column = most[static_cast<unsigned>(i) % value_count];
    column = i > column ? i : column;
  }
  BERTH_FUNCTION void init(value_type most) const {
    for (unsigned i = 0; i < value_count; ++i) most[i] = -1e9;
  }
  BERTH_FUNCTION void join(value_type into, value_type const from) const {
    for (unsigned i = 0; i < value_count; ++i) Max<double>::join(into[i], from[i]);
  }
  static BERTH_FUNCTION void final(value_type most) { most[0] += 0.5; }
};

// On a GPU these lengths give a warp 32 arrays, a few, and one; and the last fit no shared memory.
TYPED_TEST(Reduce, LongArraysWithFewItemsAndWithMany) {
  unsigned seed = 0;
  for (int const length : {129, 1000, 5000, 100'000}) {
    for (int const items : {0, 1, 1000, 300'001}) {
      Histogram const histogram{length};
      ColumnMaxima const maxima{static_cast<unsigned>(length)};
      std::vector<int> counts(static_cast<std::size_t>(length));
      std::vector<double> most(counts.size(), -1e9);
      for (int i = 0; i < items; ++i) {
        histogram(i, counts.data());
        maxima(i, most.data());
      }
      most[0] += 0.5;

      auto const expect = [&](auto const& policy) {
        Buffer<int, TypeParam> on_space(this->space(), length);
        parallel_reduce(policy, histogram, on_space);
        EXPECT_EQ(on_space.to_host(), counts) << explain_reduce(policy, histogram, on_space);
        std::vector<double> on_host(most.size());
        parallel_reduce(policy, maxima, on_host);
        EXPECT_EQ(on_host, most) << explain_reduce(policy, maxima, on_host);
      };
      RangePolicy const range(this->space(), 0, items);
      expect(range);
      expect(require(range, Deterministic{}));
      for (int trial = 0; trial < 3; ++trial) expect(prefer(range, RandomHints{++seed}));
    }
  }
}

struct CountParity {
  BERTH_FUNCTION void operator()(int i, int* counts) const { ++counts[i % 2]; }
};

TYPED_TEST(Reduce, ArraysTakeTheFunctorsOperatorAndAnyKindOfResult) {
  RangePolicy const range(this->space(), 0, 30'001);
  double most[3];
  parallel_reduce(range, ColumnMaxima{}, most);
  EXPECT_THAT(most, ::testing::ElementsAre(30'000.5, 29'998, 29'999));
  std::vector<double> two(2);
  EXPECT_FAILS(parallel_reduce("most", range, ColumnMaxima{}, two), "'most'", "value_count is 3",
               "2 elements");

  std::array<int, 3> counts{9, 9, 9};
  parallel_reduce(range, CountParity{}, std::span(counts).first(2));
  EXPECT_THAT(counts, ::testing::ElementsAre(15'001, 15'000, 9));
  parallel_reduce(range, CountParity{}, counts);
  EXPECT_THAT(counts, ::testing::ElementsAre(15'001, 15'000, 0));
  Buffer<int, TypeParam> buffer(this->space(), 2);
  parallel_reduce(range, CountParity{}, buffer);
  EXPECT_THAT(buffer.to_host(), ::testing::ElementsAre(15'001, 15'000));
  parallel_reduce(RangePolicy(this->space(), 0, 0), CountParity{}, std::span(counts).first(0));
  EXPECT_EQ(counts[0], 15'001);
}

}  // namespace
}  // namespace berth::test
