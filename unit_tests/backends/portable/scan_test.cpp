#include <algorithm>
#include <climits>
#include <numeric>
#include <vector>

#include "support/spaces.hpp"
#include "support/values.hpp"
#include "support/visits.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Scan);

constexpr int begin = -5;

template <class T>
struct Prefixes {
  T* out;
  Tally final_calls;
  bool inclusive;

  BERTH_FUNCTION void operator()(int i, T& sum, bool final) const {
    if (inclusive) sum += T::of(i);
    if (final) {
      out[i - begin] = sum;
      final_calls(i - begin);
    }
    if (!inclusive) sum += T::of(i);
  }
};

template <class T, class Space, class Hint>
::testing::AssertionResult scans_serially(Space const& space, int size, Hint const& hint,
                                          bool inclusive = false) {
  Buffer<T, Space> out(space, size);
  Visits final_calls(space, size);
  T total = T::of(-100);
  parallel_scan(prefer(RangePolicy(space, begin, begin + size), hint),
                Prefixes<T>{out.data(), final_calls.tally(), inclusive}, total);
  T sum{};
  int i = begin;
  for (T const& found : out.to_host()) {
    T const before = sum;
    sum += T::of(i++);
    if (found != (inclusive ? sum : before)) {
      return ::testing::AssertionFailure() << "item " << i - 1 << " of " << size << " is wrong";
    }
  }
  if (total != sum) return ::testing::AssertionFailure() << "the total of " << size << " is wrong";
  return final_calls.each();
}

template <class T, class Space>
void expect_serial_prefixes(Space const& space, unsigned trials, int most) {
  for (unsigned seed = 0; seed < trials; ++seed) {
    int const size = seed < 2 ? most : random_size(seed, most);
    EXPECT_TRUE(scans_serially<T>(space, size, RandomHints{seed}, seed % 2 == 1))
        << sizeof(T) << " bytes, seed " << seed;
  }
}

TYPED_TEST(Scan, AnOperatorThatDoesNotCommuteGivesTheSerialResult) {
  expect_serial_prefixes<Affine<>>(this->space(), 150, 200'000);
  expect_serial_prefixes<Affine<>>(this->space(), 1, 5'000'011);
}

TYPED_TEST(Scan, ValuesOfAnySizeGiveTheSerialResult) {
  expect_serial_prefixes<Bytes<1>>(this->space(), 20, 100'000);
  expect_serial_prefixes<Bytes<4>>(this->space(), 40, 300'000);
  expect_serial_prefixes<Bytes<7>>(this->space(), 20, 100'000);
  expect_serial_prefixes<Affine<2>>(this->space(), 20, 100'000);
  expect_serial_prefixes<Affine<25>>(this->space(), 12, 30'000);
}

TYPED_TEST(Scan, EachBlockSizeGivesTheSameResult) {
  for (int size = 1; size <= 1024; size += size < 70 ? 1 : 53) {
    EXPECT_TRUE(scans_serially<Affine<>>(this->space(), 20'011, BlockSize{size})) << size;
  }
}

TYPED_TEST(Scan, SizesAroundTheEndsOfRowsTilesAndGroups) {
  for (int const edge : {1, 32, 256, 4096, 8192, 32 * 4096, 33 * 4096}) {
    for (int const size : {edge - 1, edge, edge + 1}) {
      EXPECT_TRUE(scans_serially<Affine<>>(this->space(), size, BlockSize{}));
      EXPECT_TRUE(scans_serially<Affine<>>(this->space(), size, Deterministic{}));
    }
  }
}

TYPED_TEST(Scan, GoesOnAtTheLowestOccupancyAndUnderLaunchBoundsOfOne) {
  EXPECT_TRUE(scans_serially<Affine<>>(this->space(), 1'000'003, DesiredOccupancy{0}));
  EXPECT_TRUE(scans_serially<Affine<>>(this->space(), 300'007, LaunchBounds<1>{}));
  EXPECT_TRUE(scans_serially<Affine<>>(this->space(), 1, LaunchBounds<1>{}));
}

/// Keeps the latest mark, an operator on doubles that does not commute.
struct LatestMark {
  double* out;

  BERTH_FUNCTION void operator()(int i, double& latest, bool final) const {
    if (noise(i) % 50 == 0) latest = i + 1;
    if (final) out[i] += latest;
  }
  static BERTH_FUNCTION void join(double& into, double const& from) {
    if (from != 0) into = from;
  }
};

TYPED_TEST(Scan, FloatingPointValuesKeepTheirOrderToo) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    int const size = random_size(seed, 200'000);
    std::vector<double> expected(static_cast<std::size_t>(size) + 1);
    for (int i = 0; i < size; ++i) LatestMark{expected.data()}(i, expected.back(), true);
    Buffer<double, TypeParam> out(this->space(), size + 1);
    parallel_scan(prefer(RangePolicy(this->space(), 0, size), RandomHints{seed}),
                  LatestMark{out.data()}, out.data() + size);
    EXPECT_TRUE(out.to_host() == expected) << seed;
  }
}

struct Own {};

struct RunningMaximum {
  int* values;

  BERTH_FUNCTION void operator()(int i, int& most, bool final) const {
    most = std::max(most, values[i]);
    if (final) values[i] = most;
  }
};

struct OwnRunningMaximum : RunningMaximum {
  BERTH_FUNCTION void operator()(Own /*tag*/, std::int64_t i, int& most, bool final) const {
    RunningMaximum::operator()(static_cast<int>(i), most, final);
  }
  static BERTH_FUNCTION void init(int& most) { most = INT_MIN; }
  static BERTH_FUNCTION void join(Own /*tag*/, int& into, int const& from) {
    Max<int>::join(into, from);
  }
};

TYPED_TEST(Scan, TakesAReducersOperatorOrTheFunctorsAndWorksInPlace) {
  std::vector<int> given(100'003);
  std::iota(given.begin(), given.end(), -200'000);
  for (int& value : given) value += static_cast<int>(noise(value) % 9000);
  std::vector<int> expected(given.size());
  std::inclusive_scan(given.begin(), given.end(), expected.begin(),
                      [](int a, int b) { return std::max(a, b); });

  Buffer values(this->space(), given);
  Buffer<int, TypeParam> total(this->space(), 1);
  parallel_scan(RangePolicy(this->space(), 0, 100'003), RunningMaximum{values.data()}, Max(total));
  EXPECT_EQ(values.to_host(), expected);
  EXPECT_EQ(total.to_host().front(), expected.back());

  values.copy_from(given);
  parallel_scan(RangePolicy<TypeParam, Own>(this->space(), 0, 100'003),
                OwnRunningMaximum{{values.data()}});
  EXPECT_EQ(values.to_host(), expected);
}

/// Its final call waits for memory and its others do not, which makes a GPU prefetch.
struct CountCalls {
  int* calls;
  int* before_final;

  BERTH_FUNCTION void operator()(int i, int& sum, bool final) const {
    if (final) {
      before_final[i] = sum == i ? atomic_load(calls + i) : -1;
    } else {
      atomic_add(calls + i, 1);
    }
    ++sum;
  }
};

TYPED_TEST(Scan, MakesNoCallForAnItemAfterItsFinalOne) {
  constexpr int size = 3'000'017;
  Buffer<int, TypeParam> calls(this->space(), size);
  Buffer<int, TypeParam> before_final(this->space(), size);
  parallel_scan(
      prefer(RangePolicy(this->space(), 0, size), DesiredOccupancy{0}, ItemsPerThread{16}),
      CountCalls{calls.data(), before_final.data()});
  std::vector<int> const counted = calls.to_host();
  EXPECT_TRUE(counted == before_final.to_host());
  EXPECT_LE(std::ranges::max(counted), 3);
}

template <class Index>
struct CountUp {
  Index first;
  int* wrong;

  BERTH_FUNCTION void operator()(Index i, std::int64_t& count, bool final) const {
    if (final && count != i - first) *wrong = 1;
    ++count;
  }
};

TYPED_TEST(Scan, ReachesTheEndsOfTheIndexType) {
  Buffer<int, TypeParam> wrong(this->space(), 1);
  auto const count = [&]<class Index>(Index first, Index last) {
    std::int64_t total = -1;
    parallel_scan(RangePolicy(this->space(), first, last), CountUp<Index>{first, wrong.data()},
                  total);
    return total;
  };
  EXPECT_EQ(count(INT_MAX - 70'000, INT_MAX), 70'000);
  EXPECT_EQ(count(std::int8_t{-128}, std::int8_t{127}), 255);
  std::int64_t const many = GpuExecutionSpace<TypeParam> ? (std::int64_t{1} << 32) + 1 : 1000;
  EXPECT_EQ(count(INT64_MAX - many, INT64_MAX), many);
  EXPECT_EQ(wrong.to_host().front(), 0);
}

}  // namespace
}  // namespace berth::test
