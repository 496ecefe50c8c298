// The runtime table for CUDA.

#include <cstdlib>
#include <fstream>
#include <memory>
#include <mutex>
#include <utility>

#include <cuda_runtime_api.h>

#include <berth/backends/cuda/cuda.hpp>
#include <berth/core/intern.hpp>
#include <berth/core/known_devices.hpp>

namespace berth {
namespace detail {
namespace {

template <class... Context>
void check(cudaError_t result, Context const&... context) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or the user's next check would report it again.
  fail(context..., " failed: ", cudaGetErrorString(result), " (", cudaGetErrorName(result), ")");
}

cudaStream_t native(Stream stream) {
  return static_cast<cudaStream_t>(stream);
}

bool capturing(Stream stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(native(stream), &status), "cudaStreamIsCapturing");
  return status != cudaStreamCaptureStatusNone;
}

/// The first of two results that is an error.
cudaError_t first_error(cudaError_t earlier, cudaError_t later) {
  return earlier != cudaSuccess ? earlier : later;
}

/// Lets `call` allocate, and use a stream of its own, while any thread captures a graph.
template <class Call>
cudaError_t beside_captures(Call const& call) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  check(cudaThreadExchangeStreamCaptureMode(&mode), "cudaThreadExchangeStreamCaptureMode");
  cudaError_t const result = call();
  return first_error(result, cudaThreadExchangeStreamCaptureMode(&mode));
}

cudaError_t zero_now(void* memory, std::size_t bytes) {
  cudaStream_t own = nullptr;
  cudaError_t result = cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  if (result != cudaSuccess) return result;
  result = cudaMemsetAsync(memory, 0, bytes, own);
  result = first_error(result, cudaStreamSynchronize(own));
  return first_error(result, cudaStreamDestroy(own));
}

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

class CudaRuntime final : public GpuRuntime {
 public:
  DeviceCensus count_devices() override {
    int count = 0;
    cudaError_t const result = cudaGetDeviceCount(&count);
    if (result == cudaSuccess) return {count, "none is visible"};
    static_cast<void>(cudaGetLastError());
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

  int current_device() override {
    int device = 0;
    check(cudaGetDevice(&device), "cudaGetDevice");
    return device;
  }

  void set_device(int device) override { check(cudaSetDevice(device), "cudaSetDevice"); }

  int device_of(Stream stream) override {
    if (capturing(stream)) return current_device();  // Asking the stream could end the capture.
    int device = 0;
    check(cudaStreamGetDevice(native(stream), &device), "cudaStreamGetDevice");
    return device;
  }

  KernelFacts prepare_kernel(void const* kernel, DeviceFacts const& device) override {
    cudaFuncAttributes given{};
    check(cudaFuncGetAttributes(&given, kernel), "loading the kernel for compute capability ",
          device.architecture / 10, ".", device.architecture % 10);
    auto const static_shared = static_cast<int>(given.sharedSizeBytes);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               device.max_shared_per_block - static_shared),
          "cudaFuncSetAttribute");
    return {given.numRegs, static_shared, given.maxThreadsPerBlock};
  }

  void launch(void const* kernel, LaunchPlan const& plan, void** arguments,
              Stream stream) override {
    cudaLaunchAttribute carveout{};
    carveout.id = cudaLaunchAttributePreferredSharedMemoryCarveout;
    carveout.val.sharedMemCarveout = static_cast<unsigned>(plan.carveout_percent);
    cudaLaunchConfig_t const config{
        .gridDim = dim3(static_cast<unsigned>(plan.grid_size)),
        .blockDim = dim3(static_cast<unsigned>(plan.block_size)),
        .dynamicSmemBytes = static_cast<std::size_t>(plan.dynamic_shared),
        .stream = native(stream),
        .attrs = &carveout,
        .numAttrs = plan.carveout_percent == default_carveout ? 0U : 1U};
    std::unique_lock lock(profiled_launch_, std::defer_lock);
    if (under_nsight_compute_) {
      lock.lock();
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                 plan.carveout_percent),
            "cudaFuncSetAttribute");
    }
    check(cudaLaunchKernelExC(&config, kernel, arguments), "cudaLaunchKernelExC");
  }

  void synchronize(Stream stream) override {
    check(cudaStreamSynchronize(native(stream)), "work on the stream");
  }

  std::optional<std::uint64_t> identify(Stream stream) override {
    if (capturing(stream)) return std::nullopt;
    unsigned long long id = 0;
    check(cudaStreamGetId(native(stream), &id), "cudaStreamGetId");
    return id;
  }

  void on_graph_destroyed(Stream stream, std::function<void()> release) override {
    using Release = std::function<void()>;
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(native(stream), &status, nullptr, &graph),
          "cudaStreamGetCaptureInfo");

    auto owned = std::make_unique<Release>(std::move(release));
    auto const destroy = [](void* erased) {
      (*std::unique_ptr<Release>(static_cast<Release*>(erased)))();
    };
    cudaUserObject_t object = nullptr;
    check(cudaUserObjectCreate(&object, owned.get(), destroy, 1, cudaUserObjectNoDestructorSync),
          "cudaUserObjectCreate");
    [[maybe_unused]] Release const* const owned_by_object = owned.release();
    cudaError_t const retained = cudaGraphRetainUserObject(graph, object);
    check(cudaUserObjectRelease(object), "cudaUserObjectRelease");
    check(retained, "cudaGraphRetainUserObject");
  }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating ", bytes, " bytes of device memory");
    return memory;
  }

  void* allocate_zeroed_now(std::size_t bytes) override {
    void* memory = nullptr;
    check(beside_captures([&] {
            cudaError_t result = cudaMalloc(&memory, bytes);
            if (result != cudaSuccess) return result;
            result = zero_now(memory, bytes);
            if (result != cudaSuccess) static_cast<void>(cudaFree(memory));
            return result;
          }),
          "allocating ", bytes, " bytes of temporary device memory");
    return memory;
  }

  void* allocate_mailbox(std::size_t bytes) override {
    void* memory = nullptr;
    check(beside_captures([&] { return cudaHostAlloc(&memory, bytes, cudaHostAllocMapped); }),
          "allocating ", bytes, " bytes of pinned host memory");
    return memory;
  }

  std::optional<int> device_holding(void const* address) override {
    cudaPointerAttributes given{};
    check(cudaPointerGetAttributes(&given, address), "cudaPointerGetAttributes");
    if (given.type == cudaMemoryTypeManaged) return current_device();
    return given.type == cudaMemoryTypeDevice ? std::optional(given.device) : std::nullopt;
  }

  void deallocate(void* memory) override {
    // A static Buffer can outlive the runtime, which has then freed everything.
    if (cudaError_t const result = cudaFree(memory); result != cudaErrorCudartUnloading) {
      check(result, "cudaFree");
    }
  }

  void zero(void* memory, std::size_t bytes, Stream stream) override {
    check(cudaMemsetAsync(memory, 0, bytes, native(stream)), "cudaMemsetAsync");
  }

  void copy(void* to, void const* from, std::size_t bytes, Stream stream) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native(stream)), "cudaMemcpyAsync");
  }

  Event create_event() override {
    cudaEvent_t event = nullptr;
    check(beside_captures([&] { return cudaEventCreate(&event); }), "cudaEventCreate");
    return event;
  }

  void destroy_event(Event event) override {
    cudaError_t const result = cudaEventDestroy(static_cast<cudaEvent_t>(event));
    if (result != cudaErrorCudartUnloading) check(result, "cudaEventDestroy");
  }

  void record(Event event, Stream stream) override {
    check(cudaEventRecord(static_cast<cudaEvent_t>(event), native(stream)), "cudaEventRecord");
  }

  std::optional<double> seconds_between(Event start, Event stop) override {
    float milliseconds = 0;
    cudaError_t const result = beside_captures([&] {
      cudaError_t const reached = cudaEventQuery(static_cast<cudaEvent_t>(stop));
      if (reached != cudaSuccess) return reached;
      return cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(start),
                                  static_cast<cudaEvent_t>(stop));
    });
    if (result == cudaErrorNotReady) return std::nullopt;
    check(result, "reading an event's time");
    return 1e-3 * milliseconds;
  }

  std::size_t cache_bytes() override {
    int bytes = 0;
    check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, current_device()),
          "cudaDeviceGetAttribute");
    return static_cast<std::size_t>(bytes);
  }

  std::string driver() override {
    int version = 0;
    check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
    static std::string const release = driver_release();
    return "CUDA " + as_text(version / 1000) + "." + as_text(version % 1000 / 10) +
           (release.empty() ? "" : ", " + release);
  }

 private:
  // Nsight Compute drops a carveout that is passed with the launch, and would then profile another
  // occupancy than the program has. So under it the carveout is also set on the kernel.
  bool under_nsight_compute_ = std::getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR") != nullptr;
  std::mutex profiled_launch_;
};

}  // namespace
}  // namespace detail

detail::GpuLauncher& Cuda::launcher() {
  // Never destroyed, so that static objects can still launch and free.
  static auto& launcher = *new detail::GpuLauncher("CUDA", *new detail::CudaRuntime);
  return launcher;
}

}  // namespace berth
