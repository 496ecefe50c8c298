#include <algorithm>
#include <cstring>

#include <berth/backends/launch/phases.hpp>
#include <berth/backends/patterns/scatter/host.hpp>
#include <berth/backends/patterns/scatter/ownership.hpp>
#include <berth/backends/patterns/scatter/planner.hpp>

#if BERTH_HAS_OPENMP
#include <berth/backends/openmp/openmp.hpp>
#endif

namespace berth::detail {
namespace {

struct ScatterMemory : HostArena {};

/// The private copies of all workers but the first, which has the target itself.
class PrivateCopies {
 public:
  PrivateCopies(HostScatter const& work, LaunchPlan const& plan, std::byte* memory)
      : work_(work),
        target_(plan.request.scatter),
        copies_(plan.scatter.copies),
        spacing_(copy_spacing(bytes())),
        memory_(memory) {}

  [[nodiscard]] void* begin(int worker) const {
    if (worker == 0) return work_.target;
    return std::memset(memory_ + (worker - 1) * spacing_, 0, static_cast<std::size_t>(bytes()));
  }

  /// Of one copy.
  [[nodiscard]] std::int64_t bytes() const { return target_.size * target_.value_bytes; }

  /// Adds one share of all copies to the target, in steps that stay in the first cache.
  void merge(int share, int shares) const {
    std::int64_t const step = 8192 / target_.value_bytes;
    ItemRun const mine = even_share(target_.size, share, shares);
    for (std::int64_t at = mine.first; at < mine.last; at += step) {
      std::int64_t const offset = at * target_.value_bytes;
      for (std::int64_t copy = 0; copy < copies_; ++copy) {
        work_.add_row(static_cast<std::byte*>(work_.target) + offset,
                      memory_ + copy * spacing_ + offset, std::min(step, mine.last - at));
      }
    }
  }

 private:
  HostScatter const& work_;
  ScatterRequest target_;
  std::int64_t copies_;
  std::int64_t spacing_;
  std::byte* memory_;
};

/// `copy_of(worker)` is where a worker adds, or null for atomics.
void deal_scatter(HostScatter const& work, LaunchPlan const& plan, ScatterRoute const& route,
                  FunctionRef<void*(int)> copy_of) {
  Tickets tickets;
  FirstError error;
  run_workers(plan, [&](int worker) {
    void* const copy = copy_of(worker);
    run_share(plan.request.items, worker, plan.threads, plan.chunk, tickets, error,
              [&](std::int64_t first, std::int64_t last, int /*thread*/) {
                work.piece(first, last, route, copy);
              });
  });
  error.rethrow();
}

void scatter_into_copies(HostScatter const& work, LaunchPlan const& plan, ScatterRoute const& route,
                         std::byte* memory) {
  constexpr std::int64_t worth_threads = std::int64_t{16} << 10;
  PrivateCopies const copies(work, plan, memory);
  deal_scatter(work, plan, route, [&](int worker) { return copies.begin(worker); });
  Merging const merging;
  if (plan.scatter.copies * copies.bytes() < worth_threads) {
    copies.merge(0, 1);
  } else {
    run_workers(plan, [&](int worker) { copies.merge(worker, plan.threads); });
  }
}

}  // namespace

void ScatterRoute::refuse(std::uint64_t index) const {
  try {
    fail_out_of_range(target_index, static_cast<std::int64_t>(index),
                      static_cast<std::int64_t>(size));
  } catch (Error const& error) {
    fail_in_launch(*label, error);
  }
}

void run_workers([[maybe_unused]] LaunchPlan const& plan, FunctionRef<void(int)> work) {
#if BERTH_HAS_OPENMP
  // All threads start, also those without work: GCC's OpenMP ends and restarts its threads whenever
  // the size of a team changes.
  share_items(plan.threads, std::max(plan.scatter.awake, plan.threads), 0,
              [work](std::int64_t first, std::int64_t last, int /*thread*/) {
                for (auto worker = first; worker < last; ++worker) work(static_cast<int>(worker));
              });
#else
  work(0);
#endif
}

void scatter_on_host(HostScatter const& work, LaunchPlan const& plan) {
  if (plan.request.items == 0) return;
  ScatterRoute const route{.target = work.target,
                           .size = static_cast<std::uint64_t>(plan.request.scatter.size),
                           .label = &work.label};
  if (plan.threads <= 1) {
    work.piece(0, plan.request.items, route, work.target);
    return;
  }
  if (plan.scatter.method == Method::atomic) {
    deal_scatter(work, plan, route, [](int /*worker*/) -> void* { return nullptr; });
    return;
  }
  Recycled<ScatterMemory> const arena;
  std::byte* const memory = arena->reserve(plan.temporary_bytes);
  if (plan.scatter.method == Method::subproblem) {
    scatter_into_copies(work, plan, route, memory);
  } else {
    scatter_by_ownership(work, plan, route, memory);
  }
}

}  // namespace berth::detail
