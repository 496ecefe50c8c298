// Runs Berth's host loops on the threads of a Kokkos instance, inside one launch of Kokkos that has
// an item for each thread. So the instance keeps its launches in order, a functor sees the thread
// numbers that Kokkos expects, its Views are copied without counting, and tools see the label.
#pragma once

#include <cstdint>
#include <string_view>

#include <berth/backends/host/run.hpp>
#include <berth/backends/host/work_sharing.hpp>
#include <berth/backends/kokkos/profiling.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/launch/phases.hpp>

namespace berth::detail::kokkos {

/// The execution space. It lives for one call of a front door.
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
  profile::Lane* lanes;

  template <class Piece>
  void share_items(std::int64_t items, int threads, int chunk, Piece const& piece) const {
    Working const working(lanes, thread, dealt_to(thread, items, chunk));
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
      Unobserved const within_a_launch;
      error.guard([&] { body(Worker{thread, tickets, error, forked.lanes()}, copy); });
    };
    Carrier<Functor> const carrier{functor, work};
    Kokkos::RangePolicy<Instance, Kokkos::IndexType<int>> const each(instance, 0, threads);
    if constexpr (pattern == Pattern::loop) {
      Kokkos::parallel_for(shown_label<Functor>(label), each, carrier);
    } else if constexpr (pattern == Pattern::reduce) {
      int unused = 0;
      Kokkos::parallel_reduce(shown_label<Functor>(label), each, carrier, unused);
    } else {
      Kokkos::parallel_scan(shown_label<Functor>(label), each, carrier);
    }
    error.rethrow();
  }
};

}  // namespace berth::detail::kokkos

template <class Instance>
struct berth::detail::Backend<berth::detail::kokkos::Pool<Instance>> : HostBackend<ThisThread> {
  template <Policy P, class Functor>
  static void run(std::string_view label, P const& policy, Functor const& functor) {
    HostShare dealt{};
    if constexpr (needs_plan<P>) {
      LaunchPlan const planned = plan<Purpose::run, Functor>(label, policy);
      dealt = HostShare{planned.threads, planned.chunk};
    } else {
      dealt = share(label, policy);
    }
    auto const& domain = policy.domain();
    kokkos::Workers<Pattern::loop, Instance>{label, *policy.space().instance, dealt.threads}.start(
        functor, [&](kokkos::Worker const& worker, Functor const& copy) {
          worker.share_items(domain.request().items, dealt.threads, dealt.chunk,
                             [&](std::int64_t first, std::int64_t last, int /*thread*/) {
                               run_items<typename P::work_tag>(domain, first, last, copy);
                             });
        });
  }

  template <Pattern pattern, Policy P, class Reduction>
  static void run_pattern(std::string_view label, P const& policy, Reduction const& reduction) {
    LaunchPlan planned = plan<Purpose::run, void>(label, policy, reduction.facts(pattern));
    // Kokkos may run the threads' items one after another, which only a scan by tickets survives.
    if (pattern == Pattern::scan) planned.chunk = 1;
    combine_on_host<pattern>(
        planned, policy, reduction,
        kokkos::Workers<pattern, Instance>{label, *policy.space().instance, planned.threads});
  }
};
