#pragma once

#include <bit>
#include <concepts>
#include <limits>

#include <berth/core/plan.hpp>
#include <berth/policies/auto.hpp>
#include <berth/policies/policy_base.hpp>
#include <berth/policies/team_member.hpp>

namespace berth {
namespace detail {

/// A number, or AUTO.
template <class T>
concept Size = Integer<T> || std::same_as<T, Auto>;

inline constexpr int max_scratch_size = 1 << 30;

template <class Owner>
struct ScratchSize {
  /// Throws Error if `size` is negative or absurd. The launch checks the device's own maximum.
  constexpr explicit ScratchSize(Integer auto size)
      : bytes(checked("the scratch memory in bytes", size, 0, max_scratch_size)) {}

  /// For `single`.
  BERTH_FUNCTION explicit ScratchSize(TeamMember const& member) : position(member.position()) {}

  int bytes = 0;
  ThreadPosition position;
};

/// The domain of a team policy.
struct League {
  static constexpr int max_vector_length = 64;
  static constexpr int thread_scratch_alignment = 8;

  int size = 0;
  int team_size = 0;  ///< 0 for AUTO.
  int vector_length = 1;
  int team_scratch = 0;
  int thread_scratch = 0;
  int team_level1 = 0;
  int thread_level1 = 0;

  static constexpr League of(Integer auto league_size, Size auto members, Size auto lanes) {
    League league{.size = checked("the league size", league_size, 0)};
    if constexpr (Integer<decltype(members)>) {
      league.team_size = checked("the team size", members, 1, max_team_size);
    }
    if constexpr (Integer<decltype(lanes)>) {
      league.vector_length = checked("the vector length", lanes, 1, max_vector_length);
      if (!std::has_single_bit(static_cast<unsigned>(league.vector_length))) {
        fail("the vector length must be a power of two, but is ", lanes);
      }
    }
    return league;
  }

  [[nodiscard]] constexpr LaunchRequest request() const {
    return {
        .items = size,
        .dynamic_shared = round_up(team_scratch, thread_scratch > 0 ? thread_scratch_alignment : 1),
        .teams = true,
        .team_size = team_size,
        .vector_length = vector_length,
        .shared_per_member = round_up(thread_scratch, thread_scratch_alignment),
        .collectives = true,
        .level1_per_team = round_up(team_level1, thread_level1 > 0 ? thread_scratch_alignment : 1),
        .level1_per_member = round_up(thread_level1, thread_scratch_alignment)};
  }

  [[nodiscard]] constexpr TeamShape shape(LaunchPlan const& plan) const {
    LaunchRequest const asked = request();
    return {size,
            plan.team_size,
            asked.dynamic_shared,
            asked.shared_per_member,
            static_cast<int>(asked.level1_per_team),
            static_cast<int>(asked.level1_per_member)};
  }
};

template <class P>
concept OfTeams = requires(P const& policy) {
  { policy.domain() } -> std::same_as<League const&>;
};

/// Defined with the back ends.
template <class P>
struct TeamSizes;

}  // namespace detail

// These say which launch `team_size_max` and `team_size_recommended` are asked about.
struct ParallelForTag {};
struct ParallelReduceTag {};

/// Bytes of scratch memory for each team, or from a member, the scope of a `single`.
struct PerTeam : detail::ScratchSize<PerTeam> {
  using ScratchSize::ScratchSize;
};

/// The same for each member of a team.
struct PerThread : detail::ScratchSize<PerThread> {
  using ScratchSize::ScratchSize;
};

/// A league of teams whose members share scratch memory and a barrier. The functor is called as
/// `f(member)` by every member of every team.
template <class Space = DefaultSpace, class Tag = void, class Properties = detail::PropertySet<>>
class TeamPolicy : public detail::PolicyBase<Space, Tag, detail::League, Properties> {
  using Base = detail::PolicyBase<Space, Tag, detail::League, Properties>;

 public:
  using member_type = TeamMember;

  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = TeamPolicy<OtherSpace, OtherTag, OtherProperties>;

  template <class Functor, class... More>
  static constexpr bool accepts = detail::CallableWith<Functor, Tag, TeamMember const&, More...>;

  using Base::Base;

  template <detail::WouldChange<Properties> Other>
  TeamPolicy(Other const&,
             detail::misuse::this_conversion_would_lose_a_property_so_use_auto = {}) = delete;

  /// `team_size` is 1 to 1024, or AUTO. `vector_length` is a power of two, or AUTO, which is 1.
  template <Integer League, detail::Size Members, detail::Size Lanes = Auto>
  constexpr TeamPolicy(Space const& space, League league_size, Members team_size,
                       Lanes vector_length = {})
      : Base(space, detail::League::of(league_size, team_size, vector_length)) {}

  template <Integer League, detail::Size Members, detail::Size Lanes = Auto>
  constexpr TeamPolicy(League league_size, Members team_size, Lanes vector_length = {})
      : TeamPolicy(Space{}, league_size, team_size, vector_length) {}

  [[nodiscard]] constexpr int league_size() const { return this->domain().size; }
  /// 0 for AUTO; `explain` tells the size that a launch gets.
  [[nodiscard]] constexpr int team_size() const { return this->domain().team_size; }

  /// The most scratch memory that a team can have, its members' included.
  [[nodiscard]] int scratch_size_max(int level) const {
    check_level(level);
    return level == 0 ? this->space().max_scratch() : detail::max_scratch_size;
  }

  /// The largest team with which the functor can be launched, given this policy's vector length
  /// and scratch memory. `launch` is `ParallelForTag{}`, `ParallelReduceTag{}`, or a reducer and
  /// then `ParallelReduceTag{}`. Throws Error if not even a team of one can.
  template <class Functor, class... Launch>
  [[nodiscard]] int team_size_max(Functor const& functor, Launch const&... launch) const {
    using Sizes = detail::TeamSizes<TeamPolicy>;
    return Sizes::largest(*this, Sizes::operation(*this, functor, launch...));
  }

  /// The team size that AUTO stands for with this policy's properties. The arguments are the same.
  template <class Functor, class... Launch>
  [[nodiscard]] int team_size_recommended(Functor const& functor, Launch const&... launch) const {
    using Sizes = detail::TeamSizes<TeamPolicy>;
    return Sizes::recommended(*this, Sizes::operation(*this, functor, launch...));
  }

  constexpr TeamPolicy& set_scratch_size(int level, PerTeam team) {
    check_level(level);
    auto& league = this->edit_domain();
    (level == 0 ? league.team_scratch : league.team_level1) = team.bytes;
    return *this;
  }

  constexpr TeamPolicy& set_scratch_size(int level, PerThread thread) {
    check_level(level);
    auto& league = this->edit_domain();
    (level == 0 ? league.thread_scratch : league.thread_level1) = thread.bytes;
    return *this;
  }

  constexpr TeamPolicy& set_scratch_size(int level, PerTeam team, PerThread thread) {
    return set_scratch_size(level, team).set_scratch_size(level, thread);
  }

  constexpr TeamPolicy& set_scratch_size(int level, PerThread thread, PerTeam team) {
    return set_scratch_size(level, team, thread);
  }

 private:
  static constexpr void check_level(int level) {
    if (level != 0 && level != 1) detail::fail("there is no scratch level ", level, "; use 0 or 1");
  }
};

}  // namespace berth
