#include <algorithm>
#include <cstddef>

#include <berth/backends/gpu/ticket_pool.hpp>

namespace berth::detail {

void TicketPool::with_counter(GpuRuntime& runtime, Stream stream, Launch launch) {
  auto const id = runtime.identify(stream);
  if (!id) {
    auto* const counter = take_spare(runtime);
    runtime.on_graph_destroyed(stream, [spares = spares_, counter] {
      std::scoped_lock const lock(spares->mutex);
      spares->counters.push_back(counter);
    });
    launch(counter);
    return;
  }
  if (auto* const counter = permanent_counter(runtime, *id)) {
    launch(counter);
    return;
  }

  Borrowed& borrowed = borrow(runtime, *id);
  auto const give_back = [&] {
    runtime.record(borrowed.last_use, stream);
    std::scoped_lock const lock(mutex_);
    borrowed.launching = false;
  };
  try {
    launch(borrowed.counter);
  } catch (...) {
    give_back();
    throw;
  }
  give_back();
}

std::uint64_t* TicketPool::permanent_counter(GpuRuntime& runtime, std::uint64_t stream) {
  std::scoped_lock const lock(mutex_);
  if (auto const found = permanent_.find(stream); found != permanent_.end()) return found->second;
  if (permanent_.size() >= permanent_streams) return nullptr;
  return permanent_.emplace(stream, take_spare(runtime)).first->second;
}

TicketPool::Borrowed& TicketPool::borrow(GpuRuntime& runtime, std::uint64_t stream) {
  std::scoped_lock const lock(mutex_);
  auto found = std::ranges::find_if(
      borrowed_, [&](Borrowed const& each) { return !each.launching && each.stream == stream; });
  if (found == borrowed_.end()) {
    found = std::ranges::find_if(borrowed_, [&](Borrowed const& each) {
      return !each.launching && runtime.seconds_between(each.last_use, each.last_use);
    });
  }
  if (found == borrowed_.end()) {
    found = borrowed_.insert(found, {take_spare(runtime), runtime.create_event(), stream, true});
  }
  found->stream = stream;
  found->launching = true;
  return *found;
}

std::uint64_t* TicketPool::take_spare(GpuRuntime& runtime) {
  constexpr std::size_t batch = 256;
  constexpr std::size_t spacing = 128 / sizeof(std::uint64_t);  // A cache line each.

  std::unique_lock lock(spares_->mutex);
  if (spares_->counters.empty()) {
    // While it allocates, the driver may destroy a graph, whose callback takes this lock.
    lock.unlock();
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
