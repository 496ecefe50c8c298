// Lets all blocks of one kernel work through stages, each of which needs the one before it.
//
// A barrier across the grid would deadlock unless all blocks were resident. Here the tasks of all
// stages are numbered in a row, and blocks claim them in order from an atomic counter. So a task
// waits only for tasks that a running block has claimed.
#pragma once

#include <cstdint>

#include <berth/backends/gpu/arrival.hpp>

namespace berth::detail {

/// One thread's part in a loop that `threads` threads share.
struct Share {
  std::uint64_t thread;
  std::uint64_t threads;
};

/// All threads of all blocks make the same calls. Between tasks it overwrites shared memory.
template <class Block>
class GridStages {
 public:
  __device__ __forceinline__ explicit GridStages(Combining const& combining)
      : combining_(combining), claimed_(gridDim.x == 1 ? 0 : claim()) {}

  /// Has `task(number)` called by one whole block for each number below `tasks`. It sees the writes
  /// of all earlier stages.
  template <class Task>
  __device__ __forceinline__ void run(unsigned tasks, Task const& task) {
#pragma unroll 1
    while (claimed_ < earlier_ + tasks) {
      await_earlier_stages();
      task(claimed_ - earlier_);
      __syncthreads();
      if (gridDim.x == 1) {
        ++claimed_;
        continue;
      }
      if (Block::thread() == 0) {
        Warp::fence_device();
        atomic_add(&combining_.counters->finished, 1U);
      }
      claimed_ = claim();
    }
    earlier_ += tasks;
  }

  /// A stage that shares a loop of so many steps among the blocks. It calls `loop(Share)`.
  template <class Loop>
  __device__ __forceinline__ void share(std::uint64_t steps, Loop const& loop) {
    std::uint64_t const needed = (steps + Block::size() - 1) / Block::size();
    unsigned const blocks = needed < gridDim.x ? static_cast<unsigned>(needed) : gridDim.x;
    run(blocks, [&](unsigned block) {
      loop(Share{std::uint64_t{block} * Block::size() + Block::thread(),
                 std::uint64_t{blocks} * Block::size()});
    });
  }

  /// Follows the last stage. The block that ends last resets the counters, and tells the host.
  __device__ __forceinline__ void end() const {
    if (!is_last_block<Block>(combining_) || Block::thread() != 0) return;
    combining_.counters->claimed = 0;
    combining_.counters->finished = 0;
    signal_completion(combining_);
  }

 private:
  [[nodiscard]] __device__ __forceinline__ unsigned claim() const {
    unsigned task = Block::thread() == 0 ? atomic_fetch_add(&combining_.counters->claimed, 1U) : 0;
    broadcast_in_block<Block>(task, 0, false);
    return task;
  }

  __device__ __forceinline__ void await_earlier_stages() const {
    if (gridDim.x == 1 || earlier_ == 0) return;
    if (Block::thread() == 0) {
      while (atomic_load(&combining_.counters->finished) < earlier_) {
      }
      Warp::fence_device();
    }
    __syncthreads();
  }

  Combining const& combining_;
  unsigned claimed_;      ///< The block's next task.
  unsigned earlier_ = 0;  ///< The tasks of the stages so far.
};

}  // namespace berth::detail
