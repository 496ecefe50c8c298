#include <algorithm>
#include <cstring>

#include <berth/backends/launch/phases.hpp>
#include <berth/backends/patterns/scatter/host.hpp>
#include <berth/backends/patterns/scatter/ownership.hpp>
#include <berth/backends/patterns/scatter/paged_copies.hpp>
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

/// Shares the items among the plan's threads.
class Dealer {
 public:
  explicit Dealer(LaunchPlan const& plan) : plan_(plan) {}

  /// Runs one worker's items. Without a `copy`, their values go by the route.
  void run(int worker, ScatterPiece piece, ScatterRoute const& route, void* copy) {
    std::int64_t const done = plan_.scatter.counted;
    run_share(plan_.request.items - done, worker, plan_.threads, plan_.chunk, tickets_, error_,
              [&](std::int64_t first, std::int64_t last, int /*thread*/) {
                piece(done + first, done + last, route, copy);
              });
  }

  void rethrow() const { error_.rethrow(); }

 private:
  Tickets tickets_;
  FirstError error_;
  LaunchPlan const& plan_;
};

void scatter_atomically(HostScatter const& work, LaunchPlan const& plan) {
  Dealer dealer(plan);
  work.run(plan, [&](int worker, ScatterPiece piece) {
    dealer.run(worker, piece, work.route(plan), nullptr);
  });
  dealer.rethrow();
}

void scatter_into_copies(HostScatter const& work, LaunchPlan const& plan, std::byte* memory) {
  constexpr std::int64_t worth_threads = std::int64_t{16} << 10;
  PrivateCopies const copies(work, plan, memory);
  Dealer dealer(plan);
  work.run(plan, [&](int worker, ScatterPiece piece) {
    dealer.run(worker, piece, work.route(plan), copies.begin(worker));
  });
  dealer.rethrow();
  Merging const merging;
  int const threads = plan.scatter.copies * copies.bytes() < worth_threads ? 1 : plan.threads;
  work.start({"berth::merge_copies", threads, plan.scatter.awake},
             [&](int worker, ScatterPiece /*piece*/) { copies.merge(worker, threads); });
}

void scatter_into_pages(HostScatter const& work, LaunchPlan const& plan, std::byte* memory) {
  PagedCopies const copies(work, plan, memory);
  Dealer dealer(plan);
  work.run(plan, [&](int worker, ScatterPiece piece) {
    copies.with_copy(worker,
                     [&](ScatterRoute const& route) { dealer.run(worker, piece, route, nullptr); });
  });
  dealer.rethrow();
}

}  // namespace

void refuse_index(std::string_view launch, std::int64_t index, std::int64_t size) {
  try {
    fail_out_of_range(target_index, index, size);
  } catch (Error const& error) {
    fail_in_launch(launch, error);
  }
}

void ScatterRoute::refuse(std::uint64_t index) const {
  auto const refused = static_cast<std::int64_t>(index);
  if (alarm.fault == nullptr) refuse_index(*label, refused, static_cast<std::int64_t>(size));
  alarm.raise(refused, static_cast<std::int64_t>(size));
}

void run_step([[maybe_unused]] ScatterStep const& step, FunctionRef<void(int)> work) {
#if BERTH_HAS_OPENMP
  // All threads start, also those without work: GCC's OpenMP ends and restarts its threads whenever
  // the size of a team changes.
  share_items(step.threads, std::max(step.awake, step.threads), 0,
              [work](std::int64_t first, std::int64_t last, int /*thread*/) {
                for (auto worker = first; worker < last; ++worker) work(static_cast<int>(worker));
              });
#else
  work(0);
#endif
}

void run_workers(LaunchPlan const& plan, FunctionRef<void(int)> work) {
  run_step({{}, plan.threads, plan.scatter.awake}, work);
}

void scatter_on_host(HostScatter const& work, LaunchPlan const& plan) {
  if (plan.request.items == 0) return;
  if (plan.threads <= 1) {
    work.run(plan, [&](int /*worker*/, ScatterPiece piece) {
      piece(plan.scatter.counted, plan.request.items, work.route(plan), work.target);
    });
    return;
  }
  if (plan.scatter.method == Method::atomic) {
    scatter_atomically(work, plan);
    return;
  }
  Recycled<ScatterMemory> const arena;
  std::byte* const memory = arena->reserve(plan.temporary_bytes);
  if (plan.scatter.method != Method::subproblem) {
    scatter_by_ownership(work, plan, memory);
  } else if (plan.scatter.pages > 0) {
    scatter_into_pages(work, plan, memory);
  } else {
    scatter_into_copies(work, plan, memory);
  }
}

}  // namespace berth::detail
