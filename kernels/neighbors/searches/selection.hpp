// Scans a run of candidates in two passes: one tests them all, and one uses those that passed.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <berth/kernels/neighbors/bounds.hpp>

namespace berth::detail::neighbors {

/// What is done with each candidate that passes.
enum class Work : std::uint8_t {
  trivial,  ///< So little that a GPU had better do it in the first pass.
  any
};

/// For bits that are not all 0.
BERTH_INLINE_FUNCTION int lowest_set_bit(std::uint32_t bits) {
#if BERTH_ON_DEVICE
  return static_cast<int>(__ffs(static_cast<int>(bits))) - 1;
#else
  return std::countr_zero(bits);
#endif
}

/// It reads a word from each 16 bytes of the points, and is true only if those have all bits set.
template <class Real, std::size_t Size>
BERTH_INLINE_FUNCTION bool are_all_nan(StoredPoint<Real> const (&points)[Size]) {
  auto const leading = [](Real x) {
    return static_cast<std::uint32_t>(extend::FloatBits<Real>::of(x) >> (8 * sizeof(Real) - 32));
  };
  std::uint32_t bits = ~0U;
  for (auto const& each : points)
    bits &= leading(each.point.x) & leading(sizeof(Real) > 4 ? each.point.z : each.point.x);
  return bits == ~0U;
}

/// A bit for each of up to 32 points from `begin` on: whether `passes(i, points[i].point)`.
template <class Real, class Passes>
BERTH_INLINE_FUNCTION std::uint32_t test_points(StoredPoint<Real> const* points, int begin,
                                                int count, Passes const& passes) {
  constexpr int group = BERTH_ON_DEVICE != 0 ? 4 : 1;
  std::uint32_t passed = 0;
  BERTH_NO_UNROLL
  for (int left = count; left > 0; left -= group) {
    auto const position = [&](int nth) {
      return begin + (left - 1 - nth > 0 ? left - 1 - nth : 0);
    };
    StoredPoint<Real> loaded[group];
    BERTH_UNROLL
    for (int nth = 0; nth < group; ++nth) loaded[nth] = points[position(nth)];
    // No stored point is NaN. But a branch that needs the whole group keeps nvcc from saving
    // registers by loading each point only after the last is tested, which costs a fifth.
    if (group > 1 && are_all_nan(loaded)) break;
    BERTH_UNROLL
    for (int nth = 0; nth < group; ++nth)
      passed = 2 * passed + (passes(position(nth), loaded[nth].point) ? 1U : 0U);
  }
  // The last group was filled up with the first point.
  return passed >> (-count & (group - 1));
}

/// Calls `use(i, points[i])`, in order, for each `i` from `begin` up to `end` that `passes`, until
/// it returns false; and then returns false too.
///
/// In one loop, a warp would run `use` whenever any of its lanes passed, which is nearly always.
/// This way it does so only as often as its busiest lane needs. The host mispredicts fewer
/// branches.
template <Work Kind, class Real, class Passes, class Use>
BERTH_INLINE_FUNCTION bool for_each_passing(StoredPoint<Real> const* points, int begin, int end,
                                            Passes const& passes, Use const& use) {
  if constexpr (Kind == Work::trivial && BERTH_ON_DEVICE != 0) {
    for (int i = begin; i < end; ++i) {
      StoredPoint<Real> const stored = points[i];
      if (passes(i, stored.point) && !use(i, stored)) return false;
    }
  } else {
    constexpr int batch = 32;
    BERTH_NO_UNROLL
    while (begin < end) {
      int const count = end - begin < batch ? end - begin : batch;
      for (auto passed = test_points(points, begin, count, passes); passed != 0;
           passed &= passed - 1) {
        int const i = begin + lowest_set_bit(passed);
        if (!use(i, StoredPoint<Real>(points[i]))) return false;
      }
      begin += count;
    }
  }
  return true;
}

}  // namespace berth::detail::neighbors
