#include <mutex>
#include <utility>

#include <berth/backends/cuda/entry_points.hpp>
#include <berth/backends/cuda/user_kernel.hpp>
#include <berth/backends/gpu/process_state.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail::cuda_driver {
namespace {

CUfunction function_for(UserKernel kernel) {
  if (kernel.is_handle) return static_cast<CUfunction>(const_cast<void*>(kernel.function));
  return function_of(kernel.function);
}

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  static Checked<PFN_cuFuncGetAttribute_v2020> const get("cuFuncGetAttribute");
  int value = 0;
  get(&value, attribute, function);
  return value;
}

/// Calls `body` between `set(value)` and `set(before)`.
void while_set(FunctionRef<void(int)> set, int value, int before, FunctionRef<void()> body) {
  set(value);
  try {
    body();
  } catch (...) {
    set(before);
    throw;
  }
  set(before);
}

/// Calls `body` while the attribute has this value.
///
/// The driver keeps two values. `cudaFuncSetAttribute` sets that of the CUkernel, which has no
/// effect ever again once `cuFuncSetAttribute` has set that of the CUfunction. So the second is
/// touched only where the first does not work.
void with_attribute(UserKernel kernel, CUfunction_attribute attribute, int value,
                    FunctionRef<void()> body) {
  static Checked<PFN_cuCtxGetDevice_v2000> const current_device("cuCtxGetDevice");
  static Checked<PFN_cuKernelGetAttribute_v12000> const get_of_kernel("cuKernelGetAttribute");
  static Checked<PFN_cuKernelSetAttribute_v12000> const set_on_kernel("cuKernelSetAttribute");
  static Checked<PFN_cuFuncSetAttribute_v9000> const set_on_function("cuFuncSetAttribute");
  CUfunction function = function_for(kernel);
  bool done = false;
  if (!kernel.is_handle) {
    CUkernel whole = nullptr;
    CUdevice device = 0;
    int before = 0;
    cuda_api::check(cudaGetKernel(&whole, kernel.function), "cudaGetKernel");
    current_device(&device);
    get_of_kernel(&before, attribute, whole, device);
    while_set([&](int each) { set_on_kernel(attribute, each, whole, device); }, value, before,
              [&] {
                done = attribute_of(function, attribute) == value;
                if (done) body();
              });
  }
  if (done) return;
  while_set([&](int each) { set_on_function(function, attribute, each); }, value,
            attribute_of(function, attribute), body);
}

/// Null with a driver before CUDA 12.4.
PFN_cuFuncGetParamInfo_v12040 parameter_info() {
  static auto const ask =
      entry_point_if_any<PFN_cuFuncGetParamInfo_v12040>("cuFuncGetParamInfo", 12040);
  return ask;
}

/// None if the kernel has no such parameter.
std::optional<std::size_t> parameter_size(CUfunction function, std::size_t index) {
  std::size_t offset = 0;
  std::size_t size = 0;
  CUresult const result = parameter_info()(function, index, &offset, &size);
  if (result == CUDA_ERROR_INVALID_VALUE) return std::nullopt;
  check(result, "cuFuncGetParamInfo");
  return size;
}

/// It does not ask for a parameter after the last, since compute-sanitizer would report that call.
/// With too few arguments, the driver meets their null pointer and refuses the launch.
void check_arguments(CUfunction function, std::span<std::size_t const> sizes) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    auto const size = parameter_size(function, i);
    if (!size) fail("too many arguments: the kernel takes ", i, ", and got ", sizes.size());
    if (*size != sizes[i]) {
      fail("argument ", i + 1, " has ", sizes[i], " bytes, but the kernel's parameter has ", *size);
    }
  }
}

void explain_refusal(CUfunction function, std::size_t arguments) {
  std::size_t parameters = arguments;
  while (parameter_size(function, parameters)) ++parameters;
  if (parameters > arguments) {
    fail("too few arguments: the kernel takes ", parameters, ", and got ", arguments);
  }
}

}  // namespace

KernelFacts read_kernel(UserKernel kernel) {
  CUfunction function = nullptr;
  try {
    function = function_for(kernel);
  } catch (Error const& error) {
    fail(error.what(),
         "; the kernel must be a __global__ function that is compiled for this GPU, "
         "in the program or shared library that launches it");
  }
  auto const get = [&](CUfunction_attribute attribute) {
    return attribute_of(function, attribute);
  };
  return {.registers = get(CU_FUNC_ATTRIBUTE_NUM_REGS),
          .static_shared = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
          .max_block_size = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .compiled_for = get(CU_FUNC_ATTRIBUTE_PTX_VERSION),
          .local_memory = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
}

std::string_view symbol_of(UserKernel kernel) {
  static auto const ask = entry_point_if_any<PFN_cuFuncGetName_v12030>("cuFuncGetName", 12030);
  char const* symbol = "kernel";  // A driver before CUDA 12.3 does not tell.
  if (ask != nullptr) check(ask(&symbol, function_for(kernel)), "cuFuncGetName");
  return symbol;
}

void launch_user_kernel(UserKernel kernel, LaunchConfig config, KernelArguments arguments,
                        CUstream_st* stream, bool carveout_on_kernel) {
  CUfunction function = function_for(kernel);
  bool const checks = kernel.is_handle && parameter_info() != nullptr;
  if (checks) check_arguments(function, arguments.sizes);
  int const carveout = carveout_on_kernel ? std::exchange(config.carveout_percent, default_carveout)
                                          : default_carveout;
  auto const start = [&] {
    try {
      launch(function, config, arguments.values, stream);
    } catch (Error const&) {
      if (checks) explain_refusal(function, arguments.sizes.size());
      throw;
    }
  };
  auto const start_with_carveout = [&] {
    if (carveout == default_carveout) {
      start();
    } else {
      with_attribute(kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, carveout, start);
    }
  };

  // The limit on shared memory is read each time, since the user may set it between launches. The
  // lock keeps this from reading a value that another launch is about to take back.
  constexpr auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  auto const bytes = static_cast<int>(config.dynamic_shared);
  std::unique_lock lock(process_state().attributes_of(function));
  if (bytes > 0 && bytes > attribute_of(function, limit)) {
    with_attribute(kernel, limit, bytes, start_with_carveout);
  } else {
    if (!carveout_on_kernel) lock.unlock();
    start_with_carveout();
  }
}

}  // namespace berth::detail::cuda_driver
