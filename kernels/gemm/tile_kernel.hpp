// The product on a GPU: a team computes one tile of C, or one part of its sums.
#pragma once

#include <type_traits>

#include <berth/kernels/gemm/matrix_loop.hpp>
#include <berth/kernels/gemm/scalar_loop.hpp>
#include <berth/kernels/gemm/thin_loop.hpp>
#include <berth/kernels/gemm/tile_sums.hpp>

namespace berth::detail::gemm {

/// A main loop goes over a team's steps of k, and leaves alpha times its sums in scratch, as the
/// type `Loop::Result` lays them out.
template <class Real, int Rows, int Columns, int Depth, int MemberRows, int MemberColumns,
          int Slices>
constexpr auto main_loop_for() {
  if constexpr (MemberRows == Rows || MemberColumns == Columns) {
    return std::type_identity<
        ThinLoop<Real, Rows, Columns, Depth, MemberRows, MemberColumns, Slices>>{};
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  } else if constexpr (std::is_same_v<Real, double>) {
    return std::type_identity<
        MatrixLoop<Rows, Columns, Depth, MemberRows, MemberColumns, Slices>>{};
#endif
  } else {
    return std::type_identity<
        ScalarLoop<Real, Rows, Columns, Depth, MemberRows, MemberColumns, Slices>>{};
  }
}

template <class Real, int Rows, int Columns, int Depth, int MemberRows, int MemberColumns,
          int Slices>
struct TileKernel {
  Product<Real> product;
  int stages;  ///< 3 to 5.
  TileOrder order;
  Split split;
  extend::TeamWorkspace workspace{};

  BERTH_INLINE_FUNCTION void operator()(TeamMember const& member) const {
    using Loop = typename decltype(main_loop_for<Real, Rows, Columns, Depth, MemberRows,
                                                 MemberColumns, Slices>())::type;
    constexpr int members = Rows / MemberRows * (Columns / MemberColumns) * Slices;
    auto* const scratch = static_cast<Real*>(member.team_shmem().get_shmem(0));
    TeamWork const work = work_of<Rows, Columns, Loop::moves_back>(
        member.league_rank(), product.left.lines, product.right.lines, product.k, order, split);
    // The remainder changes nothing, but tells the compiler the range.
    auto const rank = static_cast<int>(static_cast<unsigned>(member.team_rank()) % members);
    // The sums go through scratch memory, where the slices' shares can be added, and from where a
    // short loop writes C in whole cache lines.
    Loop::run(member, rank, product, work, stages, scratch);
    member.team_barrier();

    typename Loop::Result const sums(scratch, rank);
    if (work.split_tile >= 0) [[unlikely]] {
      if (!sums.add_parts(member, work, split, workspace)) return;
      workspace.release(member, split.tiles);
    }
    sums.write(product, work);
  }
};

}  // namespace berth::detail::gemm
