// Finds the compiled kernel that a real GPU would run for a launch on Recording.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <berth/backends/gpu/user_kernel.hpp>
#include <berth/core/device/compiled_kernel.hpp>
#include <berth/core/type_name.hpp>

namespace berth::detail {

struct PosedType {
  KernelType::RawName raw_name;
};

/// Has the template arguments of one of Berth's kernels, but for the vendor. `Bounds` are the two
/// numbers of a bounded one.
template <class Functor, class Loop, int... Bounds>
struct PosedKernel {
  /// Its address stands for the kernel. It is hidden for the reason that KernelTypeOf gives.
  [[gnu::visibility("hidden")]] static constexpr PosedType type{&raw_type_name<PosedKernel>};
};

/// Safe to use from several threads. A lookup throws Error, with the candidates, unless exactly one
/// kernel fits.
class KernelCatalog {
 public:
  /// Throws Error if the device would run none of them.
  KernelCatalog(DeviceFacts const& device, std::span<CompiledKernel const> kernels);

  /// From now on, the launches with this label take the kernel whose name or symbol `glob` matches.
  void name_kernel(std::string_view label, std::string_view glob);

  /// `raw_name` is that of a PosedKernel.
  [[nodiscard]] KernelFacts find_for_functor(std::string_view label, char const* raw_name) const;

  /// A function's address says nothing without a GPU, so the label must be its name.
  [[nodiscard]] UserKernelInfo find_function(std::string_view label, KernelType& signature) const;

 private:
  /// What is compared of one of Berth's kernels. Both are empty for any other.
  struct Parts {
    std::string functor;
    std::string loop;  ///< With the launch bounds, and without the functor.
  };

  struct Entry {
    CompiledKernel kernel;
    Parts parts;
  };

  using Entries = std::vector<Entry const*>;

  static Parts parts_of(std::span<std::string_view const> arguments);
  /// Empty if the label has none.
  [[nodiscard]] std::string glob_for(std::string_view label) const;
  [[nodiscard]] Entries matching(std::string_view glob) const;
  /// `others` are listed if nothing is `found`.
  [[nodiscard]] CompiledKernel const& only_one(Entries const& found, Entries const& others,
                                               std::string const& wanted) const;

  std::vector<Entry> entries_;
  std::string architecture_;
  mutable std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> globs_;
};

}  // namespace berth::detail
