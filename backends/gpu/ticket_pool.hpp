// The counters of dynamic schedules on one device.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include <berth/backends/gpu/runtime.hpp>

namespace berth::detail {

/// Launches that can overlap must not share a counter. Those on one stream cannot overlap, so a
/// stream has one. A captured launch can be replayed on any stream, so it has its own, for as long
/// as its graph lives. Kernels leave their counter at zero, so none is ever cleared.
class TicketPool {
 public:
  /// The pool's device must be current.
  std::uint64_t* counter_for(GpuRuntime& runtime, Stream stream);

 private:
  /// Shared with the graphs, which may outlive the pool.
  struct Spares {
    std::mutex mutex;
    std::vector<std::uint64_t*> counters;
  };

  std::uint64_t* take_spare(GpuRuntime& runtime);

  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::uint64_t*> by_stream_;
};

}  // namespace berth::detail
