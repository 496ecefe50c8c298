// The hook through which a profiler learns of launches. <berth/kokkos.hpp> fills it.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include <berth/core/request.hpp>

namespace berth::detail {

struct Observer {
  /// Called before every launch on a GPU, also one within another launch.
  void (*prepare_gpu)();
  /// Returns whether it wants `end` to be called, with what it left in `event`.
  bool (*begin)(Pattern pattern, std::string_view label, bool on_gpu, std::uint64_t& event);
  void (*end)(Pattern pattern, std::uint64_t event);
};

inline constinit std::atomic<Observer const*> launch_observer = nullptr;

/// While one lives, the launches of this thread are parts of a larger one, and are not reported.
class Unobserved {
 public:
  Unobserved() { ++depth_; }
  Unobserved(Unobserved const&) = delete;
  Unobserved& operator=(Unobserved const&) = delete;
  ~Unobserved() { --depth_; }

 private:
  friend class Observed;
  static inline constinit thread_local int depth_ = 0;
};

/// Reports its own lifetime as one launch. Profilers expect no launch within another.
class Observed {
 public:
  Observed(Pattern pattern, std::string_view label, bool on_gpu) : pattern_(pattern) {
    if (Observer const* const observer = launch_observer.load(std::memory_order_acquire)) {
      begin(*observer, label, on_gpu);
    }
  }
  Observed(Observed const&) = delete;
  Observed& operator=(Observed const&) = delete;
  ~Observed() {
    if (observer_ != nullptr) end();
  }

 private:
  [[gnu::noinline]] void begin(Observer const& observer, std::string_view label, bool on_gpu) {
    if (on_gpu) observer.prepare_gpu();
    if (Unobserved::depth_ > 0 || !observer.begin(pattern_, label, on_gpu, event_)) return;
    observer_ = &observer;
    ++Unobserved::depth_;
  }

  [[gnu::noinline]] void end() {
    --Unobserved::depth_;
    observer_->end(pattern_, event_);
  }

  Observer const* observer_ = nullptr;
  std::uint64_t event_ = 0;
  Pattern pattern_;
};

}  // namespace berth::detail
