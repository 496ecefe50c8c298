// `launch_kernel` and `explain_kernel`.
#pragma once

#include <string_view>
#include <type_traits>

#include <berth/backends/launch/entry_point.hpp>
#include <berth/backends/patterns/kernel/operation.hpp>

struct CUfunc_st;           // What a CUfunction points to, and on NVIDIA's GPUs a hipFunction_t.
struct ihipModuleSymbol_t;  // What a hipFunction_t points to on AMD's.

namespace berth {
namespace detail {

/// Recording takes either vendor's.
template <class Handle, class Space>
concept HandleOn =
    (GpuExecutionSpace<Space> && std::same_as<Handle, typename Space::function_type>) ||
    (!GpuExecutionSpace<Space> &&
     (std::same_as<Handle, CUfunc_st*> || std::same_as<Handle, ihipModuleSymbol_t*>));

/// An array would be passed as all of its elements, where a pointer is meant.
template <class T>
concept HandleArgument = std::is_trivially_copyable_v<T> && !std::is_array_v<T>;

/// Takes a kernel and its arguments, and returns `use(label, policy, call)`.
///
/// The calls are hidden, so that the loader cannot bind them to the copy in another shared library,
/// whose runtime does not know the caller's kernels.
template <class Use>
struct [[gnu::visibility("hidden")]] KernelEntryPoint {
  /// The arguments are converted where the user wrote them, as for `<<<...>>>`.
  template <OfGrid P, class... Parameters>
  auto operator()(std::string_view label, P const& policy, void (*kernel)(Parameters...),
                  std::type_identity_t<Parameters> const&... arguments) const {
    return enter<void(Parameters...)>(label, policy, {reinterpret_cast<void const*>(kernel), false},
                                      arguments...);
  }

  template <OfGrid P, class... Parameters>
  auto operator()(P const& policy, void (*kernel)(Parameters...),
                  std::type_identity_t<Parameters> const&... arguments) const {
    return (*this)(std::string_view{}, policy, kernel, arguments...);
  }

  template <OfGrid P, HandleOn<typename P::execution_space> Handle, HandleArgument... Arguments>
  auto operator()(std::string_view label, P const& policy, Handle kernel,
                  Arguments const&... arguments) const {
    return enter<void(Arguments...)>(label, policy, {kernel, true}, arguments...);
  }

  template <OfGrid P, HandleOn<typename P::execution_space> Handle, HandleArgument... Arguments>
  auto operator()(P const& policy, Handle kernel, Arguments const&... arguments) const {
    return (*this)(std::string_view{}, policy, kernel, arguments...);
  }

  [[no_unique_address]] Use use;

 private:
  template <class Signature, OfGrid P, class... Arguments>
  [[nodiscard]] auto enter(std::string_view label, P const& policy, UserKernel kernel,
                           Arguments const&... arguments) const {
    using Space = typename P::execution_space;
    static_assert(Space::is_gpu, "berth: a kernel of your own needs a GPU's space, or Recording");
    if constexpr (Space::is_gpu) {
      ArgumentList<Arguments...> list(arguments...);
      KernelCall call{kernel, list.erased(), &KernelTypeOf<Signature>::value, nullptr};
      if constexpr (GpuExecutionSpace<Space>) call.launcher = &Space::launcher();
      return use(label, policy, call);
    }
  }
};

template <Action action>
struct PerformCall {
  template <OfGrid P>
  ActionResult<action> operator()(std::string_view label, P const& policy,
                                  KernelCall const& call) const {
    return perform<action>(label, policy, KernelOperation<P>(label, policy, call));
  }
};

}  // namespace detail

/// `launch_kernel([label,] policy, kernel, arguments...)` launches a `__global__` function, a
/// CUfunction or a hipFunction_t as a GridPolicy and its properties ask. It does not wait.
inline constexpr detail::KernelEntryPoint<detail::PerformCall<detail::Action::run>> launch_kernel{};

/// Returns the plan that `launch_kernel` would run with the same arguments, and launches nothing.
inline constexpr detail::KernelEntryPoint<detail::PerformCall<detail::Action::explain>>
    explain_kernel{};

}  // namespace berth
