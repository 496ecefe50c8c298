// A team's main loop for a tile of a few elements, which are little more than dot products.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/gemm/tile_sums.hpp>

namespace berth::detail::gemm {

/// Each member sums the whole tile over every `Members`-th step. No two need the same element of a
/// factor, so they read global memory directly, `Depth` steps at a time between them.
template <class Real, int Rows, int Columns, int Depth, int Members>
class DotLoop {
  static constexpr int size = Rows * Columns;
  static constexpr int slices = Members / size;  ///< Of the result: one sum for each member.
  static constexpr int batch = Depth / Members;

 public:
  using Result = TileSums<Real, Rows, Columns, slices, Members>;
  static constexpr bool moves_back = false;

  static BERTH_INLINE_FUNCTION void run(TeamMember const& member, int rank,
                                        Product<Real> const& product, TeamWork const& work,
                                        int /*stages*/, Real* scratch) {
    Real sums[size] = {};
    BERTH_NO_UNROLL
    for (int left = work.steps - rank; left > 0; left -= Depth) {
      int const step = work.first_step + (work.steps - left);
      Real rows[batch][Rows] = {};
      Real columns[batch][Columns] = {};
      read(product.left, work.row, step, left, rows);
      read(product.right, work.column, step, left, columns);
      BERTH_UNROLL
      for (int i = 0; i < batch * size; ++i) {
        Real& sum = sums[i % size];
        sum = multiply_add(rows[i / size][i % Rows], columns[i / size][i % size / Rows], sum);
      }
    }

    // A gap after each member's sums spreads them over the banks.
    constexpr int pitch = size + 1;
    BERTH_UNROLL
    for (int i = 0; i < size; ++i) scratch[rank * pitch + i] = sums[i];
    member.team_barrier();
    Real total = 0;
    BERTH_UNROLL
    for (int i = 0; i < size; ++i) total += scratch[(rank / size * size + i) * pitch + rank % size];
    member.team_barrier();
    scratch[rank / Rows * Result::pitch + rank % Rows] = product.alpha * total;
  }

 private:
  /// Reads what the factor has of this member's next steps, of which the team has `left`.
  template <int Lines>
  static BERTH_INLINE_FUNCTION void read(Factor<Real> const& factor, int first_line, int step,
                                         int left, Real (&elements)[batch][Lines]) {
    std::int64_t const line_stride = factor.along_k ? factor.leading : 1;
    std::int64_t const step_stride = factor.along_k ? 1 : factor.leading;
    Real const* const first = factor.data + (first_line * line_stride + step * step_stride);
    BERTH_UNROLL
    for (int line = 0; line < Lines; ++line) {
      if (line >= factor.lines - first_line) break;
      BERTH_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (i * Members < left) {
          elements[i][line] = first[line * line_stride + step_stride * i * Members];
        }
      }
    }
  }
};

}  // namespace berth::detail::gemm
