// Subproblem on a GPU, for windows of low order.
//
// A team reads a batch of its points once, with all their components. For each component it then
// links the points whose windows start on the same node into a list. One thread sums a list's
// windows in its registers, and adds only that sum to the box: atomic additions of floating-point
// numbers to scratch memory are slow, and the points of one cell would all collide. Strays go
// straight into the grid.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/box.hpp>
#include <berth/kernels/spread/box_shapes.hpp>

namespace berth::detail::spread {

template <class J, int Order>
struct BoxDeposit : BoxKernel<J, Order> {
  using Base = BoxKernel<J, Order>;
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Strengths = FixedArray<typename K::Value, J::components>;
  using Sums = FixedArray<FixedArray<typename Base::Weights, Base::rows>, Base::planes>;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Shape const& plan = this->shape;
    Piece const piece = this->bins.piece(member.league_rank(), plan.chunk);
    Chunk chunk = this->bins.points_of(piece);
    if (chunk.first >= chunk.last) return;
    PerAxis<int> const corner =
        plan.grid.template corner<K::dimensions>(static_cast<std::uint32_t>(piece.tile));
    Scratch const scratch(member, plan);
    for (int i = member.team_rank(); i < plan.box.size; i += member.team_size()) {
      scratch.box[i] = 0;
      if (plan.list_length > 0) scratch.ends[i] = none;
    }
    while (chunk.first < chunk.last) {
      int const count =
          chunk.last - chunk.first < plan.batch ? chunk.last - chunk.first : plan.batch;
      stage(member, scratch, corner, chunk.first, count);
      member.team_barrier();
      BERTH_NO_UNROLL
      for (int c = 0; c < J::components; ++c) {
        if (plan.list_length > 0) link(member, scratch, c, count);
        member.team_barrier();
        sum_lists(member, scratch, c, count);
        member.team_barrier();
        flush(member, scratch, corner, c);
      }
      chunk.first += count;
    }
  }

 private:
  static constexpr int none = max_box_size;

  /// The arrays that `fit_box_deposit` makes room for. A slot is a point of the batch.
  struct Scratch {
    Real* reals;  ///< A row of slots for each axis's fraction, then for each strength.
    Real* box;
    int* list_counts;      ///< For each component.
    int* ends;             ///< For each node of the box, the last slot so far of its list.
    std::uint16_t* cells;  ///< Where each slot's windows start in the box; `none` for a stray.
    std::uint16_t* next;   ///< Each slot's successor in its list.
    std::uint16_t* lists;  ///< Their first slots.
    int batch;

    BERTH_INLINE_FUNCTION Scratch(TeamMember const& member, Shape const& plan)
        : reals(scratch_at<Real>(member, 0)),
          box(reals + (K::dimensions + J::components) * plan.batch),
          list_counts(scratch_at<int>(member, plan.extra)),
          ends(list_counts + J::components),
          cells(scratch_at<std::uint16_t>(member, plan.tags)),
          next(cells + plan.batch),
          lists(next + plan.batch),
          batch(plan.batch) {}

    [[nodiscard]] BERTH_INLINE_FUNCTION Real& strength(int c, int slot) const {
      return reals[(K::dimensions + c) * batch + slot];
    }

    [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> fractions(int slot) const {
      PerAxis<Real> all{};
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d) all[d] = reals[d * batch + slot];
      return all;
    }
  };

  BERTH_INLINE_FUNCTION void stage(TeamMember const& member, Scratch const& scratch,
                                   PerAxis<int> const& corner, int first, int count) const {
    Shape const& plan = this->shape;
    if (member.team_rank() < J::components) scratch.list_counts[member.team_rank()] = 0;
    int slot = member.team_rank();
    int index = slot < count ? this->points.index(first + slot) : 0;
    for (; slot < count; slot += member.team_size()) {
      // The next index is on its way while this point's numbers are.
      int const ahead = slot + member.team_size();
      int const next_index = ahead < count ? this->points.index(first + ahead) : 0;
      Strengths const strengths = this->values.load(index);
      Placement<Real> const placed =
          this->points.template in_grid<K::dimensions>(plan.grid, first + slot, index);
      int const cell = plan.box.template cell<K::dimensions>(plan.grid, corner, placed.places);
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d) {
        scratch.reals[d * plan.batch + slot] = placed.fractions[d];
      }
      BERTH_UNROLL
      for (int c = 0; c < J::components; ++c) scratch.strength(c, slot) = strengths[c][0];
      scratch.cells[slot] = static_cast<std::uint16_t>(cell < 0 ? none : cell);
      if (plan.list_length > 0) scratch.next[slot] = none;
      if (cell < 0) add_stray(placed, &scratch.strength(0, slot));
      index = next_index;
    }
  }

  /// Lists are cut at some slots, so that several threads share a crowded cell.
  BERTH_INLINE_FUNCTION void link(TeamMember const& member, Scratch const& scratch, int c,
                                  int count) const {
    for (int slot = member.team_rank(); slot < count; slot += member.team_size()) {
      int const cell = scratch.cells[slot];
      if (cell == none) continue;
      int const before = atomic_exchange(
          scratch.ends + cell + this->window_start(c, scratch.fractions(slot)), slot);
      if (before == none || (slot & (this->shape.list_length - 1)) == 0) {
        scratch.lists[atomic_fetch_add(scratch.list_counts + c, 1)] =
            static_cast<std::uint16_t>(slot);
      } else {
        scratch.next[before] = static_cast<std::uint16_t>(slot);
      }
    }
  }

  /// It undoes the links, for the next component. Without lists, each point is taken as one.
  BERTH_INLINE_FUNCTION void sum_lists(TeamMember const& member, Scratch const& scratch, int c,
                                       int count) const {
    bool const linked = this->shape.list_length > 0;
    int const lists = linked ? scratch.list_counts[c] : count;
    for (int list = member.team_rank(); list < lists; list += member.team_size()) {
      int slot = linked ? scratch.lists[list] : list;
      if (scratch.cells[slot] == none) continue;
      int const start = scratch.cells[slot] + this->window_start(c, scratch.fractions(slot));
      if (linked) atomic_store(scratch.ends + start, none);
      Sums sums{};
      BERTH_NO_UNROLL
      while (slot != none) {
        int const next = linked ? scratch.next[slot] : none;
        if (linked) scratch.next[slot] = none;
        add_window(sums, c, scratch.fractions(slot), scratch.strength(c, slot));
        slot = next;
      }
      each_node([&](int i, int j, int k) {
        atomic_add(scratch.box + start + this->in_box(i, j, k), sums[k][j][i]);
      });
    }
  }

  /// Adds the box to the grid, and clears it.
  BERTH_INLINE_FUNCTION void flush(TeamMember const& member, Scratch const& scratch,
                                   PerAxis<int> const& corner, int c) const {
    TileBox const& box = this->shape.box;
    auto const& grid = this->grids[c];
    for (int item = member.team_rank(); item < box.columns * box.groups;
         item += member.team_size()) {
      auto const line = this->column(corner, item);
      Real* const nodes = line.in_grid() ? line.in(grid) : nullptr;
      for (int plane = line.first; plane < box.nodes[K::last]; plane += box.groups) {
        Real& cell = scratch.box[line.cell + plane * box.strides[K::last]];
        Real const sum = cell;
        if (sum == 0) continue;
        cell = 0;
        int const node = this->node_of_plane(corner, plane);
        if (nodes != nullptr && node >= 0) atomic_add(nodes + node * grid.strides[K::last], sum);
      }
    }
  }

  /// `strengths` is the point's slot in the first row of those.
  BERTH_FUNCTION __attribute__((noinline)) void add_stray(Placement<Real> placed,
                                                          Real const* strengths) const {
    BERTH_NO_UNROLL
    for (int c = 0; c < J::components; ++c) {
      auto const axes = this->evaluate(c, placed.fractions);
      auto const window = this->in_grid(c, placed);
      Real const strength = strengths[c * this->shape.batch];
      each_node([&](int i, int j, int k) {
        if (Real* const node = window.at(i, j, k)) {
          atomic_add(node, strength * axes[2].weights[k] * axes[1].weights[j] * axes[0].weights[i]);
        }
      });
    }
  }

  BERTH_INLINE_FUNCTION void add_window(Sums& sums, int c, PerAxis<Real> const& fractions,
                                        Real strength) const {
    auto const axes = this->evaluate(c, fractions);
    each_node([&](int i, int j, int k) {
      sums[k][j][i] += strength * axes[2].weights[k] * axes[1].weights[j] * axes[0].weights[i];
    });
  }

  template <class Visit>
  static BERTH_INLINE_FUNCTION void each_node(Visit const& visit) {
    BERTH_UNROLL
    for (int k = 0; k < Base::planes; ++k) {
      BERTH_UNROLL
      for (int j = 0; j < Base::rows; ++j) {
        BERTH_UNROLL
        for (int i = 0; i < Order; ++i) visit(i, j, k);
      }
    }
  }
};

}  // namespace berth::detail::spread
