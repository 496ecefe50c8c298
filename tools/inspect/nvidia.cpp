#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <berth/tools/inspect/cuobjdump_listing.hpp>
#include <berth/tools/inspect/nvidia.hpp>
#include <berth/tools/inspect/vendor_tools.hpp>
#include <berth/tools/process/read_output.hpp>

namespace berth::detail {
namespace {

void run_cuobjdump(std::vector<std::string> arguments, CuobjdumpListing& listing) {
  arguments.insert(arguments.begin(), {find_cuobjdump(), "--dump-resource-usage"});
  read_output(arguments, [&](std::string_view line) { listing.read_line(line); });
}

/// A static library may have a kernel both as it was compiled and as the device link left it.
BinaryContents prefer_linked(CuobjdumpListing const& listing) {
  BinaryContents contents{.kernels = listing.linked()};
  std::set<std::pair<int, std::string_view>> linked;
  for (CompiledKernel const& each : listing.linked())
    linked.emplace(each.architecture, each.symbol);
  for (CompiledKernel const& each : listing.relocatable()) {
    if (!linked.contains({each.architecture, each.symbol})) contents.kernels.push_back(each);
  }
  if (contents.kernels.size() > listing.linked().size()) {
    contents.notes.emplace_back(
        "has relocatable device code that is not linked yet; linking adds the registers and "
        "memory of the functions that a kernel calls");
  }
  return contents;
}

}  // namespace

BinaryContents read_nvidia_code(std::string const& path, std::optional<DeviceFacts> const& device) {
  CuobjdumpListing overview;
  run_cuobjdump({path}, overview);
  if (overview.linked().empty()) {
    if (!overview.has_intermediate_code()) return {};
    return {.notes = {"has no machine code of an NVIDIA kernel, only PTX or LTO code, which has no "
                      "registers until the driver or the linker compiles it; to get machine code, "
                      "build with -arch=sm_90 or the like"}};
  }

  // Only --dump-elf gives launch bounds. It prints all machine code too, so it takes many times
  // as long, and is worth limiting to the architectures that matter.
  CuobjdumpListing listing;
  std::set<int> wanted;
  bool all_wanted = true;
  for (CompiledKernel const& each : overview.linked()) {
    if (!device || can_run(*device, each)) {
      wanted.insert(each.architecture);
    } else {
      all_wanted = false;
    }
  }
  // A bare cubin's architecture is 0 so far, since only --dump-elf tells it.
  if (all_wanted || overview.linked().front().architecture == 0) {
    run_cuobjdump({"--dump-elf", path}, listing);
  } else if (wanted.empty()) {
    return {.kernels = overview.linked()};
  } else {
    for (int const each : wanted) {
      run_cuobjdump({"--dump-elf", "-arch", "sm_" + std::to_string(each), path}, listing);
    }
  }
  return prefer_linked(listing);
}

}  // namespace berth::detail
