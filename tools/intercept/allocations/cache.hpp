// A caching allocator for device memory. The driver maps and unmaps memory for each large
// allocation, which takes about 50 us each way, and programs make temporary Views in every step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

namespace berth::detail {

/// The allocator behind the cache. A status is the vendor's error code, and 0 for success.
class DeviceHeap {
 public:
  virtual int allocate(void** address, std::size_t bytes) = 0;
  /// It first waits for the device's work, whatever the size.
  virtual int deallocate(void* address) = 0;
  /// Clears the error that a failed call has left for the program to find.
  virtual void forget_error() = 0;

  // Neither of these numbers is ever used twice in a process.
  /// Of the calling thread's context; 0 if it has none.
  virtual std::uint64_t context() = 0;
  /// Of the allocation that is at `address` now; none if there is none.
  virtual std::optional<std::uint64_t> identify(void* address) = 0;

 protected:
  ~DeviceHeap() = default;
};

/// Behaves as its heap does, but keeps some freed blocks for later allocations. Each block is one
/// allocation of the heap, so other code may still free it there, or export it to another process.
/// Safe to use from several threads.
class AllocationCache {
 public:
  /// The driver itself serves smaller blocks quickly, from pages that it keeps.
  static constexpr std::size_t least_bytes = std::size_t{512} << 10;

  /// `limit()` is the most bytes to keep. It is asked whenever a block could be kept.
  AllocationCache(DeviceHeap& heap, std::size_t (*limit)()) : heap_(heap), limit_(limit) {}

  int allocate(void** address, std::size_t bytes);
  int deallocate(void* address);

 private:
  struct Block {
    void* address;
    std::size_t bytes;
    std::uint64_t context;
    std::uint64_t id;
  };

  /// False if code that does not know the cache has freed it, or has reset the device.
  bool exists(Block const& block) { return heap_.identify(block.address) == block.id; }

  void note_in_use(Block const& block);
  std::optional<Block> take_in_use(void* address);
  std::optional<Block> take_idle(std::size_t bytes, std::uint64_t context);
  bool wait_as_deallocate(std::uint64_t context);
  /// Gives the oldest idle blocks back to the heap. Returns whether there were any.
  bool trim_to(std::size_t bytes);

  DeviceHeap& heap_;
  std::size_t (*limit_)();

  std::mutex mutex_;  ///< It is never held during a call of the heap, which may wait.
  std::unordered_map<void*, Block> in_use_;
  std::deque<Block> idle_;  ///< The oldest first.
  std::size_t idle_bytes_ = 0;
  std::set<std::uint64_t> contexts_seen_;
};

}  // namespace berth::detail
