// The runtime table for HIP.

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include <berth/backends/gpu/process_state.hpp>
#include <berth/config.hpp>

#define BERTH_DETAIL_API(Name) hip##Name
#define BERTH_DETAIL_API_HAS_USER_OBJECTS (!BERTH_HIP_ON_NVIDIA && HIP_VERSION_MAJOR >= 6)

#include <berth/backends/gpu/common_runtime.hpp>
#include <berth/backends/hip/hip.hpp>
#include <berth/backends/hip/scalar_registers.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/support/intern.hpp>

#if BERTH_HIP_ON_NVIDIA
#include <berth/backends/cuda/cuda.hpp>
#endif

namespace berth {
namespace detail::hip_api {
namespace {

struct Platform {
  static constexpr Result unloading = hipErrorDeinitialized;

  static Result exchange_capture_mode(hipStreamCaptureMode* mode) {
#if BERTH_HIP_ON_NVIDIA
    return hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode));
#else
    return hipThreadExchangeStreamCaptureMode(mode);
#endif
  }

  /// Coherent, since the host reads it while the kernel runs.
  static Result allocate_mapped(void** memory, std::size_t bytes) {
    return hipHostMalloc(memory, bytes, hipHostMallocMapped | hipHostMallocCoherent);
  }

  static Result free_mapped(void* memory) { return hipHostFree(memory); }
};

/// What is the same on both of HIP's platforms.
class HipRuntime : public CommonRuntime<Platform> {
 public:
  DeviceCensus count_devices() override {
    int count = 0;
    hipError_t const result = hipGetDeviceCount(&count);
    if (result == hipSuccess) return {count, "none is visible"};
    forget_error();
    if (result == hipErrorNoDevice) return {0, "none is visible"};
    return {0, "its driver is missing or too old, or this user may not open it (" +
                   std::string(hipGetErrorName(result)) + ")"};
  }

  void launch(void const* kernel, LaunchConfig const& config, void** arguments,
              Stream stream) override {
    BERTH_DETAIL_CALL(LaunchKernel, kernel, as_dim3(config.grid), as_dim3(config.block), arguments,
                      config.dynamic_shared, native(stream));
  }

  std::size_t cache_bytes() override {
    return static_cast<std::size_t>(ask_device(hipDeviceAttributeL2CacheSize));
  }
};

#if BERTH_HIP_ON_NVIDIA

/// HIP knows nothing of carveouts or overlap, and has no call for the rest on this platform.
class PlatformRuntime final : public HipRuntime {
 public:
  void launch(void const* kernel, LaunchConfig const& config, void** arguments,
              Stream stream) override {
    if (config.carveout_percent == default_carveout && !carveout_on_kernel_ && !config.overlap) {
      HipRuntime::launch(kernel, config, arguments, stream);
    } else {
      cuda_.launch(kernel, config, arguments, stream);
    }
  }

  DeviceFacts device_facts(int device) override { return cuda_.device_facts(device); }
  int device_of(Stream stream) override { return cuda_.device_of(stream); }
  KernelFacts prepare_kernel(void const* kernel, DeviceFacts const& device) override {
    return cuda_.prepare_kernel(kernel, device);
  }
  KernelFacts read_kernel(UserKernel kernel, DeviceFacts const& device) override {
    return cuda_.read_kernel(kernel, device);
  }
  std::string_view symbol_of(UserKernel kernel) override { return cuda_.symbol_of(kernel); }
  void launch_user_kernel(UserKernel kernel, LaunchConfig const& config, KernelArguments arguments,
                          Stream stream) override {
    cuda_.launch_user_kernel(kernel, config, arguments, stream);
  }
  std::optional<std::uint64_t> identify(Stream stream) override { return cuda_.identify(stream); }
  void on_graph_destroyed(Stream stream, std::function<void()> release) override {
    cuda_.on_graph_destroyed(stream, std::move(release));
  }
  std::optional<int> device_holding(void const* address) override {
    return cuda_.device_holding(address);
  }
  bool reaches(void const* address) override { return cuda_.reaches(address); }
  std::string driver() override { return "HIP on " + cuda_.driver(); }

 private:
  GpuRuntime& cuda_ = cuda_runtime();
  bool carveout_on_kernel_ = cuda_sets_carveout_on_kernel();
};

#else

/// None for memory that HIP does not know.
std::optional<hipPointerAttribute_t> look_up(void const* address) {
  hipPointerAttribute_t given{};
  hipError_t const result = hipPointerGetAttributes(&given, address);
  if (result == hipErrorInvalidValue) {  // HIP 5's way of saying so.
    forget_error();
    return std::nullopt;
  }
  check(result, "hipPointerGetAttributes");
#if HIP_VERSION_MAJOR >= 6
  if (given.type == hipMemoryTypeUnregistered) return std::nullopt;
#endif
  return given;
}

hipFunction_t handle_of(UserKernel kernel) {
  return static_cast<hipFunction_t>(const_cast<void*>(kernel.function));
}

hipMemoryType type_of(hipPointerAttribute_t const& memory) {
#if HIP_VERSION_MAJOR >= 6
  return memory.type;
#else
  return memory.memoryType;
#endif
}

class PlatformRuntime final : public HipRuntime {
 public:
  DeviceFacts device_facts(int device) override {
    hipDeviceProp_t given{};
    check(hipGetDeviceProperties(&given, device), "hipGetDeviceProperties");
    return with_amd_architecture(
        {.name = intern(given.name),
         .multiprocessors = given.multiProcessorCount,
         .warp_size = given.warpSize,
         .max_block_size = given.maxThreadsPerBlock,
         .max_grid_size = given.maxGridSize[0],
         .max_shared_per_block = static_cast<int>(given.sharedMemPerBlock)},
        given.gcnArchName);
  }

  int device_of(Stream stream) override {
    if (stream == nullptr || stream == hipStreamPerThread) return current_device();
    int const device = hipGetStreamDeviceId(native(stream));
    if (device < 0) fail("hipGetStreamDeviceId failed: the stream is not valid");
    return device;
  }

  KernelFacts prepare_kernel(void const* kernel, DeviceFacts const& device) override {
    hipFuncAttributes given{};
    check(hipFuncGetAttributes(&given, kernel), "loading the kernel for ", device.name);
    int blocks = 0;
    BERTH_DETAIL_CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &blocks, kernel, device.warp_size,
                      0);
    return with_scalar_registers(device,
                                 {.registers = given.numRegs,
                                  .static_shared = static_cast<int>(given.sharedSizeBytes),
                                  .max_block_size = given.maxThreadsPerBlock,
                                  .local_memory = static_cast<int>(given.localSizeBytes)},
                                 blocks);
  }

  KernelFacts read_kernel(UserKernel kernel, DeviceFacts const& device) override {
    if (!kernel.is_handle) return prepare_kernel(kernel.function, device);
    auto const get = [&](hipFunction_attribute attribute) {
      int value = 0;
      BERTH_DETAIL_CALL(FuncGetAttribute, &value, attribute, handle_of(kernel));
      return value;
    };
    int blocks = 0;
    BERTH_DETAIL_CALL(ModuleOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, handle_of(kernel),
                      device.warp_size, 0);
    return with_scalar_registers(device,
                                 {.registers = get(HIP_FUNC_ATTRIBUTE_NUM_REGS),
                                  .static_shared = get(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                                  .max_block_size = get(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                                  .local_memory = get(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)},
                                 blocks);
  }

  std::string_view symbol_of(UserKernel kernel) override {
    char const* const symbol = kernel.is_handle ? hipKernelNameRef(handle_of(kernel))
                                                : hipKernelNameRefByPtr(kernel.function, nullptr);
    return symbol != nullptr ? symbol : "kernel";
  }

  void launch_user_kernel(UserKernel kernel, LaunchConfig const& config, KernelArguments arguments,
                          Stream stream) override {
    if (!kernel.is_handle) {
      launch(kernel.function, config, arguments.values, stream);
      return;
    }
    BERTH_DETAIL_CALL(ModuleLaunchKernel, handle_of(kernel), config.grid.x, config.grid.y,
                      config.grid.z, config.block.x, config.block.y, config.block.z,
                      static_cast<unsigned>(config.dynamic_shared), native(stream),
                      arguments.values, nullptr);
  }

  /// A stream's address will do, since destroying a stream waits for its work.
  std::optional<std::uint64_t> identify(Stream stream) override {
    if (capturing(native(stream))) return std::nullopt;
    if (stream != hipStreamPerThread) return reinterpret_cast<std::uintptr_t>(stream);
    static std::atomic<std::uint64_t> threads = 0;
    thread_local std::uint64_t const odd_number = 2 * threads++ + 1;
    return odd_number;
  }

  void on_graph_destroyed([[maybe_unused]] Stream stream, std::function<void()> release) override {
#if BERTH_DETAIL_API_HAS_USER_OBJECTS
    hipStreamCaptureStatus status{};
    hipGraph_t graph = nullptr;
    BERTH_DETAIL_CALL(StreamGetCaptureInfo_v2, native(stream), &status, nullptr, &graph, nullptr,
                      nullptr);
    release_with(graph, std::move(release));
#else
    // HIP 5 does not tell when a graph ends, so what it borrowed stays lent.
    std::scoped_lock const lock(mutex_);
    never_called_.push_back(std::move(release));
#endif
  }

  std::optional<int> device_holding(void const* address) override {
    auto const memory = look_up(address);
    if (memory && memory->isManaged != 0) return current_device();
    if (memory && type_of(*memory) == hipMemoryTypeDevice) return memory->device;
    return std::nullopt;
  }

  bool reaches(void const* address) override {
    return look_up(address) || ask_device(hipDeviceAttributePageableMemoryAccess) != 0;
  }

  std::string driver() override {
    int version = 0;
    BERTH_DETAIL_CALL(RuntimeGetVersion, &version);
    return "HIP " + as_text(version / 10'000'000) + "." + as_text(version / 100'000 % 100) + "." +
           as_text(version % 100'000);
  }

#if !BERTH_DETAIL_API_HAS_USER_OBJECTS
 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> never_called_;
#endif
};

#endif

}  // namespace
}  // namespace detail::hip_api

detail::GpuLauncher& Hip::launcher() {
  constexpr auto vendor = BERTH_HIP_ON_NVIDIA ? GpuVendor::nvidia : GpuVendor::amd;
  // Never destroyed, so that static objects can still launch and free.
  static auto& launcher = *new detail::GpuLauncher("HIP", *new detail::hip_api::PlatformRuntime,
                                                   detail::process_state().faults_of(vendor));
  return launcher;
}

}  // namespace berth
