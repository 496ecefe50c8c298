// The runtime table for CUDA.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <utility>

#include <cuda_runtime_api.h>

#define BERTH_DETAIL_API(Name) cuda##Name
#define BERTH_DETAIL_API_HAS_USER_OBJECTS 1

#include <berth/backends/cuda/cuda.hpp>
#include <berth/backends/cuda/driver.hpp>
#include <berth/backends/cuda/user_kernel.hpp>
#include <berth/backends/gpu/common_runtime.hpp>
#include <berth/backends/gpu/process_state.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/support/intern.hpp>

namespace berth {
namespace detail::cuda_api {
namespace {

struct Platform {
  static constexpr Result unloading = cudaErrorCudartUnloading;

  static Result exchange_capture_mode(cudaStreamCaptureMode* mode) {
    return cudaThreadExchangeStreamCaptureMode(mode);
  }

  static Result allocate_mapped(void** memory, std::size_t bytes) {
    return cudaHostAlloc(memory, bytes, cudaHostAllocMapped);
  }

  static Result free_mapped(void* memory) { return cudaFreeHost(memory); }
};

/// Such as "580.65.06", or nothing. The runtime tells only the CUDA version, which many drivers
/// share, but the driver's library is named after its release.
std::string driver_release() {
  constexpr std::string_view library = "/libcuda.so.";
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (auto const at = line.rfind(library); at != std::string::npos) {
      return line.substr(at + library.size());
    }
  }
  return {};
}

cudaPointerAttributes look_up(void const* address) {
  cudaPointerAttributes given{};
  check(cudaPointerGetAttributes(&given, address), "cudaPointerGetAttributes");
  return given;
}

class CudaRuntime final : public CommonRuntime<Platform> {
 public:
  DeviceCensus count_devices() override {
    int count = 0;
    cudaError_t const result = cudaGetDeviceCount(&count);
    if (result == cudaSuccess) return {count, "none is visible"};
    forget_error();
    if (result == cudaErrorInsufficientDriver) {
      return {0, "no NVIDIA driver is installed, or it is older than the CUDA toolkit"};
    }
    return {0, cudaGetErrorString(result)};
  }

  DeviceFacts device_facts(int device) override {
    cudaDeviceProp given{};
    check(cudaGetDeviceProperties(&given, device), "cudaGetDeviceProperties");
    return with_nvidia_architecture(
        {.name = intern(given.name),
         .architecture = 10 * given.major + given.minor,
         .multiprocessors = given.multiProcessorCount,
         .warp_size = given.warpSize,
         .max_warps = given.maxThreadsPerMultiProcessor / given.warpSize,
         .max_blocks = given.maxBlocksPerMultiProcessor,
         .max_block_size = given.maxThreadsPerBlock,
         .max_grid_size = given.maxGridSize[0],
         .registers = given.regsPerMultiprocessor,
         .shared_memory = static_cast<int>(given.sharedMemPerMultiprocessor),
         .max_shared_per_block = static_cast<int>(given.sharedMemPerBlockOptin),
         .reserved_shared = static_cast<int>(given.reservedSharedMemPerBlock)});
  }

  int device_of(Stream stream) override {
    bool const is_default =
        stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    // Asking a stream could end its capture.
    if (is_default || capturing(native(stream))) return current_device();
    return cuda_driver::device_of(native(stream));
  }

  KernelFacts prepare_kernel(void const* kernel, DeviceFacts const& device) override {
    cudaFuncAttributes given{};
    check(cudaFuncGetAttributes(&given, kernel), "loading the kernel for compute capability ",
          device.architecture / 10, ".", device.architecture % 10);
    auto const static_shared = static_cast<int>(given.sharedSizeBytes);
    cuda_driver::set_max_dynamic_shared(kernel, device.max_shared_per_block - static_shared);
    return {.registers = given.numRegs,
            .static_shared = static_shared,
            .max_block_size = given.maxThreadsPerBlock,
            .compiled_for = given.ptxVersion,
            .local_memory = static_cast<int>(given.localSizeBytes)};
  }

  void launch(void const* kernel, LaunchConfig const& shape, void** arguments,
              Stream stream) override {
    LaunchConfig passed = shape;
    std::unique_lock<std::mutex> lock;
    if (carveout_on_kernel_) {
      // A launch, and a capture too, takes the value that the kernel has at that moment.
      lock = std::unique_lock(process_state().attributes_of(kernel));
      cuda_driver::set_carveout(kernel, std::exchange(passed.carveout_percent, default_carveout));
    }
    cuda_driver::launch(cuda_driver::function_of(kernel), passed, arguments, native(stream));
  }

  KernelFacts read_kernel(UserKernel kernel, DeviceFacts const& /*device*/) override {
    return cuda_driver::read_kernel(kernel);
  }

  std::string_view symbol_of(UserKernel kernel) override { return cuda_driver::symbol_of(kernel); }

  void launch_user_kernel(UserKernel kernel, LaunchConfig const& config, KernelArguments arguments,
                          Stream stream) override {
    cuda_driver::launch_user_kernel(kernel, config, arguments, native(stream), carveout_on_kernel_);
  }

  std::optional<std::uint64_t> identify(Stream stream) override {
    if (capturing(native(stream))) return std::nullopt;
    unsigned long long id = 0;
    check(cudaStreamGetId(native(stream), &id), "cudaStreamGetId");
    return id;
  }

  void on_graph_destroyed(Stream stream, std::function<void()> release) override {
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(native(stream), &status, nullptr, &graph),
          "cudaStreamGetCaptureInfo");
    release_with(graph, std::move(release));
  }

  std::optional<int> device_holding(void const* address) override {
    cudaPointerAttributes const given = look_up(address);
    if (given.type == cudaMemoryTypeManaged) return current_device();
    return given.type == cudaMemoryTypeDevice ? std::optional(given.device) : std::nullopt;
  }

  bool reaches(void const* address) override {
    return look_up(address).type != cudaMemoryTypeUnregistered ||
           ask_device(cudaDevAttrPageableMemoryAccess) != 0;
  }

  std::size_t cache_bytes() override {
    return static_cast<std::size_t>(ask_device(cudaDevAttrL2CacheSize));
  }

  std::string driver() override {
    int const version = cuda_driver::version();
    static std::string_view const release = intern(driver_release());
    return "CUDA " + as_text(version / 1000) + "." + as_text(version % 1000 / 10) +
           (release.empty() ? "" : ", " + as_text(release));
  }

 private:
  bool carveout_on_kernel_ = cuda_sets_carveout_on_kernel();
};

}  // namespace
}  // namespace detail::cuda_api

bool detail::cuda_sets_carveout_on_kernel() {
  // Nsight Compute drops a carveout that is passed with the launch, and would then profile another
  // occupancy than the program has.
  return std::min(CUDART_VERSION, cuda_driver::assumed_version()) <
             BERTH_DETAIL_LAUNCH_CARVEOUT_SINCE ||
         std::getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR") != nullptr;
}

// Never destroyed, so that static objects can still launch and free.

detail::GpuRuntime& detail::cuda_runtime() {
  static auto& runtime = *new cuda_api::CudaRuntime;
  return runtime;
}

detail::GpuLauncher& Cuda::launcher() {
  static auto& launcher = *new detail::GpuLauncher(
      "CUDA", detail::cuda_runtime(), detail::process_state().faults_of(GpuVendor::nvidia));
  return launcher;
}

}  // namespace berth
