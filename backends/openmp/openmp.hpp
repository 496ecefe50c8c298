#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <berth/backends/host/memory.hpp>
#include <berth/backends/host/run.hpp>
#include <berth/backends/launch/backend.hpp>

namespace berth {

/// Runs launches on OpenMP's threads. If a functor throws, the launch throws the first exception
/// once all threads have stopped.
class OpenMP {
 public:
  static constexpr bool is_gpu = false;
  static constexpr std::string_view name() { return "OpenMP"; }
  /// The threads that a launch from this thread can have: OMP_NUM_THREADS, as a rule.
  static int concurrency();
  static constexpr int max_scratch() { return detail::max_host_scratch; }

  /// A launch is complete when it returns, so there is nothing to wait for.
  void fence() const {}
};

namespace detail {

// The parallel regions are compiled into the library, so a launch means the same in every file,
// whatever its flags.

/// Runs `[first, last)` of the launch that `work` points to. `thread` counts from 0.
using RunPiece = void (*)(void const* work, std::int64_t first, std::int64_t last, int thread);

/// Calls `run` for runs of `[0, items)`: one a thread if `chunk` is 0, else chunk by chunk.
void share_items(std::int64_t items, int threads, int chunk, RunPiece run, void const* work);

template <class Piece>
void share_items(std::int64_t items, int threads, int chunk, Piece const& piece) {
  RunPiece const run = [](void const* work, std::int64_t first, std::int64_t last, int thread) {
    (*static_cast<Piece const*>(work))(first, last, thread);
  };
  share_items(items, threads, chunk, run, &piece);
}

void share_teams(TeamShape const& shape, int threads, int chunk, TeamBody body);

/// Those that the process may use, even if OpenMP has bound this thread to one of them.
int openmp_processors();

/// OpenMP's threads, as the host's reductions and scans use them.
struct OpenMpThreads {
  template <class Functor, class Body>
  static void start(Functor const& functor, Body const& body) {
    body(OpenMpThreads{}, functor);
  }

  template <class Piece>
  static void share_items(std::int64_t items, int threads, int chunk, Piece const& piece) {
    detail::share_items(items, threads, chunk, piece);
  }

  static void share_teams(TeamShape const& shape, int threads, int chunk, TeamBody body) {
    detail::share_teams(shape, threads, chunk, body);
  }
};

template <>
struct Memory<OpenMP> : HostMemory<OpenMP> {
  /// In parallel, so that pages are placed near the threads that a static loop gives them to.
  static void zero(OpenMP const& space, void* memory, std::size_t bytes);
};

template <>
struct Backend<OpenMP> : HostBackend<OpenMP, OpenMpThreads> {
  template <class Tag, class Domain, class Functor>
  static void share_loop(OpenMP const& /*space*/, std::string_view /*label*/, HostShare share,
                         Domain const& domain, Functor const& functor) {
    // Each pointer that a thread must follow to its work is a miss in its cache, and shows in the
    // time of a short loop. So all that it needs lies together, with the functor if that is small.
    struct alignas(64) Piece {
      Domain domain;
      LoopFunctor<Functor> functor;

      void operator()(std::int64_t first, std::int64_t last, int /*thread*/) const {
        run_items<Tag>(domain, first, last, functor);
      }
    };
    share_items(domain.request().items, share.threads, share.chunk, Piece{domain, functor});
  }
};

}  // namespace detail
}  // namespace berth
