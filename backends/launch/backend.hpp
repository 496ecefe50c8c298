// What the operations of the patterns ask of an execution space.
#pragma once

#include <berth/core/properties/concepts.hpp>

namespace berth::detail {

/// Specialised by each execution space, with the static functions
///
///     LaunchPlan plan(space, kernel, request);
///     void run_loop<Tag>(space, kernel, plan, domain, functor);
///     void run_combining<Pattern>(space, kernel, plan, domain, reduction);
///
/// `kernel` is empty on the host. A GPU's back end and Recording's make it, as a KernelsOf. A GPU's
/// specialisation exists only in files that its compiler translates.
template <class Space>
struct Backend;

template <class Space>
concept CanLaunchHere = requires { sizeof(Backend<Space>); };

/// The host cannot see a call operator that is marked `__device__` alone: with nvcc a lambda's, and
/// with Clang any.
template <class Functor>
inline constexpr bool signature_hidden =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Functor);
#elif defined(__CUDA__) || defined(__HIP__)
    true;
#else
    false;
#endif

/// Whether it is a GridPolicy.
template <class P>
concept OfGrid = Policy<P> && requires(P const& policy) { policy.with_grid_stride(); };

/// Callers go on only if this is true, so a mistake gives one message and no errors after it.
template <Policy P>
constexpr bool check_compiler() {
  constexpr bool compiled = CanLaunchHere<typename P::execution_space>;
  static_assert(compiled, "berth: to launch on a GPU, compile this file with that GPU's compiler");
  static_assert(!OfGrid<P>, "berth: a GridPolicy is for launch_kernel, and takes no functor");
  return compiled && !OfGrid<P>;
}

}  // namespace berth::detail
