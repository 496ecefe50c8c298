// The cost model from which a GPU's tile and split are chosen. Its constants, like those of the
// tiles, are a fit to some thousands of timings on an H200, and only ratios between its times
// count.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <berth/kernels/gemm/choice.hpp>

namespace berth::detail::gemm {

/// The levels of a tree over `parts`.
constexpr int levels_of(int parts, int fan_in) {
  int levels = 0;
  for (int reach = 1; reach < parts; reach *= fan_in) ++levels;
  return levels;
}

/// The times of one product with one tile, in nanoseconds.
class TileCost {
 public:
  /// A level of the tree: a write, a fence, an atomic and a read, one after the other.
  static constexpr double level = 2100;

  TileCost(Sizes const& sizes, Tile const& tile, int multiprocessors)
      : sizes_(sizes), tile_(tile), multiprocessors_(multiprocessors) {}

  /// No split is faster than this.
  [[nodiscard]] double least_in_parts() const {
    return level + per_step() * sizes_.k * sizes_.rows / tile_.rows * sizes_.columns /
                       tile_.columns / multiprocessors_;
  }

  /// The time is that of the multiprocessor which gets the most teams.
  [[nodiscard]] double of(Split const& split) const {
    double const whole = busiest(split.whole_tiles);
    double const parts = busiest(split.slots());
    double const together = std::clamp<double>(whole + parts, 1, tile_.resident);
    double const lonely = 1 / (together * together);
    auto const k = static_cast<double>(extend::round_up<std::int64_t>(sizes_.k, tile_.depth));
    double steps = with_idling(whole) * k + with_idling(parts) * split.steps;
    // One round of the largest tiles that starts together with parts takes as long as two rounds.
    if (whole == 1 && parts > 0 && tile_.rows * tile_.columns >= 128 * 128) {
      steps = std::max(steps, 2 * k);
    }
    double const start_and_end = 200 + writing() + per_step() * tile_.depth / 4;
    double const loops =
        steps * per_step() * (1 + lonely * tile_.alone / 100) + (whole + parts) * start_and_end;

    // Even where memory is the limit, a part of the arithmetic does not overlap with it.
    double const elements =
        (1.0 * sizes_.rows + sizes_.columns) * sizes_.k + 1.0 * sizes_.rows * sizes_.columns;
    double const memory =
        elements * sizes_.element_bytes / (33.0 * multiprocessors_) * (1 + 0.15 * lonely);
    // Parts that start together with whole tiles are added up while those still run.
    bool const overlaps = whole > 0 && whole + parts <= tile_.resident;
    return std::max(loops, memory + 0.23 * loops) + tree(split) / (overlaps ? 2 : 1);
  }

 private:
  [[nodiscard]] double tile_bytes() const {
    return 1.0 * tile_.rows * tile_.columns * sizes_.element_bytes;
  }

  /// A tile of few rows writes a part of a sector for each column, if C has more rows.
  [[nodiscard]] double writing() const {
    bool const scattered =
        tile_.is_thin() && tile_.columns > tile_.rows && sizes_.rows > tile_.rows;
    return tile_bytes() / 24 + (scattered ? 1.8 * tile_.columns : 0);
  }

  [[nodiscard]] double busiest(std::int64_t teams) const {
    return static_cast<double>(extend::divide_up<std::int64_t>(teams, multiprocessors_));
  }

  /// If the last teams do not fill all multiprocessors, some of those still get a full load.
  [[nodiscard]] double with_idling(double teams) const {
    if (teams <= tile_.resident) return teams;
    double const full = std::ceil(teams / tile_.resident) * tile_.resident;
    return teams + 0.12 * (full - teams);
  }

  [[nodiscard]] double per_step() const {
    double slowdown = 1;
    if (tile_.is_dot()) {
      // Its members go along k, so across a large factor they use only a part of each sector.
      if (sizes_.rows > tile_.rows && !sizes_.left_along_k) slowdown += 8.0 / sizes_.element_bytes;
      if (sizes_.columns > tile_.columns && !sizes_.right_along_k) {
        slowdown += 8.0 / sizes_.element_bytes;
      }
    } else if (tile_.is_thin()) {
      // Too few slices to fill a sector of a line, so neighbours' loads are up to a cache line
      // apart.
      bool const along_k = tile_.rows > tile_.columns ? sizes_.left_along_k : sizes_.right_along_k;
      if (along_k && tile_.slices * sizes_.element_bytes < 32) {
        slowdown += 2 * std::min(sizes_.k * (sizes_.element_bytes / 128.0), 1.0) / tile_.slices;
      }
    } else if (sizes_.element_bytes == sizeof(float)) {
      // A factor that is smaller than the tile is copied with checks.
      if (sizes_.rows < tile_.rows) slowdown += 13.0 / tile_.columns;
      if (sizes_.columns < tile_.columns) slowdown += 13.0 / tile_.rows;
    }
    return slowdown * tile_.rows * tile_.columns / tile_.speed;
  }

  /// All parts write their sums, and on each level one team reads a group's.
  [[nodiscard]] double tree(Split const& split) const {
    return static_cast<double>(split.slots()) * tile_bytes() / (13.0 * multiprocessors_) +
           levels_of(split.parts, split.fan_in) * (level + split.fan_in * tile_bytes() / 110);
  }

  Sizes sizes_;
  Tile tile_;
  int multiprocessors_;
};

}  // namespace berth::detail::gemm
