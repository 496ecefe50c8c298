// Finds the points nearest to one centre, in a tree or a cell list.
#pragma once

#include <berth/kernels/neighbors/searches/contents.hpp>
#include <berth/kernels/neighbors/searches/nearest_sets.hpp>
#include <berth/kernels/neighbors/searches/selection.hpp>

namespace berth::detail::neighbors {

template <Work Kind, class Real, class Origin, class Best>
struct NearestSearch {
  StoredPoint<Real> const* points;
  Origin const& origin;
  Best& best;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real key(Bounds<Real> const& box, int /*node*/,
                                               int /*side*/) const {
    return origin.squared_distance(box);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool wants(Real squared) const { return best.wants(squared); }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool may_find_in(Bounds<Real> const& box) const {
    return origin.squared_distance(box) <= best.reach();
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool visit(int begin, int end) const {
    auto const squared = [&](Point<Real> const& point) {
      return squared_length(origin.displacement(point));
    };
    return for_each_passing<Kind>(
        points, begin, end,
        [&](int /*i*/, Point<Real> const& point) { return squared(point) <= best.reach(); },
        [&](int /*i*/, StoredPoint<Real> const& stored) {
          if (Real const away = squared(stored.point);
              away <= best.reach() && origin.sees(stored.point)) {
            best.take(away, static_cast<int>(stored.index));
          }
          return true;
        });
  }
};

/// Offers points to `best`, near ones first, until none is left that it wants.
template <Work Kind, class Index, class Best>
BERTH_INLINE_FUNCTION void search_tree_for_nearest(Index const& index,
                                                   Point<typename Index::Real> const& centre,
                                                   Best& best) {
  using Real = typename Index::Real;
  bool const searchable = can_search_around(centre);
  if (Index::periodic && !searchable) return;
  for_each_image<Index::periodic>(
      index.periods, centre, [&] { return best.reach(); },
      [&](auto const& origin) {
        NearestSearch<Kind, Real, std::remove_cvref_t<decltype(origin)>, Best> const search{
            index.points, origin, best};
        return traverse(index.tree, searchable, search);
      });
}

/// Takes only the points of a shell, so that a search can look at a cell again.
template <class Real, class Best>
struct InShell {
  Best& best;
  Real inner_reach;
  Real outer_reach;

  [[nodiscard]] BERTH_INLINE_FUNCTION Real reach() const {
    return smaller(best.reach(), outer_reach);
  }

  BERTH_INLINE_FUNCTION void take(Real squared, int index) const {
    if (squared > inner_reach) best.take(squared, index);
  }
};

/// The same in a cell list, where it doubles the radius until that holds the furthest of `best`.
template <class Index, class Best>
BERTH_INLINE_FUNCTION void search_cells_for_nearest(Index const& index,
                                                    Point<typename Index::Real> const& centre,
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
          shell.outer_reach = box.slots() == index.cells.grid.slots() ? unbounded_reach<Real>
                                                                      : squared_reach(radius);
          NearestSearch<Work::any, Real, std::remove_cvref_t<decltype(origin)>,
                        InShell<Real, Best>> const search{index.points, origin, shell};
          traverse(index.cells, box, search);
        }
        return true;
      });
}

/// The middle of the leaf that the nearer child always leads to.
template <class Real>
BERTH_INLINE_FUNCTION int position_near(Tree<Real> const& tree, Point<Real> const& centre) {
  OpenOrigin<Real> const origin{centre};
  Link at = *tree.root;
  while (at.count <= 0) {
    Node<Real> const node = tree.nodes[at.index];
    at = origin.squared_distance(node.box[1]) < origin.squared_distance(node.box[0])
             ? node.child[1]
             : node.child[0];
  }
  return at.index + at.count / 2;
}

/// A squared distance above that of the `k`-th nearest point: the `k` stored points around one
/// near the centre are no further. A search that starts with it puts off far fewer subtrees, whose
/// stack would crowd a GPU's cache. `position` is the centre's own, or -1.
template <class Index, class Real>
BERTH_INLINE_FUNCTION Real reach_of_nearest(Index const& index, Point<Real> centre, int position,
                                            int k) {
  if (k > index.size || index.tree.root == nullptr || !can_search_around(centre))
    return unbounded_reach<Real>;
  if constexpr (Index::periodic) centre = index.periods.wrap(centre);
  if (position < 0) position = position_near(index.tree, centre);
  int const centred = position < k / 2 ? 0 : position - k / 2;
  int const first = centred > index.size - k ? index.size - k : centred;
  Real reach = 0;
  BERTH_NO_UNROLL
  for (int i = first; i < first + k; ++i) {
    reach =
        larger(reach, squared_length(difference(StoredPoint<Real>(index.points[i]).point, centre)));
  }
  return reach * (1 + 4 * relative_rounding<Real>)+least_distance<Real> * least_distance<Real>;
}

/// In place of a list's capacity: the candidates are kept in a heap.
inline constexpr int in_heap = 0;

/// Writes the `k` nearest points of a centre, nearest first. `reach` is `unbounded_reach`, or a
/// squared distance that `k` points are nearer than. A list is for a tree, and holds at least `k`.
template <int Capacity, class Index, class Real>
BERTH_INLINE_FUNCTION void write_nearest(Index const& index, Point<Real> const& centre, Real reach,
                                         int k, int* indices, Real* distances) {
  if constexpr (Capacity != in_heap) {
    NearestList<Real, Capacity> list(k, reach);
    NearestSoFar<Real, NearestList<Real, Capacity>> best(list);
    search_tree_for_nearest<(Capacity > 2 ? Work::any : Work::trivial)>(index, centre, best);
    list.write(indices, distances);
  } else {
    NearestHeap<Real> heap(k, indices, distances, reach);
    if (!index.has_cells()) {
      NearestSoFar<Real, NearestHeap<Real>> best(heap);
      search_tree_for_nearest<Work::any>(index, centre, best);
    } else if constexpr (Index::may_have_cells) {
      search_cells_for_nearest(index, centre, heap);
    }
    heap.sort([](Real squared) { return reported_distance(squared); });
  }
}

}  // namespace berth::detail::neighbors
