// The runtime table: all that the GPU back end needs from a vendor's host API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <berth/backends/gpu/user_kernel.hpp>
#include <berth/core/device/facts.hpp>
#include <berth/core/device/place.hpp>
#include <berth/core/device/residency.hpp>
#include <berth/core/kernel_shape.hpp>

namespace berth::detail {

/// A vendor's handle of a point in a stream.
using Event = void*;

/// The devices that a runtime sees.
struct DeviceCensus {
  int count = 0;
  std::string why_none;
};

/// The shape of one kernel launch.
struct LaunchConfig {
  Dim3 grid{};
  Dim3 block{};
  std::size_t dynamic_shared = 0;  ///< Bytes per block.
  int carveout_percent = default_carveout;
  /// Whether it may start before the stream's previous kernel has ended. The kernel must wait.
  bool overlap = false;
};

/// Every function acts on the calling thread's current device, and throws Error if it fails. If it
/// succeeds, an error that the user's own call left pending stays so.
class GpuRuntime {
 public:
  GpuRuntime() = default;
  GpuRuntime(GpuRuntime const&) = delete;
  GpuRuntime& operator=(GpuRuntime const&) = delete;
  virtual ~GpuRuntime() = default;

  /// A missing driver is no error: it means no device.
  virtual DeviceCensus count_devices() = 0;
  virtual DeviceFacts device_facts(int device) = 0;
  virtual int current_device() = 0;
  virtual void set_device(int device) = 0;
  virtual int device_of(Stream stream) = 0;

  /// Lets the kernel use all of a block's shared memory from now on, and returns its facts.
  virtual KernelFacts prepare_kernel(void const* kernel, DeviceFacts const& device) = 0;

  /// The carveout holds for this launch alone.
  virtual void launch(void const* kernel, LaunchConfig const& config, void** arguments,
                      Stream stream) = 0;
  virtual void synchronize(Stream stream) = 0;

  // For a user's own kernel. These three leave its attributes as they were.
  virtual KernelFacts read_kernel(UserKernel kernel, DeviceFacts const& device) = 0;
  /// The text lasts while the kernel stays loaded.
  virtual std::string_view symbol_of(UserKernel kernel) = 0;
  virtual void launch_user_kernel(UserKernel kernel, LaunchConfig const& config,
                                  KernelArguments arguments, Stream stream) = 0;

  /// A number that no other stream ever has; none while the stream is being captured.
  virtual std::optional<std::uint64_t> identify(Stream stream) = 0;
  /// Calls `release`, on any thread, once the graph being captured and all made from it are gone.
  virtual void on_graph_destroyed(Stream stream, std::function<void()> release) = 0;

  virtual void* allocate(std::size_t bytes) = 0;
  /// Unlike `allocate` and `zero`, allowed during a capture, and complete when it returns.
  virtual void* allocate_zeroed_now(std::size_t bytes) = 0;
  /// Host memory that kernels write at the same address.
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void deallocate_pinned(void* memory) = 0;
  /// None for host memory.
  virtual std::optional<int> device_holding(void const* address) = 0;
  /// Whether kernels can use memory at `address`, as far as the runtime knows.
  virtual bool reaches(void const* address) = 0;
  /// Waits for the kernels that may use the memory. Allowed while another stream is being captured.
  virtual void deallocate(void* memory) = 0;
  virtual void zero(void* memory, std::size_t bytes, Stream stream) = 0;
  /// Between any two memories, in stream order.
  virtual void copy(void* to, void const* from, std::size_t bytes, Stream stream) = 0;

  // For timing. These are allowed while another stream is being captured.
  virtual Event create_event() = 0;
  virtual void destroy_event(Event event) = 0;
  virtual void record(Event event, Stream stream) = 0;
  /// None if the stream has not yet reached `stop`. It does not wait.
  virtual std::optional<double> seconds_between(Event start, Event stop) = 0;
  /// The size of the last-level cache.
  virtual std::size_t cache_bytes() = 0;
  /// The driver's version, as text.
  virtual std::string driver() = 0;
};

}  // namespace berth::detail
