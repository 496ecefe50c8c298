// Kokkos's teams on a GPU, where Berth's kernel runs them.

#include <Kokkos_Random.hpp>

#include "backends/kokkos/fixture.hpp"
#include "support/hints.hpp"

namespace berth::test {
namespace {

using KokkosGpuTeams = WithKokkos;

#if defined(KOKKOS_ENABLE_CUDA)

using ::testing::Each;
using League = Kokkos::TeamPolicy<Exec>;
using Member = League::member_type;
using Scratch = Kokkos::View<int*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

/// Each team adds up numbers of its own, by way of both levels of scratch and its vector lanes.
/// With `linger`, it also counts the teams that are on its multiprocessor at once.
struct Rows {
  static constexpr int width = 64;

  Ints wrong{"wrong", 1};
  Ints visits;
  Kokkos::View<int* [2]> resident{"resident", detail::probe_slots};
  int linger = 0;

  explicit Rows(int teams) : visits("visits", static_cast<std::size_t>(teams)) {}

  [[nodiscard]] __device__ int row(Member const& team) const {
    Scratch const near(team.team_scratch(0), int{width});
    Scratch const far(team.team_scratch(1), int{width});
    Scratch const own(team.thread_scratch(1), 1);
    int const rank = team.league_rank();
    Kokkos::single(Kokkos::PerThread(team), [&] { own(0) = rank + team.team_rank(); });
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int{width}), [&](int i) {
      near(i) = i + rank;
      far(width - 1 - i) = -rank;
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      Kokkos::atomic_add(&visits(rank), 1);
      if (linger == 0) return;
      unsigned const here = detail::Vendor::multiprocessor() % detail::probe_slots;
      Kokkos::atomic_max(&resident(here, 1), Kokkos::atomic_fetch_add(&resident(here, 0), 1) + 1);
      detail::Vendor::linger(linger);
      Kokkos::atomic_max(&resident(here, 1), Kokkos::atomic_fetch_sub(&resident(here, 0), 1));
    });
    team.team_barrier();
    int sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, int{width}),
        [&](int i, int& part) { part += near(i) + far(i); }, sum);
    if (sum != width * (width - 1) / 2 || own(0) != rank + team.team_rank()) wrong(0) = 1;
    return rank;
  }

  __device__ void operator()(Member const& team) const { static_cast<void>(row(team)); }

  __device__ void operator()(Member const& team, std::int64_t& ranks) const {
    int const rank = row(team);
    if (team.team_rank() == 0) ranks += rank;  // In all lanes, of which only the first counts.
  }

  template <class Size>
  [[nodiscard]] League policy(Size members, int lanes, Exec const& instance = {}) const {
    auto const bytes = Kokkos::PerTeam(Scratch::shmem_size(width));
    return League(instance, visits.extent_int(0), members, lanes)
        .set_scratch_size(0, bytes)
        .set_scratch_size(1, bytes, Kokkos::PerThread(Scratch::shmem_size(1)));
  }

  [[nodiscard]] std::int64_t sum_of_ranks() const {
    return std::int64_t{visits.extent_int(0)} * (visits.extent_int(0) - 1) / 2;
  }

  /// Whether each team has run so often since the last call, and found what it wrote.
  [[nodiscard]] bool ran(int times) const {
    Kokkos::fence();
    bool const right = values_of(wrong).at(0) == 0 &&
                       std::ranges::count(values_of(visits), times) == visits.extent_int(0);
    Kokkos::deep_copy(visits, 0);
    return right;
  }

  [[nodiscard]] int take_most_resident() const {
    int const most = std::ranges::max(values_of(resident));
    Kokkos::deep_copy(resident, 0);
    return most;
  }
};

/// Only counts its teams on each multiprocessor, so no scratch of level 1 caps its grid.
struct CountResident {
  Kokkos::View<int* [2]> resident;

  __device__ void operator()(Member const& team) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      unsigned const here = detail::Vendor::multiprocessor() % detail::probe_slots;
      Kokkos::atomic_max(&resident(here, 1), Kokkos::atomic_fetch_add(&resident(here, 0), 1) + 1);
      detail::Vendor::linger(150'000);
      Kokkos::atomic_max(&resident(here, 1), Kokkos::atomic_fetch_sub(&resident(here, 0), 1));
    });
    team.team_barrier();
  }

  __device__ void operator()(Member const& team, int& members) const {
    (*this)(team);
    ++members;
  }
};

TEST_F(KokkosGpuTeams, ThePlannedBlocksAreResidentAtEveryPercent) {
  int const teams = 40 * Cuda().facts().multiprocessors;
  Rows rows(teams);
  rows.linger = 150'000;
  CountResident const count{rows.resident};
  for (int percent = 1; percent <= 100; ++percent) {
    SCOPED_TRACE(percent);
    auto const expect_planned = [&](MeasuredOccupancy const& measured) {
      EXPECT_EQ(rows.take_most_resident(), measured.plan.resident_blocks) << measured.plan;
      EXPECT_EQ(measured.resident_blocks, measured.plan.resident_blocks) << measured.plan;
    };
    auto const with_scratch = prefer(rows.policy(16, 8), DesiredOccupancy{percent});
    std::int64_t ranks = 0;
    parallel_for(with_scratch, rows);
    expect_planned(measure_occupancy(with_scratch, rows));
    parallel_reduce(with_scratch, rows, ranks);
    expect_planned(measure_occupancy_reduce(with_scratch, rows, ranks));
    EXPECT_EQ(ranks, rows.sum_of_ranks());
    EXPECT_TRUE(rows.ran(2));

    auto const plain = prefer(League(teams, Kokkos::AUTO, 2), DesiredOccupancy{percent});
    int members = 0;
    parallel_for(plain, count);
    expect_planned(measure_occupancy(plain, count));
    parallel_reduce(plain, count, members);
    expect_planned(measure_occupancy_reduce(plain, count, members));
    EXPECT_EQ(members, teams * explain_reduce(plain, count, members).team_size);
  }
}

TEST_F(KokkosGpuTeams, NoHintChangesAResult) {
  for (int const teams : {0, 1, 7, 9'001}) {
    Rows const rows(teams);
    for (char const* const rule :
         {"overlap=0", "kokkos", "occupancy=1", "block_size=64", "block_size=1000",
          "items_per_thread=3", "dynamic=0", "dynamic=1, chunk=5"}) {
      ScopedHints const hints(rule);
      for (League const& policy : {rows.policy(1, 1), rows.policy(4, 4), rows.policy(96, 1),
                                   rows.policy(3, 32), rows.policy(Kokkos::AUTO, 2)}) {
        SCOPED_TRACE(::testing::Message() << rule << '\n' << explain(policy, rows));
        std::int64_t ranks = -1;
        std::int64_t in_order = -1;
        parallel_for(policy, rows);
        parallel_reduce(policy, rows, ranks);
        parallel_reduce(prefer(policy, Deterministic{}), rows, in_order);
        EXPECT_TRUE(rows.ran(3));
        EXPECT_EQ(ranks, rows.sum_of_ranks());
        EXPECT_EQ(in_order, rows.sum_of_ranks());
      }
    }
  }
}

TEST_F(KokkosGpuTeams, InstancesDoNotShareScratchOfLevel1) {
  auto const instances = Kokkos::Experimental::partition_space(Exec(), 1, 1, 1);
  Rows rows(50);
  rows.linger = 50'000;
  Kokkos::fence();
  for (int round = 0; round < 20; ++round) {
    // Each has another team size, and so another layout of its scratch.
    int members = 8;
    for (Exec const& instance : instances)
      parallel_for(rows.policy(members *= 2, 1, instance), rows);
  }
  EXPECT_TRUE(rows.ran(60));
}

/// Asks for its scratch itself, and finds exactly so much.
struct OwnScratch {
  Ints size{"size", 1};

  [[nodiscard]] static std::size_t team_shmem_size(int members) {
    return 64 * static_cast<std::size_t>(members);
  }

  __device__ void operator()(Member const& team) const {
    bool const exact = team.team_shmem().get_shmem(64 * team.team_size()) != nullptr &&
                       team.team_shmem().get_shmem(1) == nullptr;
    size(0) = exact ? team.team_size() : -1;
  }
};

TEST_F(KokkosGpuTeams, OnlyABlockSizeChangesAutoAndNothingChangesAGivenSize) {
  OwnScratch const functor;
  auto const size_with = [&](auto const& policy) {
    parallel_for(policy, functor);
    EXPECT_FALSE(explain(policy, functor).delegated());
    return values_of(functor.size).at(0);
  };
  League const open(10, Kokkos::AUTO, 2);
  int const usual = open.team_size_recommended(functor, Kokkos::ParallelForTag());
  EXPECT_EQ(size_with(open), usual);
  EXPECT_EQ(size_with(require(open, DesiredOccupancy{50})), usual);
  EXPECT_EQ(size_with(require(open, BlockSize{64})), 32);
  EXPECT_EQ(size_with(prefer(League(10, 24, 2), BlockSize{64})), 24);
  League const narrow(10, Kokkos::AUTO);
  EXPECT_LE(size_with(prefer(narrow, BlockSize{1024})),
            narrow.team_size_max(functor, Kokkos::ParallelForTag()));
}

TEST_F(KokkosGpuTeams, WhatKokkosRefusesStaysRefused) {
  OwnScratch const functor;
  for (League const& policy :
       {League(1, 1024), League(1, 1).set_scratch_size(0, Kokkos::PerTeam(100'000)),
        League(1, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(100'000))}) {
    EXPECT_THAT([&] { parallel_for(policy, functor); },
                ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("Kokkos::Impl")));
  }
}

TEST_F(KokkosGpuTeams, TheTunerTriesTeamSizesOnlyForAuto) {
  Rows const rows(2'000);
  TuneOptions options = in_brief();
  options.measure.budget_seconds = 1;
  auto const tried = [&](League const& policy) {
    std::string settings;
    Tuning const best = tune("rows", policy, rows, options);
    for (Trial const& trial : best.report().trials) settings += trial.settings;
    return settings;
  };
  EXPECT_THAT(tried(rows.policy(Kokkos::AUTO, 4)), ::testing::HasSubstr("BlockSize"));
  EXPECT_THAT(tried(rows.policy(32, 4)), ::testing::Not(::testing::HasSubstr("BlockSize")));
  EXPECT_THAT(values_of(rows.wrong), Each(0));
}

struct SumsByParity {
  using value_type = int[];

  int value_count = 2;

  KOKKOS_FUNCTION void operator()(Member const& team, value_type sums) const {
    ++sums[team.league_rank() % 2];
  }
};

struct CountAndLast {
  KOKKOS_FUNCTION void operator()(Member const& team, int& members, int& last) const {
    ++members;
    last = Kokkos::max(last, team.league_rank());
  }
};

TEST_F(KokkosGpuTeams, AReductionTakesAnArrayOrSeveralResults) {
  int sums[2] = {};
  auto const hinted = prefer(League(1'001, 64), DesiredOccupancy{50});
  parallel_reduce(hinted, SumsByParity{}, sums);
  EXPECT_THAT(sums, ::testing::ElementsAre(501 * 64, 500 * 64));
  EXPECT_FALSE(explain_reduce(hinted, SumsByParity{}, sums).delegated());
  EXPECT_TRUE(explain_reduce(League(1'001, 64), SumsByParity{}, sums).delegated());

  int members = 0;
  int last = 0;
  parallel_reduce(League(50'000, 5, 8), CountAndLast{}, members, Kokkos::Max<int>(last));
  EXPECT_EQ(members, 250'000);
  EXPECT_EQ(last, 49'999);
}

/// Holds a token and a generator for a while, and notes if another thread has the same token.
struct UseToken {
  Kokkos::Experimental::UniqueToken<Exec> tokens;
  Ints holders{"holders", static_cast<std::size_t>(tokens.size())};
  Kokkos::Random_XorShift64_Pool<Exec> pool{7};

  __device__ void operator()(Member const& team, int& right) const {
    Kokkos::single(Kokkos::PerThread(team), [&] {
      int const token = tokens.acquire();
      bool const alone = Kokkos::atomic_fetch_add(&holders(token), 1) == 0;
      auto generator = pool.get_state();
      if (alone && generator.urand(10) < 10) ++right;
      pool.free_state(generator);
      Kokkos::atomic_fetch_sub(&holders(token), 1);
      tokens.release(token);
    });
  }
};

TEST_F(KokkosGpuTeams, TokensAndRandomPoolsWork) {
  int right = 0;
  parallel_reduce(League(5'000, 32, 4), UseToken{}, right);
  EXPECT_EQ(right, 5'000 * 32);
}

#else

TEST_F(KokkosGpuTeams, All) {
  GTEST_SKIP() << "this Kokkos has no CUDA";
}

#endif

}  // namespace
}  // namespace berth::test
