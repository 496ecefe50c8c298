// The front doors of scatters.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include <berth/backends/patterns/reduce/operation.hpp>
#include <berth/backends/patterns/scatter/gpu_launch.hpp>
#include <berth/backends/patterns/scatter/host.hpp>
#include <berth/backends/patterns/scatter/operation.hpp>

namespace berth {
namespace detail {

template <class Target>
using TargetValue = std::remove_pointer_t<decltype(std::declval<Target&>().data())>;

template <class Target>
concept ScatterTarget = requires(Target& target) {
  { target.size() } -> std::convertible_to<std::size_t>;
  requires ScatterValue<TargetValue<Target>>;
};

/// As `check_launch`.
template <Policy P, class Functor, class Target>
constexpr bool check_scatter() {
  using Space = typename P::execution_space;
  if constexpr (requires { typename Space::gate; }) {
    static_assert(!Policy<P>, "berth: parallel_scatter takes Berth's own policies and spaces");
    return false;
  } else if constexpr (!ScatterTarget<Target>) {
    static_assert(!Policy<P>,
                  "berth: a scatter's target must be a Buffer, a span or a vector that can be "
                  "written to, of numbers of 4 or 8 bytes, or of plain structs of them");
    return false;
  } else if constexpr (!within_reach<Space, Target>()) {
    static_assert(!Policy<P>, "berth: this launch cannot write to a Buffer on that GPU");
    return false;
  } else {
    constexpr bool callable = signature_hidden<Functor> ||
                              P::template accepts<Functor, Scatter<TargetValue<Target>> const&>;
    static_assert(callable,
                  "berth: a scatter's functor needs a const operator() that takes the policy's "
                  "work tag, if it has one, its indices or its team member, and a "
                  "berth::Scatter<T> const& of the target's type");
    return check_compiler<P>() && callable;
  }
}

/// Empty on the host.
template <class T, class Functor, Policy P>
Kernel scatter_kernel() {
  using Space = typename P::execution_space;
  if constexpr (GpuExecutionSpace<Space>) {
    return Backend<Space>::template scatter_kernel<T, Functor, P>();
  } else {
    return {};
  }
}

template <class Space>
LaunchPlan plan_scatter(Space const& space, [[maybe_unused]] Kernel const& kernel,
                        LaunchRequest const& request) {
  if constexpr (Space::is_gpu) {
    return plan_gpu_scatter(space.facts(), request, [&](LaunchRequest const& loop) {
      if constexpr (GpuExecutionSpace<Space>) {
        return kernel.launcher->plan(space.device(), kernel, loop);
      } else {
        return plan_launch(space.facts(), Backend<Space>::kernel_of(space), loop);
      }
    });
  } else {
    return plan_host_scatter(Space::name(), space.concurrency(), request);
  }
}

template <Action action>
struct ScatterDoor {
  template <OwnPolicy P, class Functor, class Target>
  auto operator()(std::string_view label, P const& policy, Functor const& functor,
                  Target&& target) const {
    if constexpr (check_scatter<P, Functor, Target>()) {
      if constexpr (requires { target.span_is_contiguous(); }) {
        if (!target.span_is_contiguous()) fail("the target of a scatter must be contiguous");
      }
      return enter(label, policy, functor, std::span(target.data(), target.size()));
    } else if constexpr (action == Action::explain) {
      return LaunchPlan{};
    }
  }

  template <OwnPolicy P, class Functor, class Target>
  auto operator()(P const& policy, Functor const& functor, Target&& target) const {
    return (*this)(std::string_view{}, policy, functor, std::forward<Target>(target));
  }

 private:
  template <Policy P, class Functor, class T>
  static auto enter(std::string_view label, P const& policy, Functor const& functor,
                    std::span<T> target) {
    using Space = typename P::execution_space;
    Space const& space = policy.space();
    Kernel const kernel = scatter_kernel<T, Functor, P>();
    auto const planner = [&](LaunchRequest const& request) {
      return plan_scatter(space, kernel, request);
    };
    ScatterLaunch<Functor, P> const launch(label, policy, scatter_facts<T>(target.size()), planner);
    if constexpr (action == Action::explain) {
      return launch.explain();
    } else {
      launch.run([&](LaunchPlan const& planned) {
        if constexpr (GpuExecutionSpace<Space>) {
          auto loop = Backend<Space>::template scatter_loop<T>(policy, planned);
          scatter_on_gpu({label, space.queue(), kernel, std::addressof(functor), &loop, loop.route},
                         planned, target.data());
        } else {
          scatter_on_host(label, planned, policy, functor, target.data());
        }
      });
    }
  }
};

}  // namespace detail

/// `parallel_scatter([label,] policy, functor, target)` calls `functor(item..., scatter)` for each
/// item, and the functor calls `scatter.add(index, value)` any number of times. The values are
/// added to what the target holds: a Buffer, or a span or vector in the space's memory.
/// On a GPU it returns before the work is done.
inline constexpr detail::ScatterDoor<detail::Action::run> parallel_scatter{};

/// As `explain`, with the arguments of `parallel_scatter`. `plan.scatter` has the method.
inline constexpr detail::ScatterDoor<detail::Action::explain> explain_scatter{};

}  // namespace berth
