#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <berth/core/kernel_name.hpp>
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
  for (CompiledKernel const& each : listing.linked()) {
    linked.emplace(each.architecture, each.symbol);
  }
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

/// A file's parts may have been built for different architectures, or only as PTX.
void note_left_out(CuobjdumpListing const& overview, BinaryContents& contents) {
  std::set<std::string_view> left_out(overview.ptx_kernels().begin(), overview.ptx_kernels().end());
  for (CompiledKernel const& each : overview.linked()) left_out.insert(each.symbol);
  for (CompiledKernel const& each : contents.kernels) left_out.erase(each.symbol);
  if (left_out.empty()) return;
  auto const shortest = *std::ranges::min_element(left_out, {}, std::ranges::size);
  contents.notes.push_back(
      "has kernels only as PTX or for another architecture, which are left out: " +
      readable_function_name(shortest) +
      (left_out.size() > 1 ? " and " + std::to_string(left_out.size() - 1) + " more" : ""));
}

BinaryContents without_machine_code(CuobjdumpListing const& overview) {
  if (overview.has_lto_code()) {
    return {.notes = {"has only code for link-time optimisation, which has no registers until it "
                      "is linked; name the linked program or library"}};
  }
  if (overview.ptx_kernels().empty()) return {};
  return {.notes = {"has its kernels only as PTX, which has no registers until the driver compiles "
                    "it; build it for a real architecture, as with -arch=sm_90"}};
}

}  // namespace

BinaryContents read_nvidia_code(std::string const& path, std::optional<DeviceFacts> const& device) {
  CuobjdumpListing overview;
  run_cuobjdump({"--dump-ptx", path}, overview);
  if (overview.linked().empty()) return without_machine_code(overview);

  std::set<int> wanted;
  bool all_wanted = true;
  for (CompiledKernel const& each : overview.linked()) {
    // A bare cubin's architecture is 0 so far, since only --dump-elf tells it.
    if (!device || each.architecture == 0 || can_run(*device, each)) {
      wanted.insert(each.architecture);
    } else {
      all_wanted = false;
    }
  }
  if (wanted.empty()) return {.kernels = overview.linked()};

  // Only --dump-elf gives launch bounds. It prints all machine code too, so it takes many times
  // as long, and is worth limiting to the architectures that matter.
  CuobjdumpListing listing;
  if (all_wanted) {
    run_cuobjdump({"--dump-elf", path}, listing);
  } else {
    for (int const each : wanted) {
      run_cuobjdump({"--dump-elf", "-arch", "sm_" + std::to_string(each), path}, listing);
    }
  }
  BinaryContents contents = prefer_linked(listing);
  note_left_out(overview, contents);
  return contents;
}

}  // namespace berth::detail
