// Which kernels a launch has, and which of them a plan takes. It needs no GPU's compiler, so
// Recording comes to the same kernel as a real GPU does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <berth/core/planner/grid.hpp>
#include <berth/policies/box.hpp>
#include <berth/policies/interval.hpp>
#include <berth/policies/properties/launch_bounds.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

class GpuLauncher;

// A kernel is made of a functor and one of these loops.
template <class Tag, class Index>
class RangeMap;
template <class Tag, class BoxRank, class Index>
class BoxMap;
template <class Map>
struct ItemLoop;
template <class Map>
struct OneItem;
template <class Tag>
struct TeamLoop;
template <class Tag, class Members>
struct ForeignTeamLoop;
template <class Loop, class Reduction>
struct ReduceLoop;
template <class Index, class Reduction>
struct ScanLoop;
template <class Loop, class Tag, class T>
struct ScatterLoop;

template <class Members>
struct ForeignLeague;

/// `type` is the loop over a domain. A domain of items also has the `map` to their indices.
template <class Tag, class Domain>
struct LoopOver;

template <class Tag>
struct LoopOver<Tag, League> {
  using type = TeamLoop<Tag>;
};

template <class Tag, class Members>
struct LoopOver<Tag, ForeignLeague<Members>> {
  using type = ForeignTeamLoop<Tag, Members>;
};

template <class Tag, class Index>
struct LoopOver<Tag, Interval<Index>> {
  using map = RangeMap<Tag, Index>;
  using type = ItemLoop<map>;
};

template <class Tag, class BoxRank, class Index>
struct LoopOver<Tag, Box<BoxRank, Index>> {
  using map = BoxMap<Tag, BoxRank, Index>;
  using type = ItemLoop<map>;
};

template <class Tag, class Domain>
using LoopOf = typename LoopOver<Tag, Domain>::type;

// The names of a Kernel's variants in a plan.
inline constexpr std::string_view bounded_variant = "bounded";
inline constexpr std::string_view one_item_variant = "one_item";

/// The compiled variants of one functor and policy. Each takes a functor, a domain and a
/// WorkDistribution.
struct Kernel {
  void const* plain = nullptr;    ///< Null if the launch bounds can never give way.
  void const* bounded = nullptr;  ///< Null if there are no launch bounds.
  int bound = 0;
  void const* one_item = nullptr;  ///< As `plain`, without the loop over items. May be null.
  /// The one to plan and launch them with. Each shared library has a CUDA runtime that knows only
  /// its own kernels, and the loader may bind a template that two libraries have to either one's
  /// code. So a caller's `Space::launcher()` need not be that of the code that took the addresses.
  GpuLauncher* launcher = nullptr;
  std::string_view label{};  ///< Of the launch. Recording may look the kernel up by it.

  [[nodiscard]] bool takes_bounds(DeviceFacts const& device, LaunchRequest const& request) const {
    return plain == nullptr ||
           (request.max_block_size == bound && bounds_apply(request, device.warp_size));
  }

  /// The variant that `plan_best_variant` chose.
  [[nodiscard]] void const* chosen_by(LaunchPlan const& plan) const {
    if (plan.variant.empty()) return plain;
    return plan.variant == one_item_variant ? one_item : bounded;
  }
};

/// Makes the Kernel of each pattern. `Code` has
///
///     widest_warp                                          of the vendor's GPUs
///     fits<Functor, Loop>()                                whether a kernel can take them
///     plain<Functor, Loop>(), bounded<Functor, Loop, Bounds>()   what stands for such a kernel
///     launcher()
template <class Code>
class KernelsOf {
  template <class Tag, Policy P>
  using Over = LoopOver<Tag, std::remove_cvref_t<decltype(std::declval<P const&>().domain())>>;

  /// Whether it runs neither Berth's teams nor another library's.
  template <Policy P>
  static constexpr bool of_items = requires { typename Over<void, P>::map; };

 public:
  template <class Functor, Policy P>
  static Kernel loop_kernel(std::string_view label) {
    using Loops = Over<typename P::work_tag, P>;
    using Loop = typename Loops::type;
    Kernel variants = variants_of<Functor, P, Loop>(label);
    if constexpr (of_items<P> && !P::property_set::template has<LaunchBoundsCategory> &&
                  Code::template fits<Functor, Loop>()) {
      variants.one_item = Code::template plain<Functor, OneItem<typename Loops::map>>();
    }
    return variants;
  }

  /// The reduction has the work tag, so the loop has none.
  template <Pattern pattern, Policy P, class Reduction>
  static Kernel combining_kernel(std::string_view label) {
    using Functor = typename Reduction::functor_type;
    if constexpr (pattern == Pattern::scan) {
      using Index = decltype(std::declval<P const&>().domain().begin);
      return variants_of<Functor, P, ScanLoop<Index, Reduction>, pattern>(label);
    } else {
      using Loop = ReduceLoop<typename Over<void, P>::type, Reduction>;
      return variants_of<Functor, P, Loop, pattern>(label);
    }
  }

  template <class T, class Functor, Policy P>
  static Kernel scatter_kernel(std::string_view label) {
    using Loop = ScatterLoop<typename Over<void, P>::type, typename P::work_tag, T>;
    return variants_of<Functor, P, Loop>(label);
  }

 private:
  template <class Functor, Policy P, class Loop, Pattern pattern = Pattern::loop>
  static Kernel variants_of(std::string_view label) {
    using Set = typename P::property_set;
    constexpr bool fits = Code::template fits<Functor, Loop>();
    static_assert(
        fits,
        "berth: the functor is larger than the kernel-parameter limit (32,000 bytes on "
        "NVIDIA's GPUs, 3,500 on AMD's); put its data in a Buffer and capture the pointer");

    Kernel variants{.launcher = Code::launcher(), .label = label};
    if constexpr (fits && Set::template has<LaunchBoundsCategory>) {
      using Bounds = typename Set::template Entry<LaunchBoundsCategory>::property;
      variants.bound = Bounds::max_threads;
      variants.bounded = Code::template bounded<Functor, Loop, Bounds>();
      // Preferred bounds give way to a larger team or to a requirement, and bounds of less than a
      // warp to Deterministic. That takes a second kernel.
      constexpr bool can_give_way =
          (!Set::template is_required<LaunchBoundsCategory> && (OfTeams<P> || Set::any_required)) ||
          (pattern != Pattern::loop && of_items<P> && Bounds::max_threads < Code::widest_warp);
      if constexpr (can_give_way) variants.plain = Code::template plain<Functor, Loop>();
    } else if constexpr (fits) {
      variants.plain = Code::template plain<Functor, Loop>();
    }
    return variants;
  }
};

/// `plan_variant(variant, has_item_loop)` returns a plan, and `registers_of(variant)` a number.
template <class PlanVariant, class RegistersOf>
LaunchPlan plan_best_variant(DeviceFacts const& device, Kernel const& kernel,
                             LaunchRequest const& request, PlanVariant const& plan_variant,
                             RegistersOf const& registers_of) {
  bool const bounded = kernel.takes_bounds(device, request);
  bool const tries_one_item = kernel.one_item != nullptr && request.items_per_thread <= 1 &&
                              request.schedule != ScheduleKind::dynamic;
  void const* const looping = bounded ? kernel.bounded : kernel.plain;
  LaunchPlan plan = plan_variant(tries_one_item ? kernel.one_item : looping, !tries_one_item);
  if (bounded) plan.variant = bounded_variant;
  if (!tries_one_item) return plan;

  // Now and then the compiler gives the loop fewer registers, with which it may meet a hint.
  bool const loop_may_fit =
      std::ranges::count(plan.outcomes, Status::clamped, &Outcome::status) > 0 &&
      registers_of(looping) < plan.kernel.registers;
  if (loop_may_fit || wants_item_loop(plan)) {
    plan = plan_variant(looping, true);
  } else {
    plan.variant = one_item_variant;
  }
  return plan;
}

}  // namespace berth::detail
