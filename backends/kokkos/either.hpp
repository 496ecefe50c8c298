// The operation of a launch that both Berth and Kokkos can make. Each is a variant.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <berth/backends/kokkos/delegate.hpp>
#include <berth/backends/kokkos/locks.hpp>
#include <berth/backends/launch/operation.hpp>
#include <berth/backends/launch/phases.hpp>

namespace berth::detail::kokkos {

/// `Own` is Berth's operation, and `Stock` a KokkosCall. That is not compiled unless `has_stock`.
template <Policy P, Operation Own, class Stock, bool has_stock>
class EitherOperation {
  using Instance = typename P::execution_space::instance_type;
  static constexpr std::array<std::string_view, 2> names{"berth", kokkos_variant};

 public:
  using kernel_type = typename Own::kernel_type;
  static constexpr OperationTraits traits{
      .variants = names, .tunes_variants = false, .one_kernel = true};

  /// `policy` is the adopted one. With `waits`, Kokkos would wait for the launch to end.
  EitherOperation(P const& policy, Own const& own, Stock const& stock, bool waits)
      : policy_(policy), own_(own), stock_(stock), waits_(waits) {}

  void describe([[maybe_unused]] LaunchRequest& work) const {
    if constexpr (requires { own_.describe(work); }) own_.describe(work);
  }

  [[nodiscard]] int box_rank() const { return own_.box_rank(); }
  [[nodiscard]] std::uint32_t foreign_instance() const { return instance_number(policy_); }

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    if (has_stock && asked_variant(traits, request) == kokkos_variant) return plan_stock(request);
    return own_.plan(request);
  }

  void run(LaunchPlan const& plan) const {
    if constexpr (has_stock) {
      if (plan.delegated()) {
        QueuedKernel const queued;
        stock_(plan.label, original_of(policy_));
        return;
      }
    }
    if constexpr (KnownGpu<Instance>) LockPointer::set_all();
    own_.run(plan);
    if constexpr (KnownGpu<Instance>) {
      if (waits_) GpuCounterpart<Instance>::of(policy_.space().original.space()).fence();
    }
  }

  [[nodiscard]] MeasuredOccupancy probe(LaunchPlan const& plan) const {
    return plan.delegated() ? refuse_probe(plan) : own_.probe(plan);
  }

 private:
  /// Kokkos gets the policy as the program made it, so only that policy's own traits act.
  [[nodiscard]] LaunchPlan plan_stock(LaunchRequest const& request) const {
    auto const& original = policy_.space().original;
    LaunchRequest traits_alone;
    apply_properties<P>(properties_of(original), traits_alone);
    auto const kept = [&](Setting group) { return same(group, request, traits_alone); };
    return plan_handover({.why = "a rule asks for that",
                          .device = Instance::name(),
                          .threads = OnHost<Instance> ? original.space().concurrency() : 0,
                          .takes_occupancy = is_cuda<Instance> && kept(Setting::occupancy),
                          .takes_schedule = OnHost<Instance> && kept(Setting::dynamic),
                          .takes_bounds = kept(Setting::max_block_size)},
                         request);
  }

  P const& policy_;
  Own const& own_;
  Stock const& stock_;
  bool waits_;
};

}  // namespace berth::detail::kokkos
