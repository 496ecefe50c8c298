// Scans and broadcasts across the members of a team on the host.
#pragma once

#include <cstddef>

#include <berth/backends/patterns/scan/prefix.hpp>
#include <berth/policies/team_member.hpp>

namespace berth::detail {

/// Publishes the address of one member's variable to its team, for the length of a scope. So the
/// slot of a member that has thrown is null, and does not dangle.
class SharedVariable {
 public:
  SharedVariable(ThreadPosition const& position, void* variable)
      : slot_(position.barrier->slots[static_cast<std::size_t>(position.team_rank)]) {
    slot_ = variable;
  }
  SharedVariable(SharedVariable const&) = delete;
  SharedVariable& operator=(SharedVariable const&) = delete;
  ~SharedVariable() { slot_ = nullptr; }

 private:
  void*& slot_;
};

template <class Reduction, class T>
Prefix<T> scan_host_team(ThreadPosition const& position, Reduction const& reduction,
                         T const& value) {
  if (position.barrier == nullptr) return {reduction.identity(), value};
  Prefix<T> mine{value, value};
  SharedVariable const shared(position, &mine);
  position.barrier->wait();
  if (position.team_rank == 0) {
    auto const for_each_member = [&](auto const& function) {
      for (void* const slot : position.barrier->slots) {
        if (slot != nullptr) function(*static_cast<Prefix<T>*>(slot));
      }
    };
    T total = reduction.identity();
    for_each_member([&](Prefix<T>& other) {
      other.before = total;
      reduction.join(&total, &other.total);
    });
    for_each_member([&](Prefix<T>& other) { other.total = total; });
  }
  position.barrier->wait();
  return mine;
}

template <class T>
void broadcast_in_host_team(ThreadPosition const& position, T& value, int source) {
  if (source < 0 || source >= position.members) {
    fail("cannot broadcast from member ", source, " of a team of ", position.members);
  }
  if (position.barrier == nullptr) return;
  SharedVariable const shared(position, __builtin_addressof(value));
  position.barrier->wait();
  void const* const other = position.barrier->slots[static_cast<std::size_t>(source)];
  if (position.team_rank != source && other != nullptr) value = *static_cast<T const*>(other);
  position.barrier->wait();
}

}  // namespace berth::detail
