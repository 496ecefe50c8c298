// Scans and broadcasts across the members of a team on the host.
#pragma once

#include <cstddef>

#include <berth/backends/patterns/scan/prefix.hpp>
#include <berth/policies/team_member.hpp>

namespace berth::detail {

/// Shows one member's variable to the others. A member that has thrown shows none.
class Posting {
 public:
  Posting(ThreadPosition const& seat, void* variable)
      : post_(seat.barrier->posts[static_cast<std::size_t>(seat.team_rank)]) {
    post_ = variable;
  }
  Posting(Posting const&) = delete;
  Posting& operator=(Posting const&) = delete;
  ~Posting() { post_ = nullptr; }

 private:
  void*& post_;
};

template <class Reduction, class T>
Prefix<T> scan_host_team(ThreadPosition const& seat, Reduction const& reduction, T const& value) {
  if (seat.barrier == nullptr) return {reduction.identity(), value};
  Prefix<T> mine{value, value};
  Posting const posting(seat, &mine);
  seat.barrier->wait();
  if (seat.team_rank == 0) {
    auto const for_each_member = [&](auto const& function) {
      for (void* const post : seat.barrier->posts) {
        if (post != nullptr) function(*static_cast<Prefix<T>*>(post));
      }
    };
    T total = reduction.identity();
    for_each_member([&](Prefix<T>& theirs) {
      theirs.before = total;
      reduction.join(&total, &theirs.total);
    });
    for_each_member([&](Prefix<T>& theirs) { theirs.total = total; });
  }
  seat.barrier->wait();
  return mine;
}

template <class T>
void broadcast_in_host_team(ThreadPosition const& seat, T& value, int source) {
  if (source < 0 || source >= seat.members) {
    fail("cannot broadcast from member ", source, " of a team of ", seat.members);
  }
  if (seat.barrier == nullptr) return;
  Posting const posting(seat, __builtin_addressof(value));
  seat.barrier->wait();
  void const* const theirs = seat.barrier->posts[static_cast<std::size_t>(source)];
  if (seat.team_rank != source && theirs != nullptr) value = *static_cast<T const*>(theirs);
  seat.barrier->wait();
}

}  // namespace berth::detail
