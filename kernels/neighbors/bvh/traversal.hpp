// The tree as kernels see it, and the one traversal that all its searches use.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <berth/kernels/neighbors/distance.hpp>

namespace berth::detail::neighbors {

/// A subtree: a run of `count` stored points, or with a count of 0, the node at `index`.
struct alignas(8) Link {
  int index;
  int count;
};

/// In place of a count, it ends a traversal.
inline constexpr int no_more_links = -1;

/// In place of a count of 0: the node's points lie so close together that a search may well want
/// them all, as it does a scanner's dropouts or the core of a halo.
inline constexpr int compact_node = std::numeric_limits<int>::min();

/// To a search that takes no runs, a compact node is like any other.
template <class Search>
BERTH_INLINE_FUNCTION bool is_plain_node(Link link) {
  return (TakesRuns<Search> ? link.count : link.count & ~compact_node) == 0;
}

/// A node has the boxes of its children, not its own: one fetch decides about both, and leaves need
/// no node. In float it is 64 bytes.
template <class Real>
struct alignas(16) Node {
  Bounds<Real> box[2];
  Link child[2];
};

/// What is seldom needed of a node. Node `i` separates the leaves `i` and `i + 1`.
struct Split {
  int position;  ///< Of the first stored point in its second child.
  int level;     ///< Below that of its parent.
  int parent;    ///< Twice the parent's index, plus 1 if this is its second child.
  /// While the boxes are fitted: the outermost leaf of the child that is done. Otherwise it is
  /// negative; after a fit, it is minus the number of the node's points.
  int other_end;
};

template <class Real>
struct Tree {
  Node<Real> const* nodes = nullptr;
  Split const* splits = nullptr;
  Link const* root = nullptr;  ///< Null if there are no points.
};

/// A Link on the stack, with the leading bits of its distance above the 8 bits of its count. One
/// fetch then gets both. The distance is rounded down, so no subtree is dropped that is wanted.
template <class Real>
struct alignas(8) KeyedLink {
  static constexpr int dropped_bits = 8 * static_cast<int>(sizeof(Real)) - 32;
  using Format = extend::FloatBits<Real>;

  int index;
  std::uint32_t key_and_count;

  static BERTH_INLINE_FUNCTION KeyedLink of(Link link, Real key) {
    auto const leading = static_cast<std::uint32_t>(Format::of(key) >> dropped_bits);
    return {link.index, (leading & ~0xFFU) | (static_cast<std::uint32_t>(link.count) & 0xFFU)};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Link link() const {
    return {index, static_cast<std::int8_t>(key_and_count)};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real key() const {
    return Format::to_real(typename Format::Bits{key_and_count & ~0xFFU} << dropped_bits);
  }
};

/// The subtrees that a traversal has put off. A tree over many scales can be deeper than the stack.
/// Its last place then stands for all further subtrees, which are found again from the parents.
template <class Real, bool Keyed>
class TraversalStack {
  static constexpr int depth = 92;
  static constexpr Real always_wanted = -unbounded_reach<Real>;
  using Entry = std::conditional_t<Keyed, KeyedLink<Real>, Link>;

 public:
  /// Apart from the stack's height, which a GPU would otherwise keep in memory too.
  using Memory = Entry[depth + 2];

  /// In place of a count: the index is that of a finished child, numbered as `Split::parent`.
  static constexpr int climb = -2;

  BERTH_INLINE_FUNCTION explicit TraversalStack(Memory& entries) : entries_(entries) {
    put(0, {0, no_more_links}, always_wanted);
  }

  /// `sibling` is the child that is visited first, numbered as `Split::parent`.
  BERTH_INLINE_FUNCTION void push(Link link, Real key, int sibling) {
    if (top_ < depth) {
      put(top_++, link, key);
      return;
    }
    if (top_ == depth) entries_[depth + 1].index = sibling;
    resume_after(sibling);
  }

  template <class Search>
  BERTH_INLINE_FUNCTION Link pop([[maybe_unused]] Search const& search) {
    Entry entry = entries_[--top_];
    if constexpr (Keyed) {
      while (!search.wants(entry.key())) entry = entries_[--top_];
      return entry.link();
    } else {
      return entry;
    }
  }

  /// After a `climb` from a child of `node` was popped: goes on to its parent, unless the stack
  /// overflowed at this node.
  BERTH_INLINE_FUNCTION void climb_from(int node, Split const* splits) {
    if (node != entries_[depth + 1].index / 2) resume_after(splits[node].parent);
  }

 private:
  BERTH_INLINE_FUNCTION void resume_after(int child) {
    put(depth, {child, climb}, always_wanted);
    top_ = depth + 1;
  }

  BERTH_INLINE_FUNCTION void put(int place, Link link, [[maybe_unused]] Real key) {
    if constexpr (Keyed) {
      entries_[place] = Entry::of(link, key);
    } else {
      entries_[place] = link;
    }
  }

  Memory& entries_;
  int top_ = 1;
};

template <class Search, class Real>
concept NearestFirst = requires(Search& search, Real key) { search.wants(key); };

/// A node's children, in the order that a search visits them.
template <class Real>
struct Children {
  Link first;
  Link second;
  Real second_key;
  int first_side;
  bool wants_first;
  bool wants_second;
};

template <class Real, class Search>
BERTH_INLINE_FUNCTION Children<Real> children_of(Tree<Real> const& tree, int index,
                                                 Search& search) {
  Node<Real> const node = tree.nodes[index];
  auto const left = search.key(node.box[0], index, 0);
  auto const right = search.key(node.box[1], index, 1);
  if constexpr (NearestFirst<Search, Real>) {
    bool const swapped = right < left;
    Real const further = larger(left, right);
    return {swapped ? node.child[1] : node.child[0],
            swapped ? node.child[0] : node.child[1],
            further,
            swapped ? 1 : 0,
            search.wants(smaller(left, right)),
            search.wants(further)};
  } else {
    return {
        left ? node.child[0] : node.child[1], node.child[1], 0, 0, left || right, left && right};
  }
}

/// Whether the search has taken all of a node's points at once.
template <class Real, class Search>
BERTH_INLINE_FUNCTION bool takes_whole(Tree<Real> const& tree, int index, Search& search) {
  if constexpr (TakesRuns<Search>) {
    Node<Real> node = tree.nodes[index];
    node.box[0].include(node.box[1]);
    Link const left = node.child[0];
    Split const split = tree.splits[index];
    int const begin =
        left.count > 0 ? left.index : split.position + tree.splits[left.index].other_end;
    return search.takes_run(node.box[0], begin, begin - split.other_end);
  } else {
    return false;
  }
}

/// For a compact node or a `climb`: replaces `at` by the subtree that is visited next, or returns
/// false if that is on the stack.
template <class Real, class Stack, class Search>
BERTH_INLINE_FUNCTION bool resolve_link(Tree<Real> const& tree, Link& at, Stack& stack,
                                        Search& search) {
  if (TakesRuns<Search> && at.count == compact_node) {
    at.count = 0;
    return !takes_whole(tree, at.index, search);
  }
  auto const children = children_of(tree, at.index / 2, search);
  stack.climb_from(at.index / 2, tree.splits);
  if (!children.wants_second || children.first_side != at.index % 2) return false;
  at = children.second;
  return true;
}

/// Calls `search.visit(begin, end)` for the points of each leaf that the search wants, until that
/// returns false; and then returns false too.
///
/// `search.key(box, node, side)` rates a child. If that is a bool, it tells whether the child is
/// wanted. If it is a distance, the nearer child comes first, and `search.wants(key)` tells; a
/// key that is once unwanted must stay so.
template <class Real, class Search>
BERTH_INLINE_FUNCTION bool traverse(Tree<Real> const& tree, bool searchable, Search& search) {
  using Stack = TraversalStack<Real, NearestFirst<Search, Real>>;
  typename Stack::Memory memory;
  Stack stack(memory);
  // Returning early for a centre that cannot be searched would cost a GPU registers.
  Link at = searchable && tree.root != nullptr ? *tree.root : Link{0, no_more_links};
  while (true) {
    // Nodes and leaves have a loop each, so that the lanes of a warp do the same kind of work.
    while (is_plain_node<Search>(at)) {
      auto const children = children_of(tree, at.index, search);
      if (children.wants_second) {
        stack.push(children.second, children.second_key, 2 * at.index + children.first_side);
      }
      at = children.wants_first ? children.first : stack.pop(search);
    }
    if (at.count > 0) {
      if (!search.visit(at.index, at.index + at.count)) return false;
    } else if (at.count == no_more_links) {
      return true;
    } else if (resolve_link(tree, at, stack, search)) {
      continue;
    }
    at = stack.pop(search);
  }
}

}  // namespace berth::detail::neighbors
