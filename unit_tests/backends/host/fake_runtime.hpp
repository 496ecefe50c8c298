// A runtime table that poses as two devices, and runs no kernel.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include <berth/backends/gpu/runtime.hpp>
#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/core/device/known_devices.hpp>

namespace berth::test {

using namespace detail;

inline constexpr std::array fake_devices{known_device("h200"), known_device("l40s")};

/// A fake kernel is its facts on each device, and a fake stream is its number; 0 is capturing.
using FakeKernel = std::array<KernelFacts, 2>;

inline constexpr FakeKernel light{{{.registers = 32}, {.registers = 40}}};

class FakeRuntime final : public GpuRuntime {
 public:
  struct Launch {
    int device;
    LaunchConfig config;
    std::uint64_t* tickets;
    Level1Memory level1;
  };

  static inline thread_local int current = 0;
  int devices = 2;
  std::array<DeviceFacts, 2> posed = fake_devices;
  bool fail_launches = false;
  std::atomic<int> queries = 0;
  std::vector<Launch> launches;
  std::vector<std::function<void()>> graphs;
  std::map<void const*, int> homes;  ///< The addresses that count as device memory.
  std::size_t bytes_left = std::size_t{1} << 30;
  std::function<void()> on_synchronize = [] { unexpected(); };
  std::string symbol = "fake";  ///< Of every user's kernel.
  std::string driver_version = "1.0";
  double queued_seconds = 0;  ///< When the work so far will end. An event records this.
  double done_seconds = 0;    ///< How far the device has come.
  int events_recorded = 0;
  std::uint64_t default_stream = 1000;  ///< Its number, which a reset of the device would change.

  DeviceCensus count_devices() override { return {devices, "the fake has none"}; }
  int current_device() override { return current; }
  void set_device(int device) override { current = device; }
  int device_of(Stream /*stream*/) override { return 1; }

  DeviceFacts device_facts(int device) override {
    ++queries;
    return posed.at(static_cast<std::size_t>(device));
  }

  KernelFacts prepare_kernel(void const* kernel, DeviceFacts const& /*device*/) override {
    ++queries;
    return static_cast<FakeKernel const*>(kernel)->at(static_cast<std::size_t>(current));
  }

  void launch(void const* /*kernel*/, LaunchConfig const& config, void** arguments,
              Stream /*stream*/) override {
    if (fail_launches) throw Error("the fake failed");
    std::scoped_lock const lock(mutex_);
    auto const& work = *static_cast<WorkDistribution*>(arguments[2]);
    launches.push_back({current, config, work.tickets, work.level1});
  }

  KernelFacts read_kernel(UserKernel kernel, DeviceFacts const& device) override {
    return prepare_kernel(kernel.function, device);
  }

  std::string_view symbol_of(UserKernel /*kernel*/) override { return symbol; }

  void launch_user_kernel(UserKernel /*kernel*/, LaunchConfig const& config,
                          KernelArguments /*arguments*/, Stream /*stream*/) override {
    if (fail_launches) throw Error("the fake failed");
    launches.push_back({current, config, nullptr, {}});
  }

  std::optional<std::uint64_t> identify(Stream stream) override {
    if (stream == nullptr) return default_stream;
    auto const number = *static_cast<std::uint64_t*>(stream);
    return number == 0 ? std::nullopt : std::optional(number);
  }

  void on_graph_destroyed(Stream /*stream*/, std::function<void()> release) override {
    graphs.push_back(std::move(release));
  }

  std::optional<int> device_holding(void const* address) override {
    return homes.contains(address) ? std::optional(homes.at(address)) : std::nullopt;
  }

  bool reaches(void const* /*address*/) override { return true; }

  void* allocate_zeroed_now(std::size_t bytes) override {
    if (bytes > bytes_left) throw Error("the fake is out of memory");
    bytes_left -= bytes;
    return allocate_pinned(bytes);
  }

  void* allocate_pinned(std::size_t bytes) override {
    ++queries;
    std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t));
    void* const memory = words.data();
    memory_.emplace(memory, std::move(words));
    return memory;
  }

  void deallocate_pinned(void* memory) override { memory_.erase(memory); }

  void* allocate(std::size_t bytes) override { return allocate_zeroed_now(bytes); }

  void deallocate(void* memory) override {
    bytes_left += memory_.at(memory).size() * sizeof(std::uint64_t);
    memory_.erase(memory);
  }

  void synchronize(Stream /*stream*/) override { on_synchronize(); }
  void zero(void* /*memory*/, std::size_t /*bytes*/, Stream /*stream*/) override { unexpected(); }
  void copy(void* /*to*/, void const* /*from*/, std::size_t /*bytes*/, Stream /*stream*/) override {
    unexpected();
  }

  Event create_event() override { return &events_.emplace_back(); }
  void destroy_event(Event /*event*/) override {}

  void record(Event event, Stream stream) override {
    if (!identify(stream)) throw Error("an event was recorded during a capture");
    ++events_recorded;
    *static_cast<double*>(event) = queued_seconds;
  }

  std::optional<double> seconds_between(Event start, Event stop) override {
    if (*static_cast<double*>(stop) > std::atomic_ref(done_seconds).load()) return std::nullopt;
    return *static_cast<double*>(stop) - *static_cast<double*>(start);
  }

  [[nodiscard]] std::size_t events_created() const { return events_.size(); }

  /// Of device and pinned memory together.
  [[nodiscard]] std::size_t bytes_held() const {
    std::size_t words = 0;
    for (auto const& each : memory_) words += each.second.size();
    return words * sizeof(std::uint64_t);
  }

  std::size_t cache_bytes() override { return 1024; }
  std::string driver() override { return driver_version; }

 private:
  [[noreturn]] static void unexpected() { throw Error("a launch must not wait or copy"); }

  std::mutex mutex_;
  std::deque<double> events_;
  std::map<void*, std::vector<std::uint64_t>> memory_;
};

}  // namespace berth::test
