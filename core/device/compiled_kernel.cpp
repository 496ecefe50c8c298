#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include <berth/core/device/compiled_kernel.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/error.hpp>

namespace berth::detail {
namespace {

[[noreturn]] void fail_no_code(DeviceFacts const& device, std::span<CompiledKernel const> kernels) {
  std::map<std::pair<GpuVendor, int>, CompiledKernel const*> architectures;
  for (CompiledKernel const& each : kernels)
    architectures[{each.vendor, each.architecture}] = &each;
  std::string list;
  for (auto const& [key, kernel] : architectures) {
    list.append(list.empty() ? ", only for " : ", ").append(architecture_name(*kernel));
  }
  fail("there is no machine code for the ", device.name, " (", architecture_name(device), ")", list,
       device.vendor == GpuVendor::nvidia ? "; PTX has no registers until the driver compiles it"
                                          : "");
}

}  // namespace

std::string architecture_name(CompiledKernel const& kernel) {
  return architecture_name(
      DeviceFacts{.architecture = kernel.architecture, .vendor = kernel.vendor});
}

bool can_run(DeviceFacts const& device, CompiledKernel const& kernel) {
  if (kernel.vendor != device.vendor) return false;
  if (device.vendor == GpuVendor::amd) return kernel.architecture == device.architecture;
  return kernel.architecture / 10 == device.architecture / 10 &&
         kernel.architecture <= device.architecture;
}

std::vector<CompiledKernel> without_copies(std::span<CompiledKernel const> kernels) {
  std::vector<CompiledKernel> kept;
  std::map<std::string_view, std::vector<CompiledKernel const*>> by_symbol;
  for (CompiledKernel const& kernel : kernels) {
    auto& earlier = by_symbol[kernel.symbol];
    bool const is_copy = std::ranges::any_of(earlier, [&](CompiledKernel const* other) {
      return other->vendor == kernel.vendor && other->architecture == kernel.architecture &&
             other->facts == kernel.facts && other->name == kernel.name &&
             other->form == kernel.form;
    });
    if (is_copy) continue;
    earlier.push_back(&kernel);
    kept.push_back(kernel);
  }
  return kept;
}

std::vector<CompiledKernel> kernels_for(DeviceFacts const& device,
                                        std::span<CompiledKernel const> kernels) {
  std::map<std::string_view, int> newest;
  for (CompiledKernel const& each : kernels) {
    if (!can_run(device, each)) continue;
    int& architecture = newest[each.symbol];
    architecture = std::max(architecture, each.architecture);
  }
  if (newest.empty()) fail_no_code(device, kernels);

  std::vector<CompiledKernel> chosen;
  for (CompiledKernel const& each : kernels) {
    if (can_run(device, each) && each.architecture == newest[each.symbol]) chosen.push_back(each);
  }
  return without_copies(chosen);
}

}  // namespace berth::detail
