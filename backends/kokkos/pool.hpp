// Runs Berth's host loops on the threads of a Kokkos instance, inside one launch of Kokkos that has
// an item for each thread. So the instance keeps its launches in order, a functor sees the thread
// numbers that Kokkos expects, its Views are copied without counting, and tools see the label.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <berth/backends/host/run.hpp>
#include <berth/backends/host/work_sharing.hpp>
#include <berth/backends/kokkos/profiling.hpp>
#include <berth/backends/kokkos/stock.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/launch/phases.hpp>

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

/// The functor of Kokkos's launch, in all three patterns.
template <class Functor>
struct Carrier {
  using value_type = int;

  Functor functor;
  FunctionRef<void(Functor const&, int)> work;

  void operator()(int thread) const { work(functor, thread); }
  void operator()(int thread, int& /*unused*/) const { work(functor, thread); }
  void operator()(int thread, int& /*unused*/, bool final) const {
    if (final) work(functor, thread);
  }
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
    auto const work = [&](Functor const& copy, int thread) {
      WithinLaunch const within;
      error.guard([&] { body(Worker{thread, tickets, error, forked.event()}, copy); });
    };
    Carrier<Functor> const carrier{functor, work};
    Kokkos::RangePolicy<Instance, Kokkos::IndexType<int>> const each(instance, 0, threads);
    if constexpr (pattern == Pattern::reduce) {
      // A View, so that Kokkos makes no fence which the program's own result would not cause.
      int unused = 0;
      Kokkos::View<int, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> const result(&unused);
      stock_launch<pattern>(std::string(label), each, carrier, result);
    } else {
      stock_launch<pattern>(std::string(label), each, carrier);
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
        functor, [&](kokkos::Worker const& worker, Functor const& copy) {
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
