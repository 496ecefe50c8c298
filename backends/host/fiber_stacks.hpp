// The stacks on which the members of a large team run on the host.
#pragma once

#include <cstddef>

namespace berth::detail {

struct FiberStack {
  static constexpr std::size_t bytes = std::size_t{1} << 20;

  std::byte* bottom;
  bool guarded;  ///< Whether an access to the unused page below it faults.

  /// Ends the program if the page below has been written, since another stack may have been too.
  void check_overflow() const;
};

/// Several stacks in one mapping. Linux allows a process about 65,000 mappings, and each guard page
/// splits one in three. So only `most_guarded` stacks in the process have a guard page; the others
/// are checked for overflow each time their fiber has run.
class FiberStacks {
 public:
  static constexpr std::size_t most_guarded = 4096;

  explicit FiberStacks(std::size_t count);
  FiberStacks(FiberStacks const&) = delete;
  FiberStacks& operator=(FiberStacks const&) = delete;
  ~FiberStacks();

  [[nodiscard]] FiberStack operator[](std::size_t index) const;

 private:
  std::size_t count_;
  std::size_t guarded_ = 0;  ///< The stacks with a guard page, which come first.
  std::byte* mapping_;
};

/// Throws Error with `errno`'s text, unless the system call `call` has succeeded.
void check_team_call(bool succeeded, char const* call);

}  // namespace berth::detail
