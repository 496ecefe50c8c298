// Remembers the searched part of plans.
#pragma once

#include <cstdint>

#include <berth/core/planner/planner.hpp>
#include <berth/core/support/thread_cache.hpp>

namespace berth::detail {

/// What it costs a search, or a call to the driver, to know of one kernel and request.
struct CachedPlan {
  void const* kernel;
  std::uint64_t launcher;
  int device;
  KernelFacts facts;
  Residency residency;
  LaunchRequest request;  ///< In place of its items, the block size that they allow.
};

using PlanCache = ThreadCache<CachedPlan>;

}  // namespace berth::detail
