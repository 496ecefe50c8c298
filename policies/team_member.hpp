// What a team's functor receives: its place in the league, a barrier and scratch memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <berth/core/support/atomics.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/core/support/portability.hpp>
#include <berth/policies/callers.hpp>
#include <berth/policies/results.hpp>

namespace berth {

/// Hands out consecutive pieces of a team's or a thread's scratch memory.
class ScratchSpace {
 public:
  ScratchSpace() = default;
  BERTH_FUNCTION ScratchSpace(std::byte* begin, std::size_t bytes) : next_(begin), left_(bytes) {}

  /// The next `bytes` bytes, or a null pointer if fewer are left.
  BERTH_FUNCTION void* get_shmem(Integer auto bytes) const { return get_shmem_aligned(bytes, 1); }

  /// The same, after skipping to a multiple of `alignment`.
  BERTH_FUNCTION void* get_shmem_aligned(Integer auto bytes, std::size_t alignment) const {
    auto const excess = reinterpret_cast<std::uintptr_t>(next_) % alignment;
    std::size_t const skipped = excess == 0 ? 0 : alignment - excess;
    auto const size = static_cast<std::size_t>(bytes);
    if (skipped > left_ || size > left_ - skipped) return nullptr;
    std::byte* const piece = next_ + skipped;
    next_ = piece + size;
    left_ -= skipped + size;
    return piece;
  }

 private:
  // Mutable because, as in Kokkos, a functor takes pieces through a const member.
  mutable std::byte* next_ = nullptr;
  mutable std::size_t left_ = 0;
};

namespace detail {

/// How the members of a team wait for each other on the host.
class HostBarrier {
 public:
  virtual void wait() = 0;

  std::vector<void*> slots;  ///< One for each member to show the others a variable; else null.

 protected:
  ~HostBarrier() = default;
};

/// What all teams of a launch have in common. The members' scratch follows the team's.
struct TeamShape {
  int league_size = 0;
  int team_size = 1;
  int team_scratch = 0;
  int thread_scratch = 0;
  int team_level1 = 0;
  int thread_level1 = 0;

  /// On the host, level 1 follows level 0 in the same memory.
  [[nodiscard]] BERTH_FUNCTION constexpr int level1_offset() const {
    constexpr int alignment = 16;
    return (team_scratch + team_size * thread_scratch + alignment - 1) / alignment * alignment;
  }

  /// Where in level 1 this member's own scratch begins.
  [[nodiscard]] BERTH_FUNCTION constexpr std::int64_t level1_before(int member) const {
    return team_level1 + std::int64_t{member} * thread_level1;
  }
};

/// One thread's place in a launch of teams.
struct ThreadPosition {
  int league_rank = 0;
  int team_rank = 0;
  int lane = 0;
  int lanes = 1;  ///< The threads that run one member. On the host, one runs the whole vector.
  std::byte* scratch = nullptr;
  HostBarrier* barrier = nullptr;  ///< Null on a GPU and in a team of one.
  // These two repeat what a collective needs of the TeamShape. TeamMember sets them.
  int members = 1;
  bool has_scratch = false;
};

BERTH_INLINE_FUNCTION void wait_for_team([[maybe_unused]] ThreadPosition const& position) {
#if BERTH_ON_DEVICE
  __syncthreads();
#else
  if (position.barrier != nullptr) position.barrier->wait();
#endif
}

/// Defined with the back ends.
template <class T>
struct TeamCollectives;

}  // namespace detail

/// The `member_type` of every TeamPolicy. It is one type, so one lambda serves all spaces.
class TeamMember {
 public:
  using scratch_memory_space = ScratchSpace;

  BERTH_FUNCTION TeamMember(detail::TeamShape const& shape, detail::ThreadPosition const& position)
      : TeamMember(shape, position, position.scratch + shape.level1_offset()) {}

  BERTH_FUNCTION TeamMember(detail::TeamShape const& shape, detail::ThreadPosition const& position,
                            std::byte* level1)
      : shape_(shape),
        position_(position),
        team_scratch_(position.scratch, static_cast<std::size_t>(shape.team_scratch)),
        thread_scratch_(
            position.scratch + (shape.team_scratch + position.team_rank * shape.thread_scratch),
            static_cast<std::size_t>(shape.thread_scratch)),
        team_level1_(level1, static_cast<std::size_t>(shape.team_level1)),
        thread_level1_(level1 + shape.level1_before(position.team_rank),
                       static_cast<std::size_t>(shape.thread_level1)) {
    position_.members = shape.team_size;
    position_.has_scratch = shape.team_scratch > 0 || shape.thread_scratch > 0;
  }

  [[nodiscard]] BERTH_FUNCTION int league_rank() const { return position_.league_rank; }
  [[nodiscard]] BERTH_FUNCTION int league_size() const { return shape_.league_size; }
  [[nodiscard]] BERTH_FUNCTION int team_rank() const { return position_.team_rank; }
  [[nodiscard]] BERTH_FUNCTION int team_size() const { return shape_.team_size; }

  /// Waits for all members of the team, and makes their writes visible to each other.
  BERTH_FUNCTION void team_barrier() const { detail::wait_for_team(position_); }

  // The collectives. All members must reach each, and it is a barrier too.

  /// Gives all members the value of the member `source`.
  template <ReductionValue T>
  BERTH_INLINE_FUNCTION void team_broadcast(T& value, int source) const {
    detail::TeamCollectives<T>::broadcast(position_, value, source);
  }

  /// The same, after the member `source` has called `functor(value)`.
  template <ReductionValue T, std::invocable<T&> Functor>
  BERTH_INLINE_FUNCTION void team_broadcast(Functor const& functor, T& value, int source) const {
    if (position_.team_rank == source && position_.lane == 0)
      detail::NestedCaller::invoke(functor, value);
    team_broadcast(value, source);
  }

  /// Replaces each member's value by all of them joined.
  template <Reducer R>
  BERTH_INLINE_FUNCTION void team_reduce(R const& reducer, typename R::value_type& value) const {
    detail::TeamCollectives<typename R::value_type>::reduce(position_, reducer, value);
  }

  template <Reducer R>
  BERTH_INLINE_FUNCTION void team_reduce(R const& reducer) const {
    team_reduce(reducer, reducer.reference());
  }

  /// The sum of the values of the members before this one.
  template <ReductionValue T>
  [[nodiscard]] BERTH_INLINE_FUNCTION T team_scan(T const& value) const {
    return detail::TeamCollectives<T>::scan(position_, value).before;
  }

  /// The same, plus what `*counter` held before the team atomically added its total to it.
  template <AtomicValue T>
  BERTH_INLINE_FUNCTION T team_scan(T const& value, std::type_identity_t<T>* counter) const {
    auto const prefix = detail::TeamCollectives<T>::scan(position_, value);
    if (counter == nullptr) return prefix.before;
    T first{};
    if (position_.team_rank == 0 && position_.lane == 0)
      first = atomic_fetch_add(counter, prefix.total);
    team_broadcast(first, 0);
    return first + prefix.before;
  }

  /// The team's scratch memory, aligned to 16 bytes. Only levels 0 and 1 have any.
  [[nodiscard]] BERTH_FUNCTION ScratchSpace const& team_scratch(int level) const {
    if (level == 0) return team_scratch_;
    return level == 1 ? team_level1_ : no_scratch_;
  }

  [[nodiscard]] BERTH_FUNCTION ScratchSpace const& team_shmem() const { return team_scratch_; }

  /// This member's own scratch memory, aligned to 8 bytes.
  [[nodiscard]] BERTH_FUNCTION ScratchSpace const& thread_scratch(int level) const {
    if (level == 0) return thread_scratch_;
    return level == 1 ? thread_level1_ : no_scratch_;
  }

  // For the nested ranges; the type is not public.
  [[nodiscard]] BERTH_FUNCTION detail::ThreadPosition const& position() const { return position_; }

 private:
  detail::TeamShape shape_;
  detail::ThreadPosition position_;
  ScratchSpace team_scratch_;
  ScratchSpace thread_scratch_;
  ScratchSpace team_level1_;
  ScratchSpace thread_level1_;
  ScratchSpace no_scratch_;
};

}  // namespace berth
