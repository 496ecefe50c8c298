// Chooses how a scatter adds into its target.
#pragma once

#include <cstdint>
#include <string_view>

#include <berth/core/planner/outcomes.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/policies/properties/memory_cap.hpp>

namespace berth::detail {

/// One core's data caches, and the one that all share. In bytes.
struct CacheSizes {
  std::int64_t first = std::int64_t{32} << 10;
  std::int64_t second = std::int64_t{1} << 20;
  std::int64_t last = std::int64_t{32} << 20;
};

/// This processor's, as far as the system tells them.
CacheSizes const& host_caches();

/// What a launch on the host has learnt from its first items.
struct ScatterSample {
  std::int64_t items = 0;  ///< That have been run. With none, the other members mean nothing.
  double additions = 0;    ///< For each of them.
  /// The share of the additions that lie far from all recent ones; 1 for random indices.
  double far_share = 1;
  bool owners_allowed = true;
};

/// Whether the target is so large that it matters where in it the additions lie.
constexpr bool beyond_own_caches(ScatterRequest const& target, CacheSizes const& caches) {
  return target.size * target.value_bytes > caches.second / 2;
}

/// With a sample, it plans the items after those.
LaunchPlan plan_host_scatter(std::string_view space, int max_threads, LaunchRequest const& request,
                             CacheSizes const& caches = host_caches(),
                             ScatterSample const& sample = {});

/// Completes the plan of a scatter that another library launches.
void plan_delegated_scatter(LaunchPlan& plan);

/// `plan_loop` plans the scatter's kernel as a loop.
LaunchPlan plan_gpu_scatter(DeviceFacts const& device, LaunchRequest const& request,
                            Planner plan_loop);

// What follows is common to those two, and to the planners of histograms.

constexpr bool is_ownership(Method method) {
  return method == Method::output_driven || method == Method::block_gather;
}

constexpr Method method_asked(LaunchRequest const& request) {
  Method const asked = request.spread.method.value_or(Method::automatic);
  return asked == Method::sorted_atomic ? Method::atomic : asked;
}

constexpr std::int64_t memory_cap(LaunchRequest const& request) {
  return request.memory_cap.value_or(MemoryCap().value());
}

/// Whether Deterministic decides the method. Sums of integers are the same in any order.
constexpr bool order_matters(LaunchRequest const& request) {
  return request.deterministic && request.scatter.rounds;
}

/// Those of an item: as the user has stated, or else one for each member and lane of a team.
constexpr double expected_additions(LaunchRequest const& request) {
  if (request.additions_per_item > 0) return request.additions_per_item;
  return std::max(request.team_size, 1) * request.vector_length;
}

/// The bytes from one private copy to the next. A core prefetches within a page, and would take
/// lines from its neighbours.
constexpr std::int64_t copy_spacing(std::int64_t bytes) {
  return round_up<std::int64_t>(bytes, 4096);
}

/// Gives the outcomes for the method, the memory cap and the additions, once `plan.scatter` is
/// complete.
void report_scatter(LaunchPlan& plan);

}  // namespace berth::detail
