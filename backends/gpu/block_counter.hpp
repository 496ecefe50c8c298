// Counts the resident blocks of a user's own kernel, for its tests.
#pragma once

#include <algorithm>

#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/backends/memory/buffer.hpp>

namespace berth {

/// What a kernel takes as an argument, to pass it to `count_resident_block`. `BlockProbe{}` counts
/// nothing.
struct BlockProbe {
  detail::ProbeCount* counts = nullptr;  ///< Not public.
};

/// The memory in which a kernel's blocks count themselves.
template <GpuExecutionSpace Space>
class BlockCounter {
 public:
  explicit BlockCounter(Space const& space) : counts_(space, detail::probe_slots) {}

  [[nodiscard]] BlockProbe probe() { return {counts_.data()}; }

  /// Waits for the space, and returns the most blocks that any multiprocessor has held at once
  /// since the last call.
  [[nodiscard]] int resident_blocks() {
    int const most = std::ranges::max(counts_.to_host(), {}, &detail::ProbeCount::most).most;
    counts_.zero();
    return most;
  }

 private:
  Buffer<detail::ProbeCount, Space> counts_;
};

}  // namespace berth
