// The part of GpuLauncher that is for users' own kernels.

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/core/support/hash.hpp>
#include <berth/core/support/intern.hpp>
#include <berth/core/support/thread_cache.hpp>

namespace berth::detail {
namespace {

struct KnownUserKernel {
  void const* function;
  std::uint64_t launcher;
  int device;
  std::string_view symbol;  ///< Of a handle.
  UserKernelInfo info;
};

struct KnownResidency {
  std::uint64_t launcher;
  int device;
  KernelFacts kernel;
  BlockRequest block;
  Residency residency;
};

}  // namespace

UserKernelInfo GpuLauncher::look_up(int device, UserKernel kernel) const {
  KernelFacts needs;
  std::string_view symbol;
  auto const ask = [&](GpuRuntime& runtime) {
    needs = runtime.read_kernel(kernel, facts(device));
    symbol = runtime.symbol_of(kernel);
  };
  if (kernel.function == nullptr) fail("the kernel is a null pointer");
  if (kernel.is_handle) with_runtime(device, ask);
  return ThreadCache<KnownUserKernel>::with_entry(
      [&] { return mixed_hash(reinterpret_cast<std::uintptr_t>(kernel.function), device); },
      [&](KnownUserKernel const& known) {
        return known.function == kernel.function && known.launcher == serial_ &&
               known.device == device &&
               (!kernel.is_handle || (known.symbol == symbol && known.info.facts == needs));
      },
      [&] {
        if (!kernel.is_handle) with_runtime(device, ask);
        KernelType& type = kernel.is_handle ? type_of_loaded_kernel(symbol, needs)
                                            : type_of_global_function(symbol, kernel.function);
        return KnownUserKernel{kernel.function, serial_, device, intern(symbol), {needs, &type}};
      },
      [](KnownUserKernel const& known) { return known.info; });
}

LaunchPlan GpuLauncher::plan(int device, KernelFacts const& kernel, LaunchRequest const& request,
                             KernelShapes const& shapes) const {
  DeviceFacts const& limits = facts(device);
  return plan_user_kernel(limits, kernel, request, shapes, [&](BlockRequest const& block) {
    return ThreadCache<KnownResidency>::with_entry(
        [&] {
          return mixed_hash(device, kernel.registers, kernel.static_shared, block.threads,
                            block.shared_bytes, block.occupancy_percent.value_or(-1));
        },
        [&](KnownResidency const& known) {
          return known.launcher == serial_ && known.device == device && known.kernel == kernel &&
                 known.block == block;
        },
        [&] {
          return KnownResidency{serial_, device, kernel, block,
                                choose_user_residency(limits, kernel, block)};
        },
        [](KnownResidency const& known) { return known.residency; });
  });
}

void GpuLauncher::launch(Queue queue, UserKernel kernel, LaunchPlan const& plan,
                         KernelArguments arguments) const {
  if (plan.grid_size == 0) return;
  LaunchConfig const config{plan.grid, plan.block, static_cast<std::size_t>(plan.dynamic_shared),
                            plan.carveout_percent};
  try {
    with_runtime(queue.device, [&](GpuRuntime& runtime) {
      QueuedKernel const queued;
      runtime.launch_user_kernel(kernel, config, arguments, queue.stream);
    });
  } catch (Error const& error) {
    fail_in_launch(plan.name(), error);
  }
}

}  // namespace berth::detail
