// The operation of `launch_kernel`.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/launch/launch.hpp>
#include <berth/policies/grid_policy.hpp>

namespace berth::detail {

/// It refers to the arguments.
template <class... Arguments>
class ArgumentList {
 public:
  // The runtimes take pointers to non-const, but only read through them.
  explicit ArgumentList(Arguments const&... arguments)
      : values_{const_cast<void*>(static_cast<void const*>(std::addressof(arguments)))...,
                nullptr} {}

  [[nodiscard]] KernelArguments erased() { return {values_.data(), sizes}; }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): most arguments are pointers
  static constexpr std::array<std::size_t, sizeof...(Arguments)> sizes{sizeof(Arguments)...};

  std::array<void*, sizeof...(Arguments) + 1> values_;
};

/// A call of a user's kernel, without its types.
struct KernelCall {
  UserKernel kernel;
  KernelArguments arguments;
  KernelType* signature;  ///< The type of the function, or of the handle.
  GpuLauncher* launcher;  ///< As in a Kernel. Null on Recording.
};

/// It refers to the policy and the call.
template <OfGrid P>
class KernelOperation {
  using Space = typename P::execution_space;

 public:
  static constexpr OperationTraits traits{.one_kernel = true};

  KernelOperation(std::string_view label, P const& policy, KernelCall const& call)
      : policy_(policy), call_(call), info_(naming_errors({label, call.signature}, [&] {
          if constexpr (GpuExecutionSpace<Space>) {
            return call.launcher->look_up(policy.space().device(), call.kernel);
          } else {
            return Backend<Space>::look_up(policy.space(), label, *call.signature);
          }
        })) {}

  [[nodiscard]] KernelType& run_time_type() const { return *info_.type; }

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    auto const& grid = policy_.domain();
    KernelShapes shapes{grid.usual};
    if constexpr (ShapeFunction<decltype(grid.for_threads)>) {
      auto const for_threads = [&](int threads) -> KernelShape {
        return grid.for_threads(threads);
      };
      shapes.for_threads.emplace(for_threads);
      return plan(request, shapes);
    } else {
      return plan(request, shapes);
    }
  }

  /// Recording cannot run a GPU's code.
  void run([[maybe_unused]] LaunchPlan const& plan) const {
    if constexpr (GpuExecutionSpace<Space>) {
      call_.launcher->launch(policy_.space().queue(), call_.kernel, plan, call_.arguments);
    }
  }

 private:
  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request, KernelShapes const& shapes) const {
    if constexpr (GpuExecutionSpace<Space>) {
      return call_.launcher->plan(policy_.space().device(), info_.facts, request, shapes);
    } else {
      return Backend<Space>::plan(policy_.space(), info_.facts, request, shapes);
    }
  }

  P const& policy_;
  KernelCall const& call_;
  UserKernelInfo info_;
};

}  // namespace berth::detail
