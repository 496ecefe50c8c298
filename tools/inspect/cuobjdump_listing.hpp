// Reads what `cuobjdump --dump-resource-usage` prints, with `--dump-elf` or `--dump-ptx`.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <berth/core/device/compiled_kernel.hpp>

namespace berth::detail {

class CuobjdumpListing {
 public:
  /// Throws an Error if a kernel's resources are not in the known form.
  void read_line(std::string_view line);

  /// Without --dump-elf, all kernels count as linked.
  [[nodiscard]] std::vector<CompiledKernel> const& linked() const { return linked_; }
  [[nodiscard]] std::vector<CompiledKernel> const& relocatable() const { return relocatable_; }
  /// The symbols of the kernels in what --dump-ptx printed.
  [[nodiscard]] std::vector<std::string> const& ptx_kernels() const { return ptx_kernels_; }
  [[nodiscard]] bool has_lto_code() const { return has_lto_code_; }

 private:
  /// What is known of the cubin whose lines are being read.
  struct Cubin {
    int architecture = 0;
    int compiled_for = 0;
    bool relocatable = false;
    std::map<std::string, int, std::less<>> launch_bounds{};
  };

  void read_elf_header(std::string_view line);
  void read_launch_bounds(std::string_view line);
  void read_resources(std::string_view line);

  Cubin cubin_;
  std::string function_;  ///< The one that the last heading named.
  bool in_launch_bounds_ = false;
  bool has_lto_code_ = false;
  std::vector<std::string> ptx_kernels_;
  std::vector<CompiledKernel> linked_;
  std::vector<CompiledKernel> relocatable_;
};

}  // namespace berth::detail
