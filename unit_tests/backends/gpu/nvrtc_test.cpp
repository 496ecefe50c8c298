// Kernels that NVRTC compiles, launched by their handles. It is plain C++.

#include <string>
#include <vector>

#include <cuda.h>
#include <cuda_runtime.h>
#include <nvrtc.h>

#include "support/spaces.hpp"

namespace berth::test {
namespace {

using LoadedKernels = OnSpace<Cuda>;

/// The program is not linked with the driver, so that it starts without one.
template <class Function>
Function* from_driver(char const* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  auto const result = cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault);
#else
  auto const result = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  if (result != cudaSuccess || address == nullptr) throw Error(name);
  return reinterpret_cast<Function*>(address);
}

#define DRIVER_CALL(name, ...) \
  EXPECT_EQ(from_driver<decltype(name)>(#name)(__VA_ARGS__), CUDA_SUCCESS)

/// A module with one kernel, which is named `kernel`.
class Module {
 public:
  Module(Cuda const& gpu, std::string const& source) {
    std::string const target = "-arch=" + detail::architecture_name(gpu.facts());
    char const* const option = target.c_str();
    nvrtcProgram program = nullptr;
    std::size_t size = 0;
    EXPECT_EQ(nvrtcCreateProgram(&program, source.c_str(), "test", 0, nullptr, nullptr),
              NVRTC_SUCCESS);
    EXPECT_EQ(nvrtcCompileProgram(program, 1, &option), NVRTC_SUCCESS);
    EXPECT_EQ(nvrtcGetCUBINSize(program, &size), NVRTC_SUCCESS);
    std::vector<char> code(size);
    EXPECT_EQ(nvrtcGetCUBIN(program, code.data()), NVRTC_SUCCESS);
    EXPECT_EQ(nvrtcDestroyProgram(&program), NVRTC_SUCCESS);
    EXPECT_EQ(cudaSetDevice(gpu.device()), cudaSuccess);
    DRIVER_CALL(cuModuleLoadData, &module_, code.data());
    DRIVER_CALL(cuModuleGetFunction, &kernel_, module_, "kernel");
  }
  Module(Module const&) = delete;
  Module& operator=(Module const&) = delete;
  ~Module() { EXPECT_EQ(unload_(module_), CUDA_SUCCESS); }

  [[nodiscard]] CUfunction kernel() const { return kernel_; }

 private:
  decltype(cuModuleUnload)* unload_ = from_driver<decltype(cuModuleUnload)>("cuModuleUnload");
  CUmodule module_ = nullptr;
  CUfunction kernel_ = nullptr;
};

/// `counts[0]` becomes the most blocks on any multiprocessor.
constexpr char const* counting_source = R"(
extern "C" __global__ void kernel(int* counts, long long cycles) {
  if (threadIdx.x + threadIdx.y == 0) {
    unsigned multiprocessor;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    int* now = counts + 1 + multiprocessor;
    atomicMax(counts, atomicAdd(now, 1) + 1);
    for (long long start = clock64(); clock64() - start < cycles;) __nanosleep(500);
    atomicMax(counts, atomicSub(now, 1));
  }
  __syncthreads();
})";

TEST_F(LoadedKernels, HaveThePlannedBlocksAtEveryPercent) {
  Cuda const gpu;
  Module const module(gpu, counting_source);
  Buffer<int, Cuda> counts(gpu, 4096);
  for (auto const& [block, bytes] : {std::pair(Dim3(8, 8), 0), std::pair(Dim3(32, 8), 50'000)}) {
    GridPolicy const grid(gpu, {2 * gpu.facts().max_blocks, gpu.facts().multiprocessors}, block,
                          bytes);
    for (int percent = 1; percent <= 100; ++percent) {
      auto const policy = prefer(grid, DesiredOccupancy{percent});
      counts.zero();
      launch_kernel(policy, module.kernel(), counts.data(), 150'000LL);
      LaunchPlan const plan = explain_kernel(policy, module.kernel(), counts.data(), 0LL);
      ASSERT_EQ(counts.to_host()[0], plan.resident_blocks) << plan;
    }
  }
  int limit = 0;
  DRIVER_CALL(cuFuncGetAttribute, &limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              module.kernel());
  EXPECT_EQ(limit, 48 * 1024);
}

TEST_F(LoadedKernels, WrongArgumentsAreRefused) {
  Cuda const gpu;
  Module const module(gpu, counting_source);
  GridPolicy const grid(gpu, 1, 32);
  int* const null = nullptr;
  EXPECT_FAILS(launch_kernel(grid, module.kernel(), null, 1), "launch 'kernel'",
               "argument 2 has 4 bytes", "has 8");
  EXPECT_FAILS(launch_kernel(grid, module.kernel(), null), "too few", "takes 2, and got 1");
  EXPECT_FAILS(launch_kernel(grid, module.kernel()), "too few", "takes 2, and got 0");
  EXPECT_FAILS(launch_kernel(grid, module.kernel(), null, 1LL, 1), "too many",
               "takes 2, and got 3");
  EXPECT_FAILS(launch_kernel("none", grid, CUfunction{}), "launch 'none'", "null pointer");
  gpu.fence();
}

TEST_F(LoadedKernels, ANewModuleIsNotTakenForAnUnloadedOne) {
  Cuda const gpu;
  Buffer<char, Cuda> out(gpu, 1);
  for (int bytes = 1024; bytes <= 8192; bytes += 1024) {
    Module const module(gpu,
                        "extern \"C\" __global__ void kernel(char* out) { __shared__ char volatile "
                        "s[" +
                            std::to_string(bytes) + "]; s[*out] = 1; *out += s[*out]; }");
    auto const policy = prefer(GridPolicy(gpu, 1, 1), DesiredOccupancy{10});
    EXPECT_EQ(explain_kernel(policy, module.kernel(), out.data()).kernel.static_shared, bytes);
    launch_kernel(policy, module.kernel(), out.data());
    EXPECT_EQ(out.to_host()[0], bytes / 1024);
  }
}

}  // namespace
}  // namespace berth::test
