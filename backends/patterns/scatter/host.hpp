// Runs a planned scatter on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <berth/backends/host/teams.hpp>
#include <berth/backends/host/work_sharing.hpp>
#include <berth/backends/patterns/for/host.hpp>
#include <berth/backends/patterns/scatter/scatter.hpp>
#include <berth/core/plan.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

/// Runs the items `[first, last)`. Their values go into `copy`, or if that is null, by the route.
using ScatterPiece =
    FunctionRef<void(std::int64_t first, std::int64_t last, ScatterRoute const& route, void* copy)>;

/// A scatter without its types.
struct HostScatter {
  std::string_view label;
  void* target;
  ScatterPiece piece;
  void (*add_row)(void* to, void const* from, std::int64_t count);
  void (*add_log)(void* target, std::byte const* begin, std::byte const* end);
  std::size_t entry_bytes;
};

void scatter_on_host(HostScatter const& work, LaunchPlan const& plan);

/// Calls `work(worker)` for each of the plan's threads. One thread may make several of the calls.
void run_workers(LaunchPlan const& plan, FunctionRef<void(int worker)> work);

template <class T>
void add_row(void* to, void const* from, std::int64_t count) {
  auto* __restrict const sums = static_cast<T*>(to);
  auto const* __restrict const values = static_cast<T const*>(from);
  for (std::int64_t i = 0; i < count; ++i) add_plainly(sums + i, values[i]);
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

template <class T, Policy P, class Functor>
void scatter_on_host(std::string_view label, LaunchPlan const& plan, P const& policy,
                     Functor const& functor, T* target) {
  auto const piece = [&](std::int64_t first, std::int64_t last, ScatterRoute const& route,
                         void* copy) {
    WithScatter<HostCaller, typename P::work_tag, LoopFunctor<Functor>, T> const loop{
        functor, {route, static_cast<T*>(copy), 0, copy != nullptr ? route.size : 0}};
    if constexpr (OfTeams<P>) {
      run_teams(policy.domain().shape(plan), first, last, 0,
                [&](TeamMember const& member, int /*thread*/) { loop(member); });
    } else {
      run_items<void>(policy.domain(), first, last, loop);
    }
  };
  scatter_on_host({label, target, piece, &add_row<T>, &add_log<T>, sizeof(LogEntry<T>)}, plan);
}

}  // namespace berth::detail
