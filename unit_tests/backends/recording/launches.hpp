// The launches of a library under test. kernels.cpp compiles them for a GPU.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <berth/berth.hpp>
#include <berth/bvh.hpp>

#include "common/register_hog.hpp"

namespace library {

/// Keeps so many values in registers.
template <int Values>
struct Hog {
  float* never = nullptr;

  BERTH_FUNCTION void operator()(std::int64_t /*i*/) const {
    berth::apps::hog_registers<Values>(never);
  }
};

using Light = Hog<4>;
using Heavy = Hog<150>;

struct Small {};
struct Large {};

/// Each of its kernels has a static shared memory of its own size, by which a test knows it.
template <class Space>
struct Marked {
  float* never = nullptr;

  template <int Bytes>
  BERTH_INLINE_FUNCTION void mark() const {
#if BERTH_ON_DEVICE
    __shared__ char volatile bytes[Bytes];
    if (never == nullptr) return;
    bytes[threadIdx.x] = 1;
    *never = bytes[blockIdx.x];
#endif
  }

  BERTH_FUNCTION void operator()(std::int64_t /*i*/) const { mark<256>(); }
  BERTH_FUNCTION void operator()(int /*i*/) const { mark<512>(); }
  BERTH_FUNCTION void operator()(Small /*tag*/, int /*i*/) const { mark<768>(); }
  BERTH_FUNCTION void operator()(Large /*tag*/, int /*i*/) const { mark<1024>(); }
  BERTH_FUNCTION void operator()(int /*i*/, int /*j*/) const { mark<1280>(); }
  BERTH_FUNCTION void operator()(berth::TeamMember const& /*team*/) const { mark<1536>(); }
  BERTH_FUNCTION void operator()(int /*i*/, double& /*sum*/) const { mark<1792>(); }
  BERTH_FUNCTION void operator()(int /*i*/, double& /*sum*/, bool /*last*/) const { mark<2048>(); }
  BERTH_FUNCTION void operator()(int /*i*/, berth::Scatter<double> const& /*to*/) const {
    mark<2304>();
  }
};

inline constexpr std::array marks{256, 512, 768, 1024, 1280, 1536, 1792, 2048, 2304};

template <class Space>
berth::RangePolicy<Space, void, int> ints(Space const& space) {
  return {space, 0, 100};
}

template <class Work, class Space>
berth::LaunchPlan plan_at_half(Space const& space) {
  return berth::explain("work", berth::prefer(ints(space), berth::DesiredOccupancy{50}), Work{});
}

/// In the order of `marks`.
template <class Space>
std::vector<berth::LaunchPlan> plan_patterns(Space const& space) {
  Marked<Space> const work;
  double sum = 0;
  berth::MDRangePolicy<Space, berth::Rank<2>, void, int> const box(space, {0, 0}, {9, 9});
  return {berth::explain(berth::RangePolicy<Space>(space, 0, 100), work),
          berth::explain(ints(space), work),
          berth::explain(berth::with_tag<Small>(ints(space)), work),
          berth::explain(berth::with_tag<Large>(ints(space)), work),
          berth::explain(box, work),
          berth::explain(berth::TeamPolicy<Space>(space, 10, 64), work),
          berth::explain_reduce(ints(space), work, sum),
          berth::explain_scan(ints(space), work, sum),
          berth::explain_scatter(ints(space), work, std::span(&sum, 1))};
}

/// With one item a thread, with a loop, and with launch bounds.
template <class Space>
std::vector<berth::LaunchPlan> plan_variants(Space const& space) {
  return {berth::explain(ints(space), Heavy{}),
          berth::explain(berth::prefer(ints(space), berth::ItemsPerThread{2}), Heavy{}),
          berth::explain(berth::prefer(ints(space), berth::LaunchBounds<256>{}), Heavy{})};
}

template <class Space>
berth::LaunchPlan plan_lone_lambda(Space const& space) {
  Marked<Space> const work;
  return berth::explain(ints(space), BERTH_LAMBDA(int) { work.template mark<256>(); });
}

template <class Space>
std::vector<berth::LaunchPlan> plan_two_lambdas(Space const& space) {
  Marked<Space> const work;
  auto const first = BERTH_LAMBDA(int) {
    work.template mark<512>();
  };
  auto const second = BERTH_LAMBDA(int) {
    work.template mark<768>();
  };
  return {berth::explain("first", ints(space), first),
          berth::explain("second", ints(space), second)};
}

/// Returns a plan of each kind that is above.
template <class Space>
std::vector<berth::LaunchPlan> plan_all(Space const& space) {
  std::vector plans{plan_at_half<Light>(space), plan_at_half<Heavy>(space),
                    plan_lone_lambda(space)};
  for (auto const& more : {plan_patterns(space), plan_variants(space), plan_two_lambdas(space)}) {
    plans.insert(plans.end(), more.begin(), more.end());
  }
  return plans;
}

/// Builds a tree, for which a GPU sorts with its vendor's library.
template <class Space>
void build_tree(Space const& space) {
  berth::Buffer<berth::Point<float>, Space> const points(
      space, std::vector<berth::Point<float>>{{0, 0, 0}, {1, 2, 3}, {3, 1, 2}});
  static_cast<void>(berth::build_bvh(space, points.span()));
}

/// `plan_all` on the present GPU; nothing if there is none.
std::vector<berth::LaunchPlan> plan_all_on_gpu();

}  // namespace library
