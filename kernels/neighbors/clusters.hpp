// Friends-of-friends clustering: a concurrent union-find over the pairs of a search.
#pragma once

#include <concepts>
#include <span>

#include <berth/kernels/neighbors/search_index.hpp>

namespace berth {
namespace detail::neighbors {

/// Disjoint sets that many threads join at once (Jaiganesh and Burtscher, 2018). A parent is never
/// above its child, so each set's root is its lowest member.
struct DisjointSets {
  int* parents;

  /// It halves the path on its way. A racing thread can only store another ancestor.
  [[nodiscard]] BERTH_INLINE_FUNCTION int root_of(int member) const {
    int parent = atomic_load(parents + member);
    while (parent != member) {
      int const grandparent = atomic_load(parents + parent);
      if (grandparent == parent) break;
      atomic_store(parents + member, grandparent);
      member = parent;
      parent = grandparent;
    }
    return parent;
  }

  /// Returns a member of the joined set that was its root a moment ago.
  [[nodiscard]] BERTH_INLINE_FUNCTION int join(int a, int b) const {
    if (atomic_load(parents + b) == a) return a;
    a = root_of(a);
    b = root_of(b);
    while (a != b) {
      int const lower = a < b ? a : b;
      int const higher = a < b ? b : a;
      int const parent = atomic_compare_exchange(parents + higher, higher, lower);
      a = lower;
      b = parent == higher ? lower : parent;
    }
    return a;
  }
};

struct StartSets {
  int* parents;

  BERTH_FUNCTION void operator()(int i) const { parents[i] = i; }
};

template <class Around>
struct JoinFriends {
  Around around;
  DisjointSets sets;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    auto const query = around.queries[item];
    if (query.number < 0) return;
    int root = query.number;
    auto const join = [&](auto const& neighbor) {
      root = sets.join(root, neighbor.index);
      return true;
    };
    around.search(item, query, join, PositionsAfter{static_cast<int>(item)});
  }
};

/// It halves no paths, which could overwrite another thread's root with a mere ancestor.
struct PointToRoots {
  int* parents;

  BERTH_FUNCTION void operator()(int i) const {
    int root = i;
    for (int parent = atomic_load(parents + i); parent != root; parent = atomic_load(parents + root)) root = parent;
    atomic_store(parents + i, root);
  }
};

}  // namespace detail::neighbors

/// Friends of friends: two points are in one cluster if a chain of steps of at most
/// `linking_length` joins them. Sets each point's label to the lowest index in its cluster.
/// `policy` is a RangePolicy over all the points, whose hints go to the search. It does not wait.
template <Policy P, class Space, class Real, class Boundary, SearchRadius<Real> Length>
  requires std::same_as<typename P::execution_space, Space> && (!std::convertible_to<Length const&, std::span<Real const>>)
void find_clusters(P const& policy, SearchIndex<Space, Real, Boundary> const& index, Length const& linking_length,
                   std::span<int> labels) {
  namespace neighbors = detail::neighbors;
  neighbors::check_size("labels", labels.size(), index.size());
  auto around = index.neighborhoods(index.own_points(), linking_length);
  if (policy.begin() > 0 || std::cmp_less(policy.end(), index.size())) {
    extend::fail("clustering needs a policy over all ", index.size(), " points");
  }
  RangePolicy const all(policy.space(), 0, static_cast<int>(index.size()));
  parallel_for("berth::clusters::start", all, neighbors::StartSets{labels.data()});
  parallel_for("berth::clusters::join", policy, neighbors::JoinFriends<decltype(around)>{around, {labels.data()}});
  parallel_for("berth::clusters::label", all, neighbors::PointToRoots{labels.data()});
}

}  // namespace berth
