#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>

#include <omp.h>

#include <berth/backends/host/waiting.hpp>
#include <berth/backends/host/work_sharing.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/backends/openmp/openmp.hpp>

namespace berth {

int OpenMP::concurrency() {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return std::min(omp_get_max_threads(), omp_get_thread_limit());
}

namespace detail {
namespace {

/// The threads that run one team at a time, a member each.
class alignas(cache_line) ThreadTeam final : public HostBarrier {
 public:
  void prepare(TeamShape const& shape) {
    size_ = shape.team_size;
    scratch = memory_.reserve_for(shape);
    slots.resize(static_cast<std::size_t>(size_));
  }

  void wait() override { arrive(false); }

  /// Waits until every member has ended. Meanwhile it stands in at the barriers that the others
  /// still meet, so a member that returned early or threw blocks nobody.
  void finish() {
    while (!arrive(true)) {
    }
  }

  std::byte* scratch = nullptr;
  ItemRun teams;  ///< Written by the first member, between two barriers.

 private:
  /// Returns whether all members arrived as `ended`.
  bool arrive(bool ended) {
    unsigned const phase = phase_.load(std::memory_order_acquire);
    if (ended) ended_.fetch_add(1, std::memory_order_relaxed);
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == size_) {
      all_ended_ = ended_.exchange(0, std::memory_order_relaxed) == size_;
      arrived_.store(0, std::memory_order_relaxed);
      phase_.store(phase + 1, std::memory_order_release);
    }
    constexpr int spins_before_yielding = 2000;
    wait_until([&] { return phase_.load(std::memory_order_acquire) != phase; },
               spins_before_yielding);
    return all_ended_;
  }

  HostScratch memory_;
  int size_ = 0;
  bool all_ended_ = false;
  std::atomic<int> arrived_ = 0;
  std::atomic<int> ended_ = 0;
  std::atomic<unsigned> phase_ = 0;
};

/// Runs teams whose members are threads. Returns false, having run nothing, if OpenMP grants too
/// few threads for one team.
bool share_among_thread_teams(TeamShape const& shape, int threads, int chunk, TeamBody body) {
  Recycled<std::deque<ThreadTeam>> const groups;
  auto const most = static_cast<std::size_t>(threads / shape.team_size);
  while (groups->size() < most) groups->emplace_back();
  for (std::size_t i = 0; i < most; ++i) groups->at(i).prepare(shape);

  Tickets tickets;
  FirstError error;
  bool ran = false;
  Forked const forked(threads);
#pragma omp parallel num_threads(threads)
  {
    int const count = omp_get_num_threads() / shape.team_size;
    int const index = omp_get_thread_num() / shape.team_size;
    int const rank = omp_get_thread_num() % shape.team_size;
    if (omp_get_thread_num() == 0) ran = count > 0;
    Working const working(
        forked.event(), omp_get_thread_num(),
        index < count ? work_share(index, shape.league_size, chunk) : WorkShare::nothing);
    for (bool more = index < count; more;) {
      ThreadTeam& group = groups->at(static_cast<std::size_t>(index));
      if (rank == 0) {
        group.teams = chunk > 0 ? tickets.take(shape.league_size, chunk)
                                : even_share(shape.league_size, index, count);
      }
      group.wait();
      ItemRun const teams = group.teams;
      for (auto team = static_cast<int>(teams.first); team < teams.last; ++team) {
        error.guard([&] {
          body(TeamMember(shape, {.league_rank = team,
                                  .team_rank = rank,
                                  .scratch = group.scratch,
                                  .barrier = &group}),
               omp_get_thread_num());
        });
        group.finish();
      }
      more = chunk > 0 && teams.first < teams.last;
    }
  }
  error.rethrow();
  return ran;
}

}  // namespace

void share_items(std::int64_t items, int threads, int chunk, RunPiece run, void const* work) {
  if (items == 0) return;
  if (threads == 1 || items == 1) {
    run(work, 0, items, 0);
    return;
  }
  Tickets tickets;
  FirstError error;
  Forked const forked(threads);
  void* const fork = forked.event();
#pragma omp parallel num_threads(threads) firstprivate(items, chunk, run, work, fork)
  {
    int const own = omp_get_thread_num();
    Working const working(fork, own, work_share(own, items, chunk));
    run_share(
        items, own, omp_get_num_threads(), chunk, tickets, error,
        [&](std::int64_t first, std::int64_t last, int thread) { run(work, first, last, thread); });
  }
  error.rethrow();
}

void share_teams(TeamShape const& shape, int threads, int chunk, TeamBody body) {
  bool const a_thread_per_member = shape.team_size > 1 && shape.team_size <= threads;
  if (a_thread_per_member && share_among_thread_teams(shape, threads, chunk, body)) return;
  share_items(shape.league_size, threads, chunk,
              [&](std::int64_t first, std::int64_t last, int thread) {
                run_teams(shape, first, last, thread, body);
              });
}

int openmp_processors() {
  return omp_get_num_procs();
}

void Memory<OpenMP>::zero(OpenMP const& /*space*/, void* memory, std::size_t bytes) {
  constexpr std::size_t worth_threads = std::size_t{1} << 20;
  share_items(static_cast<std::int64_t>(bytes), bytes < worth_threads ? 1 : OpenMP::concurrency(),
              0, [&](std::int64_t first, std::int64_t last, int /*thread*/) {
                std::memset(static_cast<std::byte*>(memory) + first, 0,
                            static_cast<std::size_t>(last - first));
              });
}

}  // namespace detail
}  // namespace berth
