#include <algorithm>
#include <utility>

#include <berth/core/device/amd_architectures.hpp>
#include <berth/core/error.hpp>
#include <berth/tools/inspect/amd_metadata.hpp>
#include <berth/tools/inspect/tool_output.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

/// A value of YAML, without the tag and quotes that a name such as `n` or `on` gets.
std::string_view plain_value(std::string_view value) {
  value.remove_prefix(std::min(value.find_first_not_of(' '), value.size()));
  if (value.starts_with("!str ")) value = text_after(value, " ");
  bool const quoted = value.size() >= 2 && (value.front() == '\'' || value.front() == '"');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

void AmdMetadata::read_line(std::string_view line) {
  if (!line.starts_with(' ')) {
    in_kernels_ = line == "amdhsa.kernels:";
    if (line.starts_with("amdhsa.target:")) read_target(plain_value(text_after(line, ":")));
    return;
  }
  if (!in_kernels_) return;
  // The keys of a kernel's arguments are indented further.
  if (line.starts_with("  - .")) {
    pending_.push_back({.vendor = GpuVendor::amd, .facts = {.registers = 0}});
  } else if (!line.starts_with("    .") || pending_.empty()) {
    return;
  }
  line = text_after(line, ".");
  read_kernel_key(line.substr(0, line.find(':')), plain_value(text_after(line, ":")));
}

void AmdMetadata::read_kernel_key(std::string_view key, std::string_view value) {
  auto const count = [&] {
    auto const number = leading_number(value);
    if (!number) fail("a kernel's ", key, " is '", printable(value), "', which is not a count");
    return *number;
  };
  KernelFacts& facts = pending_.back().facts;
  if (key == "name") pending_.back().symbol = value;
  if (key == "vgpr_count") facts.registers = count();  // It includes the accumulation registers.
  if (key == "sgpr_count") facts.scalar_registers = count();
  if (key == "vgpr_spill_count") facts.spilled_registers = count();
  if (key == "group_segment_fixed_size") facts.static_shared = count();
  if (key == "private_segment_fixed_size") facts.local_memory = count();
  if (key == "wavefront_size") has_wave64_ |= count() == 64;
  if (key == "max_flat_workgroup_size") {
    constexpr int without_bounds = 1024;
    facts.max_block_size = count() == without_bounds ? 0 : count();
  }
}

/// "amdgcn-amd-amdhsa--gfx90a:xnack+"
void AmdMetadata::read_target(std::string_view target) {
  std::string_view const name = text_after(target, "--");
  int const architecture = gfx_number(name);
  constexpr int first_rdna = 0x1000;
  if (architecture == 0) {
    notes_.insert("has code for " + printable(name) +
                  ", which is not one architecture and is left out");
  } else {
    if (has_wave64_ && architecture >= first_rdna) {
      notes_.insert("has kernels with waves of 64 lanes for " + printable(name) +
                    ", where the known devices have 32");
    }
    for (CompiledKernel& each : pending_) {
      each.architecture = architecture;
      kernels_.push_back(std::move(each));
    }
  }
  pending_.clear();
  has_wave64_ = false;
}

BinaryContents AmdMetadata::contents() && {
  if (!pending_.empty())
    fail("has an AMD code object of a version before 4, which is not supported");
  return {std::move(kernels_), {notes_.begin(), notes_.end()}};
}

}  // namespace berth::detail
