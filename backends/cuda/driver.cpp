#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#define BERTH_DETAIL_API(Name) cuda##Name
#define BERTH_DETAIL_API_HAS_USER_OBJECTS 1

#include <berth/backends/cuda/driver.hpp>
#include <berth/backends/gpu/common_runtime.hpp>
#include <berth/core/support/hash.hpp>
#include <berth/core/support/thread_cache.hpp>

namespace berth::detail::cuda_driver {
namespace {

/// The driver's function `name`, in the form that it had in CUDA 12.0.
template <class Pointer>
Pointer entry_point(char const* name) {
  void* address = nullptr;
  cudaDriverEntryPointQueryResult found{};
#if CUDART_VERSION >= 12050
  auto const result =
      cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableLegacyStream, &found);
#else
  auto const result = cudaGetDriverEntryPoint(name, &address, cudaEnableLegacyStream, &found);
#endif
  cuda_api::check(result, "looking up ", name);
  if (found != cudaDriverEntryPointSuccess) fail("the NVIDIA driver has no ", name);
  return reinterpret_cast<Pointer>(address);
}

/// A function of the driver that throws Error if it fails.
template <class Pointer>
class Checked {
 public:
  explicit Checked(char const* name) : name_(name), function_(entry_point<Pointer>(name)) {}

  void operator()(auto... arguments) const {
    CUresult const result = function_(arguments...);
    if (result == CUDA_SUCCESS) return;
    char const* text = nullptr;
    if (entry_point<PFN_cuGetErrorName_v6000>("cuGetErrorName")(result, &text) != CUDA_SUCCESS) {
      text = "an unknown error";
    }
    fail(name_, " failed: ", text);
  }

 private:
  char const* name_;
  Pointer function_;
};

/// The same, but null if the runtime finds no driver, or has shut down.
template <class Pointer>
Pointer entry_point_if_any(char const* name) {
  try {
    return entry_point<Pointer>(name);
  } catch (Error const&) {
    return nullptr;
  }
}

/// The runtime gives the thread a context first, if it has none.
CUfunction look_up_function(void const* kernel) {
  cudaFunction_t function = nullptr;
  cuda_api::check(cudaGetFuncBySymbol(&function, kernel), "cudaGetFuncBySymbol");
  return function;
}

struct KnownFunction {
  void const* kernel;
  std::uint64_t context;
  CUfunction function;
};

CUfunction function_of(void const* kernel) {
  std::uint64_t const context = current_context();
  if (context == 0) return look_up_function(kernel);
  return ThreadCache<KnownFunction>::with_entry(
      [&] { return mixed_hash(reinterpret_cast<std::uintptr_t>(kernel), context); },
      [&](KnownFunction const& each) { return each.kernel == kernel && each.context == context; },
      [&] { return KnownFunction{kernel, context, look_up_function(kernel)}; },
      [](KnownFunction const& known) { return known.function; });
}

void set_attribute(void const* kernel, CUfunction_attribute attribute, int value) {
  static Checked<PFN_cuFuncSetAttribute_v9000> const set("cuFuncSetAttribute");
  set(function_of(kernel), attribute, value);
}

CUlaunchAttribute carveout_attribute([[maybe_unused]] int percent) {
  CUlaunchAttribute attribute{};
#if CUDA_VERSION >= BERTH_DETAIL_LAUNCH_CARVEOUT_SINCE
  attribute.id = CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
  attribute.value.sharedMemCarveout = static_cast<unsigned>(percent);
#endif
  return attribute;
}

CUlaunchAttribute overlap_attribute() {
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  attribute.value.programmaticStreamSerializationAllowed = 1;
  return attribute;
}

/// From "MAJOR.MINOR".
int parse_version(std::string_view text) {
  auto const number = [&](std::string_view digits) {
    std::uint8_t value = 0;
    auto const [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end()) {
      fail("BERTH_CUDA_DRIVER must be a CUDA version such as 12.4, but is '", text, "'");
    }
    return int{value};
  };
  std::size_t const dot = std::min(text.find('.'), text.size());
  int const major = number(text.substr(0, dot));
  return 1000 * major + (dot < text.size() ? 10 * number(text.substr(dot + 1)) : 0);
}

}  // namespace

int version() {
  int found = 0;
  cuda_api::check(cudaDriverGetVersion(&found), "cudaDriverGetVersion");
  return found;
}

int assumed_version() {
  char const* const limit = std::getenv("BERTH_CUDA_DRIVER");
  return limit == nullptr || *limit == '\0' ? version() : std::min(version(), parse_version(limit));
}

void set_max_dynamic_shared(void const* kernel, int bytes) {
  set_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
}

void set_carveout(void const* kernel, int percent) {
  set_attribute(kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent);
}

void launch(void const* kernel, LaunchConfig const& shape, void** arguments, CUstream_st* stream) {
  static auto const start = entry_point<PFN_cuLaunchKernelEx_v11060>("cuLaunchKernelEx");
  std::array<CUlaunchAttribute, 2> attributes{};
  unsigned count = 0;
  if (shape.overlap) attributes[count++] = overlap_attribute();
  if (shape.carveout_percent != default_carveout) {
    attributes[count++] = carveout_attribute(shape.carveout_percent);
  }
  CUlaunchConfig const config{.gridDimX = shape.grid.x,
                              .gridDimY = shape.grid.y,
                              .gridDimZ = shape.grid.z,
                              .blockDimX = shape.block.x,
                              .blockDimY = shape.block.y,
                              .blockDimZ = shape.block.z,
                              .sharedMemBytes = static_cast<unsigned>(shape.dynamic_shared),
                              .hStream = stream,
                              .attrs = attributes.data(),
                              .numAttrs = count};
  // The runtime numbers its errors as the driver does, and users know them by the runtime's names.
  cuda_api::check(static_cast<cudaError_t>(start(&config, function_of(kernel), arguments, nullptr)),
                  "cuLaunchKernelEx");
}

std::uint64_t current_context() {
  static auto const id_of = entry_point_if_any<PFN_cuCtxGetId_v12000>("cuCtxGetId");
  unsigned long long id = 0;
  return id_of != nullptr && id_of(nullptr, &id) == CUDA_SUCCESS ? id + 1 : 0;
}

std::optional<std::uint64_t> allocation_at(void const* address) {
  static auto const ask =
      entry_point_if_any<PFN_cuPointerGetAttribute_v4000>("cuPointerGetAttribute");
  unsigned long long id = 0;
  bool const known = ask != nullptr && ask(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID,
                                           reinterpret_cast<CUdeviceptr>(address)) == CUDA_SUCCESS;
  return known ? std::optional<std::uint64_t>(id) : std::nullopt;
}

int device_of(CUstream_st* stream) {
  static Checked<PFN_cuStreamGetCtx_v9020> const context_of("cuStreamGetCtx");
  static Checked<PFN_cuCtxPushCurrent_v4000> const push("cuCtxPushCurrent");
  static Checked<PFN_cuCtxGetDevice_v2000> const current_device("cuCtxGetDevice");
  static Checked<PFN_cuCtxPopCurrent_v4000> const pop("cuCtxPopCurrent");
  CUcontext context = nullptr;
  CUdevice device = 0;
  context_of(stream, &context);
  push(context);
  try {
    current_device(&device);
  } catch (Error const&) {
    pop(&context);
    throw;
  }
  pop(&context);
  return device;
}

}  // namespace berth::detail::cuda_driver
