// Subproblem on a GPU, for windows of low order.
//
// A team reads a batch of its points once, with all their components. For each component it then
// links the points whose windows start on the same node into a list, and one thread sums a list's
// windows in its registers. No two lists start on the same node, so the threads can add their sums
// to the box without atomics, if all add the same node of their windows at a time. Atomic additions
// of floating-point numbers to scratch memory are several times slower.
//
// Strays go straight into the grid. So do the further lists of a crowded cell.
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
  using Point = typename Base::Point;
  using Axes = PerAxis<typename Base::Evaluated>;
  using Strengths = FixedArray<typename K::Value, J::components>;
  using Base::held;
  using Sums = FixedArray<FixedArray<typename Base::Weights, Base::rows>, held>;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    Shape const& plan = this->shape;
    Piece const piece = this->bins.piece(member.league_rank(), plan.chunk);
    Chunk chunk = this->bins.points_of(piece);
    if (chunk.first >= chunk.last) return;
    PerAxis<int> const corner =
        plan.grid.template corner<K::dimensions>(static_cast<std::uint32_t>(piece.tile));
    Scratch const scratch(member, plan);
    for (int i = member.team_rank(); i < plan.box.size; i += member.team_size()) scratch.box[i] = 0;
    while (chunk.first < chunk.last) {
      int const left = chunk.last - chunk.first;
      int const count = left < plan.batch ? left : plan.batch;
      stage(member, scratch, corner, chunk.first, count);
      member.team_barrier();
      BERTH_NO_UNROLL
      for (int c = 0; c < J::components; ++c) {
        link(member, scratch, c, count);
        member.team_barrier();
        sum_lists(member, scratch, corner, c);
        flush(member, scratch, corner, c);
        member.team_barrier();
      }
      chunk.first += count;
    }
  }

 private:
  static constexpr int none = max_box_size;
  /// Marks the first slot of a list that was cut from its cell's.
  static constexpr int further = max_box_batch;

  /// Where a point lies in the box.
  struct alignas(4) Tag {
    std::uint16_t cell;    ///< `none` for a stray.
    std::uint8_t below;    ///< A bit for each axis: whether its variable is negative.
    std::uint8_t drifted;  ///< 1 if it has left its tile.
  };

  /// The arrays that `fit_box_deposit` makes room for. A slot is a point of the batch.
  struct Scratch {
    Real* reals;  ///< A row of slots for each axis's variable, then for each strength.
    Real* box;
    int* list_counts;  ///< For each component: of the lists in the tile, and of the others.
    Tag* tags;
    std::uint16_t* next;  ///< Each slot's successor in its list.
    /// The lists' first slots. A warp takes as long as its longest list, so those in the tile fill
    /// this from the front, and the short ones around it from the back.
    std::uint16_t* lists;
    int batch;

    BERTH_INLINE_FUNCTION Scratch(TeamMember const& member, Shape const& plan)
        : reals(scratch_at<Real>(member, 0)),
          box(reals + (K::dimensions + J::components) * plan.batch),
          list_counts(scratch_at<int>(member, plan.extra)),
          tags(scratch_at<Tag>(member, plan.tags)),
          next(reinterpret_cast<std::uint16_t*>(tags + plan.batch)),
          lists(next + plan.batch),
          batch(plan.batch) {}

    /// While the lists are linked, a node of the box holds 1 more than the first slot of its list.
    [[nodiscard]] BERTH_INLINE_FUNCTION int* head(int node) const {
      return reinterpret_cast<int*>(box + node);
    }

    [[nodiscard]] BERTH_INLINE_FUNCTION Real& strength(int c, int slot) const {
      return reals[(K::dimensions + c) * batch + slot];
    }

    [[nodiscard]] BERTH_INLINE_FUNCTION PerAxis<Real> variables(int slot) const {
      PerAxis<Real> all{};
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d) all[d] = reals[d * batch + slot];
      return all;
    }
  };

  /// From a point's tag to the node of the box where one component's window starts.
  struct Start {
    int lead = 0;
    PerAxis<int> steps{};

    [[nodiscard]] BERTH_INLINE_FUNCTION int of(Tag tag) const {
      int node = tag.cell + lead;
      BERTH_UNROLL
      for (int d = 0; d < K::dimensions; ++d) node += (tag.below >> d & 1) * steps[d];
      return node;
    }
  };

  [[nodiscard]] BERTH_INLINE_FUNCTION Start start_for(int c) const {
    Start start;
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      WindowOffset const offset = this->window_of(c, d).offset;
      start.lead += offset.lead * this->box_stride(d);
      start.steps[d] = offset.shifted ? this->box_stride(d) : 0;
    }
    return start;
  }

  BERTH_INLINE_FUNCTION void stage(TeamMember const& member, Scratch const& scratch,
                                   PerAxis<int> const& corner, int first, int count) const {
    // A thread reads several points before it uses any, so that it waits for memory less often.
    constexpr int at_once = J::components <= 4 ? 3 : 1;
    int const team = member.team_size();
    if (member.team_rank() < 2 * J::components) scratch.list_counts[member.team_rank()] = 0;
    bool has_strays = false;
    for (int slot = member.team_rank(); slot < count; slot += at_once * team) {
      FixedArray<typename J::Fetched, at_once> fetched;
      FixedArray<Strengths, at_once> strengths;
      FixedArray<int, at_once> indices;
      auto const point = [&](int i) {
        return first + (slot + i * team < count ? slot + i * team : slot);
      };
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i) indices[i] = this->points.index(point(i));
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i) {
        fetched[i] = this->fetch(point(i), indices[i]);
        strengths[i] = this->values.load(indices[i]);
      }
      BERTH_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (slot + i * team >= count) continue;
        has_strays |=
            keep(scratch, corner, slot + i * team, this->point_of(fetched[i]), strengths[i]);
      }
    }
    BERTH_NO_UNROLL
    for (int slot = member.team_rank(); has_strays && slot < count; slot += team) {
      if (scratch.tags[slot].cell == none) add_stray(scratch, first + slot, slot);
    }
  }

  /// Returns whether the point is a stray.
  [[nodiscard]] BERTH_INLINE_FUNCTION bool keep(Scratch const& scratch, PerAxis<int> const& corner,
                                                int slot, Point const& point,
                                                Strengths const& strengths) const {
    Shape const& plan = this->shape;
    int const cell = plan.box.template cell<K::dimensions>(plan.grid, corner, point.places);
    int below = 0;
    bool drifted = false;
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      scratch.reals[d * plan.batch + slot] = point.variables[d];
      below |= point.variables[d] < 0 ? 1 << d : 0;
      drifted = drifted || static_cast<unsigned>(point.places[d] - corner[d]) >=
                               static_cast<unsigned>(plan.grid.axes[d].tile);
    }
    BERTH_UNROLL
    for (int c = 0; c < J::components; ++c) scratch.strength(c, slot) = strengths[c][0];
    scratch.tags[slot] = {static_cast<std::uint16_t>(cell < 0 ? none : cell),
                          static_cast<std::uint8_t>(below), static_cast<std::uint8_t>(drifted)};
    return cell < 0;
  }

  /// Where points crowd, lists are cut at some slots, so that several threads share a cell.
  BERTH_INLINE_FUNCTION void link(TeamMember const& member, Scratch const& scratch, int c,
                                  int count) const {
    int const length = this->shape.list_length;
    Start const start = start_for(c);
    for (int slot = member.team_rank(); slot < count; slot += member.team_size()) {
      Tag const tag = scratch.tags[slot];
      if (tag.cell == none) continue;
      int const before = atomic_exchange(scratch.head(start.of(tag)), slot + 1) - 1;
      bool const ends = before < 0 || (length > 0 && (slot & (length - 1)) == 0);
      scratch.next[slot] = static_cast<std::uint16_t>(ends ? none : before);
      if (!ends) continue;
      int const list = atomic_fetch_add(scratch.list_counts + 2 * c + tag.drifted, 1);
      scratch.lists[tag.drifted != 0 ? scratch.batch - 1 - list : list] =
          static_cast<std::uint16_t>(before < 0 ? slot : before + further);
    }
  }

  /// It ends with a barrier, if there are any lists.
  BERTH_INLINE_FUNCTION void sum_lists(TeamMember const& member, Scratch const& scratch,
                                       PerAxis<int> const& corner, int c) const {
    int const in_tile = scratch.list_counts[2 * c];
    int const lists = in_tile + scratch.list_counts[2 * c + 1];
    Start const start = start_for(c);
    auto const entry = [&](int list) -> std::uint16_t& {
      return scratch.lists[list < in_tile ? list : scratch.batch - lists + list];
    };
    // A cell's entry names any of its slots so far. Its first is in the box, which is now cleared.
    for (int list = member.team_rank(); list < lists; list += member.team_size()) {
      if (int const slot = entry(list); slot < further) {
        int* const head = scratch.head(start.of(scratch.tags[slot]));
        entry(list) = static_cast<std::uint16_t>(*head - 1);
        *head = 0;
      }
    }
    for (int first = 0; first < lists; first += member.team_size()) {
      int const list = first + member.team_rank();
      add_list(member, scratch, corner, c, list < lists ? entry(list) : none, first == 0);
    }
  }

  /// All threads call it together, each with the `head` of its list or with `none`. The first call
  /// must wait until the box is clear.
  BERTH_INLINE_FUNCTION void add_list(TeamMember const& member, Scratch const& scratch,
                                      PerAxis<int> const& corner, int c, int head,
                                      bool first) const {
    int const node = head < further ? start_for(c).of(scratch.tags[head]) : 0;
    BERTH_NO_UNROLL
    for (int plane = 0; plane < Base::planes; plane += held) {
      Sums sums{};
      if (head != none) {
        sums = sum_list(scratch, c, head % further, plane);
        if (head >= further) add_sums(c, point_in(scratch, corner, head - further), plane, sums);
      }
      if (first && plane == 0) member.team_barrier();
      each_node([&](int i, int j, int k) {
        if (head < further) scratch.box[node + this->in_box(i, j, plane + k)] += sums[k][j][i];
        member.team_barrier();
      });
    }
  }

  /// Up to order 3, it sums the points' moments: their strengths times the powers of their
  /// variables. The windows' polynomials are then applied once for the list, and their coefficients
  /// take no registers in the loop. For order 4 that last step would cost too much in a short list.
  [[nodiscard]] BERTH_INLINE_FUNCTION Sums sum_list(Scratch const& scratch, int c, int slot,
                                                    int plane) const {
    Sums sums{};
    BERTH_NO_UNROLL
    for (; slot != none; slot = scratch.next[slot]) {
      PerAxis<Real> const variables = scratch.variables(slot);
      add_window(sums, Order <= 3 ? powers(c, variables) : this->evaluate(c, variables, plane),
                 scratch.strength(c, slot));
    }
    if constexpr (Order <= 3) {
      sums = apply_window<0>(sums, c);
      if constexpr (K::dimensions > 1) sums = apply_window<1>(sums, c);
      if constexpr (K::dimensions > 2) sums = apply_window<2>(sums, c);
    }
    return sums;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Axes powers(int c, PerAxis<Real> const& variables) const {
    Axes axes{};
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      Real const variable = this->window_of(c, d).offset.variable(variables[d]);
      BERTH_UNROLL
      for (int i = 1; i < Order; ++i) axes[d].weights[i] = axes[d].weights[i - 1] * variable;
    }
    return axes;
  }

  /// Turns the powers along one axis into nodes.
  template <int Along>
  [[nodiscard]] BERTH_INLINE_FUNCTION Sums apply_window(Sums const& moments, int c) const {
    auto const& coefficients = this->window_of(c, Along).coefficients;
    Sums sums{};
    each_node([&](int i, int j, int k) {
      BERTH_UNROLL
      for (int power = 0; power < Order; ++power) {
        sums[k][j][i] +=
            coefficients[PerAxis<int>{i, j, k}[Along]][power] *
            moments[Along == 2 ? power : k][Along == 1 ? power : j][Along == 0 ? power : i];
      }
    });
    return sums;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Point point_in(Scratch const& scratch,
                                                     PerAxis<int> const& corner, int slot) const {
    Point point{{}, scratch.variables(slot)};
    int rest = scratch.tags[slot].cell;
    BERTH_UNROLL
    for (int d = K::last; d >= 0; --d) {
      point.places[d] = corner[d] - this->shape.box.drift + rest / this->box_stride(d);
      rest %= this->box_stride(d);
    }
    return point;
  }

  /// Adds the box to the grid, and clears it.
  BERTH_INLINE_FUNCTION void flush(TeamMember const& member, Scratch const& scratch,
                                   PerAxis<int> const& corner, int c) const {
    TileBox const& box = this->shape.box;
    auto const grid = this->grids[c];
    for (int item = member.team_rank(); item < box.columns * box.groups;
         item += member.team_size()) {
      auto line = this->column(corner, item);
      Real* cell = scratch.box + line.cell;
      Real* const nodes = line.start_in(grid);
      for (int i = 0; i < line.length;
           ++i, cell += this->box_stride(K::last), line.walk.advance()) {
        Real const sum = *cell;
        *cell = 0;
        if (sum != 0 && line.in_grid())
          atomic_add(nodes + line.walk.node * grid.strides[K::last], sum);
      }
    }
  }

  BERTH_INLINE_FUNCTION void add_stray(Scratch const& scratch, int number, int slot) const {
    Point const point = this->point_of(this->fetch(number, this->points.index(number)));
    BERTH_NO_UNROLL
    for (int part = 0; part < J::components * Base::planes; part += held) {
      int const c = part / Base::planes;
      int const plane = part % Base::planes;
      Sums sums{};
      add_window(sums, this->evaluate(c, point.variables, plane), scratch.strength(c, slot));
      add_sums(c, point, plane, sums);
    }
  }

  /// Straight into the grid.
  BERTH_INLINE_FUNCTION void add_sums(int c, Point const& point, int plane,
                                      Sums const& sums) const {
    auto const window = this->in_grid(c, point, plane);
    each_node([&](int i, int j, int k) {
      if (window.has(i, j, k)) atomic_add(window.at(i, j, k), sums[k][j][i]);
    });
  }

  static BERTH_INLINE_FUNCTION void add_window(Sums& sums, Axes const& axes, Real strength) {
    each_node([&](int i, int j, int k) {
      sums[k][j][i] += strength * axes[2].weights[k] * axes[1].weights[j] * axes[0].weights[i];
    });
  }

  template <class Visit>
  static BERTH_INLINE_FUNCTION void each_node(Visit const& visit) {
    BERTH_UNROLL
    for (int k = 0; k < held; ++k) {
      BERTH_UNROLL
      for (int j = 0; j < Base::rows; ++j) {
        BERTH_UNROLL
        for (int i = 0; i < Order; ++i) visit(i, j, k);
      }
    }
  }
};

}  // namespace berth::detail::spread
