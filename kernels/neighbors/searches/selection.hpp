// Scans a run of candidates in two passes: one tests them all, and one uses those that passed.
#pragma once

#include <bit>
#include <cstdint>

#include <berth/extend.hpp>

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

/// Calls `use(i)`, in order, for each `i` from `begin` up to `end` for which `passes(i)`, until it
/// returns false; and then returns false too.
///
/// In one loop, a warp would run `use` whenever any of its lanes passed, which is nearly always.
/// This way it does so only as often as its busiest lane needs. The host mispredicts fewer
/// branches.
template <Work Kind, class Passes, class Use>
BERTH_INLINE_FUNCTION bool for_each_passing(int begin, int end, Passes const& passes,
                                            Use const& use) {
  if constexpr (Kind == Work::trivial && BERTH_ON_DEVICE != 0) {
    for (int i = begin; i < end; ++i) {
      if (passes(i) && !use(i)) return false;
    }
  } else {
    constexpr int batch = 32;
    BERTH_NO_UNROLL
    while (begin < end) {
      int const count = end - begin < batch ? end - begin : batch;
      std::uint32_t passed = 0;
      for (int i = begin + count - 1; i >= begin; --i) passed = 2 * passed + (passes(i) ? 1U : 0U);
      for (; passed != 0; passed &= passed - 1) {
        if (!use(begin + lowest_set_bit(passed))) return false;
      }
      begin += count;
    }
  }
  return true;
}

}  // namespace berth::detail::neighbors
