#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace berth {
namespace detail::profile {
class Recorder;

/// True until the environment has been read, and from then on if it asks for a profile.
extern std::atomic<bool> wanted;

inline bool may_profile() {
  return wanted.load(std::memory_order_relaxed);
}
}  // namespace detail::profile

/// Names a phase of the program, such as loading, for as long as it lives. The profiler lists the
/// launches and regions of this thread under it. It waits for no GPU, and does nothing while the
/// profiler is off or inside a functor.
class Region {
 public:
  [[nodiscard]] explicit Region(std::string_view name) {
    if (detail::profile::may_profile()) begin(name);
  }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() {
    if (recorder_ != nullptr) end();
  }

 private:
  void begin(std::string_view name) noexcept;
  void end() noexcept;

  detail::profile::Recorder* recorder_ = nullptr;
  std::uint64_t thread_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace berth
