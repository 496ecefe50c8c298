// A team's main loop for a tile with only a few rows or columns, as in a matrix times a vector.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/gemm/tile_sums.hpp>

namespace berth::detail::gemm {

/// Each member spans the tile's short side, and sums over every `Slices`-th step. So only one needs
/// an element of the long side's factor, and all read global memory directly, `Depth` steps at a
/// time between them.
template <class Real, int Rows, int Columns, int Depth, int MemberRows, int MemberColumns,
          int Slices>
class ThinLoop {
  static constexpr int down = Rows / MemberRows;
  static constexpr int across = Columns / MemberColumns;
  static constexpr int places = down * across;  ///< The members of a slice.
  static constexpr int members = places * Slices;
  static constexpr int size = MemberRows * MemberColumns;
  static constexpr int batch = Depth / Slices;
  /// A member adds up so many slices of a sum. If there are more, the result has several.
  static constexpr int terms = std::min(Slices, size);

 public:
  using Result = TileSums<Real, Rows, Columns, Slices / terms, members>;
  static constexpr bool moves_back = false;

  static BERTH_INLINE_FUNCTION void run(TeamMember const& member, int rank,
                                        Product<Real> const& product, TeamWork const& work,
                                        int /*stages*/, Real* scratch) {
    // Neighbouring members read neighbouring elements of the long side's factor.
    bool const along_k = down > 1 ? product.left.along_k : product.right.along_k;
    int const place = along_k ? rank / Slices : rank % places;
    int const slice = along_k ? rank % Slices : rank / places;

    Real sums[size] = {};
    BERTH_NO_UNROLL
    for (int left = work.steps - slice; left > 0; left -= Depth) {
      int const step = work.first_step + (work.steps - left);
      Real rows[batch][MemberRows] = {};
      Real columns[batch][MemberColumns] = {};
      read<down>(product.left, work.row + place % down, step, left, rows);
      read<across>(product.right, work.column + place / down, step, left, columns);
      BERTH_UNROLL
      for (int i = 0; i < batch * size; ++i) {
        Real& sum = sums[i % size];
        sum = multiply_add(rows[i / size][i % MemberRows], columns[i / size][i % size / MemberRows],
                           sum);
      }
    }

    BERTH_UNROLL
    for (int i = 0; i < size; ++i) scratch[offset(slice, place) + i] = sums[i];
    member.team_barrier();
    add_slices(member, rank, product.alpha, scratch);
  }

 private:
  /// Where a member's sums lie in scratch.
  static BERTH_INLINE_FUNCTION int offset(int slice, int place) {
    return (slice * thin_slice_pitch(places, Slices) + place) * (size + 1);
  }

  /// Reads what the factor has of this member's next steps, of which the team has `left`. The
  /// member's lines are `Gap` apart.
  template <int Gap, int Lines>
  static BERTH_INLINE_FUNCTION void read(Factor<Real> const& factor, int first_line, int step,
                                         int left, Real (&elements)[batch][Lines]) {
    std::int64_t const line_stride = factor.along_k ? factor.leading : 1;
    std::int64_t const step_stride = factor.along_k ? 1 : factor.leading;
    std::int64_t const first = first_line * line_stride + step * step_stride;
    BERTH_UNROLL
    for (int line = 0; line < Lines; ++line) {
      if (line * Gap >= factor.lines - first_line) break;
      Real const* const from = factor.data + (first + line_stride * line * Gap);
      BERTH_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (i * Slices < left) elements[i][line] = from[step_stride * i * Slices];
      }
    }
  }

  /// Turns the members' sums in scratch into the result.
  static BERTH_INLINE_FUNCTION void add_slices(TeamMember const& member, int rank, Real alpha,
                                               Real* scratch) {
    int const place = rank % places;
    Real totals[size / terms] = {};
    BERTH_UNROLL
    for (int i = 0; i < size; ++i) {
      int const sum = rank / places + i / terms * Slices;
      totals[i / terms] += scratch[offset(sum / size * terms + i % terms, place) + sum % size];
    }
    member.team_barrier();
    BERTH_UNROLL
    for (int i = 0; i < size / terms; ++i) {
      int const sum = rank / places + i * Slices;
      int const row = place % down + sum % MemberRows * down;
      int const column = place / down + sum / MemberRows * across;
      scratch[column * Result::pitch + row] = alpha * totals[i];
    }
  }
};

}  // namespace berth::detail::gemm
