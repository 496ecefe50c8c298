// A scatter as a loop of Kokkos's, for the launches that Kokkos makes. It adds atomically.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include <berth/backends/kokkos/obstacles.hpp>
#include <berth/backends/kokkos/stock.hpp>
#include <berth/backends/patterns/scatter/operation.hpp>

namespace berth::detail {

template <class Real>
struct Numbers<Kokkos::complex<Real>> : NumbersInRow<Real, 2> {};

namespace kokkos {

/// Passes on what Kokkos calls it with, a work tag too, and adds the Scatter.
template <class Caller, class Functor, class T>
struct ScatterFunctor {
  Functor functor;
  ScatterRoute route{};
  T* plain = nullptr;  ///< The target, if only one thread adds to it.

  template <class... Item>
  BERTH_INLINE_FUNCTION void operator()(Item const&... item) const {
    Scatter<T> const scatter(route, plain, 0, plain != nullptr ? route.size : 0);
    call<Caller, void>(functor, item..., scatter);
  }

  [[nodiscard]] std::size_t team_shmem_size([[maybe_unused]] int members) const {
    if constexpr (requires { functor.team_shmem_size(members); }) {
      return static_cast<std::size_t>(functor.team_shmem_size(members));
    } else if constexpr (requires { functor.shmem_size(members); }) {
      return static_cast<std::size_t>(functor.shmem_size(members));
    } else {
      return 0;
    }
  }
};

/// As a KokkosCall.
template <Policy P, class Functor, ScatterValue T>
struct ScatterCall {
  using Loop = ScatterFunctor<CallerFor<P>, Functor, T>;
  static constexpr OperationTraits traits{.scatters = true};

  ScatterCall(Functor const& its_functor, std::span<T> its_target)
      : functor{its_functor}, target(its_target) {}

  void describe(LaunchRequest& work) const { describe_target<T>(target.size(), work); }

  template <class Original>
  void operator()(std::string_view label, Original const& policy) const {
    using Instance = typename Original::execution_space;
    std::string const name(
        LaunchIdentity{label, &KernelTypeOf<Functor, typename P::work_tag>::value}.name());
    Loop loop = functor;
    if constexpr (KnownGpu<Instance>) {
      auto const gpu = GpuCounterpart<Instance>::of(policy.space());
      loop.route = route_on_gpu(gpu.launcher(), gpu.queue(), name, target.data(), target.size());
      stock_launch<Pattern::loop>(name, policy, loop);
    } else {
      // No exception may leave Kokkos's threads, so a bad index is noted, as on a GPU.
      IndexFault fault{};
      loop.route = ScatterRoute{
          .target = target.data(), .size = target.size(), .alarm = {.fault = &fault, .subject = 1}};
      if (policy.space().concurrency() == 1) loop.plain = target.data();
      stock_launch<Pattern::loop>(name, policy, loop);
      if constexpr (!KnownHost<Instance>) policy.space().fence();
      if (fault.subject != 0) refuse_index(name, fault.index, fault.size);
    }
  }

  Loop functor;
  std::span<T> target;
  std::tuple<> results;
};

}  // namespace kokkos
}  // namespace berth::detail
