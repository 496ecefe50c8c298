// Kokkos's ranges and boxes, with their traits, in parallel_for.

#include <algorithm>
#include <stdexcept>
#include <thread>

#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>

#include "backends/kokkos/fixture.hpp"

namespace berth::test {
namespace {

using KokkosLoops = WithKokkos;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Le;

void write_squares(Ints const& squares) {
  parallel_for("squares", KokkosRange<>(2, 5), KOKKOS_LAMBDA(int i) { squares(i) = i * i; });
}

TEST_F(KokkosLoops, RunsALambdaOverViews) {
  Ints const squares("squares", 6);
  write_squares(squares);
  EXPECT_THAT(values_of(squares), ElementsAre(0, 0, 4, 9, 16, 0));
}

TEST_F(KokkosLoops, TakesEveryFormOfCall) {
  Visit const visit{Ints("visits", 1000)};
  parallel_for(KokkosRange<>(0, 1000), visit);
  parallel_for(std::string("named"), KokkosRange<>(Exec(), 0, 1000), visit);
  parallel_for(1000, visit);
  parallel_for("counted", visit.visits.size(), visit);
  parallel_for("empty", 0, visit);
  EXPECT_THAT(values_of(visit.visits), Each(4));
  EXPECT_EQ(explain(1000, visit).delegated(), !is_berths());
  EXPECT_FAILS(parallel_for(-1, visit), "number of items", "-1");
}

struct OnTheHost {
  using execution_space = HostExec;
  int* last;

  void operator()(int i) const { *last = i + 7; }
};

TEST_F(KokkosLoops, ACountRunsOnTheFunctorsSpace) {
  int last = 0;
  parallel_for(1, OnTheHost{&last});
  EXPECT_EQ(last, 7);
  EXPECT_EQ(explain(1, OnTheHost{}).device, HostExec::name());
}

struct Once {};
struct Twice {};

struct Tagged {
  Ints visits;

  template <class Index>
  KOKKOS_FUNCTION void operator()(Once /*tag*/, Index i) const {
    static_assert(std::is_same_v<Index, short>);
    visits(i + 2) += 1;
  }
  KOKKOS_FUNCTION void operator()(Twice const& /*tag*/, int i) const { visits(i + 2) += 20; }
};

TEST_F(KokkosLoops, KeepsTheWorkTagAndTheIndexType) {
  Tagged const tagged{Ints("visits", 5)};
  KokkosRange<Once, Kokkos::IndexType<short>> const range(short{-2}, short{2});
  parallel_for(range, tagged);
  parallel_for(with_tag<Twice>(range), tagged);
  EXPECT_THAT(values_of(tagged.visits), ElementsAre(21, 21, 21, 21, 0));
}

TEST_F(KokkosLoops, ReadsKokkossTraitsAsProperties) {
  using Traits = KokkosRange<Kokkos::LaunchBounds<128, 2>, Kokkos::Schedule<Kokkos::Dynamic>>;
  auto const policy = Kokkos::Experimental::prefer(Traits(0, 5000).set_chunk_size(96),
                                                   Kokkos::Experimental::DesiredOccupancy(25));
  EXPECT_EQ(query(policy, DesiredOccupancy<>{}).value_or(DesiredOccupancy{0}).value(), 25);
  EXPECT_EQ(query(policy, Schedule{}).value_or(Schedule{}).chunk(), 96);
  EXPECT_TRUE(query(policy, LaunchBounds<128, 2>{}));
  EXPECT_FALSE(query(KokkosRange<>(0, 1), DesiredOccupancy<>{}));

  Visit const visit{Ints("visits", 5000)};
  EXPECT_EQ(explain(policy, visit).chunk, 96);
  parallel_for(policy, visit);
  EXPECT_THAT(values_of(visit.visits), Each(1));

  Recording const h200(known_device("h200"));
  LaunchPlan const plan = explain(with_space(policy, h200), visit);
  EXPECT_EQ(plan.occupancy(), 25);
  EXPECT_LE(plan.block_size, 128);
  EXPECT_EQ(explain(with_space(prefer(policy, DesiredOccupancy{50}), h200), visit).occupancy(), 50);
}

TEST_F(KokkosLoops, NoHintChangesTheResult) {
  Visit const visit{Ints("visits", 3001)};
  auto const hinted = prefer(KokkosRange<>(0, 3001), DesiredOccupancy{10}, BlockSize{96},
                             ItemsPerThread{3}, Schedule{Dynamic{7}}, ThreadCount{2});
  parallel_for(hinted, visit);
  EXPECT_THAT(values_of(visit.visits), Each(1));
  EXPECT_EQ(explain(hinted, visit).outcomes.size(), 5U);
}

TEST_F(KokkosLoops, ARequirementIsMetOrRefused) {
  Kokkos::RangePolicy<HostExec> const range(0, 1);
  int last = 0;
  if (is_berths<HostExec>()) {
    parallel_for(require(range, ThreadCount{1}), OnTheHost{&last});
    EXPECT_EQ(last, 7);
  }
  EXPECT_FAILS(parallel_for("many", require(range, ThreadCount{9999}), OnTheHost{&last}), "many",
               "require(ThreadCount)");
}

template <class P>
constexpr bool kokkos_takes = requires(P policy) { Kokkos::parallel_for(policy, Visit{}); };

static_assert(kokkos_takes<KokkosRange<>>);
static_assert(!kokkos_takes<decltype(prefer(KokkosRange<>(), Tuned{}))>);
static_assert(!kokkos_takes<decltype(prefer(Kokkos::TeamPolicy<>(), Tuned{}))>);

struct VisitCell {
  Kokkos::View<int***, Kokkos::LayoutRight> visits;

  KOKKOS_FUNCTION void operator()(Once /*tag*/, int i, int j, int k) const {
    Kokkos::atomic_add(&visits(i + 3, j, k - 1), 1);
  }
};

TEST_F(KokkosLoops, RunsEachCellOfABoxOnce) {
  using Box = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>, Once, Kokkos::IndexType<int>>;
  VisitCell const visit{decltype(VisitCell::visits)("visits", 10, 5, 33)};
  Box const plain({-3, 0, 1}, {7, 5, 34});
  Box const tiled({-3, 0, 1}, {7, 5, 34}, {4, 2, 8});
  parallel_for(plain, visit);
  parallel_for("tiled", tiled, visit);
  EXPECT_THAT(values_of(visit.visits), Each(2));
  EXPECT_EQ(explain(plain, visit).request.favoured_block_size, 0);
  EXPECT_EQ(explain(tiled, visit).request.favoured_block_size, 64);
}

#if defined(KOKKOS_ENABLE_SERIAL)
TEST_F(KokkosLoops, GoesThroughTilesInKokkossOrder) {
  using Order = Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Left>;
  Kokkos::MDRangePolicy<Kokkos::Serial, Order, Kokkos::IndexType<int>> const box({0, 1}, {3, 5},
                                                                                 {2, 3});
  std::vector<int> cells;
  parallel_for(box, [&](int i, int j) { cells.push_back(10 * i + j); });
  EXPECT_THAT(cells, ElementsAre(1, 11, 2, 12, 3, 13, 4, 14, 21, 22, 23, 24));
}
#endif

struct UseThreadNumbers {
  Kokkos::Experimental::UniqueToken<Exec> token{};
  Ints holders{"holders", static_cast<std::size_t>(token.size())};
  Ints clashes{"clashes", 1};
  Ints bins{"bins", 4};
  decltype(Kokkos::Experimental::create_scatter_view(bins)) scatter{bins};
  Kokkos::Random_XorShift64_Pool<Exec> pool{42};
  Kokkos::View<std::uint64_t*> draws{"draws", 20'000};

  KOKKOS_FUNCTION void operator()(int i) const {
    auto const mine = token.acquire();
    if (Kokkos::atomic_fetch_add(&holders(mine), 1) != 0) clashes(0) = 1;
    scatter.access()(i % 4) += 1;
    auto generator = pool.get_state();
    draws(i) = generator.urand64();
    pool.free_state(generator);
    Kokkos::atomic_add(&holders(mine), -1);
    token.release(mine);
  }
};

TEST_F(KokkosLoops, TokensScatterViewsAndRandomPoolsWork) {
  UseThreadNumbers use;
  parallel_for(prefer(KokkosRange<>(0, 20'000), Schedule{Dynamic{16}}), use);
  Kokkos::Experimental::contribute(use.bins, use.scatter);
  EXPECT_THAT(values_of(use.clashes), Each(0));
  EXPECT_THAT(values_of(use.bins), Each(5000));
  auto draws = values_of(use.draws);
  std::ranges::sort(draws);
  EXPECT_EQ(std::ranges::adjacent_find(draws), draws.end());
}

struct CopyTheView {
  Kokkos::View<int*, HostExec> counts;

  void operator()(int i) const {
    int const before = counts.use_count();
    std::vector const copies(100, counts);
    counts(i) = copies[0].use_count() - before;
  }
  void operator()(int i, int& /*sum*/) const { (*this)(i + 4); }
  void operator()(int i, int& /*sum*/, bool /*final*/) const { (*this)(i + 8); }
};

TEST_F(KokkosLoops, ViewsAreNotCountedInsideAndNotKeptAfter) {
  CopyTheView const functor{decltype(CopyTheView::counts)("counts", 12)};
  Kokkos::RangePolicy<HostExec> const range(0, 4);
  int sum = 0;
  parallel_for(range, functor);
  parallel_reduce(range, functor, sum);
  parallel_scan(range, functor, sum);
  EXPECT_EQ(functor.counts.use_count(), 1);
  EXPECT_THAT(values_of(functor.counts), Each(Le(0)));

  Visit const visit{Ints("visits", 100)};
  parallel_for(prefer(KokkosRange<>(0, 100), Tuned{}), visit);
  static_cast<void>(tune(KokkosRange<>(0, 100), visit, in_brief()));
  EXPECT_EQ(visit.visits.use_count(), 1);
}

TEST_F(KokkosLoops, AnExceptionOnTheHostReachesTheCaller) {
  if (!is_berths<HostExec>()) GTEST_SKIP() << "Kokkos makes the launches on this space";
  Kokkos::RangePolicy<HostExec> const range(0, 100);
  auto const fails = [](int i) {
    if (i == 77) throw std::out_of_range("77");
  };
  EXPECT_THROW(parallel_for(range, fails), std::out_of_range);
}

#if KOKKOS_VERSION >= 40400
TEST_F(KokkosLoops, AHostInstanceRunsTheLaunchesOfTwoThreadsInTurn) {
  if (!is_berths<HostExec>()) GTEST_SKIP() << "Kokkos makes the launches on this space";
  Kokkos::RangePolicy<HostExec> const one(0, 1);
  int count = 0;
  auto const launch_often = [&] {
    for (int round = 0; round < 200; ++round) {
      parallel_for(one, [&](int /*i*/) {
        int const before = count;
        std::this_thread::yield();
        count = before + 1;
      });
    }
  };
  std::thread other(launch_often);
  launch_often();
  other.join();
  EXPECT_EQ(count, 400);
}
#endif

}  // namespace
}  // namespace berth::test
