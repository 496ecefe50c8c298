// Runs whole teams, of any size, on one host thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <berth/core/function_ref.hpp>
#include <berth/policies/team_member.hpp>

namespace berth::detail {

using TeamBody = FunctionRef<void(TeamMember const&)>;

/// Borrows this thread's `T`, which keeps its allocations from one launch to the next. A launch
/// from inside a functor finds it taken, and gets a new one.
template <class T>
class Recycled {
 public:
  Recycled() : held_(spare() ? std::move(spare()) : std::make_unique<T>()) {}
  Recycled(Recycled const&) = delete;
  Recycled& operator=(Recycled const&) = delete;
  ~Recycled() { spare() = std::move(held_); }

  T* operator->() const { return held_.get(); }

 private:
  static std::unique_ptr<T>& spare() {
    thread_local std::unique_ptr<T> object;
    return object;
  }

  std::unique_ptr<T> held_;
};

/// One team's scratch memory on the host.
class HostScratch {
 public:
  /// Valid until the next call.
  std::byte* reserve(TeamShape const& shape);

 private:
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };

  std::unique_ptr<CacheLine[]> lines_;
  std::size_t count_ = 0;
};

/// Runs the teams `[first, last)` one after another. Their members take turns at each barrier.
void run_teams(TeamShape const& shape, std::int64_t first, std::int64_t last, TeamBody body);

}  // namespace berth::detail
