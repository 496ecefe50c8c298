#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include <berth/backends/cuda/driver.hpp>
#include <berth/backends/cuda/entry_points.hpp>
#include <berth/core/support/hash.hpp>
#include <berth/core/support/thread_cache.hpp>

namespace berth::detail::cuda_driver {
namespace {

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

CUfunction function_of(void const* kernel) {
  std::uint64_t const context = current_context();
  if (context == 0) return look_up_function(kernel);
  return ThreadCache<KnownFunction>::with_entry(
      [&] { return mixed_hash(reinterpret_cast<std::uintptr_t>(kernel), context); },
      [&](KnownFunction const& each) { return each.kernel == kernel && each.context == context; },
      [&] { return KnownFunction{kernel, context, look_up_function(kernel)}; },
      [](KnownFunction const& known) { return known.function; });
}

void set_max_dynamic_shared(void const* kernel, int bytes) {
  set_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
}

void set_carveout(void const* kernel, int percent) {
  set_attribute(kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent);
}

void launch(CUfunction function, LaunchConfig const& shape, void** arguments, CUstream_st* stream) {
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
  cuda_api::check(static_cast<cudaError_t>(start(&config, function, arguments, nullptr)),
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
