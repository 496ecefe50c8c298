// Times launches on GPUs by pairs of events, which it reads when they are done and never waits for.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <berth/backends/launch/place.hpp>
#include <berth/tools/profile/profile.hpp>

namespace berth::detail::profile {

/// A launch whose time is not yet known.
struct GpuTicket {
  Row* row = nullptr;
  int weight = 0;  ///< The calls that it stands for. 0 if it is not to be timed.
  bool traced = false;
  std::uint64_t stream = 0;
  Nanoseconds queued = 0;
  Event start = nullptr;
  Event stop = nullptr;
};

/// Safe to use from several threads. Where the runtime fails, a launch stays untimed: the program
/// meets the error in its own calls.
class GpuTimes {
 public:
  /// Is given a launch, when it began by the host's clock, and how long it took.
  using Deliver = std::function<void(GpuTicket const&, Nanoseconds start, Nanoseconds duration)>;

  explicit GpuTimes(Deliver deliver) : deliver_(std::move(deliver)) {}
  GpuTimes(GpuTimes const&) = delete;
  GpuTimes& operator=(GpuTimes const&) = delete;
  ~GpuTimes();

  /// Before the work is queued. Returns false if the stream is being captured into a graph.
  bool start(Place const& place, GpuTicket& ticket);
  /// After it. Without `counts`, the launch failed. It also delivers earlier launches.
  void stop(Place const& place, GpuTicket const& ticket, bool counts);

  /// Delivers what ends within `patience`, and times nothing from then on.
  void finish(Nanoseconds patience);

 private:
  using DeviceKey = std::pair<GpuLauncher*, int>;
  using StreamKey = std::pair<DeviceKey, std::uint64_t>;

  struct Device {
    std::vector<Event> spare;
    /// That of the default stream, which changes when a reset destroys all events.
    std::optional<std::uint64_t> identity;
  };

  struct Timeline {
    std::deque<GpuTicket> pending;
    Event last = nullptr;  ///< The end of the last traced launch.
    Nanoseconds last_end = 0;
  };

  void lend_events(DeviceKey const& key, GpuRuntime& runtime, GpuTicket& ticket);
  void give_back(DeviceKey const& key, Event event);
  void collect(StreamKey const& key, Timeline& timeline);
  bool collect_first(GpuRuntime& runtime, DeviceKey const& key, Timeline& timeline);
  void visit_another(StreamKey const& own);
  void forget_reset_devices();

  Deliver deliver_;
  std::mutex mutex_;
  std::map<DeviceKey, Device> devices_;
  std::map<StreamKey, Timeline> timelines_;
  StreamKey visited_{};
  std::size_t events_ = 0;
  bool finished_ = false;
};

}  // namespace berth::detail::profile
