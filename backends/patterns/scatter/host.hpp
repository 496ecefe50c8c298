// Runs a planned scatter on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <berth/backends/host/teams.hpp>
#include <berth/backends/host/work_sharing.hpp>
#include <berth/backends/patterns/for/host.hpp>
#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/backends/patterns/scatter/scatter.hpp>
#include <berth/core/plan.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

/// Runs the items `[first, last)`. Their values go into `copy`, or if that is null, by the route.
using ScatterPiece =
    FunctionRef<void(std::int64_t first, std::int64_t last, ScatterRoute const& route, void* copy)>;

/// One parallel region of a scatter.
struct ScatterStep {
  std::string_view name;  ///< For another library's tools, where its threads run the step.
  int threads;
  int awake;
};

using ScatterWorker = FunctionRef<void(int worker, ScatterPiece piece)>;

/// A scatter without its types.
struct HostScatter {
  std::string_view label;
  void* target;
  /// Calls the worker for each of the step's threads. One thread may make several of the calls.
  FunctionRef<void(ScatterStep const&, ScatterWorker)> start;
  void (*add_row)(void* to, void const* from, std::int64_t count);
  void (*add_page)(void* to, void const* from);
  void (*add_log)(void* target, std::byte const* begin, std::byte const* end);
  std::size_t entry_bytes;

  [[nodiscard]] ScatterRoute route(LaunchPlan const& plan) const {
    return {.target = target,
            .size = static_cast<std::uint64_t>(plan.request.scatter.size),
            .label = &label};
  }

  /// The step in which the plan's threads run items.
  void run(LaunchPlan const& plan, ScatterWorker worker) const {
    start({label, plan.threads, plan.scatter.awake}, worker);
  }
};

/// Runs the first items of a provisional plan on one thread, in order, and looks at what they add.
ScatterSample count_additions(HostScatter const& work, LaunchPlan const& plan);

/// Runs the items after those that the plan has counted.
void scatter_on_host(HostScatter const& work, LaunchPlan const& plan);

void run_step(ScatterStep const& step, FunctionRef<void(int worker)> work);

/// Calls `work(worker)` for each of the plan's threads. One thread may make several of the calls.
void run_workers(LaunchPlan const& plan, FunctionRef<void(int worker)> work);

template <class T>
void add_row(void* to, void const* from, std::int64_t count) {
  auto* __restrict const sums = static_cast<T*>(to);
  auto const* __restrict const values = static_cast<T const*>(from);
  for (std::int64_t i = 0; i < count; ++i) add_plainly(sums + i, values[i]);
}

/// With a fixed length, the compiler makes vectors of it at any level of optimisation that has
/// them.
template <class T>
[[gnu::flatten]] void add_page(void* __restrict to, void const* __restrict from) {
  add_row<T>(to, from, std::int64_t{1} << page_bits_of<T>);
}

template <class T>
void add_log(void* target, std::byte const* begin, std::byte const* end) {
  constexpr std::ptrdiff_t ahead = 32;
  auto* const sums = static_cast<T*>(target);
  auto const* const entries = reinterpret_cast<LogEntry<T> const*>(begin);
  std::ptrdiff_t const count = reinterpret_cast<LogEntry<T> const*>(end) - entries;
  for (std::ptrdiff_t i = -ahead; i < count; ++i) {
    if (i + ahead < count) __builtin_prefetch(sums + entries[i + ahead].index, 1);
    if (i >= 0) add_plainly(sums + entries[i].index, entries[i].value);
  }
}

/// Starts the threads of a step. A space whose threads are another library's specialises it.
template <class Space>
struct ScatterThreads {
  /// Calls `body(worker, functor)`, with the functor or a copy of it.
  template <class Functor, class Body>
  static void start(Space const& /*space*/, ScatterStep const& step, Functor const& functor,
                    Body const& body) {
    if (step.threads <= 1) {
      body(0, functor);
    } else {
      run_step(step, [&](int worker) { body(worker, functor); });
    }
  }
};

/// Calls `use` with the scatter as a HostScatter.
template <class T, Policy P, class Functor, class Use>
void with_host_scatter(LaunchPlan const& plan, P const& policy, Functor const& functor, T* target,
                       Use const& use) {
  auto const run_worker = [&](ScatterWorker worker, int number, Functor const& own) {
    worker(number,
           [&](std::int64_t first, std::int64_t last, ScatterRoute const& route, void* copy) {
             WithScatter<HostCaller, typename P::work_tag, LoopFunctor<Functor>, T> const loop{
                 own, {route, static_cast<T*>(copy), 0, copy != nullptr ? route.size : 0}};
             if constexpr (OfTeams<P>) {
               run_teams(policy.domain().shape(plan), first, last, 0,
                         [&](TeamMember const& member, int /*thread*/) { loop(member); });
             } else {
               run_items<void>(policy.domain(), first, last, loop);
             }
           });
  };
  auto const start = [&](ScatterStep const& step, ScatterWorker worker) {
    ScatterThreads<typename P::execution_space>::start(
        policy.space(), step, functor,
        [&](int number, Functor const& own) { run_worker(worker, number, own); });
  };
  use(HostScatter{plan.name(), target, start, &add_row<T>, &add_page<T>, &add_log<T>,
                  sizeof(LogEntry<T>)});
}

}  // namespace berth::detail
