// Runs Berth's host loops on the threads of a Kokkos instance, inside one launch of Kokkos that has
// an item for each thread. So the instance keeps its launches in order, a functor sees the thread
// numbers that Kokkos expects, its Views are copied without counting, and tools see the label.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <berth/backends/host/run.hpp>
#include <berth/backends/host/work_sharing.hpp>
#include <berth/backends/kokkos/profiling.hpp>
#include <berth/backends/kokkos/stock.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/backends/patterns/scatter/host.hpp>

namespace berth::detail::kokkos {

/// The execution space. It lives for one launch.
template <class Instance>
struct Pool {
  static constexpr bool is_gpu = false;
  static std::string_view name() { return Instance::name(); }
  [[nodiscard]] int concurrency() const { return instance->concurrency(); }
  void fence() const { instance->fence(); }

  Instance const* instance;
};

/// The functor of Kokkos's launch, in all three patterns. It calls `work(functor, thread)`.
///
/// It copies the program's functor only when Kokkos copies it. Any other copy would count
/// references, with two atomics for each View.
template <class Functor, class Work>
class Carrier {
 public:
  using value_type = int;

  Carrier(Functor const& functor, Work const& work)
      : work_(work), functor_(std::addressof(functor)) {}
  /// Kokkos calls it from code that is compiled for a GPU too, though it never runs there.
  BERTH_FUNCTION Carrier(Carrier const& other) : work_(other.work_) {
#if !BERTH_ON_DEVICE
    functor_ = std::addressof(copy_.emplace(*other.functor_));
#endif
  }
  Carrier& operator=(Carrier const&) = delete;
  ~Carrier() = default;

  /// Kokkos has several loops that call it. A copy of the kernel in each would use up the
  /// compiler's allowance for inlining, which the program's own functions need.
  [[gnu::noinline]] void operator()(int thread) const { work_(*functor_, thread); }
  void operator()(int thread, int& /*unused*/) const { (*this)(thread); }
  void operator()(int thread, int& /*unused*/, bool final) const {
    if (final) (*this)(thread);
  }

 private:
  Work work_;
  Functor const* functor_ = nullptr;
  std::optional<Functor> copy_;
};

/// One of the threads, which runs only its own pieces.
struct Worker {
  int thread;
  Tickets& tickets;
  FirstError& error;
  void* fork;

  template <class Piece>
  void share_items(std::int64_t items, int threads, int chunk, Piece const& piece) const {
    Working const working(fork, thread, work_share(thread, items, chunk));
    run_share(items, thread, threads, threads > 1 ? chunk : 0, tickets, error, piece);
  }
};

/// As ThisThread.
template <Pattern pattern, class Instance>
struct Workers {
  std::string_view label;
  Instance const& instance;
  int threads;

  template <class Functor, class Body>
  void start(Functor const& functor, Body const& body) const {
    Tickets tickets;
    FirstError error;
    Forked const forked(threads);
    // By value, since each reference that a thread follows is one more miss in its cache.
    auto const work = [body, fork = forked.event(), &tickets, &error](Functor const& copy,
                                                                      int thread) {
      WithinLaunch const within;
      error.guard([&] { body(Worker{thread, tickets, error, fork}, copy); });
    };
    Carrier const carrier(functor, work);
    Kokkos::RangePolicy<Instance, Kokkos::IndexType<int>> const each(instance, 0, threads);
    // Only tools read the label, and a long one would be allocated.
    std::string const name(Kokkos::Tools::profileLibraryLoaded() ? label : std::string_view());
    if constexpr (pattern == Pattern::reduce) {
      // A View, so that Kokkos makes no fence which the program's own result would not cause; and
      // a reducer, or Kokkos would take a second copy of the functor for one.
      int unused = 0;
      Kokkos::View<int, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> const result(&unused);
      stock_launch<pattern>(name, each, carrier, Kokkos::Sum<int, Kokkos::HostSpace>(result));
    } else {
      stock_launch<pattern>(name, each, carrier);
    }
    error.rethrow();
  }
};

}  // namespace berth::detail::kokkos

template <class Instance>
struct berth::detail::Backend<berth::detail::kokkos::Pool<Instance>>
    : HostBackend<kokkos::Pool<Instance>, ThisThread> {
  template <class Tag, class Domain, class Functor>
  static void share_loop(kokkos::Pool<Instance> const& space, std::string_view label,
                         HostShare share, Domain const& domain, Functor const& functor) {
    kokkos::Workers<Pattern::loop, Instance>{label, *space.instance, share.threads}.start(
        functor, [domain, share](kokkos::Worker const& worker, Functor const& copy) {
          worker.share_items(domain.request().items, share.threads, share.chunk,
                             [&](std::int64_t first, std::int64_t last, int /*thread*/) {
                               run_items<Tag>(domain, first, last, copy);
                             });
        });
  }

  template <Pattern pattern, class Domain, class Reduction>
  static void run_combining(kokkos::Pool<Instance> const& space, Kernel const& /*kernel*/,
                            LaunchPlan const& plan, Domain const& domain,
                            Reduction const& reduction) {
    kokkos::Workers<pattern, Instance> const workers{plan.label, *space.instance, plan.threads};
    if constexpr (pattern == Pattern::scan) {
      // Kokkos may run the threads' items one after another, which only a scan by tickets survives.
      LaunchPlan by_tickets = plan;
      by_tickets.chunk = 1;
      combine_on_host<pattern>(by_tickets, domain, reduction, workers);
    } else {
      combine_on_host<pattern>(plan, domain, reduction, workers);
    }
  }
};

template <class Instance>
struct berth::detail::ScatterThreads<berth::detail::kokkos::Pool<Instance>> {
  template <class Functor, class Body>
  static void start(kokkos::Pool<Instance> const& space, ScatterStep const& step,
                    Functor const& functor, Body const& body) {
    kokkos::Workers<Pattern::loop, Instance>{step.name, *space.instance, step.threads}.start(
        functor, [&](kokkos::Worker const& worker, Functor const& copy) {
          worker.share_items(step.threads, step.threads, 0,
                             [&](std::int64_t /*first*/, std::int64_t /*last*/, int thread) {
                               body(thread, copy);
                             });
        });
  }
};
