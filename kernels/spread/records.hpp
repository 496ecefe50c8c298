// The records of points in scratch memory, for the GPU kernels that take windows of any width.
//
// A team works in batches. First each member evaluates the window for one point, along each axis,
// and leaves the weights in a record. Then all members read all records.
#pragma once

#include <array>
#include <cstddef>

#include <berth/kernels/spread/job.hpp>

namespace berth::detail::spread {

/// How much of a record's rows a window fills.
enum class Fill : std::uint8_t {
  whole,   ///< Each row is just the window.
  inside,  ///< The window lies somewhere in a row of zeros.
  clipped  ///< The same, and it may stick out.
};

template <class J>
struct Records : J {
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Value = typename K::Value;

  [[nodiscard]] BERTH_INLINE_FUNCTION Chunk chunk_of(TeamMember const& member) const {
    return Chunk::number(member.league_rank(), this->shape.chunk, this->points.size);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real* record(TeamMember const& member, int slot) const {
    return scratch_at<Real>(member, 0) + slot * this->shape.record.stride;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Value& strength_in(Real* record) const {
    return viewed_as<Value>(record + this->shape.record.strength);
  }

  /// A node in the range of a point's windows, but outside this one, is neither read nor written.
  static BERTH_INLINE_FUNCTION bool is_padding(Real const& weight) {
    return J::Windows::padded && weight == 0;
  }

  /// Writes the rows of a record, and may overwrite its strength. The places of `placed` count
  /// from the start of each row.
  template <Fill fill>
  BERTH_INLINE_FUNCTION void write_weights(Real* record, Placement<Real> const& placed,
                                           int output = 0) const {
    RecordLayout const& layout = this->shape.record;
    if constexpr (fill != Fill::whole) {
      constexpr int at_once = 16 / sizeof(Real);
      using Vector = FixedArray<Real, at_once, 16>;
      // A record is an odd number of vectors: one is cleared here, and the rest in pairs.
      viewed_as<Vector>(record) = {};
      BERTH_NO_UNROLL
      for (int i = at_once; i < layout.stride; i += 2 * at_once) {
        viewed_as<FixedArray<Vector, 2>>(record + i) = {};
      }
    }
    std::array<Real, std::size_t{K::dimensions}> fractions;
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      fractions[static_cast<std::size_t>(d)] = placed.fractions[d];
    }
    this->windows.weigh(output, this->shape.grid.width, fractions,
                        [&](std::size_t axis, int i, Real weight) {
                          auto const d = static_cast<int>(axis);
                          if constexpr (fill != Fill::whole) i += placed.places[d];
                          if (fill != Fill::clipped ||
                              static_cast<unsigned>(i) < static_cast<unsigned>(layout.spans[d])) {
                            record[layout.rows[d] + i] = weight;
                          }
                        });
  }
};

/// The cells that one thread sums in its registers: one along x, a few rows along y in three
/// dimensions, and `Depth` along the last axis if there is more than one.
template <class K, int Depth>
class Patch {
  using Real = typename K::Real;
  using Value = typename K::Value;

 public:
  static constexpr int rows = K::dimensions == 3 ? rows_per_thread : 1;

  /// `x` and `y` are this thread's weights in a record, and `column` those along the last axis.
  BERTH_INLINE_FUNCTION void add(Value const& strength, Real const* x, Real const* y,
                                 Real const* column) {
    Value const across = strength * *x;
    FixedArray<Value, rows> terms{across};
    if constexpr (K::dimensions == 3) {
      auto const weights = viewed_as<Cell<Real, rows> const>(y);
      for (int row = 0; row < rows; ++row) terms[row] = across * weights[row];
    }
    BERTH_UNROLL
    for (int i = 0; i < Depth; ++i) {
      for (int row = 0; row < rows; ++row) {
        sums[i][row] += K::dimensions == 1 ? terms[row] : terms[row] * column[i];
      }
    }
  }

  FixedArray<FixedArray<Value, rows>, Depth> sums{};
};

}  // namespace berth::detail::spread
