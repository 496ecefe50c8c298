// How the items of a launch are divided among host threads, whether OpenMP or Kokkos starts those.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>

#include <berth/core/planner/host_planner.hpp>

namespace berth::detail {

/// Carries the first exception out of a parallel region.
class FirstError {
 public:
  template <class Function>
  void guard(Function const& function) noexcept {
    try {
      function();
    } catch (...) {
      if (!raised_.exchange(true)) error_ = std::current_exception();
    }
  }

  [[nodiscard]] bool raised() const { return raised_.load(std::memory_order_relaxed); }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<bool> raised_ = false;
  std::exception_ptr error_;
};

struct ItemRun {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

inline ItemRun even_share(std::int64_t items, int part, int parts) {
  std::int64_t const each = items / parts;
  std::int64_t const extra = items % parts;
  std::int64_t const first = each * part + std::min<std::int64_t>(part, extra);
  return {first, first + each + (part < extra ? 1 : 0)};
}

/// The atomic counter of a dynamic schedule. `take` claims the next chunk of `[0, items)`, and
/// returns an empty run if none is left.
class alignas(cache_line) Tickets {
 public:
  ItemRun take(std::int64_t items, std::int64_t chunk) {
    auto const taken =
        next_.fetch_add(static_cast<std::uint64_t>(chunk), std::memory_order_relaxed);
    auto const first =
        static_cast<std::int64_t>(std::min(taken, static_cast<std::uint64_t>(items)));
    return {first, first + std::min(chunk, items - first)};
  }

 private:
  std::atomic<std::uint64_t> next_ = 0;
};

/// Calls `piece(first, last, thread)` for the items of one of `threads` threads: an even share if
/// `chunk` is 0, else each chunk that it claims.
template <class Piece>
void run_share(std::int64_t items, int thread, int threads, int chunk, Tickets& tickets,
               FirstError& error, Piece const& piece) {
  error.guard([&] {
    // One call of `piece`, since the compiler may copy a whole kernel to each.
    do {
      ItemRun const next =
          chunk == 0 ? even_share(items, thread, threads) : tickets.take(items, chunk);
      if (chunk != 0 && (next.first == next.last || error.raised())) break;
      piece(next.first, next.last, thread);
    } while (chunk != 0);
  });
}

}  // namespace berth::detail
