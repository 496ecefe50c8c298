// Picks the kernel for a policy and a functor, and hands it to the launcher.
#pragma once

#include <bit>
#include <memory>
#include <string_view>
#include <type_traits>

#include <berth/backends/gpu/foreign_team_loop.hpp>
#include <berth/backends/gpu/kernels.hpp>
#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/patterns/for/item_maps.hpp>
#include <berth/backends/patterns/reduce/gpu_kernel.hpp>
#include <berth/backends/patterns/scan/gpu_kernel.hpp>
#include <berth/backends/patterns/scatter/gpu_kernel.hpp>
#include <berth/policies/properties/launch_bounds.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

template <class Space>
class GpuBackend {
 public:
  static LaunchPlan plan(Space const& space, Kernel const& kernel, LaunchRequest const& request) {
    return kernel.launcher->plan(space.device(), kernel, request);
  }

  template <class Functor, Policy P>
  static Kernel loop_kernel() {
    using Loop =
        decltype(make_loop<typename P::work_tag>(std::declval<P>().domain(), LaunchPlan{}));
    Kernel variants = variants_of<Functor, P, Loop>();
    if constexpr (!RunsTeams<Loop> && !P::property_set::template has<LaunchBoundsCategory> &&
                  fits_parameters<Functor, Loop>) {
      variants.one_item = reinterpret_cast<void const*>(
          &plain_kernel<Vendor, Functor, OneItem<decltype(Loop::map)>>);
    }
    return variants;
  }

  template <class Tag, class Domain, class Functor>
  static void run_loop(Space const& space, Kernel const& kernel, LaunchPlan const& plan,
                       Domain const& domain, Functor const& functor) {
    auto const loop = make_loop<Tag>(domain, plan);
    kernel.launcher->launch(space.queue(), kernel, plan, std::addressof(functor), &loop);
  }

  template <class Tag, class Domain, class Functor>
  static MeasuredOccupancy probe_loop(Space const& space, Kernel const& kernel,
                                      LaunchPlan const& plan, Domain const& domain,
                                      Functor const& functor) {
    auto const loop = make_loop<Tag>(domain, plan);
    return kernel.launcher->probe(space.queue(), kernel, plan, std::addressof(functor), &loop);
  }

  template <Pattern pattern, Policy P, class Reduction>
  static Kernel combining_kernel() {
    using Loop = decltype(make_pattern_loop<pattern>(std::declval<P>().domain(), LaunchPlan{},
                                                     std::declval<Reduction>()));
    return variants_of<typename Reduction::functor_type, P, Loop, pattern>();
  }

  template <Pattern pattern, class Domain, class Reduction>
  static void run_combining(Space const& space, Kernel const& kernel, LaunchPlan const& plan,
                            Domain const& domain, Reduction const& reduction) {
    auto loop = make_pattern_loop<pattern>(domain, plan, reduction);
    kernel.launcher->launch(space.queue(), kernel, plan, reduction.functor, &loop, loop.combining,
                            loop.reduction.targets);
  }

  template <Pattern pattern, class Domain, class Reduction>
  static MeasuredOccupancy probe_combining(Space const& space, Kernel const& kernel,
                                           LaunchPlan const& plan, Domain const& domain,
                                           Reduction const& reduction) {
    auto const loop = make_pattern_loop<pattern>(domain, plan, reduction);
    return kernel.launcher->probe(space.queue(), kernel, plan, reduction.functor, &loop);
  }

  template <class T, class Functor, Policy P>
  static Kernel scatter_kernel() {
    return variants_of<Functor, P, decltype(scatter_loop<T>(std::declval<P>(), LaunchPlan{}))>();
  }

  template <class T, Policy P>
  static auto scatter_loop(P const& policy, LaunchPlan const& plan) {
    using Loop = decltype(make_loop<void>(policy.domain(), plan));
    return ScatterLoop<Loop, typename P::work_tag, T>{make_loop<void>(policy.domain(), plan), {}};
  }

 private:
  template <class Tag, class Index>
  static ItemLoop<RangeMap<Tag, Index>> make_loop(Interval<Index> const& range,
                                                  LaunchPlan const& /*plan*/) {
    return {RangeMap<Tag, Index>(range)};
  }

  template <class Tag, class BoxRank, class Index>
  static ItemLoop<BoxMap<Tag, BoxRank, Index>> make_loop(Box<BoxRank, Index> const& box,
                                                         LaunchPlan const& /*plan*/) {
    return {BoxMap<Tag, BoxRank, Index>(box)};
  }

  template <class Tag>
  static TeamLoop<Tag> make_loop(League const& league, LaunchPlan const& plan) {
    return {league.shape(plan),
            static_cast<unsigned>(std::countr_zero(static_cast<unsigned>(league.vector_length))),
            slice_of(plan)};
  }

  template <class Tag, class Members>
  static ForeignTeamLoop<Tag, Members> make_loop(ForeignLeague<Members> const& league,
                                                 LaunchPlan const& plan) {
    return {league.scratch(plan.request, plan.team_size), slice_of(plan)};
  }

  static std::size_t slice_of(LaunchPlan const& plan) {
    return static_cast<std::size_t>(level1_slice(plan.request, plan.team_size));
  }

  /// The reduction has the work tag, so the loop has none.
  template <Pattern pattern, class Domain, class Reduction>
  static auto make_pattern_loop(Domain const& domain, LaunchPlan const& plan,
                                Reduction const& reduction) {
    if constexpr (pattern == Pattern::scan) {
      return ScanLoop<decltype(domain.begin), Reduction>{domain.begin, reduction, {}};
    } else {
      using Loop = decltype(make_loop<void>(domain, plan));
      return ReduceLoop<Loop, Reduction>{make_loop<void>(domain, plan), reduction, {}};
    }
  }

  template <class Functor, class Loop>
  static constexpr bool fits_parameters =
      sizeof(Functor) <= Vendor::max_functor_bytes &&
      sizeof(Functor) + sizeof(Loop) + sizeof(WorkDistribution) <= Vendor::max_parameter_bytes;

  template <class Functor, Policy P, class Loop, Pattern pattern = Pattern::loop>
  static Kernel variants_of() {
    using Set = typename P::property_set;
    constexpr bool fits = fits_parameters<Functor, Loop>;
    static_assert(
        fits,
        "berth: the functor is larger than the kernel-parameter limit (32,000 bytes on "
        "NVIDIA's GPUs, 3,500 on AMD's); put its data in a Buffer and capture the pointer");

    Kernel variants{.launcher = &Space::launcher()};
    if constexpr (fits && Set::template has<LaunchBoundsCategory>) {
      using Bounds = typename Set::template Entry<LaunchBoundsCategory>::property;
      variants.bound = Bounds::max_threads;
      variants.bounded = reinterpret_cast<void const*>(
          &bounded_kernel<Vendor, Functor, Loop, Bounds::max_threads, Bounds::min_blocks>);
      // Preferred bounds give way to a larger team or to a requirement, and bounds of less than a
      // warp to Deterministic. That takes a second kernel.
      constexpr bool can_give_way =
          (!Set::template is_required<LaunchBoundsCategory> && (OfTeams<P> || Set::any_required)) ||
          (pattern != Pattern::loop && !RunsTeams<Loop> &&
           Bounds::max_threads < Vendor::widest_warp);
      if constexpr (can_give_way) {
        variants.plain = reinterpret_cast<void const*>(&plain_kernel<Vendor, Functor, Loop>);
      }
    } else if constexpr (fits) {
      variants.plain = reinterpret_cast<void const*>(&plain_kernel<Vendor, Functor, Loop>);
    }
    return variants;
  }
};

}  // namespace berth::detail
