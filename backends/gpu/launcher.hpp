// Plans and launches compiled kernels over any vendor's runtime table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <berth/backends/gpu/combining.hpp>
#include <berth/backends/gpu/index_fault.hpp>
#include <berth/backends/gpu/runtime.hpp>
#include <berth/backends/gpu/variants.hpp>
#include <berth/backends/patterns/reduce/target.hpp>
#include <berth/core/plan.hpp>
#include <berth/core/planner/user_kernel.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth {

/// What a probe counted on a GPU.
struct MeasuredOccupancy {
  int resident_blocks = 0;  ///< The most that any multiprocessor held at once.
  double percent = 0;
  LaunchPlan plan{};  ///< The launch that was probed.
};

namespace detail {

class FaultTable;
class WorkspacePool;
struct WorkDistribution;

/// Safe to use from several threads. It keeps no setting per kernel: all that a hint changes is
/// passed with the launch.
class GpuLauncher {
 public:
  /// `shared_faults` has the devices' tables that other launchers use too; the rest are its own.
  GpuLauncher(std::string_view vendor, GpuRuntime& runtime,
              std::span<FaultTable> shared_faults = {});
  GpuLauncher(GpuLauncher const&) = delete;
  GpuLauncher& operator=(GpuLauncher const&) = delete;
  ~GpuLauncher();

  [[nodiscard]] int device_count() const { return static_cast<int>(devices_.size()); }

  // These three throw Error if there is no such device.
  [[nodiscard]] Queue default_queue() const;
  [[nodiscard]] Queue queue_of(Stream stream) const;
  [[nodiscard]] Queue queue_on(int device, Stream stream) const;

  [[nodiscard]] DeviceFacts const& facts(int device) const;

  /// Asks the driver only on a kernel's first use on a device, and allocates only then and on
  /// a thread's first call.
  [[nodiscard]] LaunchPlan plan(int device, Kernel const& kernel, LaunchRequest const& request);

  void launch(Queue queue, Kernel const& kernel, LaunchPlan const& plan, void const* functor,
              void const* domain);

  /// The same for a reduction or a scan. `combining` and `targets` lie within `domain`. It waits
  /// if a target is in host memory.
  void launch(Queue queue, Kernel const& kernel, LaunchPlan const& plan, void const* functor,
              void const* domain, Combining& combining, std::span<Target> targets);

  /// Launches the kernel as planned, but to count its resident blocks and run no item.
  MeasuredOccupancy probe(Queue queue, Kernel const& kernel, LaunchPlan const& plan,
                          void const* functor, void const* domain);

  // A user's own kernel takes these three steps. The driver is asked about a `__global__` function
  // once in each thread, and about a handle every time.
  [[nodiscard]] UserKernelInfo look_up(int device, UserKernel kernel) const;
  [[nodiscard]] LaunchPlan plan(int device, KernelFacts const& kernel, LaunchRequest const& request,
                                KernelShapes const& shapes) const;
  void launch(Queue queue, UserKernel kernel, LaunchPlan const& plan,
              KernelArguments arguments) const;

  void fence(Queue queue) const;
  [[nodiscard]] void* allocate(Queue queue, std::size_t bytes) const;
  [[nodiscard]] void* allocate_pinned(Queue queue, std::size_t bytes) const;
  void deallocate(Queue queue, void* memory, bool pinned = false) const noexcept;
  void zero(Queue queue, void* memory, std::size_t bytes) const;
  /// Complete when it returns.
  void copy(Queue queue, void* to, void const* from, std::size_t bytes) const;

  /// Calls `use` with the runtime table, while `device` is current.
  void with_runtime(int device, FunctionRef<void(GpuRuntime&)> use) const;

  [[nodiscard]] WorkspacePool& workspaces(int device) const;

  /// For the launch `label`. Its error calls the index `noun`.
  [[nodiscard]] IndexAlarm alarm(Queue queue, std::string_view label, std::string_view noun) const;

 private:
  struct Device;

  /// Waits for the stream, and throws Error if its work failed. The device must be current.
  void synchronize(Queue queue) const;

  template <class Function>
  void on_device(int device, Function const& function) const;

  /// Starts the planned kernel, with the scratch memory of level 1 that its teams need.
  void enqueue(Queue queue, Kernel const& kernel, LaunchPlan const& plan, void const* functor,
               void const* domain, WorkDistribution& distribution);

  KernelFacts kernel_facts(int device, void const* kernel);
  LaunchPlan plan_variant(int device, void const* variant, LaunchRequest const& request,
                          bool has_item_loop);

  std::string_view vendor_;
  GpuRuntime& runtime_;
  std::uint64_t serial_;  ///< Tells launchers apart in the threads' plan caches.
  std::string why_none_;
  std::vector<std::unique_ptr<Device>> devices_;
};

}  // namespace detail
}  // namespace berth
