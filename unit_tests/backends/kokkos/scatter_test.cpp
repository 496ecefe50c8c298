// parallel_scatter with Kokkos's policies and Views.

#include <berth/matchers.hpp>

#include "backends/kokkos/fixture.hpp"
#include "support/hints.hpp"

namespace berth::test {
namespace {

using KokkosScatters = WithKokkos;
using matchers::HasOutcome;
using ::testing::Each;
using ScatterTeams = Kokkos::TeamPolicy<Exec>;

constexpr int bin_count = 60;
constexpr std::array every_method{SpreadMethod::Auto, SpreadMethod::Atomic,
                                  SpreadMethod::Subproblem, SpreadMethod::OutputDriven};

/// Of each `bin_count` items in a row, every element gets two additions of `unit`.
template <class T>
struct AddTwice {
  struct Tenfold {};

  T unit = 1;

  KOKKOS_FUNCTION void operator()(int i, Scatter<T> const& sums) const {
    sums.add(i % bin_count, unit);
    sums.add((7 * i + 3) % bin_count, unit);
  }

  KOKKOS_FUNCTION void operator()(int i, int j, Scatter<T> const& sums) const {
    (*this)(i* bin_count + j, sums);
  }

  /// The team's number passes through scratch memory, which a copy must leave alone.
  KOKKOS_FUNCTION void operator()(ScatterTeams::member_type const& team,
                                  Scatter<T> const& sums) const {
    auto* const shift = static_cast<int*>(team.team_shmem().get_shmem(sizeof(int)));
    Kokkos::single(Kokkos::PerTeam(team), [&] { *shift = team.league_rank(); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, bin_count / 4), [&](int row) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 4),
                           [&](int lane) { (*this)(*shift + 4 * row + lane, sums); });
    });
    team.team_barrier();
  }

  KOKKOS_FUNCTION void operator()(Tenfold /*tag*/, int i, Scatter<T> const& sums) const {
    AddTwice{10 * unit}(i, sums);
  }

  KOKKOS_FUNCTION void operator()(Tenfold /*tag*/, int i, int j, Scatter<T> const& sums) const {
    AddTwice{10 * unit}(i, j, sums);
  }

  KOKKOS_FUNCTION void operator()(Tenfold /*tag*/, ScatterTeams::member_type const& team,
                                  Scatter<T> const& sums) const {
    AddTwice{10 * unit}(team, sums);
  }

  [[nodiscard]] static std::size_t team_shmem_size(int /*members*/) { return 64; }
};

/// The policy must have 200 times `bin_count` items, or 200 teams.
template <class Work>
void expect_sums(Work const& work, double each) {
  Kokkos::View<double*> const bins("bins", bin_count);
  auto const check = [&](auto const& policy) {
    Kokkos::deep_copy(bins, 1);
    parallel_scatter("twice", policy, AddTwice<double>{}, bins);
    EXPECT_THAT(values_of(bins), Each(1 + each))
        << explain_scatter(policy, AddTwice<double>{}, bins);
  };
  for (SpreadMethod const method : every_method) check(prefer(work, method, ThreadCount(3)));
  check(prefer(work, Deterministic{}));
  check(work);
}

int up_to_two_members() {
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only in old versions
  return std::min(Exec().concurrency(), 2);
}

using Tenfold = AddTwice<double>::Tenfold;

TEST_F(KokkosScatters, RangesAndCounts) {
  expect_sums(KokkosRange<>(60, 12'060), 400);
  expect_sums(KokkosRange<Tenfold, Kokkos::Schedule<Kokkos::Dynamic>>(0, 12'000), 4000);
  expect_sums(12'000, 400);
}

TEST_F(KokkosScatters, Boxes) {
  using Rank2 = Kokkos::Rank<2>;
  expect_sums(Kokkos::MDRangePolicy<Exec, Rank2>({0, 0}, {200, bin_count}), 400);
  expect_sums(Kokkos::MDRangePolicy<Exec, Rank2, Tenfold>({0, 0}, {200, bin_count}, {7, 8}), 4000);
}

TEST_F(KokkosScatters, Teams) {
  expect_sums(ScatterTeams(200, Kokkos::AUTO, 4), 400);
  int const members = on_gpu ? 8 : up_to_two_members();
  expect_sums(Kokkos::TeamPolicy<Exec, Tenfold>(200, members), 4000);
}

TEST_F(KokkosScatters, ThePlanSaysWhoLaunchesAndHow) {
  Ints const bins("bins", bin_count);
  auto const plan_of = [&](auto const& policy) {
    return explain_scatter(prefer(policy, SpreadMethod::Subproblem, AdditionsPerItem{2}),
                           AddTwice<int>{}, bins);
  };
  for (auto const& [plan, own] : {std::pair(plan_of(KokkosRange<>(0, 6000)), is_berths()),
                                  std::pair(plan_of(ScatterTeams(100, 1)), on_gpu)}) {
    EXPECT_EQ(plan.delegated(), !own) << plan;
    EXPECT_EQ(plan.scatter.method, own ? SpreadMethod::Subproblem : SpreadMethod::Atomic);
    EXPECT_THAT(plan, HasOutcome("SpreadMethod", own ? Status::honoured : Status::clamped));
    EXPECT_THAT(plan, HasOutcome("AdditionsPerItem", own ? Status::honoured : Status::ignored));
  }
  EXPECT_THAT(values_of(bins), Each(0));

  parallel_scatter(require(KokkosRange<>(0, bin_count), SpreadMethod::Atomic), AddTwice<int>{},
                   bins);
  EXPECT_THAT(values_of(bins), Each(2));
}

TEST_F(KokkosScatters, ARuleHandsTheLaunchToKokkos) {
  Ints const bins("bins", bin_count);
  KokkosRange<> const range(0, 6000);
  ScopedHints const rule("handed: kokkos");
  EXPECT_TRUE(explain_scatter("handed", range, AddTwice<int>{}, bins).delegated());
  parallel_scatter("handed", range, AddTwice<int>{}, bins);
  parallel_scatter("handed", ScatterTeams(100, Kokkos::AUTO), AddTwice<int>{}, bins);
  EXPECT_THAT(values_of(bins), Each(400));
}

TEST_F(KokkosScatters, WhileTunedLearnsEachCallAddsOnce) {
  Ints const bins("bins", bin_count);
  auto const policy = prefer(KokkosRange<>(0, 600), Tuned{});
  for (int call = 0; call < 100; ++call) parallel_scatter("learnt", policy, AddTwice<int>{}, bins);
  EXPECT_THAT(values_of(bins), Each(2000));
}

/// Adds 100 i + 10 j + k at the offset of the cell (i, j, k).
template <class Grid>
struct NumberCells {
  Grid grid;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, Scatter<int> const& sums) const {
    sums.add(&grid(i, j, k) - grid.data(), 100 * i + 10 * j + k);
  }
};

template <class Layout>
int number_at_offset(std::size_t offset) {
  Kokkos::View<int***, Layout> const grid("grid", 3, 4, 5);
  Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>> const cells({0, 0, 0}, {3, 4, 5});
  parallel_scatter(cells, NumberCells<std::remove_const_t<decltype(grid)>>{grid}, grid);
  return values_of(grid).at(offset);
}

TEST_F(KokkosScatters, AnIndexIsTheOffsetInTheViewsMemory) {
  EXPECT_EQ(number_at_offset<Kokkos::LayoutRight>((2 * 4 + 1) * 5 + 3), 213);
  EXPECT_EQ(number_at_offset<Kokkos::LayoutLeft>((3 * 4 + 1) * 3 + 2), 213);
}

/// With a table of so many values in the functor.
template <std::size_t size>
LaunchPlan add_by_lambda(Ints const& bins) {
  Kokkos::Array<int, size> weights{};
  weights[size - 1] = 3;
  auto const add = KOKKOS_LAMBDA(int i, Scatter<int> const& sums) {
    sums.add(i % bins.extent_int(0), weights[size - 1]);
  };
  parallel_scatter("lambda", 10 * bin_count, add, bins);
  return explain_scatter(10 * bin_count, add, bins);
}

TEST_F(KokkosScatters, ALambdaOfAnySize) {
  Ints const bins("bins", bin_count);
  EXPECT_EQ(add_by_lambda<1>(bins).delegated(), !is_berths());
  EXPECT_EQ(add_by_lambda<9000>(bins).delegated(), on_gpu || !is_berths());
  EXPECT_THAT(values_of(bins), Each(60));
}

struct AddComplex {
  KOKKOS_FUNCTION void operator()(int i, Scatter<Kokkos::complex<double>> const& sums) const {
    sums.add(0, Kokkos::complex<double>(1, i));
  }
};

TEST_F(KokkosScatters, AViewOfRankZeroAndComplexValues) {
  Kokkos::View<Kokkos::complex<double>> const sum("sum");
  parallel_scatter(100, AddComplex{}, sum);
  EXPECT_EQ(values_of(sum).at(0), Kokkos::complex<double>(100, 4950));
}

TEST_F(KokkosScatters, BerthsOwnPolicyTakesAView) {
  Kokkos::View<int**, Kokkos::HostSpace> const bins("bins", 6, 10);
  parallel_scatter(RangePolicy(Serial{}, 0, bin_count), AddTwice<int>{}, bins);
  EXPECT_THAT(values_of(bins), Each(2));
}

TEST_F(KokkosScatters, AViewWithGapsIsAnError) {
  Kokkos::View<int**, Kokkos::LayoutRight> const table("table", bin_count, 2);
  EXPECT_FAILS(parallel_scatter(bin_count, AddTwice<int>{}, Kokkos::subview(table, Kokkos::ALL, 0)),
               "must be contiguous", "'table'");
}

template <class Work>
void scatter_past_the_end(Work const& work) {
  parallel_scatter("short", work, AddTwice<int>{}, Ints("bins", bin_count - 1));
#if defined(KOKKOS_ENABLE_CUDA)
  Cuda(Exec().cuda_stream()).fence();
#endif
}

TEST_F(KokkosScatters, AnIndexOutOfRangeIsAnError) {
  std::string const message = "index 59 is out of range: there are 59";
  EXPECT_FAILS(scatter_past_the_end(KokkosRange<>(0, 6000)), "launch 'short'", message);
  EXPECT_FAILS(scatter_past_the_end(ScatterTeams(100, up_to_two_members())), "launch 'short'",
               message);
}

TEST_F(KokkosScatters, ToolsHearOfTheItemsOnceUnderTheLabel) {
  Ints const bins("bins", bin_count);
  Listener::heard.clear();
  Listener::listen(true);
  parallel_scatter("range", prefer(KokkosRange<>(0, 120), AdditionsPerItem{2}), AddTwice<int>{},
                   bins);
  parallel_scatter("teams", ScatterTeams(2, 1), AddTwice<int>{}, bins);
  Listener::listen(false);
  EXPECT_EQ(Listener::heard, "f range;f teams;");
}

}  // namespace
}  // namespace berth::test
