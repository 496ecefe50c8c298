#include <algorithm>
#include <cstdint>

#include <berth/core/error.hpp>
#include <berth/tools/inspect/cuobjdump_listing.hpp>
#include <berth/tools/inspect/tool_output.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

/// From sm_90 on, linked code counts the driver's reserve into a kernel's shared memory, unless it
/// lists none at all. The runtime does not count it.
int without_reserve(int shared, int architecture) {
  constexpr int reserve = 1024;
  return architecture >= 90 && shared >= reserve ? shared - reserve : shared;
}

}  // namespace

void CuobjdumpListing::read_line(std::string_view line) {
  if (line.starts_with("0x")) return;  // Machine code, which is most of the listing.
  if (line.starts_with("Fatbin ")) {
    cubin_ = {};
    has_lto_code_ |= line.starts_with("Fatbin nvvm");
  } else if (line.starts_with("arch = sm_")) {
    cubin_.architecture = leading_number(text_after(line, "sm_")).value_or(0);
  } else if (line.starts_with("64-bit ELF:") || line.starts_with("64bit elf:")) {
    read_elf_header(line);
  } else if (line.starts_with("\tCUDA Virtual SM:")) {
    cubin_.compiled_for = leading_number(text_after(line, "sm_")).value_or(0);
  } else if (line.starts_with(".entry ") || line.starts_with(".visible .entry ") ||
             line.starts_with(".weak .entry ")) {
    std::string_view const symbol = text_after(line, ".entry ");
    ptx_kernels_.emplace_back(symbol.substr(0, symbol.find_first_of("( ")));
  } else if (line.starts_with('.')) {  // A section. From sm_100 on, others have attributes too.
    function_ = line.starts_with(".nv.info.") ? text_after(line, ".nv.info.") : "";
  } else if (line.starts_with("\tAttribute:")) {
    in_launch_bounds_ = line.ends_with("EIATTR_MAX_THREADS") || line.ends_with("EIATTR_REQNTID");
  } else if (in_launch_bounds_ && line.starts_with("\tValue:")) {
    read_launch_bounds(line);
  } else if (line.starts_with(" Function ") && line.ends_with(':')) {
    function_ = text_after(line, " Function ");
    function_.pop_back();
  } else if (line.starts_with("  REG:")) {
    read_resources(line);
  }
}

/// "64-bit ELF: type=ET_EXEC, ABI=8, sm=90, toolkit=13.0, flags=0x6005a04", or before CUDA 12.8,
/// "64bit elf: type=2, abi=7, sm=90, toolkit=124, flags = 0x5a055a".
void CuobjdumpListing::read_elf_header(std::string_view line) {
  std::string_view const type = text_after(line, "type=");
  cubin_.relocatable = type.starts_with("ET_REL") || type.starts_with("1,");
  cubin_.architecture = leading_number(text_after(line, "sm=")).value_or(cubin_.architecture);
  if (!text_after(line, "ABI=7,").empty() || !text_after(line, "abi=7,").empty()) {
    cubin_.compiled_for = (leading_number(text_after(line, "0x"), 16).value_or(0) >> 16) & 0xFF;
  }
}

/// "Value: 0x60 0x1 0x1", the block's extents.
void CuobjdumpListing::read_launch_bounds(std::string_view line) {
  constexpr std::int64_t beyond_any_block = 1 << 20;
  std::int64_t threads = 1;
  while (!(line = text_after(line, "0x")).empty()) {
    threads = std::min(threads * leading_number(line, 16).value_or(1), beyond_any_block);
  }
  cubin_.launch_bounds[function_] = static_cast<int>(threads);
}

/// "REG:32 STACK:200 SHARED:1056 LOCAL:0 CONSTANT[0]:536 TEXTURE:0 SURFACE:0 SAMPLER:0"
void CuobjdumpListing::read_resources(std::string_view line) {
  // Constant bank 0 holds a launch's parameters, so a device function has none.
  if (text_after(line, "CONSTANT[0]:").empty()) return;
  auto const count = [&](std::string_view key) {
    // The linker can give no bound for the stack of a recursion.
    if (key == "STACK:" && text_after(line, key).starts_with("UNKNOWN")) return 0;
    auto const number = leading_number(text_after(line, key));
    if (!number) fail("cuobjdump printed a line without ", key, " ", printable(line));
    return *number;
  };
  auto const bounds = cubin_.launch_bounds.find(function_);
  int const shared = count("SHARED:");
  KernelFacts const facts{
      .registers = count("REG:"),
      .static_shared = cubin_.relocatable ? shared : without_reserve(shared, cubin_.architecture),
      .max_block_size = bounds == cubin_.launch_bounds.end() ? 0 : bounds->second,
      .compiled_for = cubin_.compiled_for,
      .local_memory = count("STACK:") + count("LOCAL:")};
  (cubin_.relocatable ? relocatable_ : linked_)
      .push_back({.symbol = function_, .architecture = cubin_.architecture, .facts = facts});
}

}  // namespace berth::detail
