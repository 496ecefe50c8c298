// Builds the tree over sorted points: a binary radix tree with several points a leaf. The gaps at
// which leaves end are found first. Then each leaf climbs towards the root, linking the nodes and
// fitting their boxes (Apetrei, 2014). The host waits for neither.
#pragma once

#include <cstdint>

#include <berth/kernels/neighbors/bvh/curve_sort.hpp>
#include <berth/kernels/neighbors/bvh/traversal.hpp>

namespace berth::detail::neighbors {

struct LeafSizes {
  int most;
  /// A tree has room for one node for so many points. Where it would need more, only the highest
  /// split among each so many gaps stays.
  int window;
};

inline constexpr LeafSizes point_leaves{24, 4};
/// A box costs more to test than a point, and may be large.
inline constexpr LeafSizes box_leaves{8, 2};

// Where splits are dropped, a leaf has the points of two, and a window's. The stack has a byte for
// that.
static_assert(2 * point_leaves.most + 2 * point_leaves.window <= INT8_MAX);

/// The numbers that a build's kernels pass to each other.
struct TreeState {
  Link root;
  int runs;
  int wanted_nodes;
  int nodes;
  int underflow;
};

/// Gives gap `i`, between the points `i` and `i + 1`, the level of the node that splits there.
template <class Real>
struct RateGaps {
  static constexpr int above_positions = 32;
  static constexpr int above_coordinates = 1 << 16;

  StoredPoint<Real> const* points;
  std::uint32_t const* codes;
  int* levels;

  BERTH_FUNCTION void operator()(int i) const {
    if (codes != nullptr && codes[i] != codes[i + 1]) {
      levels[i] = above_coordinates + bit_width(codes[i] ^ codes[i + 1]);
      return;
    }
    int const level = separation(points[i].point, points[i + 1].point).level;
    levels[i] = level > 0 ? above_positions + level : bit_width(static_cast<unsigned>(i ^ (i + 1)));
  }
};

/// Keeps the level of each gap whose node has more points than a leaf may; the others get 0.
struct MarkSplits {
  int const* levels;
  int gaps;
  int leaf_size;
  int* marks;

  BERTH_FUNCTION void operator()(int i, int& count) const {
    int const level = levels[i];
    int first = i;
    int last = i;
    auto const fits = [&] { return last - first + 2 <= leaf_size; };
    while (fits() && first > 0 && levels[first - 1] < level) --first;
    while (fits() && last + 1 < gaps && levels[last + 1] < level) ++last;
    marks[i] = fits() ? 0 : level;
    count += fits() ? 0 : 1;
  }
};

struct ListSplits {
  int const* marks;
  int gaps;
  int window;
  TreeState const* state;
  Split* splits;

  BERTH_FUNCTION void operator()(int i, int& count, bool final) const {
    int const level = marks[i];
    if (level == 0 || (state->wanted_nodes > room(gaps, window) && !is_highest(i))) return;
    if (final) splits[count] = {i + 1, level, 0, -1};
    ++count;
  }

  [[nodiscard]] BERTH_FUNCTION bool is_highest(int i) const {
    int const first = i / window * window;
    for (int j = first; j < gaps && j - first < window; ++j) {
      if (marks[j] > marks[i] || (marks[j] == marks[i] && j < i)) return false;
    }
    return true;
  }

  static BERTH_FUNCTION int room(int gaps, int window) { return gaps / window + 1; }
};

/// Of a node's two children, the one that is done second goes on to the parent.
template <class Real>
struct FitNodes {
  StoredPoint<Real> const* points;
  Extents<Real> extents;
  int size;
  TreeState* state;
  Split* splits;
  Node<Real>* nodes;
  Real* child_reaches;  ///< The largest below each child, if the points have radii.
  Real compact_reach;   ///< The largest squared diagonal of a `compact_node`.

  struct Subtree {
    Link link;
    Bounds<Real> box{};
    Real reach = 0;
  };

  BERTH_FUNCTION void operator()(int leaf) const {
    int const last_leaf = state->nodes;
    if (leaf > last_leaf) return;
    auto const begin_of = [&](int nth) { return nth > 0 ? splits[nth - 1].position : 0; };
    auto const end_of = [&](int nth) { return nth < last_leaf ? splits[nth].position : size; };
    Subtree done = fit_leaf(begin_of(leaf), end_of(leaf));
    for (int first = leaf, last = leaf; first > 0 || last < last_leaf;) {
      bool const left =
          first == 0 || (last < last_leaf && splits[last].level < splits[first - 1].level);
      int const parent = left ? last : first - 1;
      attach(done, parent, left ? 0 : 1);
      memory_fence();
      int const other_end = atomic_exchange(&splits[parent].other_end, left ? first : last);
      if (other_end < 0) return;
      memory_fence();
      (left ? last : first) = other_end;
      splits[parent].other_end = begin_of(first) - end_of(last);
      include_child(parent, left ? 1 : 0, done);
      done.link = {parent, 0};
    }
    state->root = done.link;
  }

  [[nodiscard]] BERTH_FUNCTION Subtree fit_leaf(int begin, int end) const {
    Subtree leaf{{begin, end - begin}};
    for (int i = begin; i < end; ++i) {
      if (extents.boxes != nullptr) {
        leaf.box.include(Bounds<Real>{extents.boxes[i].lower, extents.boxes[i].upper});
      } else {
        leaf.box.include(StoredPoint<Real>(points[i]).point);
      }
      if (extents.reaches != nullptr) leaf.reach = larger(leaf.reach, extents.reaches[i]);
    }
    return leaf;
  }

  BERTH_FUNCTION void attach(Subtree const& child, int parent, int side) const {
    nodes[parent].box[side] = child.box;
    bool const compact =
        child.link.count == 0 && squared_length(child.box.diagonal()) <= compact_reach;
    nodes[parent].child[side] = {child.link.index, compact ? compact_node : child.link.count};
    if (child.link.count == 0) splits[child.link.index].parent = 2 * parent + side;
    if (child_reaches != nullptr) child_reaches[2 * parent + side] = child.reach;
  }

  /// Another thread wrote it, so the loads must not come from this thread's cache.
  BERTH_FUNCTION void include_child(int parent, int side, Subtree& into) const {
    auto const load = [](Point<Real> const& point) {
      return Point<Real>{atomic_load(&point.x), atomic_load(&point.y), atomic_load(&point.z)};
    };
    Bounds<Real> const& box = nodes[parent].box[side];
    into.box.include(Bounds<Real>{load(box.lower), load(box.upper)});
    if (child_reaches != nullptr) {
      into.reach = larger(into.reach, atomic_load(child_reaches + 2 * parent + side));
    }
  }
};

/// Sets `found` if a stored point differs from the next by less than can be squared.
template <class Real>
struct FindUnderflow {
  StoredPoint<Real> const* points;
  int* found;

  BERTH_FUNCTION void operator()(int i) const {
    Point<Real> const point = points[i].point;
    Point<Real> const next = points[i + 1].point;
    if (point != next && squared_length(difference(point, next)) < least_square)
      atomic_max(found, 1);
  }

  static constexpr Real least_square = std::numeric_limits<Real>::min();
};

/// How much memory a tree takes for its nodes.
enum class NodeRoom : std::uint8_t {
  for_any_points,  ///< So that the host need not wait, and later builds allocate nothing.
  exact
};

/// A tree's nodes, and the steps that build them.
template <class Space, class Real>
class Hierarchy {
 public:
  explicit Hierarchy(Space const& space)
      : state_(space, 0), splits_(space, 0), nodes_(space, 0), child_reaches_(space, 0) {}

  CurveOrder sort(Steps<Space> const& steps, Primitives<Real> const& primitives,
                  Sample<Real> const& sample, Workspace<Space>& workspace,
                  StoredPoint<Real>* points) {
    if (state_.size() == 0) state_ = Buffer<TreeState, Space>(steps.space, 1);
    leaves_ = primitives.boxes != nullptr ? box_leaves : point_leaves;
    size_ = primitives.size;
    return sort_along_curve(steps, primitives, sample, leaves_.most, workspace,
                            &state_.data()->runs, points);
  }

  /// After `sort`: throws Error if neighbouring points lie so close that their squared distance
  /// underflows. It waits.
  void check_spacing(Steps<Space> const& steps, StoredPoint<Real> const* points) {
    state_.zero();
    parallel_for("berth::bvh::spacing", steps.over(size_ - 1),
                 FindUnderflow<Real>{points, &state_.data()->underflow});
    if (read_state().underflow == 0) return;
    constexpr bool single = sizeof(Real) == 4;
    extend::fail("the points lie too close together for ", single ? "float" : "double",
                 ", which cannot square a distance below ", single ? "1.1e-19" : "1.5e-154",
                 "; scale them up", single ? ", or use double" : "");
  }

  /// After `sort`: finds the leaves.
  void split(Steps<Space> const& steps, CurveOrder const& order, StoredPoint<Real> const* points,
             NodeRoom room) {
    int const gaps = size_ - 1;
    auto const [levels, marks] = order.spare;
    parallel_for("berth::bvh::levels", steps.over(gaps),
                 RateGaps<Real>{points, order.codes, levels});
    parallel_reduce("berth::bvh::split", steps.over(gaps),
                    MarkSplits{levels, gaps, leaves_.most, marks}, &state_.data()->wanted_nodes);
    most_nodes_ = ListSplits::room(gaps, leaves_.window);
    if (room == NodeRoom::exact) most_nodes_ = std::min(most_nodes_, read_state().wanted_nodes);
    buffers::grow(splits_, most_nodes_);
    buffers::grow(nodes_, most_nodes_);
    parallel_scan("berth::bvh::list", steps.over(gaps),
                  ListSplits{marks, gaps, leaves_.window, state_.data(), splits_.data()},
                  &state_.data()->nodes);
  }

  /// After `split`, and again whenever the stored points have moved. `radius` is the one that
  /// searches are expected to have, or 0.
  void fit(Steps<Space> const& steps, StoredPoint<Real> const* points, Extents<Real> const& extents,
           Real radius) {
    bool const radii = extents.reaches != nullptr;
    if (radii) buffers::grow(child_reaches_, std::int64_t{2} * most_nodes_);
    parallel_for(
        "berth::bvh::fit", steps.over(most_nodes_ + 1),
        FitNodes<Real>{points, extents, size_, state_.data(), splits_.data(), nodes_.data(),
                       radii ? child_reaches_.data() : nullptr, squared_reach(radius)});
  }

  /// After `fit`.
  [[nodiscard]] Tree<Real> tree() const {
    return {nodes_.data(), splits_.data(), &state_.data()->root};
  }

  [[nodiscard]] Real const* child_reaches() const { return child_reaches_.data(); }

  [[nodiscard]] std::size_t size_bytes() const {
    return state_.size_bytes() + splits_.size_bytes() + nodes_.size_bytes() +
           child_reaches_.size_bytes();
  }

 private:
  [[nodiscard]] TreeState read_state() const {
    TreeState state{};
    state_.copy_to({&state, 1});
    return state;
  }

  Buffer<TreeState, Space> state_;
  Buffer<Split, Space> splits_;
  Buffer<Node<Real>, Space> nodes_;
  Buffer<Real, Space> child_reaches_;
  LeafSizes leaves_ = point_leaves;
  int size_ = 0;
  int most_nodes_ = 0;
};

}  // namespace berth::detail::neighbors
