// The operation of a launch that both Berth and Kokkos can make. Each is a variant.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include <berth/backends/kokkos/delegate.hpp>
#include <berth/backends/kokkos/internals/locks.hpp>
#include <berth/backends/kokkos/internals/teams.hpp>
#include <berth/backends/kokkos/internals/tool_events.hpp>
#include <berth/backends/kokkos/profiling.hpp>
#include <berth/backends/launch/launch.hpp>
#include <berth/backends/launch/phases.hpp>

namespace berth::detail::kokkos {

/// What is known of such a launch at compile time.
template <Pattern its_pattern, class Named, bool with_stock, bool any_tie_rule>
struct EitherTraits {
  static constexpr Pattern pattern = its_pattern;
  using named_after = Named;                     ///< By Kokkos Tools, if it has no label.
  static constexpr bool has_stock = with_stock;  ///< Whether Kokkos's launch is compiled.
  /// Whether a reducer has a location, for which only Berth says how ties fall.
  static constexpr bool breaks_ties = any_tie_rule;
};

/// `Own` is Berth's operation, `Stock` a KokkosCall or a ScatterCall, and `Known` an EitherTraits.
template <Policy P, Operation Own, class Stock, class Known>
class EitherOperation {
  using Instance = typename P::execution_space::instance_type;
  static constexpr std::array<std::string_view, 2> names{"berth", kokkos_variant};
  static constexpr bool has_stock = Known::has_stock;
  /// Kokkos's launch of a scatter is only Berth's `Atomic` again, which the tuners try anyway.
  static constexpr bool scatters = traits_of<Own>().scatters;

 public:
  using kernel_type = typename Own::kernel_type;
  static constexpr OperationTraits traits{.variants = names,
                                          .tunes_variants = has_stock && !scatters &&
                                                            !Known::breaks_ties &&
                                                            !P::property_set::any_required,
                                          .one_kernel = !scatters,
                                          .scatters = scatters};

  /// `policy` is the adopted one. With `waits`, the launch returns only when it has ended.
  EitherOperation(P const& policy, Own const& own, Stock const& stock, Fences const& fences,
                  bool waits)
      : policy_(policy), own_(own), stock_(stock), fences_(fences), waits_(waits) {}

  void describe(LaunchRequest& work) const {
    work.foreign = true;
    work.last_variant_delegates = true;
    if constexpr (requires { own_.describe(work); }) own_.describe(work);
  }

  [[nodiscard]] int box_rank() const
    requires(!scatters)
  {
    return own_.box_rank();
  }

  [[nodiscard]] std::uint32_t foreign_instance() const { return instance_number(policy_); }

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    if constexpr (is_intercepted<P> && OfBox<P>) {
      if (request.items == 0 && !has_valid_bounds(policy_.space().original)) {
        constexpr std::string_view why = "the box's bounds are reversed, or beyond its index type";
        if (!has_stock) fail(why);
        return plan_stock(why, request);
      }
    }
    if (has_stock && asked_variant(traits, request) == kokkos_variant) {
      return plan_stock("a rule or a tuner asks for that", request);
    }
    if constexpr (KnownGpu<Instance> && (OfGpuTeams<P> || (is_intercepted<P> && has_stock))) {
      std::string_view const why = why_stock_is_faster(request);
      if (!why.empty() && !request.deterministic && Settings(request).empty() &&
          !P::property_set::any_required) {
        return plan_stock(why, request);
      }
    }
    if constexpr (OfGpuTeams<P>) {
      return plan_for_teams(request);
    } else {
      return own_.plan(request);
    }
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
    if (Kokkos::Tools::profileLibraryLoaded()) [[unlikely]] {
      run_for_tools(plan);
    } else {
      own_.run(plan);
    }
    if constexpr (KnownGpu<Instance>) {
      if (waits_) GpuCounterpart<Instance>::of(policy_.space().original.space()).fence();
    }
  }

  /// Spares a loop on the host its plan, unless it may be one for Kokkos.
  void run_unplanned(LaunchIdentity const& identity, LaunchRequest const& request) const
    requires requires(Own const& own) { own.run_unplanned(identity, request); }
  {
    if (request.variant == 0 && request.items > 0 && !Kokkos::Tools::profileLibraryLoaded()) {
      own_.run_unplanned(identity, request);
    } else {
      detail::plan_and_run(identity, request, *this);
    }
  }

  [[nodiscard]] MeasuredOccupancy probe(LaunchPlan const& plan) const {
    return plan.delegated() ? refuse_probe(plan) : own_.probe(plan);
  }

 private:
  /// For the kinds of launch on a GPU where Kokkos's is the better default; else empty.
  static std::string_view why_stock_is_faster(LaunchRequest const& request) {
    if (request.array && request.teams)
      return "it keeps such arrays in shared memory, which is faster";
    if (is_intercepted<P> && has_level1(request)) {
      return "it gives each team with level-1 scratch a block of its own, which can be faster";
    }
    return {};
  }

  /// On the host, Berth runs inside a launch of Kokkos's, which reports the label by itself.
  [[gnu::noinline]] void run_for_tools(LaunchPlan plan) const {
    auto const& instance = policy_.space().original.space();
    std::string const name =
        plan.label.empty() ? name_for_tools<typename Known::named_after, typename P::work_tag>()
                           : std::string(plan.label);
    if constexpr (KnownGpu<Instance>) {
      ToolEvent const event(Known::pattern, name, foreign_instance());
      own_.run(plan);
      named_fence(instance, fences_.within);
    } else {
      plan.label = name;
      own_.run(plan);
    }
    named_fence(instance, fences_.after);
    named_fence(instance, fences_.last);
  }

  [[nodiscard]] LaunchPlan plan_for_teams(LaunchRequest const& request) const {
    PlannerOf<Own> const planner{own_};
    LaunchPlan plan = std::apply(
        [&](auto&... results) {
          return plan_as_kokkos(original_of(policy_), request, planner, stock_.functor, results...);
        },
        stock_.results);
    if (plan.delegated()) plan = plan_stock(plan.delegation, request);
    return plan;
  }

  /// Kokkos gets the policy as the program made it, so only that policy's own traits act.
  [[nodiscard]] LaunchPlan plan_stock(std::string_view why, LaunchRequest const& request) const {
    auto const& original = policy_.space().original;
    LaunchRequest traits_alone;
    apply_properties<P>(properties_of<P::execution_space::via>(original), traits_alone);
    auto const kept = [&](Setting group) { return same(group, request, traits_alone); };
    return plan_handover({.why = why,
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
  Fences fences_;
  bool waits_;
};

}  // namespace berth::detail::kokkos
