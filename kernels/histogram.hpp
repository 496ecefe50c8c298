// Gradient histograms, as boosted trees need them: `gradient_histograms` over a `BinnedMatrix`.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include <berth/kernels/histogram/engine.hpp>
#include <berth/kernels/histogram/matrix.hpp>
#include <berth/kernels/histogram/policy.hpp>

namespace berth {

/// For each node of the policy and each bin of the matrix, sums the gradients of the node's rows
/// that fall into the bin. `gradients` has a pair for every row of the matrix. `sums` is
/// overwritten, node by node with `matrix.total_bins()` each. Both are in the space's memory.
/// On a GPU it does not wait. It throws Error if a size is wrong, and leaves `sums` as it was.
template <ExecutionSpace Space, class Properties>
void gradient_histograms(std::string_view label, HistogramPolicy<Space, Properties> const& policy,
                         BinnedMatrix<Space> const& matrix, std::span<GradientPair const> gradients,
                         std::span<GradientSum> sums) {
  extend::launch(label, policy,
                 detail::histogram::operation(label, policy, matrix, gradients, sums));
}

/// As `explain`, with the arguments of `gradient_histograms`. `plan.scatter` has the method.
template <ExecutionSpace Space, class Properties>
[[nodiscard]] LaunchPlan explain_histograms(std::string_view label,
                                            HistogramPolicy<Space, Properties> const& policy,
                                            BinnedMatrix<Space> const& matrix,
                                            std::span<GradientPair const> gradients,
                                            std::span<GradientSum> sums) {
  return extend::explain_operation(
      label, policy, detail::histogram::operation(label, policy, matrix, gradients, sums));
}

}  // namespace berth
