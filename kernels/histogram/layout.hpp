// How a BinnedMatrix lies in memory.
#pragma once

#include <cstdint>

#include <berth/extend.hpp>

namespace berth::detail::histogram {

enum class Storage : std::uint8_t {
  bytes,          ///< A byte for every row and feature.
  short_entries,  ///< Lists of 16-bit bins, counted from their band's first.
  long_entries    ///< The same with 32 bits.
};

/// A matrix is cut into parts that are stored one after another, each row by row. A part of bytes
/// is a strip of features, and a part of entries a band of bins.
struct Layout {
  std::int64_t rows = 0;
  std::int64_t entries = 0;  ///< The values that are present.
  int features = 0;
  int total_bins = 0;
  Storage storage = Storage::bytes;
  int parts = 0;
  int part_size = 0;  ///< The bytes of a strip's row, or a band's bins.
  int last_size = 0;  ///< The same for the last part, which may be smaller.
  int most_bins = 0;  ///< Of any feature.

  int const* first_bins = nullptr;        ///< Of each feature, and then the total.
  std::int64_t const* offsets = nullptr;  ///< Where each row of each band begins, then the end.
  void const* cells = nullptr;

  [[nodiscard]] BERTH_INLINE_FUNCTION int size_of(int part) const {
    return part + 1 < parts ? part_size : last_size;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION std::uint8_t const* strip(int part) const {
    return static_cast<std::uint8_t const*>(cells) + rows * part * part_size;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t const* band(int part) const {
    return offsets + rows * part;
  }

  /// Calls `visit(bin)` for one of `lanes` shares of the row's values.
  template <class Visit>
  BERTH_INLINE_FUNCTION void visit_row(std::int64_t row, int lane, int lanes,
                                       Visit const& visit) const {
    for (int part = 0; part < parts; ++part) {
      int const first = part * part_size;
      if (storage == Storage::bytes) {
        std::uint8_t const* const bins = strip(part) + row * size_of(part);
        for (int i = lane; i < part_size && first + i < features; i += lanes) {
          visit(first_bins[first + i] + bins[i]);
        }
      } else {
        for (auto i = band(part)[row] + lane; i < band(part)[row + 1]; i += lanes) {
          visit(first + entry(i));
        }
      }
    }
  }

 private:
  [[nodiscard]] BERTH_INLINE_FUNCTION int entry(std::int64_t i) const {
    return storage == Storage::short_entries ? static_cast<std::uint16_t const*>(cells)[i]
                                             : static_cast<std::int32_t const*>(cells)[i];
  }
};

/// The bytes of a bin in a GPU's shared memory, and those that a team needs beside its bins.
inline constexpr int cell_bytes = 16;
inline constexpr int team_header_bytes = 16;

/// The bins that a team has room for. The margin is for its header and its collectives.
constexpr int cells_within(int scratch_bytes) {
  return (scratch_bytes - 512) / cell_bytes;
}

}  // namespace berth::detail::histogram
