// Takes the address of a launch's kernel, and hands it to the launcher with its arguments.
#pragma once

#include <bit>
#include <memory>

#include <berth/backends/gpu/foreign_team_loop.hpp>
#include <berth/backends/gpu/kernels.hpp>
#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/patterns/for/item_maps.hpp>
#include <berth/backends/patterns/reduce/gpu_kernel.hpp>
#include <berth/backends/patterns/scan/gpu_kernel.hpp>
#include <berth/backends/patterns/scatter/gpu_kernel.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

/// The `Code` of KernelsOf for a real GPU: the kernels' addresses.
template <class Space>
struct DeviceCode {
  static constexpr int widest_warp = Vendor::widest_warp;

  template <class Functor, class Loop>
  static constexpr bool fits() {
    return sizeof(Functor) <= Vendor::max_functor_bytes &&
           sizeof(Functor) + sizeof(Loop) + sizeof(WorkDistribution) <= Vendor::max_parameter_bytes;
  }

  template <class Functor, class Loop>
  [[gnu::always_inline]] static void const* plain() {
    return reinterpret_cast<void const*>(&plain_kernel<Vendor, Functor, Loop>);
  }

  template <class Functor, class Loop, class Bounds>
  [[gnu::always_inline]] static void const* bounded() {
    return reinterpret_cast<void const*>(
        &bounded_kernel<Vendor, Functor, Loop, Bounds::max_threads, Bounds::min_blocks>);
  }

  // All three are inlined, so that they cannot be bound to different shared libraries.
  [[gnu::always_inline]] static GpuLauncher* launcher() { return &Space::launcher(); }
};

template <class Space>
class GpuBackend : public KernelsOf<DeviceCode<Space>> {
 public:
  static LaunchPlan plan(Space const& space, Kernel const& kernel, LaunchRequest const& request) {
    return kernel.launcher->plan(space.device(), kernel, request);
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

  template <class T, Policy P>
  static auto scatter_loop(P const& policy, LaunchPlan const& plan) {
    using Loop = decltype(make_loop<void>(policy.domain(), plan));
    return ScatterLoop<Loop, typename P::work_tag, T>{make_loop<void>(policy.domain(), plan), {}};
  }

 private:
  template <class Tag, class Index>
  static LoopOf<Tag, Interval<Index>> make_loop(Interval<Index> const& range,
                                                LaunchPlan const& /*plan*/) {
    return {RangeMap<Tag, Index>(range)};
  }

  template <class Tag, class BoxRank, class Index>
  static LoopOf<Tag, Box<BoxRank, Index>> make_loop(Box<BoxRank, Index> const& box,
                                                    LaunchPlan const& /*plan*/) {
    return {BoxMap<Tag, BoxRank, Index>(box)};
  }

  template <class Tag>
  static LoopOf<Tag, League> make_loop(League const& league, LaunchPlan const& plan) {
    return {league.shape(plan),
            static_cast<unsigned>(std::countr_zero(static_cast<unsigned>(league.vector_length))),
            slice_of(plan)};
  }

  template <class Tag, class Members>
  static LoopOf<Tag, ForeignLeague<Members>> make_loop(ForeignLeague<Members> const& league,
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
};

}  // namespace berth::detail
