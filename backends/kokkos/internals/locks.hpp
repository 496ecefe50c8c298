// Kokkos's atomics on large types take locks from a table. Each file has its own pointer to that on
// the GPU, which Kokkos sets when it first launches from that file. The linker may take a kernel
// from any file that has it, so Berth sets the pointers of all files before it launches.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include <berth/backends/kokkos/counterpart.hpp>
#include <berth/backends/kokkos/internals/version.hpp>
#include <berth/backends/kokkos/stock.hpp>

namespace berth::detail::kokkos {

/// One file's pointer, from the file's loading until it is set.
class LockPointer {
 public:
  explicit LockPointer(void (*set)()) : set_(set) {
    std::scoped_lock const lock(mutex_);
    unset().push_back(this);
    any_unset_.store(true, std::memory_order_release);
  }
  LockPointer(LockPointer const&) = delete;
  LockPointer& operator=(LockPointer const&) = delete;
  ~LockPointer() {
    std::scoped_lock const lock(mutex_);
    std::erase(unset(), this);
  }

  /// Whether `set_all` has work to do.
  static bool pending() {
    return any_unset_.load(std::memory_order_acquire) && Kokkos::is_initialized();
  }

  static void set_all() {
    if (!pending()) return;
    std::scoped_lock const lock(mutex_);
    for (LockPointer const* each : unset()) each->set_();
    unset().clear();
    any_unset_.store(false, std::memory_order_release);
  }

 private:
  static std::vector<LockPointer const*>& unset() {
    static std::vector<LockPointer const*> pointers;
    return pointers;
  }

  static inline std::mutex mutex_;
  static inline std::atomic<bool> any_unset_ = false;

  void (*set_)();
};

#if !BERTH_KOKKOS_CHECKED && (defined(BERTH_DETAIL_KOKKOS_CUDA) || defined(BERTH_DETAIL_KOKKOS_HIP))
// The public way is to let Kokkos launch a kernel that only this file has.
namespace {
struct DoNothing {
  KOKKOS_FUNCTION void operator()(int /*item*/) const {}
};
LockPointer const lock_pointer_of_this_file([] {
  stock_launch<Pattern::loop>("berth::set_lock_pointer", Kokkos::RangePolicy<>(0, 1), DoNothing{});
});
}  // namespace
#elif defined(BERTH_DETAIL_KOKKOS_CUDA)
static LockPointer const lock_pointer_of_this_file(&desul::ensure_cuda_lock_arrays_on_device);
#elif defined(BERTH_DETAIL_KOKKOS_HIP)
static LockPointer const lock_pointer_of_this_file(&desul::ensure_hip_lock_arrays_on_device);
#endif

}  // namespace berth::detail::kokkos
