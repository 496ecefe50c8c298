// The atomic counters from which dynamically scheduled kernels claim chunks, on one device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include <berth/backends/gpu/runtime.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

/// Launches that can overlap must not share a counter. Those on one stream cannot overlap, so a
/// stream has one. A captured launch can be replayed on any stream, so it has its own, for as long
/// as its graph lives. Kernels leave their counter at zero, so none is ever cleared.
class TicketPool {
 public:
  /// The runtime does not report when a stream is destroyed, so only this many streams keep a
  /// counter permanently. Later streams borrow one, and record an event after each launch, which
  /// shows when the counter is free again.
  static constexpr std::size_t permanent_streams = 256;

  using Launch = FunctionRef<void(std::uint64_t* counter)>;

  /// Calls `launch`, which queues a kernel on `stream`. The pool's device must be current.
  void with_counter(GpuRuntime& runtime, Stream stream, Launch launch);

 private:
  /// Shared with the graphs, which may outlive the pool.
  struct Spares {
    std::mutex mutex;
    std::vector<std::uint64_t*> counters;
  };

  struct Borrowed {
    std::uint64_t* counter;
    Event last_use;
    std::uint64_t stream;
    bool launching;  ///< If so, `last_use` has not yet been recorded after the latest kernel.
  };

  std::uint64_t* take_spare(GpuRuntime& runtime);
  /// Null if the stream has to borrow.
  std::uint64_t* permanent_counter(GpuRuntime& runtime, std::uint64_t stream);
  Borrowed& borrow(GpuRuntime& runtime, std::uint64_t stream);

  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::uint64_t*> permanent_;
  std::list<Borrowed> borrowed_;
};

}  // namespace berth::detail
