// Lets a loop's functor choose among several kernels, by values that are known only at run time.
//
// A kernel has the registers of its most demanding branch, whichever one runs. So a functor may
// list types that are derived from it and have one branch each, and say which of them applies.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <tuple>

#include <berth/backends/gpu/variants.hpp>
#include <berth/core/support/integers.hpp>

namespace berth::detail {

template <class Functor, class List>
struct Specializations {
  static constexpr bool apply = false;
};

template <class Functor, class... Listed>
struct Specializations<Functor, std::tuple<Listed...>> {
  /// False for a functor that only inherits the list: the listed types would not run its own code.
  static constexpr bool apply = (std::derived_from<Listed, Functor> && ...);

  template <class Kernels, Policy P>
  static Kernel loop_kernel(Functor const& functor, std::string_view label) {
    // The kernel's parameter is filled with the functor's bytes.
    static_assert(((sizeof(Listed) == sizeof(Functor)) && ...),
                  "berth: a kernel specialization must not add data members to its functor");
    constexpr std::array each{&Kernels::template loop_kernel<Listed, P>...};
    return each[checked<std::size_t>("a functor's kernel_specialization()",
                                     functor.kernel_specialization(), 0, each.size() - 1)](label);
  }
};

template <class Functor>
using SpecializationsOf = Specializations<Functor, typename Functor::kernel_specializations>;

template <class Functor>
concept Specialized = SpecializationsOf<Functor>::apply;

}  // namespace berth::detail
