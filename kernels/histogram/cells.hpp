// Where a part's bins lie in a team's shared memory. Each class has two loops:
// `visit_row` calls `add(cells, count)` for a row's values, four at a time, and `visit_bins` calls
// `take(bin, first cell, step to a replica, replicas)` for one member's share of the bins.
#pragma once

#include <cstdint>

#include <berth/extend.hpp>
#include <berth/kernels/histogram/layout.hpp>

namespace berth::detail::histogram {

/// A line of cells for each bin, with a column for each feature. The members of a warp begin a row
/// at different features, to avoid bank conflicts. A narrow strip fills the line with
/// replicas.
class StripCells {
 public:
  BERTH_INLINE_FUNCTION StripCells(Layout const& matrix, int part)
      : matrix_(matrix),
        words_(reinterpret_cast<unsigned const*>(matrix.strip(part))),
        first_feature_(part * matrix.part_size),
        width_(matrix.size_of(part)) {}

  template <class Add>
  BERTH_INLINE_FUNCTION void visit_row(std::int64_t row, int rank, Add const& add) const {
    int const count = width_ / 4;
    int const columns = matrix_.part_size;
    unsigned const* const words = words_ + row * count;
    BERTH_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      int const column = (4 * i + (rank & ~3)) & (columns - 1);
      unsigned const word = words[(column / 4) & (count - 1)];
      int cells[4];
      BERTH_UNROLL
      for (int j = 0; j < 4; ++j) {
        int const byte = (j + rank) & 3;
        cells[j] = static_cast<int>((word >> (8 * byte)) & 0xFFU) * columns + column + byte;
      }
      add(cells, 4);
    }
  }

  /// Neighbours take four bins of a feature: a compromise between banks and sectors.
  template <class Take>
  BERTH_INLINE_FUNCTION void visit_bins(int rank, int members, Take const& take) const {
    int const columns = matrix_.part_size;
    int width_bits = 2;
    while ((1 << width_bits) < width_) ++width_bits;
    int const cells = (matrix_.most_bins + 3) / 4 * 4 * width_;
    BERTH_NO_UNROLL
    for (int i = rank; i < cells; i += members) {
      int const column = (i >> 2) & (width_ - 1);
      int const bin = ((i >> width_bits) & ~3) | (i & 3);
      if (first_feature_ + column >= matrix_.features) continue;
      int const* const first = matrix_.first_bins + first_feature_ + column;
      if (bin < first[1] - first[0]) {
        take(first[0] + bin, bin * columns + column, width_, columns >> width_bits);
      }
    }
  }

 private:
  Layout const& matrix_;
  unsigned const* words_;
  int first_feature_;
  int width_;
};

/// A cell for each bin.
class BandCells {
 public:
  BERTH_INLINE_FUNCTION BandCells(Layout const& matrix, int part)
      : offsets_(matrix.band(part)),
        entries_(static_cast<std::uint16_t const*>(matrix.cells)),
        first_bin_(part * matrix.part_size),
        bins_(matrix.size_of(part)) {}

  template <class Add>
  BERTH_INLINE_FUNCTION void visit_row(std::int64_t row, int /*rank*/, Add const& add) const {
    std::uint16_t const* entries = entries_ + offsets_[row];
    BERTH_NO_UNROLL
    for (auto left = static_cast<int>(offsets_[row + 1] - offsets_[row]); left > 0;
         left -= 4, entries += 4) {
      int cells[4];
      BERTH_UNROLL
      for (int j = 0; j < 4; ++j) cells[j] = j < left ? entries[j] : 0;
      add(cells, left);
    }
  }

  template <class Take>
  BERTH_INLINE_FUNCTION void visit_bins(int rank, int members, Take const& take) const {
    BERTH_NO_UNROLL
    for (int i = rank; i < bins_; i += members) take(first_bin_ + i, i, 0, 1);
  }

 private:
  std::int64_t const* offsets_;
  std::uint16_t const* entries_;
  int first_bin_;
  int bins_;
};

}  // namespace berth::detail::histogram
