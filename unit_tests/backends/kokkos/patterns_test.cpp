// Reductions and scans, with Kokkos's reducers and results.

#include <limits>

#include "backends/kokkos/fixture.hpp"

namespace berth::test {
namespace {

using KokkosPatterns = WithKokkos;
using ::testing::ElementsAre;
using Sum64 = Kokkos::View<std::int64_t>;

TEST_F(KokkosPatterns, ASumGoesToAScalarOrAView) {
  KokkosRange<> const range(0, 100'000);
  constexpr std::int64_t expected = 4'999'950'000;
  std::int64_t scalar = -1;
  parallel_reduce("scalar", range, AddIndices{}, scalar);
  EXPECT_EQ(scalar, expected);
  parallel_reduce(0, AddIndices{}, scalar);
  EXPECT_EQ(scalar, 0);

  Kokkos::View<std::int64_t*> const sums("sums", 3);
  parallel_reduce(range, AddIndices{}, Kokkos::subview(sums, 1));
  EXPECT_THAT(values_of(sums), ElementsAre(0, expected, 0));

  Kokkos::View<std::int64_t, Kokkos::HostSpace> const on_host("sum");
  parallel_reduce("counted", 100'000, AddIndices{}, on_host);
  Kokkos::fence();
  EXPECT_EQ(on_host(), expected);
  EXPECT_EQ(explain_reduce(range, AddIndices{}, on_host).delegated(), !is_berths());
}

struct Extremes {
  using Least = Kokkos::MinLoc<int, int>::value_type;

  KOKKOS_FUNCTION void operator()(int i, int& most) const { most = i % 91 > most ? i % 91 : most; }
  KOKKOS_FUNCTION void operator()(int i, Least& least, int& most, double& count) const {
    if (i % 91 < least.val) {
      least.val = i % 91;
      least.loc = i;
    }
    (*this)(i, most);
    count += 1;
  }
};

TEST_F(KokkosPatterns, TakesKokkossReducers) {
  int most = 0;
  parallel_reduce(KokkosRange<>(0, 0), Extremes{}, Kokkos::Max<int>(most));
  EXPECT_EQ(most, std::numeric_limits<int>::min());
  Kokkos::View<int> const there("most");
  parallel_reduce(KokkosRange<>(0, 5000), Extremes{}, Kokkos::Max<int, Exec::memory_space>(there));
  EXPECT_THAT(values_of(there), ElementsAre(90));
  EXPECT_EQ(there.use_count(), 1);
}

TEST_F(KokkosPatterns, TakesSeveralResultsAndSettlesTiesByLocation) {
  for (int const chunk : {1, 100, 5000}) {
    Extremes::Least least;
    int most = 0;
    double count = 0;
    parallel_reduce("all", prefer(KokkosRange<>(5, 50'005), Schedule{Dynamic{chunk}}), Extremes{},
                    Kokkos::MinLoc<int, int>(least), Kokkos::Max<int>(most), count);
    EXPECT_EQ(std::tuple(least.val, most, count), std::tuple(0, 90, 50'000));
    EXPECT_EQ(is_berths() ? least.loc : 91 + least.loc % 91, 91);
  }
}

/// The product of 1 + i % 2, negated at the end.
struct OwnOperators {
  using value_type = double;
  Kokkos::View<double> copy{"copy"};

  KOKKOS_FUNCTION void operator()(int i, double& product) const { product *= 1 + i % 2; }
  KOKKOS_FUNCTION static void init(double& product) { product = 1; }
#if KOKKOS_VERSION < 30700
  static void join(double volatile& into, double const volatile& from) { into = into * from; }
#else
  KOKKOS_FUNCTION static void join(double& into, double const& from) { into *= from; }
#endif
  KOKKOS_FUNCTION void final(double& product) const { copy() = product = -product; }
};

TEST_F(KokkosPatterns, UsesTheFunctorsInitJoinAndFinal) {
  OwnOperators const functor;
  double product = 0;
  parallel_reduce(KokkosRange<>(0, 80), functor, product);
  EXPECT_EQ(product, -0x1p40);
  parallel_reduce("no result", KokkosRange<>(0, 6), functor);
  EXPECT_THAT(values_of(functor.copy), ElementsAre(-8));
}

struct CountRemainders {
  using value_type = int[];
  int value_count = 3;

  KOKKOS_FUNCTION void operator()(int i, int* counts) const { ++counts[i % 3]; }
};

TEST_F(KokkosPatterns, ReducesAnArray) {
  KokkosRange<> const range(0, 1000);
  int plain[3];
  parallel_reduce(range, CountRemainders{}, plain);
  EXPECT_THAT(plain, ElementsAre(334, 333, 333));
  Ints const counts("counts", 3);
  parallel_reduce(range, CountRemainders{}, counts);
  EXPECT_THAT(values_of(counts), ElementsAre(334, 333, 333));

  if (!is_berths()) return;
  Kokkos::View<int**, Kokkos::LayoutRight> const table("table", 3, 2);
  EXPECT_FAILS(
      parallel_reduce("column", range, CountRemainders{}, Kokkos::subview(table, Kokkos::ALL, 0)),
      "column", "contiguous");
}

Kokkos::complex<double> sum_over_a_box() {
  Kokkos::complex<double> sum;
  parallel_reduce(
      Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {30, 41}),
      KOKKOS_LAMBDA(int i, int j, Kokkos::complex<double>& part) {
        part += Kokkos::complex<double>(i, j);
      },
      sum);
  return sum;
}

TEST_F(KokkosPatterns, ReducesOverABox) {
  auto const sum = sum_over_a_box();
  EXPECT_EQ(std::pair(sum.real(), sum.imag()), std::pair(435.0 * 41, 820.0 * 30));
}

TEST_F(KokkosPatterns, ScansWithATotal) {
  constexpr int size = 100'000;
  AddIndices const functor{Kokkos::View<std::int64_t*>("before", size)};
  std::int64_t total = 0;
  parallel_scan("sums", KokkosRange<>(0, size), functor, total);
  EXPECT_EQ(total, 4'999'950'000);
  auto const before = values_of(functor.before);
  for (std::int64_t i = 0; i < size; ++i) {
    ASSERT_EQ(before[static_cast<std::size_t>(i)], i * (i - 1) / 2);
  }
  Sum64 const there("total");
  parallel_scan(10, functor, there);
  EXPECT_THAT(values_of(there), ElementsAre(45));
  EXPECT_EQ(explain_scan(size, functor, total).delegated(), !is_berths());
}

void count_up(Ints const& counts) {
  auto const functor = KOKKOS_LAMBDA(int i, int& sum, bool const final) {
    sum += 2;
    if (final) counts(i) = sum;
  };
  parallel_scan(KokkosRange<>(0, 4), functor);
  EXPECT_EQ(explain_scan(KokkosRange<>(0, 4), functor).delegated(), !is_berths());
}

TEST_F(KokkosPatterns, ScansWithoutATotal) {
  Ints const counts("counts", 4);
  count_up(counts);
  EXPECT_THAT(values_of(counts), ElementsAre(2, 4, 6, 8));
}

}  // namespace
}  // namespace berth::test
