// What tells launches apart, for the profiler, the tuning cache and run-time hints.
#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include <berth/core/device/facts.hpp>
#include <berth/core/type_name.hpp>

namespace berth::detail {

/// Stands for a functor's type with a work tag, or for a user's own kernel. Its address tells it
/// from all others.
class KernelType {
 public:
  using RawName = char const* (*)();

  /// `tag` is null if there is none.
  constexpr KernelType(RawName functor, RawName tag) : functor_(functor), tag_(tag) {}

  /// For a kernel that only a running program can name. The name must last.
  KernelType(char const* name, void const* code) : name_(name), code_(code) {}

  /// Such as "Solver::Relax/RedTag", or "main::lambda(int)#2". No other kernel has the same. It is
  /// made on the first call, and lasts until the program ends.
  [[nodiscard]] std::string_view name();

  /// An address in the executable or library that holds the kernel, if any does.
  [[nodiscard]] void const* code() const { return code_ != nullptr ? code_ : this; }

 private:
  RawName functor_ = nullptr;
  RawName tag_ = nullptr;
  std::atomic<char const*> name_ = nullptr;
  void const* code_ = nullptr;
};

// Hidden, since GCC would else make it a unique symbol, which keeps `dlclose` from unloading.
template <class Functor, class Tag = void>
struct [[gnu::visibility("hidden")]] KernelTypeOf {
  static inline constinit KernelType value{&raw_type_name<Functor>,
                                           std::is_void_v<Tag> ? nullptr : &raw_type_name<Tag>};
};

// These two give the same result for the same kernel, and it lasts until the program ends.

KernelType& type_of_global_function(std::string_view symbol, void const* function);
/// For a kernel without an address, which only its facts tell from another with its symbol.
KernelType& type_of_loaded_kernel(std::string_view symbol, KernelFacts const& facts);

struct LaunchIdentity {
  std::string_view label;
  KernelType* kernel;

  /// The label; or for a launch without one, the kernel's name.
  [[nodiscard]] std::string_view name() const { return label.empty() ? kernel->name() : label; }
  [[nodiscard]] std::size_t hash() const;
};

/// "LABEL [KERNEL]", which tells apart the kernels that share a label.
std::string name_with_kernel(std::string_view label, std::string_view kernel);

}  // namespace berth::detail
