// The operation of a launch that only Kokkos can make.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/kokkos/handover.hpp>
#include <berth/backends/kokkos/policies.hpp>
#include <berth/backends/kokkos/stock.hpp>
#include <berth/backends/kokkos/traits.hpp>
#include <berth/backends/patterns/pattern_operation.hpp>

namespace berth::detail::kokkos {

/// The policy of Kokkos's that `policy` was adopted from, with its present work tag.
template <Policy P>
auto original_of(P const& policy) {
  using Original = WithTag<decltype(P::execution_space::original), typename P::work_tag>;
  return Original(policy.space().original);
}

/// What Kokkos Tools call the instance of an adopted policy.
template <Policy P>
std::uint32_t instance_number(P const& policy) {
  return Kokkos::Tools::Experimental::device_id(policy.space().original.space());
}

inline MeasuredOccupancy refuse_probe(LaunchPlan const& plan) {
  fail_in_launch(plan.name(),
                 Error("occupancy cannot be measured: Kokkos makes the launch, since " +
                       std::string(plan.delegation)));
}

/// One launch of the adopted policy `P`. `Call` is a KokkosCall or a ScatterCall.
template <Pattern pattern, Policy P, class Functor, class Call>
class DelegatedOperation {
  using Instance = typename P::execution_space::instance_type;
  using Original = decltype(original_of(std::declval<P const&>()));
  using Set = typename P::property_set;

  static constexpr std::array<std::string_view, 1> names{kokkos_variant};
  static constexpr bool opaque = requires { typename P::opaque; };
  static constexpr bool takes_occupancy = is_cuda<Instance> && !opaque;
  static constexpr bool takes_schedule = OnHost<Instance> && !is_serial<Instance> && !opaque;

  static constexpr bool has_new_bounds() {
    if constexpr (Set::template has<LaunchBoundsCategory> && !OnHost<Instance>) {
      return !std::is_same_v<typename Set::template Entry<LaunchBoundsCategory>::property,
                             typename BoundsOf<typename Original::launch_bounds>::type>;
    } else {
      return false;
    }
  }

  /// Only for a loop over a range or over teams can Kokkos tell whether new bounds leave it room.
  static constexpr bool may_rebound = has_new_bounds() && pattern == Pattern::loop && !OfBox<P>;

 public:
  using kernel_type = Functor;
  /// Where Berth cannot time a launch without waiting for it, nothing is learnt.
  static constexpr OperationTraits traits{.variants = names,
                                          .tunes_variants = false,
                                          .scatters = traits_of<Call>().scatters,
                                          .tunes_online = OnHost<Instance> || KnownGpu<Instance>};

  DelegatedOperation(std::string_view why, P const& policy, Call const& call)
      : call_(call), original_(original_of(policy)), instance_(instance_number(policy)) {
    to_ = Handover{why, Instance::name(), 0, takes_occupancy, takes_schedule, !has_new_bounds()};
    if constexpr (OnHost<Instance>) to_.threads = original_.space().concurrency();
    if constexpr (may_rebound) to_.takes_bounds = fits(rebound());
  }

  void describe(LaunchRequest& work) const {
    work.pattern = pattern;
    if constexpr (traits.scatters) call_.describe(work);
  }

  [[nodiscard]] std::uint32_t foreign_instance() const { return instance_; }

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    return plan_handover(to_, request);
  }

  void run(LaunchPlan const& plan) const {
    with_hints(plan, [&](auto const& chosen) { call_(plan.label, chosen); });
    // The offline tuner times such a launch by the host's clock.
    if constexpr (Set::template has<TunerSettings> && !KnownGpu<Instance>) {
      original_.space().fence();
    }
  }

  [[nodiscard]] static MeasuredOccupancy probe(LaunchPlan const& plan) {
    return refuse_probe(plan);
  }

 private:
  [[nodiscard]] auto rebound() const {
    using Bounds = typename Set::template Entry<LaunchBoundsCategory>::property;
    return WithBounds<Original, unsigned{Bounds::max_threads}, unsigned{Bounds::min_blocks}>(
        original_);
  }

  template <class Bounded>
  [[nodiscard]] bool fits([[maybe_unused]] Bounded const& bounded) const {
    using Bounds = typename Bounded::launch_bounds;
    if (Bounds::maxTperB % 64 != 0) return false;  // Kokkos's blocks are whole warps.
    if constexpr (requires { bounded.team_size(); }) {
      return bounded.team_size() <= bounded.team_size_max(call_.functor, Kokkos::ParallelForTag{});
    } else {
      return true;
    }
  }

  template <class Launch>
  void with_hints(LaunchPlan const& plan, Launch const& launch) const {
    if constexpr (takes_schedule) {
      with_schedule(plan, launch);
    } else if constexpr (may_rebound) {
      if (to_.takes_bounds && plan.request.max_block_size > 0) {
        with_percent(rebound(), plan, launch);
      } else {
        with_percent(original_, plan, launch);
      }
    } else {
      with_percent(original_, plan, launch);
    }
  }

  template <class Launch>
  void with_schedule(LaunchPlan const& plan, Launch const& launch) const {
    if (plan.chunk == 0) {
      launch(WithSchedule<Original, Kokkos::Static>(original_));
      return;
    }
    WithSchedule<Original, Kokkos::Dynamic> dynamic(original_);
    if constexpr (requires { dynamic.set_chunk_size(1); }) {
      launch(dynamic.set_chunk_size(plan.chunk));
    } else {
      launch(dynamic);
    }
  }

  template <class Chosen, class Launch>
  static void with_percent(Chosen const& chosen, [[maybe_unused]] LaunchPlan const& plan,
                           Launch const& launch) {
    namespace hints = Kokkos::Experimental;
    if constexpr (takes_occupancy) {
      if (auto const percent = plan.delegated_occupancy) {
        launch(hints::prefer(chosen, hints::DesiredOccupancy(*percent)));
        return;
      }
    }
    if constexpr (takes_occupancy && requires { chosen.impl_get_desired_occupancy(); }) {
      launch(hints::prefer(chosen, hints::MaximizeOccupancy()));
    } else {
      launch(chosen);
    }
  }

  Call const& call_;
  Original original_;
  std::uint32_t instance_;
  Handover to_{};
};

}  // namespace berth::detail::kokkos
