// The domain of another library's team policy, whose members Berth's kernels construct.
#pragma once

#include <cstdint>

#include <berth/core/request.hpp>

namespace berth::detail {

/// What a member is told of its team's scratch memory, in bytes.
struct ForeignScratch {
  int reserved;  ///< For the library's collectives, at the start of shared memory.
  int level0;    ///< It follows them.
  std::int64_t level1;
};

/// `Members` stands for the library, with
///
///     reserved_per_team, reserved_per_member   the bytes of shared memory that its members use
///     make(shared, level1, scratch, league_rank, league_size)   which returns a member
template <class Members>
struct ForeignLeague {
  int size = 0;
  int team_size = 0;  ///< 0 for AUTO.
  int vector_length = 1;
  int team_scratch = 0;
  int thread_scratch = 0;
  std::int64_t team_level1 = 0;
  std::int64_t thread_level1 = 0;

  [[nodiscard]] constexpr LaunchRequest request() const {
    return {.items = size,
            .dynamic_shared = Members::reserved_per_team + team_scratch,
            .teams = true,
            .team_size = team_size,
            .vector_length = vector_length,
            .shared_per_member = Members::reserved_per_member + thread_scratch,
            .foreign = true,
            .level1_per_team = team_level1,
            .level1_per_member = thread_level1};
  }

  /// `planned` also has the scratch memory that the functor asks for.
  static constexpr ForeignScratch scratch(LaunchRequest const& planned, int members) {
    int const reserved = Members::reserved_per_team + Members::reserved_per_member * members;
    return {reserved, static_cast<int>(scratch_bytes(planned, members)) - reserved,
            level1_bytes(planned, members)};
  }
};

template <class Domain>
inline constexpr bool is_foreign_league = false;

template <class Members>
inline constexpr bool is_foreign_league<ForeignLeague<Members>> = true;

}  // namespace berth::detail
