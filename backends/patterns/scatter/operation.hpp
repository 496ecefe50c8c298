// The operation of `parallel_scatter`.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <berth/backends/launch/entry_point.hpp>
#include <berth/backends/patterns/pattern_operation.hpp>
#include <berth/backends/patterns/scatter/gpu_launch.hpp>
#include <berth/backends/patterns/scatter/host.hpp>
#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/backends/patterns/scatter/values.hpp>

namespace berth::detail {

/// Says in a request that the work adds into so many values.
template <ScatterValue T>
void describe_target(std::size_t size, LaunchRequest& work) {
  work.scatter = ScatterRequest{static_cast<std::int64_t>(size), int{sizeof(T)}, Numbers<T>::count,
                                Numbers<T>::rounds, std::int16_t{alignof(T)}};
}

/// It refers to the policy, the functor and the target, and serves one launch.
template <Policy P, class Functor, ScatterValue T>
class ScatterOperation {
  using Space = typename P::execution_space;

 public:
  using kernel_type = Functor;
  static constexpr OperationTraits traits{.scatters = true};

  ScatterOperation(P const& policy, Functor const& functor, std::span<T> target,
                   [[maybe_unused]] std::string_view label = {})
      : policy_(policy), functor_(functor), target_(target) {
    if constexpr (Space::is_gpu) {
      kernel_ = Backend<Space>::template scatter_kernel<T, Functor, P>(label);
    }
  }

  void describe(LaunchRequest& work) const {
    describe_target<T>(target_.size(), work);
    if constexpr (OfBox<P>) {
      if (policy_.domain().tiled()) work.scatter.grain = policy_.domain().tile_cells;
    }
  }

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    Space const& space = policy_.space();
    if constexpr (Space::is_gpu) {
      return plan_gpu_scatter(space.facts(), request, [&](LaunchRequest const& loop) {
        return Backend<Space>::plan(space, kernel_, loop);
      });
    } else {
      return plan_host_scatter(Space::name(), space.concurrency(), request, host_caches(), sample_);
    }
  }

  void run(LaunchPlan const& plan) const {
    if constexpr (GpuExecutionSpace<Space>) {
      auto loop = Backend<Space>::template scatter_loop<T>(policy_, plan);
      scatter_on_gpu({plan.name(), policy_.space().queue(), kernel_, std::addressof(functor_),
                      &loop, loop.route},
                     plan, target_.data());
    } else {
      with_host_scatter(plan, policy_, functor_, target_.data(), [&](HostScatter const& work) {
        if (plan.scatter.provisional) {
          sample_ = count_additions(work, plan);
          scatter_on_host(work, this->plan(plan.request));
        } else {
          scatter_on_host(work, plan);
        }
      });
    }
  }

 private:
  P const& policy_;
  Functor const& functor_;
  std::span<T> target_;
  Kernel kernel_{};
  /// The profiler asks for the plan when the launch has ended, and so gets the one that ran.
  mutable ScatterSample sample_{};
};

}  // namespace berth::detail
