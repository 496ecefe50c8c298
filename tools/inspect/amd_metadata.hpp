// Reads the metadata of AMD's code objects, as `llvm-readelf --notes` prints it. LLVM's "User Guide
// for AMDGPU Backend" defines the keys.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <berth/tools/inspect/binary.hpp>

namespace berth::detail {

class AmdMetadata {
 public:
  void read_line(std::string_view line);

  /// Throws an Error if a code object did not name its architecture.
  [[nodiscard]] BinaryContents contents() &&;

 private:
  void read_kernel_key(std::string_view key, std::string_view value);
  void read_target(std::string_view target);

  std::vector<CompiledKernel> kernels_;
  std::vector<CompiledKernel> pending_;  ///< A code object names its target after its kernels.
  std::set<std::string> notes_;
  bool in_kernels_ = false;
  bool has_wave64_ = false;  ///< Among the pending kernels.
};

}  // namespace berth::detail
