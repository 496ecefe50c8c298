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
  using Point = typename Base::Point;
  using Evaluated = typename Base::Evaluated;
  using Base::held;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Shape const& plan = this->shape;
    Piece const piece = this->bins.piece(member.league_rank(), plan.chunk);
    Chunk const chunk = this->bins.points_of(piece);
    if (chunk.first >= chunk.last) return;
    PerAxis<int> const corner =
        plan.grid.template corner<K::dimensions>(static_cast<std::uint32_t>(piece.tile));
    Real* const boxes = scratch_at<Real>(member, 0);
    int const team = member.team_size();
    auto const within = [&](int point) { return point < chunk.last ? point : chunk.first; };

    // The next point's coordinates, and the index after that, are on their way meanwhile.
    int point = chunk.first + member.team_rank();
    int index = this->points.index(within(point));
    int next_index = this->points.index(within(point + team));
    auto fetched = this->fetch(within(point), index);
    load(member, boxes, corner);
    member.team_barrier();
    for (; point < chunk.last; point += team) {
      Point const placed = this->point_of(fetched);
      int const own = index;
      index = next_index;
      if (point + team < chunk.last) fetched = this->fetch(point + team, index);
      next_index = this->points.index(within(point + 2 * team));

      int const cell = plan.box.template cell<K::dimensions>(plan.grid, corner, placed.places);
      Totals totals;
      if (cell < 0 || !read_boxes(boxes + cell, placed.variables, totals)) {
        totals = read_grids(placed);
      }
      this->values.store(own, totals);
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
      load_column(this->column(corner, item), boxes);
    }
  }

  BERTH_INLINE_FUNCTION void load_column(typename Base::Column line, Real* boxes) const {
    constexpr int at_once = J::components < 8 ? 8 / J::components : 1;
    FixedArray<Real const*, J::components> nodes;
    BERTH_UNROLL
    for (int c = 0; c < J::components; ++c) nodes[c] = line.start_in(this->grids[c]);
    for (int first = 0; first < line.length; first += at_once) {
      FixedArray<FixedArray<Real, J::components>, at_once> read{};
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i, line.walk.advance()) {
        if (first + i >= line.length || !line.in_grid()) continue;
        BERTH_UNROLL
        for (int c = 0; c < J::components; ++c) {
          read[i][c] = nodes[c][line.walk.node * this->grids[c].strides[K::last]];
        }
      }
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (first + i >= line.length) continue;
        int cell = line.cell + (first + i) * this->box_stride(K::last);
        BERTH_UNROLL
        for (int c = 0; c < J::components; ++c, cell += this->shape.box.size)
          boxes[cell] = read[i][c];
      }
    }
  }

  /// Evaluates each axis's windows once, for all components. Returns false if a node in the padding
  /// of a short window may have spoilt a sum.
  BERTH_INLINE_FUNCTION bool read_boxes(Real const* cell, PerAxis<Real> const& variables,
                                        Totals& totals) const {
    PerAxis<FixedArray<Evaluated, 2>> both{};
    PerAxis<FixedArray<int, 2>> starts{};
    BERTH_UNROLL
    for (int i = 0; i < 2 * K::dimensions; ++i) {
      auto const& window = this->windows.windows[i / 2][i % 2];
      both[i / 2][i % 2] = Base::evaluate(window, variables[i / 2]);
      starts[i / 2][i % 2] = window.offset.first(variables[i / 2]) * this->box_stride(i / 2);
    }
    bool finite = true;
    BERTH_UNROLL
    for (int c = 0; c < J::components; ++c) {
      Real const* first = cell + c * this->shape.box.size;
      PerAxis<Evaluated> axes{};
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d) {
        bool const second = c > 0 && this->is_second(c, d);
        first += second ? starts[d][1] : starts[d][0];
        axes[d] = either(second, both[d]);
      }
      Kept const sums =
          sum(axes, [&](int i, int j, int k) { return first[this->in_box(i, j, k)]; });
      finite = finite && extend::is_finite(sums[0]);
      keep(sums, c, totals);
    }
    return finite || !this->windows.padded;
  }

  /// It picks number by number, so that both stay in registers.
  static BERTH_INLINE_FUNCTION Evaluated either(bool second, FixedArray<Evaluated, 2> const& both) {
    Evaluated chosen = both[0];
    BERTH_UNROLL
    for (int i = 0; i < Order; ++i) {
      if (second) chosen.weights[i] = both[1].weights[i];
      if (second) chosen.slopes[i] = both[1].slopes[i];
    }
    return chosen;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Totals read_grids(Point const& point) const {
    Totals totals;
    BERTH_NO_UNROLL
    for (int c = 0; c < J::components; ++c) {
      Kept sums{};
      BERTH_NO_UNROLL
      for (int plane = 0; plane < Base::planes; plane += held) {
        auto const window = this->in_grid(c, point, plane);
        auto const read = [&](int i, int j, int k) {
          return window.has(i, j, k) ? *window.at(i, j, k) : Real{0};
        };
        sums += sum<held>(this->evaluate(c, point.variables, plane), read);
      }
      keep(sums, c, totals);
    }
    return totals;
  }

  static BERTH_INLINE_FUNCTION void keep(Kept const& sums, int c, Totals& totals) {
    BERTH_UNROLL
    for (int i = 0; i < per_component; ++i) totals[c * per_component + i] = {sums[i]};
  }

  /// Contracts one axis after another. The compiler drops the derivatives that are not kept.
  template <int Planes = Base::planes, class Read>
  static BERTH_INLINE_FUNCTION Kept sum(PerAxis<Evaluated> const& axes, Read const& read) {
    Result total{};
    BERTH_UNROLL
    for (int k = 0; k < Planes; ++k) {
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
                                             PerAxis<Evaluated> const& axes, int i) {
    BERTH_UNROLL
    for (int part = 0; part <= Along; ++part) sum[part] += term[part] * axes[Along].weights[i];
    sum[Along + 1] += term[0] * axes[Along].slopes[i];
  }
};

}  // namespace berth::detail::spread
