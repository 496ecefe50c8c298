// What the operations of loops, reductions and scans share: a kernel over the policy's domain.
#pragma once

#include <berth/backends/launch/backend.hpp>
#include <berth/backends/launch/operation.hpp>
#include <berth/core/planner/outcomes.hpp>

namespace berth::detail {

template <class P>
concept OfBox = requires(P const& policy) { policy.domain().tiled(); };

/// The rank of a box that has no tile of its own; else 0.
template <Policy P>
constexpr int untiled_rank([[maybe_unused]] P const& policy) {
  if constexpr (OfBox<P>) return policy.domain().tiled() ? 0 : P::rank;
  return 0;
}

template <Policy P>
class PatternOperation {
 public:
  static constexpr OperationTraits traits{.one_kernel = true};

  /// The kernel is taken once: each file has its own copy, and the one planned must be the one run.
  PatternOperation(P const& policy, Kernel const& kernel) : policy_(policy), kernel_(kernel) {}

  [[nodiscard]] int box_rank() const { return untiled_rank(policy_); }

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    if constexpr (OfBox<P>) {
      if (takes_tile(request) || tiles_by_default(request)) return plan_with_tile(request);
    }
    return Backend<Space>::plan(space(), kernel_, request);
  }

 protected:
  using Space = typename P::execution_space;

  [[nodiscard]] Space const& space() const { return policy_.space(); }
  [[nodiscard]] Kernel const& kernel() const { return kernel_; }

  /// The policy's domain; for a box, in the tiles that a tuner or a rule asks for.
  [[nodiscard]] decltype(auto) domain([[maybe_unused]] LaunchRequest const& request) const {
    if constexpr (OfBox<P>) {
      auto box = policy_.domain();
      if (auto const& tile = request.spread.tile; tile && takes_tile(request)) {
        box = box.with_tile(*tile);
      } else if (tiles_by_default(request)) {
        box = box.with_tile_for_any_layout();
      }
      return box;
    } else {
      return policy_.domain();
    }
  }

 private:
  /// A tile changes the order in which values are combined.
  [[nodiscard]] bool takes_tile(LaunchRequest const& request) const {
    return request.spread.tile && box_rank() > 0 && !request.deterministic &&
           *request.spread.tile != std::array<int, 3>{};
  }

  /// Kokkos takes a box's order from the execution space, whatever layout the Views have.
  [[nodiscard]] bool tiles_by_default(LaunchRequest const& request) const {
    return Space::is_gpu && request.foreign && box_rank() > 0 && !request.deterministic;
  }

  [[nodiscard, gnu::noinline]] LaunchPlan plan_with_tile(LaunchRequest request) const {
    LaunchRequest const tiled = domain(request).request();
    request.items = tiled.items;
    if (!takes_tile(request)) return Backend<Space>::plan(space(), kernel_, request);
    request.favoured_block_size = tiled.favoured_block_size;
    LaunchPlan plan = Backend<Space>::plan(space(), kernel_, request);
    report(plan, Setting::tile_x, {Status::honoured, "the box is cut into such tiles"});
    return plan;
  }

  P const& policy_;
  Kernel kernel_;
};

}  // namespace berth::detail
