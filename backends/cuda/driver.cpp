#include <algorithm>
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

void set_attribute(void const* kernel, CUfunction_attribute attribute, int value) {
  static Checked<PFN_cuFuncSetAttribute_v9000> const set("cuFuncSetAttribute");
  cudaFunction_t function = nullptr;
  cuda_api::check(cudaGetFuncBySymbol(&function, kernel), "cudaGetFuncBySymbol");
  set(function, attribute, value);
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
