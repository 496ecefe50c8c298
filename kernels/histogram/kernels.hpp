// The functors that make histograms on a GPU. RowScatter serves the host's atomics too.
#pragma once

#include <cstdint>

#include <berth/kernels/histogram/cells.hpp>
#include <berth/kernels/histogram/digits.hpp>
#include <berth/kernels/histogram/fixed_point.hpp>
#include <berth/kernels/histogram/slicing.hpp>

namespace berth::detail::histogram {

/// Adds rows one value at a time. `2^lane_bits` items share a row.
struct RowScatter {
  Arrays arrays;
  extend::IndexAlarm alarm;
  int lane_bits;
  NodeBatch batch;

  BERTH_FUNCTION void operator()(std::int64_t item, Scatter<GradientSum> const& sums) const {
    std::int64_t const slot = batch.slots[0] + (item >> lane_bits);
    std::int64_t const row = arrays.row_in(slot);
    if (!arrays.has_row(row)) {
      alarm.raise(row, arrays.matrix.rows);
      return;
    }
    auto const first = std::int64_t{batch.find(batch.slots, slot)} * arrays.matrix.total_bins;
    GradientSum const pair{arrays.gradients[row].gradient, arrays.gradients[row].hessian};
    int const lanes = 1 << lane_bits;
    arrays.matrix.visit_row(row, static_cast<int>(item & (lanes - 1)), lanes,
                            [&](int bin) { sums.add(first + bin, pair); });
  }
};

/// One team's task, with a member for each row.
class TeamWork {
 public:
  BERTH_INLINE_FUNCTION TeamWork(Arrays const& arrays, Task const& task, TeamMember const& member)
      : arrays_(arrays),
        task_(task),
        member_(member),
        cells_(cells_of(arrays.matrix)),
        header_(static_cast<unsigned*>(member.team_shmem().get_shmem(0))) {}

  BERTH_INLINE_FUNCTION void run(extend::IndexAlarm const& alarm) const {
    find_largest_exponents(alarm);
    Digits gradient(header_[largest_gradient], task_.rows);
    Digits hessian(header_[largest_hessian], task_.rows);
    bool infinities = header_[any_not_finite] != 0;
    for (unsigned round = 0;; ++round) {
      if (arrays_.matrix.storage == Storage::bytes) {
        run_round(StripCells(arrays_.matrix, task_.part), gradient, hessian, round);
      } else {
        run_round(BandCells(arrays_.matrix, task_.part), gradient, hessian, round);
      }
      if (header_[rounds_needed] > round) {
        gradient.next_round();
        hessian.next_round();
      } else if (infinities) {
        gradient.count_infinities();
        hessian.count_infinities();
        infinities = false;
      } else {
        return;
      }
      member_.team_barrier();
    }
  }

 private:
  // The words of the header.
  static constexpr int largest_gradient = 0;
  static constexpr int largest_hessian = 1;
  static constexpr int any_not_finite = 2;
  static constexpr int rounds_needed = 3;
  static constexpr int header_words = team_header_bytes / 4;

  BERTH_INLINE_FUNCTION void raise_word(int word, unsigned value) const {
    if (value > atomic_load(header_ + word)) atomic_max(header_ + word, value);
  }

  BERTH_INLINE_FUNCTION void clear(unsigned* words, int count) const {
    for (int i = member_.team_rank(); i < count; i += member_.team_size()) words[i] = 0;
    member_.team_barrier();
  }

  BERTH_INLINE_FUNCTION void find_largest_exponents(extend::IndexAlarm const& alarm) const {
    clear(header_, header_words);
    unsigned largest[2]{};
    unsigned infinite = 0;
    auto const note = [&](unsigned& most, float value) {
      unsigned const exponent = exponent_of(value);
      if (exponent == not_finite) infinite = 1;
      if (exponent != not_finite && exponent > most) most = exponent;
    };
    for (std::int64_t i = member_.team_rank(); i < task_.rows; i += member_.team_size()) {
      std::int64_t const row = arrays_.row_in(task_.first_slot + i);
      bool const known = arrays_.has_row(row);
      GradientPair const pair = known ? arrays_.gradients[row] : GradientPair{};
      note(largest[0], pair.gradient);
      note(largest[1], pair.hessian);
      if (!known) alarm.raise(row, arrays_.matrix.rows);
    }
    raise_word(largest_gradient, largest[0]);
    raise_word(largest_hessian, largest[1]);
    raise_word(any_not_finite, infinite);
    member_.team_barrier();
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION SplitSums plane(int nth) const {
    unsigned* const low = header_ + (header_words + 2 * nth * cells_);
    return {low, low + cells_};
  }

  template <class Cells>
  BERTH_INLINE_FUNCTION void run_round(Cells const& cells, Digits const& gradient,
                                       Digits const& hessian, unsigned round) const {
    clear(plane(0).low, 4 * cells_);
    bool more = false;
    BERTH_NO_UNROLL
    for (std::int64_t i = member_.team_rank(); i < task_.rows; i += member_.team_size()) {
      std::int64_t const row = arrays_.row_in(task_.first_slot + i);
      if (!arrays_.has_row(row)) continue;
      GradientPair const pair = arrays_.gradients[row];
      std::int64_t const digits[]{gradient.of(pair.gradient, more), hessian.of(pair.hessian, more)};
      if (digits[0] == 0 && digits[1] == 0) continue;
      cells.visit_row(row, member_.team_rank(), [&](int const(&found)[4], int count) {
        plane(0).add(found, count, digits[0]);
        plane(1).add(found, count, digits[1]);
      });
    }
    if (more) raise_word(rounds_needed, round + 1);
    member_.team_barrier();
    write_sums(cells, {gradient.unit(), hessian.unit()},
               task_.slices == 1 && !task_.fixed_point && round == 0);
  }

  static BERTH_INLINE_FUNCTION void add_in_fixed_point(GradientSum& to, GradientSum share) {
    if (share.gradient == 0 && share.hessian == 0) return;
    FixedPointSum const gradient(&to.gradient);
    FixedPointSum const hessian(&to.hessian);
    unsigned const scales[]{gradient.scale(), hessian.scale()};
    gradient.add(share.gradient, scales[0]);
    hessian.add(share.hessian, scales[1]);
  }

  template <class Cells>
  BERTH_INLINE_FUNCTION void write_sums(Cells const& cells, GradientSum units, bool first) const {
    GradientSum* const sums = arrays_.sums + std::int64_t{task_.node} * arrays_.matrix.total_bins;
    cells.visit_bins(member_.team_rank(), member_.team_size(),
                     [&](int bin, int cell, int step, int replicas) {
                       std::int64_t digits[2]{};
                       BERTH_NO_UNROLL
                       for (int i = 0; i < replicas; ++i, cell += step) {
                         digits[0] += plane(0)[cell];
                         digits[1] += plane(1)[cell];
                       }
                       GradientSum const sum{Digits::value_of(digits[0], units.gradient),
                                             Digits::value_of(digits[1], units.hessian)};
                       if (first) {
                         sums[bin] = sum;
                         return;
                       }
                       if (task_.fixed_point) {
                         add_in_fixed_point(sums[bin], sum);
                         return;
                       }
                       if (digits[0] != 0) atomic_add(&sums[bin].gradient, sum.gradient);
                       if (digits[1] != 0) atomic_add(&sums[bin].hessian, sum.hessian);
                     });
  }

  Arrays const& arrays_;
  Task task_;
  TeamMember const& member_;
  int cells_;
  unsigned* header_;
};

/// Sums in shared memory. Where a node is cut, its sums must be zero beforehand.
struct TeamKernel {
  Arrays arrays;
  extend::IndexAlarm alarm;
  NodeBatch batch;
  Slicing slicing;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    TeamWork(arrays, slicing.task_of(batch, member.league_rank()), member).run(alarm);
  }
};

}  // namespace berth::detail::histogram
