// The matrix product: `gemm`, and `tune_gemm` to find its best settings.
#pragma once

#include <span>
#include <type_traits>

#include <berth/kernels/gemm/engine.hpp>

namespace berth {

/// `C = alpha op(A) op(B) + beta C`, with all spans in the memory of `space`. If `beta` is 0, C is
/// not read; if `alpha` is, A and B are not. On a GPU it allocates nothing, and does not wait.
/// For a bad argument it throws Error, and leaves C as it was.
template <GemmReal Real, ExecutionSpace Space>
void gemm(Space const& space, GemmShape const& shape, std::type_identity_t<Real> alpha,
          std::span<std::type_identity_t<Real> const> a,
          std::span<std::type_identity_t<Real> const> b, std::type_identity_t<Real> beta,
          std::span<Real> c, Tuning const& tuning = {}) {
  detail::gemm::Engine<Space, Real>::run(
      space, detail::gemm::make_product(shape, alpha, a, b, beta, c), tuning);
}

/// `tune_gemm<float>(space, shape, a, b)` returns the fastest settings, which `gemm` accepts. It
/// multiplies into a C of its own. A list in `options.parameters` replaces the usual one.
template <GemmReal Real, ExecutionSpace Space>
[[nodiscard]] Tuning tune_gemm(Space const& space, GemmShape const& shape, std::span<Real const> a,
                               std::span<Real const> b, TuneOptions const& options = {}) {
  return detail::gemm::Engine<Space, Real>::tune(space, shape, a, b, options);
}

}  // namespace berth
