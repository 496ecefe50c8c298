#include <cstddef>

#include <berth/backends/gpu/ticket_pool.hpp>

namespace berth::detail {

std::uint64_t* TicketPool::counter_for(GpuRuntime& runtime, Stream stream) {
  if (auto const id = runtime.identify(stream)) {
    std::scoped_lock const lock(mutex_);
    auto*& counter = by_stream_[*id];
    if (counter == nullptr) counter = take_spare(runtime);
    return counter;
  }
  auto* const counter = take_spare(runtime);
  runtime.on_graph_destroyed(stream, [spares = spares_, counter] {
    std::scoped_lock const lock(spares->mutex);
    spares->counters.push_back(counter);
  });
  return counter;
}

std::uint64_t* TicketPool::take_spare(GpuRuntime& runtime) {
  constexpr std::size_t batch = 256;
  constexpr std::size_t spacing = 128 / sizeof(std::uint64_t);  // A cache line each.

  std::unique_lock lock(spares_->mutex);
  if (spares_->counters.empty()) {
    lock.unlock();  // The driver may run a graph's release, which locks, while it allocates.
    auto* const memory = static_cast<std::uint64_t*>(
        runtime.allocate_zeroed_now(batch * spacing * sizeof(std::uint64_t)));
    lock.lock();
    for (std::size_t i = 0; i < batch; ++i) spares_->counters.push_back(memory + i * spacing);
  }
  auto* const counter = spares_->counters.back();
  spares_->counters.pop_back();
  return counter;
}

}  // namespace berth::detail
