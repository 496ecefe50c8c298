// Berth's calls pass a loop inside a team of Kokkos's on to Kokkos, so that a program in which
// every `Kokkos::parallel_for` was renamed compiles.
#pragma once

#include <Kokkos_Core.hpp>

#include <berth/backends/kokkos/internals/version.hpp>
#include <berth/core/properties/adapter.hpp>
#include <berth/core/request.hpp>

namespace berth::detail {
namespace kokkos {

struct NestedAdapter {
  static constexpr Foreign kind = Foreign::nested_range;

  template <Pattern pattern, class... Arguments>
  static KOKKOS_FORCEINLINE_FUNCTION void run(Arguments&&... arguments) {
    if constexpr (pattern == Pattern::loop) {
      Kokkos::parallel_for(static_cast<Arguments&&>(arguments)...);
    } else if constexpr (pattern == Pattern::reduce) {
      Kokkos::parallel_reduce(static_cast<Arguments&&>(arguments)...);
    } else {
      Kokkos::parallel_scan(static_cast<Arguments&&>(arguments)...);
    }
  }
};

}  // namespace kokkos

#if BERTH_KOKKOS_CHECKED
template <class Index, class Member>
struct Adapter<Kokkos::Impl::TeamThreadRangeBoundariesStruct<Index, Member>>
    : kokkos::NestedAdapter {};
template <class Index, class Member>
struct Adapter<Kokkos::Impl::TeamVectorRangeBoundariesStruct<Index, Member>>
    : kokkos::NestedAdapter {};
template <class Index, class Member>
struct Adapter<Kokkos::Impl::ThreadVectorRangeBoundariesStruct<Index, Member>>
    : kokkos::NestedAdapter {};
#endif

#if KOKKOS_VERSION >= 40000
template <class Order, class Member>
struct Adapter<Kokkos::TeamThreadMDRange<Order, Member>> : kokkos::NestedAdapter {};
template <class Order, class Member>
struct Adapter<Kokkos::TeamVectorMDRange<Order, Member>> : kokkos::NestedAdapter {};
template <class Order, class Member>
struct Adapter<Kokkos::ThreadVectorMDRange<Order, Member>> : kokkos::NestedAdapter {};
#endif

}  // namespace berth::detail
