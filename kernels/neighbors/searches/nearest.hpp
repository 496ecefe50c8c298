// Finds the points nearest to one centre, in a tree or a cell list.
#pragma once

#include <berth/kernels/neighbors/searches/contents.hpp>
#include <berth/kernels/neighbors/searches/nearest_sets.hpp>

namespace berth::detail::neighbors {

template <class Real, class Origin, class Best>
struct NearestSearch {
  StoredPoint<Real> const* points;
  Origin const& origin;
  Best& best;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real key(Bounds<Real> const& box, int /*node*/, int /*side*/) const {
    return origin.squared_distance(box);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool wants(Real squared) const { return best.wants(squared); }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool may_find_in(Bounds<Real> const& box) const {
    return origin.squared_distance(box) <= best.reach();
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool visit(int begin, int end) const {
    for (int i = begin; i < end; ++i) {
      StoredPoint<Real> const stored = points[i];
      Real const squared = squared_length(origin.displacement(stored.point));
      if (squared <= best.reach() && origin.sees(stored.point)) best.take(squared, static_cast<int>(stored.index));
    }
    return true;
  }
};

/// Offers points to `best`, near ones first, until none is left that it wants.
template <class Index, class Best>
BERTH_INLINE_FUNCTION void search_tree_for_nearest(Index const& index, Point<typename Index::Real> const& centre,
                                                   Best& best) {
  using Real = typename Index::Real;
  bool const searchable = can_search_around(centre);
  if (Index::periodic && !searchable) return;
  for_each_image<Index::periodic>(
      index.periods, centre, [&] { return best.reach(); },
      [&](auto const& origin) {
        NearestSearch<Real, std::remove_cvref_t<decltype(origin)>, Best> const search{index.points, origin, best};
        return traverse(index.tree, searchable, search);
      });
}

/// Takes only the points of a shell, so that a search can look at a cell again.
template <class Real, class Best>
struct InShell {
  Best& best;
  Real inner_reach;
  Real outer_reach;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const { return smaller(best.reach(), outer_reach); }

  BERTH_INLINE_FUNCTION void take(Real squared, int index) const {
    if (squared > inner_reach) best.take(squared, index);
  }
};

/// The same in a cell list, where it doubles the radius until that holds the furthest of `best`.
template <class Index, class Best>
BERTH_INLINE_FUNCTION void search_cells_for_nearest(Index const& index, Point<typename Index::Real> const& centre,
                                                    Best& best) {
  using Real = typename Index::Real;
  if (!can_search_around(centre)) return;
  for_each_image<Index::periodic>(
      index.periods, centre, [&] { return best.reach(); },
      [&](auto const& origin) {
        InShell<Real, Best> shell{best, -1, -1};
        for (Real radius = index.cells.grid.side; shell.outer_reach < best.reach(); radius *= 2) {
          SlotBox const box = index.cells.around(origin, radius);
          shell.inner_reach = shell.outer_reach;
          shell.outer_reach = box.slots() == index.cells.grid.slots() ? unbounded_reach<Real> : squared_reach(radius);
          NearestSearch<Real, std::remove_cvref_t<decltype(origin)>, InShell<Real, Best>> const search{index.points, origin, shell};
          traverse(index.cells, box, search);
        }
        return true;
      });
}

/// Writes the `k` nearest points, nearest first.
template <class Index, class Real>
class NearestWriter {
 public:
  BERTH_INLINE_FUNCTION NearestWriter(Index const& index, int k, int* indices, Real* distances)
      : index_(index), k_(k), indices_(indices), distances_(distances) {}

  BERTH_INLINE_FUNCTION void write(Point<Real> const& centre) const {
    // Taking a point costs a step for each place in the list, so the list should be short.
    if (k_ > 16 || has_cells()) {
      write_with_heap(centre);
    } else if (k_ > 12) {
      write_with_list<16>(centre);
    } else if (k_ > 10) {
      write_with_list<12>(centre);
    } else if (k_ > 8) {
      write_with_list<10>(centre);
    } else if (k_ > 4) {
      write_with_list<8>(centre);
    } else {
      write_with_list<4>(centre);
    }
  }

 private:
  [[nodiscard]] BERTH_INLINE_FUNCTION bool has_cells() const {
    return Index::may_have_cells && index_.cells.starts != nullptr;
  }

  template <int Capacity>
  BERTH_INLINE_FUNCTION void write_with_list(Point<Real> const& centre) const {
    NearestList<Real, Capacity> list(k_);
    NearestSoFar<Real, NearestList<Real, Capacity>> best(list);
    search_tree_for_nearest(index_, centre, best);
    list.write(indices_, distances_);
  }

  BERTH_INLINE_FUNCTION void write_with_heap(Point<Real> const& centre) const {
    NearestHeap<Real> heap(k_, indices_, distances_);
    if (!has_cells()) {
      NearestSoFar<Real, NearestHeap<Real>> best(heap);
      search_tree_for_nearest(index_, centre, best);
    } else if constexpr (Index::may_have_cells) {
      search_cells_for_nearest(index_, centre, heap);
    }
    heap.sort([](Real squared) { return reported_distance(squared); });
  }

  Index const& index_;
  int k_;
  int* indices_;
  Real* distances_;
};

}  // namespace berth::detail::neighbors
