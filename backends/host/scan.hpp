// Scans on the host. A thread sums a tile, takes the prefix from the tile before, hands the next
// one on, and goes over its tile again while that is still in its cache.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>
#include <type_traits>

#include <berth/backends/host/arena.hpp>
#include <berth/backends/host/loops.hpp>
#include <berth/backends/patterns/reduction.hpp>
#include <berth/core/host_planner.hpp>

namespace berth::detail {

struct RelayArena : HostArena {};

/// Calls the functor for the items `[first, last)`, starting from `value`, and returns the end.
template <bool Final, class Index, class Reduction, class Element>
Element scan_items(Interval<Index> const& range, std::int64_t first, std::int64_t last,
                   Reduction const& shared, Element const& start) {
  LoopFunctor<typename Reduction::functor_type> functor = *shared.functor;
  Reduction const reduction = with_functor(shared, functor);
  Element value = start;
  Index const end = advance(range.begin, last);
  for (Index i = advance(range.begin, first); i < end; ++i) reduction.scan(&value, i, Final);
  return value;
}

/// Passes the prefix from each tile to the next. Only one is under way at a time, so the places
/// could be one; there are several so that each waiting thread watches its own cache line.
template <class Element>
class Relay {
 public:
  Relay(HostArena& arena, int places, Element const& first)
      : places_(reinterpret_cast<Place*>(arena.reserve(places * std::int64_t{sizeof(Place)}))),
        count_(places) {
    for (int i = 0; i < places; ++i) new (places_ + i) Place{.prefix = first};
  }

  /// Waits for the prefix of a tile. Returns null if it will never come.
  [[nodiscard]] Element const* take(std::int64_t tile) const {
    constexpr int spins_before_yielding = 4000;
    Place const& place = places_[tile % count_];
    for (int spins = 0; place.tile.load(std::memory_order_acquire) != tile;) {
      if (spins < spins_before_yielding) {
        ++spins;
      } else if (broken_.load(std::memory_order_relaxed)) {
        return nullptr;
      } else {
        std::this_thread::yield();
      }
    }
    return &place.prefix;
  }

  void pass(std::int64_t tile, Element const& prefix) const {
    Place& place = places_[tile % count_];
    place.prefix = prefix;
    place.tile.store(tile, std::memory_order_release);
  }

  void abandon() { broken_.store(true, std::memory_order_relaxed); }

 private:
  struct Place {
    alignas(cache_line) std::atomic<std::int64_t> tile = 0;
    Element prefix;
  };

  Place* places_;
  int count_;
  std::atomic<bool> broken_ = false;
};

template <class Threads, class Index, class Reduction>
void scan_on_host(LaunchPlan const& plan, Interval<Index> const& range,
                  Reduction const& reduction) {
  using Element = typename Reduction::Element;
  if (plan.tile == 0) {
    Element const total = scan_items<true>(range, 0, range.size, reduction, reduction.identity());
    reduction.deliver_total(&total);
    return;
  }

  Recycled<RelayArena> const arena;
  Relay<Element> relay(*arena, plan.threads, reduction.identity());
  auto const run_tile = [&relay, range, reduction, size = plan.tile](std::int64_t tile) {
    auto const first = tile * size;
    auto const last = first + std::min(size, range.size - first);
    try {
      Element const total = scan_items<false>(range, first, last, reduction, reduction.identity());
      Element const* const taken = relay.take(tile);
      if (taken == nullptr) return false;
      Element const before = *taken;
      relay.pass(tile + 1, reduction.joined(before, total));
      scan_items<true>(range, first, last, reduction, before);
      return true;
    } catch (...) {
      relay.abandon();
      throw;
    }
  };

  // Every thread takes its tiles in ascending order, so the lowest one left can always go on. With
  // a static schedule, the tiles go round `turns` places, of which each thread has a run.
  auto const tiles = divide_up(range.size, plan.tile);
  std::int64_t const turns = plan.chunk > 0 ? tiles : std::min<std::int64_t>(plan.threads, tiles);
  Threads::share_items(turns, plan.threads, plan.chunk > 0 ? 1 : 0,
                       [=](std::int64_t from, std::int64_t to, int /*thread*/) {
                         for (std::int64_t round = 0; round + from < tiles; round += turns) {
                           for (auto tile = round + from; tile < std::min(round + to, tiles);
                                ++tile) {
                             if (!run_tile(tile)) return;
                           }
                         }
                       });
  reduction.deliver_total(relay.take(tiles));
}

}  // namespace berth::detail
