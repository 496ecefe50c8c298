// Interpolation on a GPU, for windows of low order. A team copies its tile's box of each component
// into scratch memory, and each thread then reads the windows of its points from there. Strays read
// the grid.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/box.hpp>

namespace berth::detail::spread {

template <class J, int Order>
struct BoxInterpolate : BoxKernel<J, Order> {
  using Base = BoxKernel<J, Order>;
  using K = typename J::Kind;
  using Real = typename K::Real;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Shape const& plan = this->shape;
    Piece const piece = this->bins.piece(member.league_rank(), plan.chunk);
    Chunk const chunk = this->bins.points_of(piece);
    if (chunk.first >= chunk.last) return;
    PerAxis<int> const corner =
        plan.grid.template corner<K::dimensions>(static_cast<std::uint32_t>(piece.tile));
    Real* const boxes = scratch_at<Real>(member, 0);
    int point = chunk.first + member.team_rank();
    int index = point < chunk.last ? this->points.index(point) : 0;
    load(member, boxes, corner);
    member.team_barrier();

    for (; point < chunk.last; point += member.team_size()) {
      int const ahead = point + member.team_size();
      int const next_index = ahead < chunk.last ? this->points.index(ahead) : 0;
      Placement<Real> const placed =
          this->points.template in_grid<K::dimensions>(plan.grid, point, index);
      int const cell = plan.box.template cell<K::dimensions>(plan.grid, corner, placed.places);
      FixedArray<typename K::Value, J::outputs> totals;
      if (cell < 0 || !read_boxes(boxes + cell, placed.fractions, totals)) {
        BERTH_UNROLL
        for (int c = 0; c < J::components; ++c) keep(read_grid(c, placed), c, totals);
      }
      this->values.store(index, totals);
      index = next_index;
    }
  }

 private:
  static constexpr int per_component = J::outputs / J::components;

  /// A value, and its derivatives along the three axes.
  using Result = FixedArray<Real, 4>;
  using Kept = FixedArray<Real, per_component>;
  using Totals = FixedArray<typename K::Value, J::outputs>;

  BERTH_INLINE_FUNCTION void load(TeamMember const& member, Real* boxes,
                                  PerAxis<int> const& corner) const {
    TileBox const& box = this->shape.box;
    for (int item = member.team_rank(); item < box.columns * box.groups;
         item += member.team_size()) {
      auto const line = this->column(corner, item);
      for (int plane = line.first; plane < box.nodes[K::last]; plane += box.groups) {
        int const node = this->node_of_plane(corner, plane);
        FixedArray<Real, J::components> read{};
        BERTH_UNROLL
        for (int c = 0; c < J::components; ++c) {
          auto const& grid = this->grids[c];
          if (line.in_grid() && node >= 0) read[c] = line.in(grid)[node * grid.strides[K::last]];
        }
        BERTH_UNROLL
        for (int c = 0; c < J::components; ++c) {
          boxes[c * box.size + line.cell + plane * box.strides[K::last]] = read[c];
        }
      }
    }
  }

  /// Returns false if a node in the padding of a short window may have spoilt a sum.
  BERTH_INLINE_FUNCTION bool read_boxes(Real const* cell, PerAxis<Real> const& fractions,
                                        Totals& totals) const {
    bool finite = true;
    BERTH_UNROLL
    for (int c = 0; c < J::components; ++c) {
      Real const* const first = cell + c * this->shape.box.size + this->window_start(c, fractions);
      Kept const sums =
          sum(c, fractions, [&](int i, int j, int k) { return first[this->in_box(i, j, k)]; });
      finite = finite && extend::is_finite(sums[0]);
      keep(sums, c, totals);
    }
    return finite || !this->windows.padded;
  }

  [[nodiscard]] BERTH_FUNCTION __attribute__((noinline)) Kept
  read_grid(int c, Placement<Real> placed) const {
    auto const window = this->in_grid(c, placed);
    return sum(c, placed.fractions, [&](int i, int j, int k) {
      Real const* const node = window.at(i, j, k);
      return node != nullptr ? *node : Real{0};
    });
  }

  static BERTH_INLINE_FUNCTION void keep(Kept const& sums, int c, Totals& totals) {
    BERTH_UNROLL
    for (int i = 0; i < per_component; ++i) totals[c * per_component + i] = {sums[i]};
  }

  /// Contracts one axis after another. The compiler drops the derivatives that are not kept.
  template <class Read>
  [[nodiscard]] BERTH_INLINE_FUNCTION Kept sum(int c, PerAxis<Real> const& fractions,
                                               Read const& read) const {
    auto const axes = this->evaluate(c, fractions);
    Result total{};
    BERTH_UNROLL
    for (int k = 0; k < Base::planes; ++k) {
      Result plane{};
      BERTH_UNROLL
      for (int j = 0; j < Base::rows; ++j) {
        Result row{};
        BERTH_UNROLL
        for (int i = 0; i < Order; ++i) contract<0>(row, {read(i, j, k)}, axes, i);
        contract<1>(plane, row, axes, j);
      }
      contract<2>(total, plane, axes, k);
    }
    Kept kept;
    BERTH_UNROLL
    for (int i = 0; i < per_component; ++i) kept[i] = total[i];
    return kept;
  }

  /// `term` has a value and its derivatives along the axes before this one.
  template <int Along>
  static BERTH_INLINE_FUNCTION void contract(Result& sum, Result const& term,
                                             PerAxis<typename Base::Evaluated> const& axes, int i) {
    BERTH_UNROLL
    for (int part = 0; part <= Along; ++part) sum[part] += term[part] * axes[Along].weights[i];
    sum[Along + 1] += term[0] * axes[Along].slopes[i];
  }
};

}  // namespace berth::detail::spread
