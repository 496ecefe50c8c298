// What makes a type an execution space, a property or a policy.
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

#include <berth/core/request.hpp>

namespace berth {

/// Where work runs. `is_gpu` says whether its launches are planned for a GPU.
template <class Space>
concept ExecutionSpace = requires(Space const& space) {
  { Space::is_gpu } -> std::convertible_to<bool>;
  { Space::name() } -> std::convertible_to<std::string_view>;
  space.fence();
};

/// An execution space on a real GPU.
template <class Space>
concept GpuExecutionSpace = ExecutionSpace<Space> && requires { Space::device_count(); };

/// Something to `prefer` or `require`. A policy holds at most one property of each `category`.
/// docs/adding-a-property.md describes the optional members.
template <class P>
concept Property =
    std::is_copy_constructible_v<P> && requires(P const& property, LaunchRequest& request) {
      typename P::category;
      { P::name } -> std::convertible_to<std::string_view>;
      property.apply(request);
    };

/// A description of work on an execution space, with its properties.
template <class P>
concept Policy = requires(P const& policy) {
  requires ExecutionSpace<typename P::execution_space>;
  policy.properties();
  { policy.domain().request() } -> std::same_as<LaunchRequest>;
};

namespace detail {

template <class P, class Target>
constexpr bool property_applies() {
  if constexpr (requires { P::template applies_to<Target>; }) {
    return P::template applies_to<Target>;
  } else {
    return true;
  }
}

}  // namespace detail

/// Whether the types let a launch of `Target` act on the property `P`.
template <class P, class Target>
concept AppliesTo = Property<P> && Policy<Target> && detail::property_applies<P, Target>();

}  // namespace berth
