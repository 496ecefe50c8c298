// Scans on the host. A thread sums a tile, takes the prefix from the tile before, hands the next
// one on, and goes over its tile again while that is still in its cache.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <berth/backends/host/arena.hpp>
#include <berth/backends/host/waiting.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/backends/patterns/for/host.hpp>
#include <berth/backends/patterns/reduce/reduction.hpp>
#include <berth/core/planner/host_planner.hpp>

namespace berth::detail {

struct PrefixChainArena : HostArena {};

/// Cuts the items `[first, last)` into consecutive runs, one for each of `starts`, and scans the
/// runs side by side, each from its value. Returns the values at their ends.
template <bool Final, class Index, class Reduction, class Element, std::size_t Runs>
std::array<Element, Runs> scan_runs(Interval<Index> const& range, std::int64_t first,
                                    std::int64_t last, Reduction const& shared,
                                    std::array<Element, Runs> const& starts) {
  LoopFunctor<typename Reduction::functor_type> functor = *shared.functor;
  Reduction const reduction = with_functor(shared, functor);
  auto values = starts;
  if constexpr (Runs > 1) {
    // Runs that lie a power of two apart would compete for the same sets of the cache.
    auto length = (last - first) / std::int64_t{Runs};
    if (length >= 1024) length -= 40;
    for (auto item = first; item < first + length; ++item) {
      [&]<std::size_t... Run>(std::index_sequence<Run...>) __attribute__((always_inline)) {
        (reduction.scan(&values[Run], advance(range.begin, item + std::int64_t{Run} * length),
                        Final),
         ...);
      }(std::make_index_sequence<Runs>{});
    }
    first += std::int64_t{Runs} * length;
  }
  Element value = values.back();
  Index const end = advance(range.begin, last);
  for (Index i = advance(range.begin, first); i < end; ++i) reduction.scan(&value, i, Final);
  values.back() = value;
  return values;
}

/// Passes the prefix from each tile to the next. Only one is under way at a time, so the places
/// could be one; there are several so that each waiting thread watches its own cache line.
template <class Element>
class PrefixChain {
 public:
  PrefixChain(HostArena& arena, int places, Element const& first)
      : places_(reinterpret_cast<Place*>(arena.reserve(places * std::int64_t{sizeof(Place)}))),
        count_(places) {
    for (int i = 0; i < places; ++i) new (places_ + i) Place{.prefix = first};
  }

  /// Waits for the prefix of a tile. Returns null if it will never come.
  [[nodiscard]] Element const* take(std::int64_t tile) const {
    Place const& place = places_[tile % count_];
    auto const has_come = [&] { return place.tile.load(std::memory_order_acquire) == tile; };
    wait_until([&] { return has_come() || broken_.load(std::memory_order_relaxed); });
    return has_come() ? &place.prefix : nullptr;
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

template <class Threads, class Index, class Reduction, class Element>
void scan_tiles(Threads const& threads, LaunchPlan const& plan, Interval<Index> const& range,
                Reduction const& reduction, PrefixChain<Element>& chain) {
  auto const run_tile = [&chain, range, reduction, size = plan.tile](std::int64_t tile) {
    auto const first = tile * size;
    auto const last = first + std::min(size, range.size - first);
    try {
      // A floating-point addition waits for the one before, so several go side by side.
      std::array<Element, Reduction::of_reals ? 4 : 1> runs{};
      runs.fill(reduction.identity());
      runs = scan_runs<false>(range, first, last, reduction, runs);
      Element const* const taken = chain.take(tile);
      if (taken == nullptr) return false;
      Element before = *taken;
      for (Element& run : runs) run = std::exchange(before, reduction.joined(before, run));
      chain.pass(tile + 1, before);
      scan_runs<true>(range, first, last, reduction, runs);
      return true;
    } catch (...) {
      chain.abandon();
      throw;
    }
  };

  // Every thread takes its tiles in ascending order, so the lowest one left can always go on. With
  // a static schedule, the tiles go round `turns` places, of which each thread has a run.
  auto const tiles = divide_up(range.size, plan.tile);
  std::int64_t const turns = plan.chunk > 0 ? tiles : std::min<std::int64_t>(plan.threads, tiles);
  threads.share_items(turns, plan.threads, plan.chunk > 0 ? 1 : 0,
                      [=](std::int64_t from, std::int64_t to, int /*thread*/) {
                        for (std::int64_t round = 0; round + from < tiles; round += turns) {
                          for (auto tile = round + from; tile < std::min(round + to, tiles);
                               ++tile) {
                            if (!run_tile(tile)) return;
                          }
                        }
                      });
}

template <class Threads, class Index, class Reduction>
void scan_on_host(Threads const& threads, LaunchPlan const& plan, Interval<Index> const& range,
                  Reduction const& reduction) {
  using Element = typename Reduction::Element;
  if (plan.tile == 0) {
    threads.start(*reduction.functor, [&](auto const& /*started*/, auto const& functor) {
      reduction.deliver_total(scan_runs<true>(range, 0, range.size,
                                              with_functor(reduction, functor),
                                              std::array<Element, 1>{reduction.identity()})
                                  .data());
    });
    return;
  }

  Recycled<PrefixChainArena> const arena;
  PrefixChain<Element> chain(*arena, plan.threads, reduction.identity());
  threads.start(*reduction.functor, [&](auto const& started, auto const& functor) {
    scan_tiles(started, plan, range, with_functor(reduction, functor), chain);
  });
  reduction.deliver_total(chain.take(divide_up(range.size, plan.tile)));
}

}  // namespace berth::detail
