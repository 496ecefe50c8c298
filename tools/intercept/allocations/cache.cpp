#include <vector>

#include <berth/tools/intercept/allocations/cache.hpp>

namespace berth::detail {

int AllocationCache::allocate(void** address, std::size_t bytes) {
  bool const large = bytes >= least_bytes && address != nullptr;
  if (large) {
    std::uint64_t const context = heap_.context();
    while (auto const block = take_idle(bytes, context)) {
      if (!exists(*block)) continue;
      note_in_use(*block);
      *address = block->address;
      return 0;
    }
  }
  int status = heap_.allocate(address, bytes);
  if (status != 0 && trim_to(0)) {
    heap_.forget_error();
    status = heap_.allocate(address, bytes);
  }
  if (status != 0 || !large) return status;
  if (auto const id = heap_.identify(*address))
    note_in_use({*address, bytes, heap_.context(), *id});
  return 0;
}

int AllocationCache::deallocate(void* address) {
  auto const block = take_in_use(address);
  if (!block) return heap_.deallocate(address);
  std::size_t const limit = limit_();
  int status = 0;
  if (block->bytes <= limit && block->context == heap_.context() && exists(*block) &&
      wait_as_deallocate(block->context)) {
    std::scoped_lock const lock(mutex_);
    idle_.push_back(*block);
    idle_bytes_ += block->bytes;
  } else {
    status = heap_.deallocate(address);
  }
  if (status == 0) trim_to(limit);
  return status;
}

void AllocationCache::note_in_use(Block const& block) {
  std::scoped_lock const lock(mutex_);
  in_use_.insert_or_assign(block.address, block);
}

std::optional<AllocationCache::Block> AllocationCache::take_in_use(void* address) {
  std::scoped_lock const lock(mutex_);
  auto const entry = in_use_.extract(address);
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

/// The smallest that wastes at most an eighth, since sizes often vary a little from step to step.
std::optional<AllocationCache::Block> AllocationCache::take_idle(std::size_t bytes,
                                                                 std::uint64_t context) {
  std::scoped_lock const lock(mutex_);
  auto best = idle_.end();
  for (auto each = idle_.begin(); each != idle_.end(); ++each) {
    bool const fits =
        each->context == context && each->bytes >= bytes && each->bytes - bytes <= bytes / 8;
    if (fits && (best == idle_.end() || each->bytes <= best->bytes)) best = each;
  }
  if (best == idle_.end()) return std::nullopt;
  Block const block = *best;
  idle_.erase(best);
  idle_bytes_ -= block.bytes;
  return block;
}

/// Programs rely on a deallocation to wait for the kernels that use the memory. Freeing one byte
/// waits in just the same way. A wait for the whole device would not do: it is an error while any
/// stream is being captured, even where freeing is allowed.
bool AllocationCache::wait_as_deallocate(std::uint64_t context) {
  std::unique_lock lock(mutex_);
  bool const first = contexts_seen_.insert(context).second;
  lock.unlock();

  // One such byte is never freed, so that the driver keeps a page for the others.
  void* byte = nullptr;
  if ((!first || heap_.allocate(&byte, 1) == 0) && heap_.allocate(&byte, 1) == 0 &&
      heap_.deallocate(byte) == 0) {
    return true;
  }
  heap_.forget_error();  // A fault of the device stays, and the real deallocation reports it.
  return false;
}

bool AllocationCache::trim_to(std::size_t bytes) {
  std::vector<Block> oldest;
  {
    std::scoped_lock const lock(mutex_);
    for (; idle_bytes_ > bytes; idle_.pop_front()) {
      oldest.push_back(idle_.front());
      idle_bytes_ -= idle_.front().bytes;
    }
  }
  for (Block const& block : oldest) {
    // The program was told long ago that this block is freed. What fails now is a fault of the
    // device, which its next call reports too.
    if (exists(block) && heap_.deallocate(block.address) != 0) heap_.forget_error();
  }
  return !oldest.empty();
}

}  // namespace berth::detail
