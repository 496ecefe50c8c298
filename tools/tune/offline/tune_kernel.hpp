// `tune_kernel`: the offline tuner's entry point for a user's own kernel.
#pragma once

#include <string_view>

#include <berth/backends/patterns/kernel/launch_kernel.hpp>
#include <berth/tools/tune/offline/tune.hpp>

namespace berth {
namespace detail {

struct TuneCall {
  TuneOptions const* options = nullptr;

  template <OfGrid P>
  [[nodiscard]] Tuning operator()(std::string_view label, P const& policy,
                                  KernelCall const& call) const {
    if (options != nullptr && !options->parameters.empty()) {
      fail("tune '", label, "': tune_kernel takes no parameters; tune each choice by itself");
    }
    auto const make = [&](Parameters const& /*none*/) {
      return TunableWork{[&](Settings const& settings) {
                           return PerformCall<Action::explain>{}(label, on_trial(policy, settings),
                                                                 call);
                         },
                         [&](Settings const& settings) {
                           PerformCall<Action::run>{}(label, on_trial(policy, settings), call);
                         }};
    };
    void const* const code = KernelOperation<P>(label, policy, call).run_time_type().code();
    return tune_workload(label, {place_of(policy.space()), make, code},
                         options != nullptr ? *options : TuneOptions{});
  }
};

struct [[gnu::visibility("hidden")]] TuneKernel : KernelEntryPoint<TuneCall> {
  /// The options must outlive the result.
  [[nodiscard]] TuneKernel with(TuneOptions const& options) const {
    TuneKernel copy = *this;
    copy.use.options = &options;
    return copy;
  }
};

}  // namespace detail

/// As `tune`, with the arguments of `launch_kernel`. Since those end in the kernel's own, options
/// come first: `tune_kernel.with(options)(label, policy, kernel, arguments...)`.
inline constexpr detail::TuneKernel tune_kernel{};

}  // namespace berth
