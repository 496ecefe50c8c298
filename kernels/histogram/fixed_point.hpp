// Lets the teams that share a node add to its sums in any order, with the same bits and with no
// memory beside the sums.
//
// A sum's eight bytes first hold a fixed-point number with a scale of its own. One launch finds
// that scale from the count and the largest exponent of the bin's values. In a second, each team
// rounds its exact share to the scale, and adds that as an integer. A third makes doubles of them.
#pragma once

#include <cmath>
#include <cstdint>

#include <berth/kernels/histogram/cells.hpp>
#include <berth/kernels/histogram/digits.hpp>
#include <berth/kernels/histogram/slicing.hpp>

namespace berth::detail::histogram {

/// The lowest bits hold the scale, and the others a signed number of units. It starts as 0.
class FixedPointSum {
 public:
  BERTH_INLINE_FUNCTION explicit FixedPointSum(double* sum)
      : word_(reinterpret_cast<std::uint64_t*>(sum)) {}

  /// Makes room for `count` floats whose biased exponents are at most `exponent`. Of several calls
  /// the largest holds, so each must count for all teams.
  BERTH_INLINE_FUNCTION void widen_for(unsigned exponent, std::int64_t count) const {
    unsigned const bound = exponent + 1 + exponent_of(static_cast<float>(2 * count - 1)) - 127;
    atomic_max(word_, exponent == not_finite ? infinite : bound);
  }

  /// It stays the same while values are added.
  [[nodiscard]] BERTH_INLINE_FUNCTION unsigned scale() const {
    return static_cast<unsigned>(atomic_load(word_)) & infinite;
  }

  BERTH_INLINE_FUNCTION void add(double value, unsigned scale) const {
    if (value == 0) return;
    if (scale != infinite) {
      auto const units = llrint(value * Double::power_of_two(unit_bias - static_cast<int>(scale)));
      atomic_add(word_, static_cast<std::uint64_t>(units) << scale_bits);
    } else if (!extend::is_finite(value)) {
      std::uint64_t const sign = extend::is_negative(value) ? negative : positive;
      atomic_fetch_or(word_, extend::is_nan(value) ? positive | negative : sign);
    }
  }

  /// Replaces the number by the nearest double.
  BERTH_INLINE_FUNCTION void to_double() const { *word_ = Double::of(value()); }

 private:
  using Double = extend::FloatBits<double>;

  static constexpr int scale_bits = 9;
  /// A sum is below 2^(scale - 127), and has 54 bits. So a unit is 2^(scale - unit_bias).
  static constexpr int unit_bias = 127 + 63 - scale_bits;
  /// The scale of a sum with an infinity or a NaN. It has these flags in the place of units.
  static constexpr unsigned infinite = (1U << scale_bits) - 1;
  static constexpr std::uint64_t positive = 1U << scale_bits;
  static constexpr std::uint64_t negative = 2U << scale_bits;

  [[nodiscard]] BERTH_INLINE_FUNCTION double value() const {
    std::uint64_t const word = *word_;
    if ((word & infinite) != infinite) {
      return static_cast<double>(static_cast<std::int64_t>(word) >> scale_bits) *
             Double::power_of_two(static_cast<int>(word & infinite) - unit_bias);
    }
    if ((word & negative) == 0) return extend::positive_infinity<double>();
    return (word & positive) != 0 ? extend::quiet_nan<double>()
                                  : -extend::positive_infinity<double>();
  }

  std::uint64_t* word_;
};

/// Finds the scales of the sums in fixed point, which must be zero beforehand. It has the teams of
/// TeamKernel, and leaves a row out of range for that to report.
struct ScaleKernel {
  Arrays arrays;
  NodeBatch batch;
  Slicing slicing;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Task const task = slicing.task_of(batch, member.league_rank());
    if (!task.fixed_point) return;
    if (arrays.matrix.storage == Storage::bytes) {
      run(StripCells(arrays.matrix, task.part), task, member);
    } else {
      run(BandCells(arrays.matrix, task.part), task, member);
    }
  }

  template <class Cells>
  BERTH_INLINE_FUNCTION void run(Cells const& cells, Task const& task,
                                 TeamMember const& member) const {
    // A cell's count, and the largest exponents of its gradients and its hessians.
    int const size = cells_of(arrays.matrix);
    auto* const counts = static_cast<unsigned*>(member.team_shmem().get_shmem(0));
    unsigned* const gradients = counts + size;
    unsigned* const hessians = gradients + size;
    for (int i = member.team_rank(); i < 3 * size; i += member.team_size()) counts[i] = 0;
    member.team_barrier();
    BERTH_NO_UNROLL
    for (std::int64_t i = member.team_rank(); i < task.rows; i += member.team_size()) {
      std::int64_t const row = arrays.row_in(task.first_slot + i);
      if (!arrays.has_row(row)) continue;
      GradientPair const pair = arrays.gradients[row];
      cells.visit_row(row, member.team_rank(), [&](int const(&found)[4], int count) {
        BERTH_UNROLL
        for (int j = 0; j < 4; ++j) {
          if (j >= count) continue;
          atomic_add(counts + found[j], 1);
          atomic_max(gradients + found[j], exponent_of(pair.gradient));
          atomic_max(hessians + found[j], exponent_of(pair.hessian));
        }
      });
    }
    member.team_barrier();
    GradientSum* const sums = arrays.sums + std::int64_t{task.node} * arrays.matrix.total_bins;
    cells.visit_bins(
        member.team_rank(), member.team_size(), [&](int bin, int cell, int step, int replicas) {
          std::int64_t count = 0;
          unsigned largest[2]{};
          BERTH_NO_UNROLL
          for (int i = 0; i < replicas; ++i, cell += step) {
            count += counts[cell];
            largest[0] = gradients[cell] > largest[0] ? gradients[cell] : largest[0];
            largest[1] = hessians[cell] > largest[1] ? hessians[cell] : largest[1];
          }
          if (count == 0) return;
          FixedPointSum(&sums[bin].gradient).widen_for(largest[0], count * task.slices);
          FixedPointSum(&sums[bin].hessian).widen_for(largest[1], count * task.slices);
        });
  }
};

/// Makes doubles of the sums in fixed point. An item is a bin of one of the batch's nodes.
struct RoundKernel {
  GradientSum* sums;
  int total_bins;
  NodeSet fixed_point;

  BERTH_FUNCTION void operator()(std::int64_t item) const {
    if (!fixed_point.has(static_cast<int>(item / total_bins))) return;
    FixedPointSum(&sums[item].gradient).to_double();
    FixedPointSum(&sums[item].hessian).to_double();
  }
};

}  // namespace berth::detail::histogram
