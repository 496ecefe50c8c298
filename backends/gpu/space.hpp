// What the execution spaces of all GPU vendors share.
#pragma once

#include <cstddef>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/memory/buffer.hpp>

namespace berth::detail {

/// A device and a stream. `Space::launcher()` returns the vendor's launcher.
template <class Space, class NativeStream>
class GpuSpace {
 public:
  static constexpr bool is_gpu = true;

  /// The default stream of the current device. Throws Error if there is no device.
  GpuSpace() : queue_(Space::launcher().default_queue()) {}

  /// Borrows `stream`, which must outlive the launches on it.
  explicit GpuSpace(NativeStream stream) : queue_(Space::launcher().queue_of(stream)) {}

  /// A space on any device, whichever is current when it is used. `stream` must belong to it.
  static Space on_device(int device, NativeStream stream = nullptr) {
    return Space(Space::launcher().queue_on(device, stream));
  }

  /// 0 if there is no GPU or no driver.
  static int device_count() { return Space::launcher().device_count(); }

  [[nodiscard]] int device() const { return queue_.device; }
  [[nodiscard]] NativeStream stream() const { return static_cast<NativeStream>(queue_.stream); }
  [[nodiscard]] DeviceFacts const& facts() const { return Space::launcher().facts(queue_.device); }
  [[nodiscard]] int max_scratch() const { return facts().max_shared_per_block; }

  /// Waits for the work on this space's stream, and throws Error if any of it failed.
  void fence() const { Space::launcher().fence(queue_); }

  // For back ends; the type is not public.
  explicit GpuSpace(Queue queue) : queue_(queue) {}
  [[nodiscard]] Queue queue() const { return queue_; }

 private:
  Queue queue_;
};

template <class Space>
struct GpuMemory {
  static void* allocate(Space const& space, std::size_t bytes) {
    return Space::launcher().allocate(space.queue(), bytes);
  }

  static void deallocate(Space const& space, void* memory) noexcept {
    Space::launcher().deallocate(space.queue(), memory);
  }

  static void zero(Space const& space, void* memory, std::size_t bytes) {
    Space::launcher().zero(space.queue(), memory, bytes);
  }

  static void copy(Space const& space, void* to, void const* from, std::size_t bytes) {
    Space::launcher().copy(space.queue(), to, from, bytes);
  }
};

}  // namespace berth::detail
