// What Berth needs to run Kokkos's teams on a GPU: how a member is made, and which team sizes and
// how much scratch memory Kokkos's own launch would have.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <berth/backends/gpu/foreign_league.hpp>
#include <berth/backends/kokkos/internals/reduction_types.hpp>
#include <berth/backends/kokkos/internals/version.hpp>
#include <berth/backends/kokkos/team_size.hpp>

namespace berth::detail::kokkos {

/// The `Members` of a ForeignLeague. `Member` is Kokkos's, for CUDA or HIP.
template <class Member>
struct KokkosMembers {
  // A team's scans and broadcasts use a double for each member, and two more.
  static constexpr int reserved_per_member = sizeof(double);
  static constexpr int reserved_per_team = 2 * sizeof(double);

  static KOKKOS_FORCEINLINE_FUNCTION Member make(std::byte* shared, std::byte* level1,
                                                 ForeignScratch const& scratch, int league_rank,
                                                 int league_size) {
    return Member(shared, static_cast<std::size_t>(scratch.reserved),
                  static_cast<std::size_t>(scratch.level0), level1,
                  static_cast<std::size_t>(scratch.level1), league_rank, league_size);
  }
};

template <class Original>
ForeignLeague<KokkosMembers<typename Original::member_type>> league_of(Original const& teams) {
  auto const level1 = [](std::size_t bytes) { return static_cast<std::int64_t>(bytes); };
  return {.size = teams.league_size(),
          .team_size = std::max(teams.team_size(), 0),
          .vector_length = std::max(teams.impl_vector_length(), 1),
          .team_scratch = level0_size(teams.team_scratch_size(0)),
          .thread_scratch = level0_size(teams.thread_scratch_size(0)),
          .team_level1 = level1(teams.team_scratch_size(1)),
          .thread_level1 = level1(teams.thread_scratch_size(1))};
}

#if BERTH_KOKKOS_CHECKED && KOKKOS_VERSION >= 40200

/// `launch` is what Kokkos's `team_size_max` takes after the functor.
template <class Original, class Functor, class... Launch>
LaunchPlan plan_by_closure(Original const& teams, LaunchRequest const& request, Planner planner,
                           Functor const& functor, Launch const&... launch) {
  auto const largest = [&] { return teams.team_size_max(functor, launch...); };
  auto const functor_scratch = [&](int members) -> std::size_t {
    return Kokkos::Impl::FunctorTeamShmemSize<Functor>::value(functor, members);
  };
  int const size =
      teams.team_size() < 0 ? teams.team_size_recommended(functor, launch...) : teams.team_size();
  return plan_teams({size, largest, functor_scratch}, request, planner);
}

/// Calls `plan_teams` with the limits of the very kernel that Kokkos would launch for these
/// arguments. So that kernel is compiled only once.
template <class Original, class Functor, class... Results>
LaunchPlan plan_as_kokkos(Original const& teams, LaunchRequest const& request, Planner planner,
                          Functor const& functor, Results&... results) {
  if constexpr (sizeof...(Results) == 0) {
    return plan_by_closure(teams, request, planner, functor, Kokkos::ParallelForTag());
  } else if constexpr (sizeof...(Results) == 1) {
    using Reducer = typename ReductionTypes<Original, Functor, Results...>::Reducer;
    if constexpr ((Kokkos::is_reducer<std::remove_cv_t<Results>>::value && ...)) {
      return plan_by_closure(teams, request, planner, functor, Reducer(results...),
                             Kokkos::ParallelReduceTag());
    } else {
      return plan_by_closure(teams, request, planner, functor, Reducer(functor),
                             Kokkos::ParallelReduceTag());
    }
  } else {
    // Kokkos makes one functor and one reducer of them.
    using Memory = Kokkos::HostSpace;
    decltype(Kokkos::Impl::make_combined_reducer_value<Memory>(results...)) value;
    auto reducer = Kokkos::Impl::make_combined_reducer<Memory>(value, results...);
    return plan_as_kokkos(teams, request, planner,
                          Kokkos::Impl::make_wrapped_combined_functor<Memory>(functor, results...),
                          reducer);
  }
}

#else

// Teams stay with Kokkos, so this is never called.
template <class... Arguments>
LaunchPlan plan_as_kokkos(Arguments const&...) = delete;

#endif

}  // namespace berth::detail::kokkos
