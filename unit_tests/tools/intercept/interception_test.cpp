// Calls to Kokkos, in a file that is compiled with Berth::intercept.

#include "support/hints.hpp"
#include "tools/intercept/launches.hpp"

namespace berth::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

class Interception : public WithKokkos {
 protected:
  void SetUp() override {
    WithKokkos::SetUp();
    if (!is_berths()) GTEST_SKIP() << "Kokkos makes all launches on this space";
  }

  Launches launches_;
};

TEST_F(Interception, ReachesEachFormOfALoop) {
  Visit const visit{Ints("visits", 10)};
  Kokkos::parallel_for("labelled", KokkosRange<>(0, 10), visit);
  Kokkos::parallel_for(KokkosRange<>(0, 10), visit);
  Kokkos::parallel_for(std::string("labelled"), 10, visit);
  Kokkos::parallel_for(10, visit);
  EXPECT_EQ(launches_.take(), "berth;berth;berth;berth;");
  EXPECT_THAT(values_of(visit.visits), Each(4));
}

TEST_F(Interception, ReachesEachFormOfAReduction) {
  KokkosRange<> const range(0, 10);
  std::vector<std::int64_t> sums(4);
  Kokkos::View<std::int64_t> const sum("sum");
  Kokkos::parallel_reduce("labelled", range, SumIndices{}, sums[0]);
  Kokkos::parallel_reduce(range, SumIndices{}, Kokkos::Sum<std::int64_t>(sums[1]));
  Kokkos::parallel_reduce("labelled", 10, SumIndices{}, sums[2]);
  Kokkos::parallel_reduce(10, SumIndices{}, sums[3]);
  Kokkos::parallel_reduce(10, SumIndices{}, sum);
  EXPECT_EQ(launches_.take(), "berth;berth;berth;berth;berth;");
  EXPECT_THAT(sums, Each(45));
  EXPECT_EQ(values_of(sum).at(0), 45);

  int most = 0;
  Kokkos::parallel_reduce(11, SumAndMost{}, sums[0], Kokkos::Max<int>(most));
  EXPECT_EQ(launches_.take() == "berth;", KOKKOS_VERSION >= 40000);
  EXPECT_EQ(std::pair(sums[0], most), std::pair(std::int64_t{55}, 10));
}

TEST_F(Interception, ReachesEachFormOfAScan) {
  KokkosRange<> const range(0, 10);
  std::vector<std::int64_t> totals(4);
  Kokkos::parallel_scan("labelled", range, ScanIndices{});
  Kokkos::parallel_scan(10, ScanIndices{});
  Kokkos::parallel_scan("labelled", range, ScanIndices{}, totals[0]);
  Kokkos::parallel_scan(range, ScanIndices{}, totals[1]);
  Kokkos::parallel_scan(10, ScanIndices{}, totals[2]);
  Kokkos::parallel_scan(Kokkos::RangePolicy<HostExec>(0, 10), ScanIndices{}, totals[3]);
  EXPECT_EQ(launches_.take(), "berth;berth;berth;berth;berth;berth;");
  EXPECT_THAT(totals, Each(45));
}

struct VisitAround {
  Ints visits{"visits", 25};

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    if (i >= -2 && i < 3 && j >= -2 && j < 3) ++visits(5 * (i + 2) + j + 2);
  }
};

TEST_F(Interception, ABoxBeyondItsIndexTypeIsLeftToKokkos) {
  VisitAround const visit;
  using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;
  Cells const cells(Cells::point_type{-2, -2}, Cells::point_type{3, 3});
  VisitAround const by_kokkos;
  detail::kokkos::stock_launch<Pattern::loop>("stock", cells, by_kokkos);
  Kokkos::parallel_for(cells, visit);
  EXPECT_THAT(launches_.take(), HasSubstr("index type"));
  EXPECT_EQ(values_of(visit.visits), values_of(by_kokkos.visits));
}

struct VisitInTeams {
  Ints visits{"visits", 12};

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& team) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 4),
                         [&](int i) { ++visits(4 * team.league_rank() + i); });
  }
};

/// Kokkos passes over an `init` that returns something, and Berth would call it.
struct NearlyAnInit : SumIndices {
  static KOKKOS_FUNCTION bool init(value_type& sum, int start = 1000) { return (sum = start) > 0; }
};

struct WritesItsOwnResult : SumIndices {
  Kokkos::View<value_type> result{"result"};

  KOKKOS_FUNCTION void final(value_type& sum) const { result() = sum; }
};

TEST_F(Interception, WhatGoesToKokkosComesWithAReason) {
  VisitInTeams const visit;
  Kokkos::parallel_for(Kokkos::TeamPolicy<>(3, 1), visit);
  EXPECT_THAT(launches_.take(), HasSubstr(on_gpu ? "berth;" : "team members"));
  EXPECT_THAT(values_of(visit.visits), Each(1));

  std::int64_t sum = 0;
  Kokkos::parallel_reduce(10, NearlyAnInit{}, sum);
  EXPECT_THAT(launches_.take(), HasSubstr("operators"));
  EXPECT_EQ(sum, 45);

  WritesItsOwnResult const writes;
  Kokkos::parallel_reduce(10, writes);
  EXPECT_THAT(launches_.take(), HasSubstr("result"));
  EXPECT_EQ(values_of(writes.result).at(0), 45);
}

TEST_F(Interception, TeamsWithLevel1ScratchAreBerthsOnlyWithAHint) {
  if (!on_gpu) GTEST_SKIP() << "Kokkos makes all teams on the host";
  VisitInTeams const visit;
  auto const teams = Kokkos::TeamPolicy<>(3, 1).set_scratch_size(1, Kokkos::PerTeam(1000));
  Kokkos::parallel_for(teams, visit);
  EXPECT_THAT(launches_.take(), HasSubstr("level-1 scratch"));
  ScopedHints const hints("occupancy=50");
  Kokkos::parallel_for(teams, visit);
  EXPECT_EQ(launches_.take(), "berth;");
  EXPECT_THAT(values_of(visit.visits), Each(2));
}

TEST_F(Interception, APolicyThatBerthLacksIsCounted) {
  using Graph = Kokkos::WorkGraphPolicy<std::int32_t, Exec>;
  Graph::graph_type without_edges;
  without_edges.row_map = decltype(without_edges.row_map)("rows", 4);
  Graph const graph(without_edges);
  Visit const visit{Ints("visits", 3)};
  launches_.take();
  Kokkos::parallel_for(graph, visit);
  EXPECT_EQ(launches_.take(), "Berth has no such policy;");
  EXPECT_THAT(values_of(visit.visits), Each(1));
}

struct CountsCopies {
  using value_type = int;
  int* copies;

  explicit CountsCopies(int& count) : copies(&count) {}
  KOKKOS_FUNCTION CountsCopies(CountsCopies const& other) : copies(other.copies) { ++*copies; }
  CountsCopies& operator=(CountsCopies const&) = delete;
  ~CountsCopies() = default;

  void operator()(int /*i*/) const {}
  void operator()(int /*i*/, int& count) const { ++count; }
};

TEST_F(Interception, OnTheHostAFunctorIsCopiedNoMoreOftenThanByKokkos) {
  auto const copies_with = [](char const* rule, auto... results) {
    ScopedHints const hints(rule);
    int copies = 0;
    Kokkos::RangePolicy<HostExec> const range(0, 10);
    if constexpr (sizeof...(results) == 0) {
      Kokkos::parallel_for(range, CountsCopies(copies));
    } else {
      Kokkos::parallel_reduce(range, CountsCopies(copies), results...);
    }
    return copies;
  };
  int count = 0;
  Kokkos::Sum<int, Kokkos::HostSpace> const sum(count);
  EXPECT_LE(copies_with(""), copies_with("kokkos"));
  EXPECT_LE(copies_with("", count), copies_with("kokkos", count));
  EXPECT_LE(copies_with("", sum), copies_with("kokkos", sum));
}

TEST_F(Interception, ARuleHandsLaunchesBack) {
  Visit const visit{Ints("visits", 10)};
  ScopedHints const hints("back: kokkos");
  Kokkos::parallel_for("back", 10, visit);
  Kokkos::parallel_for("kept", 10, visit);
  EXPECT_EQ(launches_.take(), "a rule or a tuner asks for that;berth;");
  EXPECT_THAT(values_of(visit.visits), Each(2));
}

}  // namespace
}  // namespace berth::test
