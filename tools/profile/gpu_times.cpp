#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include <berth/core/error.hpp>
#include <berth/tools/profile/gpu_times.hpp>

namespace berth::detail::profile {
namespace {

constexpr std::size_t most_events = 16'384;
constexpr std::size_t most_idle_timelines = 64;

/// Returns whether the runtime did all that `use` asked of it.
bool try_on(std::pair<GpuLauncher*, int> const& device, FunctionRef<void(GpuRuntime&)> use) {
  try {
    device.first->with_runtime(device.second, use);
    return true;
  } catch (Error const&) {
    return false;
  }
}

Nanoseconds in_nanoseconds(double seconds) {
  return std::llround(1e9 * seconds);
}

}  // namespace

GpuTimes::~GpuTimes() {
  auto const destroy = [](DeviceKey const& device, Event event) {
    if (event == nullptr) return;
    try_on(device, [&](GpuRuntime& runtime) { runtime.destroy_event(event); });
  };
  for (auto const& [key, timeline] : timelines_) {
    destroy(key.first, timeline.last);
    for (GpuTicket const& ticket : timeline.pending) {
      destroy(key.first, ticket.start);
      destroy(key.first, ticket.stop);
    }
  }
  for (auto const& [key, device] : devices_) {
    for (Event event : device.spare) destroy(key, event);
  }
}

bool GpuTimes::start(Place const& place, GpuTicket& ticket) {
  DeviceKey const key{place.launcher, place.queue.device};
  bool captured = false;
  bool const worked = try_on(key, [&](GpuRuntime& runtime) {
    auto const stream = runtime.identify(place.queue.stream);
    captured = !stream;
    if (!stream || ticket.weight == 0) return;
    ticket.stream = *stream;
    lend_events(key, runtime, ticket);
    ticket.queued = now();
    // Not under the lock, since it blocks while the stream's queue is full.
    if (ticket.start != nullptr) runtime.record(ticket.start, place.queue.stream);
  });
  if (!worked) {
    std::scoped_lock const lock(mutex_);
    give_back(key, std::exchange(ticket.start, nullptr));
    give_back(key, std::exchange(ticket.stop, nullptr));
  }
  return !captured;
}

void GpuTimes::lend_events(DeviceKey const& key, GpuRuntime& runtime, GpuTicket& ticket) {
  std::scoped_lock const lock(mutex_);
  if (finished_) return;
  Device& device = devices_[key];
  if (!device.identity) try_on(key, [&](GpuRuntime& own) { device.identity = own.identify({}); });
  if (device.spare.size() < 2 && events_ >= most_events) visit_another({});
  for (; device.spare.size() < 2; ++events_) {
    if (events_ >= most_events) return;
    device.spare.push_back(runtime.create_event());
  }
  for (Event* const event : {&ticket.start, &ticket.stop}) {
    *event = device.spare.back();
    device.spare.pop_back();
  }
}

void GpuTimes::give_back(DeviceKey const& key, Event event) {
  if (event != nullptr) devices_[key].spare.push_back(event);
}

void GpuTimes::stop(Place const& place, GpuTicket const& ticket, bool counts) {
  if (ticket.start == nullptr) return;
  StreamKey const key{{place.launcher, place.queue.device}, ticket.stream};
  counts = counts && try_on(key.first, [&](GpuRuntime& runtime) {
             runtime.record(ticket.stop, place.queue.stream);
           });
  std::scoped_lock const lock(mutex_);
  if (!counts || finished_) {
    give_back(key.first, ticket.start);
    give_back(key.first, ticket.stop);
    return;
  }
  Timeline& timeline = timelines_[key];
  collect(key, timeline);
  timeline.pending.push_back(ticket);
  // Faster than a program can make new streams.
  for (int left = timelines_.size() > most_idle_timelines ? 3 : 1; left > 0; --left) {
    visit_another(key);
  }
}

void GpuTimes::collect(StreamKey const& key, Timeline& timeline) {
  if (timeline.pending.empty()) return;
  bool const worked = try_on(key.first, [&](GpuRuntime& runtime) {
    while (!timeline.pending.empty() && collect_first(runtime, key.first, timeline)) {
    }
  });
  // After a fault they never end, and their events are of no more use.
  if (!worked) timeline = Timeline{};
}

bool GpuTimes::collect_first(GpuRuntime& runtime, DeviceKey const& key, Timeline& timeline) {
  GpuTicket const ticket = timeline.pending.front();
  auto const seconds = runtime.seconds_between(ticket.start, ticket.stop);
  if (!seconds) return false;
  Nanoseconds const duration = in_nanoseconds(*seconds);
  Nanoseconds start = ticket.queued;
  Event done = ticket.stop;
  if (ticket.traced) {
    // Events tell only differences. A kernel began after it was queued, and has ended by now.
    if (timeline.last != nullptr) {
      auto const gap = runtime.seconds_between(timeline.last, ticket.start);
      start = std::max(start, timeline.last_end + in_nanoseconds(gap.value_or(0)));
    }
    start = std::max({std::min(start, now() - duration), ticket.queued, timeline.last_end});
    timeline.last_end = start + duration;
    std::swap(done, timeline.last);
  }
  timeline.pending.pop_front();
  give_back(key, ticket.start);
  give_back(key, done);
  deliver_(ticket, start, duration);
  return true;
}

/// Takes the streams in turn, so that one which gets no more launches still returns its events.
void GpuTimes::visit_another(StreamKey const& own) {
  auto next = timelines_.upper_bound(visited_);
  if (next == timelines_.end()) next = timelines_.begin();
  if (next == timelines_.end()) return;
  visited_ = next->first;
  if (visited_ == own) return;
  collect(visited_, next->second);
  if (next->second.pending.empty() && timelines_.size() > most_idle_timelines) {
    give_back(visited_.first, next->second.last);
    timelines_.erase(next);
  }
}

void GpuTimes::forget_reset_devices() {
  for (auto& entry : devices_) {
    Device& device = entry.second;
    std::optional<std::uint64_t> identity;
    try_on(entry.first, [&](GpuRuntime& runtime) { identity = runtime.identify({}); });
    if (!device.identity || identity == device.identity) continue;
    device = Device{};
    std::erase_if(timelines_, [&](auto const& each) { return each.first.first == entry.first; });
  }
}

void GpuTimes::finish(Nanoseconds patience) {
  std::scoped_lock const lock(mutex_);
  if (std::exchange(finished_, true)) return;
  forget_reset_devices();
  Nanoseconds const deadline = now() + patience;
  for (auto& [key, timeline] : timelines_) {
    for (collect(key, timeline); !timeline.pending.empty() && now() < deadline;
         collect(key, timeline)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

}  // namespace berth::detail::profile
