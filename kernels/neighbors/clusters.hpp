// Friends-of-friends clustering: a concurrent union-find over the pairs of a search.
//
// Each point is first joined with just two of its friends, as in Afforest (Sutton, Ben-Nun and
// Barak, 2018). That nearly completes the dense clusters, so that a second search can pass over
// most of their pairs with one comparison. The sets are of positions in the index's order.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <utility>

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

  BERTH_INLINE_FUNCTION void join(int a, int b) const {
    a = root_of(a);
    b = root_of(b);
    while (a != b) {
      int const lower = a < b ? a : b;
      int const higher = a < b ? b : a;
      int const parent = atomic_compare_exchange(parents + higher, higher, lower);
      a = lower;
      b = parent == higher ? lower : parent;
    }
  }
};

/// The arrays of a clustering. All but the labels go by position.
template <class Real>
struct Clustering {
  StoredPoint<Real> const* points;
  DisjointSets sets;
  int* roots;                     ///< As of the last `FindRoots`.
  std::uint32_t* friend_counts;   ///< Of those at later positions.
  std::uint32_t* lowest_indices;  ///< Of each root's set.
  int* labels;
};

template <class Real>
struct StartClusters {
  Clustering<Real> clustering;

  BERTH_FUNCTION void operator()(int i) const {
    clustering.sets.parents[i] = i;
    clustering.lowest_indices[i] = ~0U;
    clustering.labels[i] = i;
  }
};

/// Calls `found(position)` for the friends at later positions than an item's own. Of a run of
/// points that are all friends of each other, it reports only the first. The rest are joined to
/// that by their own searches, since no search leaves out the very next position.
template <Work Kind, class Around, class Found>
BERTH_INLINE_FUNCTION void for_each_later_friend(Around const& around, int item,
                                                 Found const& found) {
  auto const report_one = [&](auto const& neighbor) {
    found(neighbor.position);
    return true;
  };
  auto const report_run = [&](auto const& box, int begin, int /*end*/) {
    bool const mutual = squared_length(box.diagonal()) <= around.radii.common_reach();
    if (mutual) found(begin);
    return mutual;
  };
  around.template search<Kind>(item, around.queries[item], report_one, PositionsAfter{item},
                               report_run);
}

/// It takes the friends whose scrambled positions are least and greatest, so two at random.
template <class Around>
struct JoinTwoFriends {
  static constexpr std::uint32_t scramble = 0x9E37'79B1;
  static constexpr std::uint32_t unscramble = 0x0E8B'2F51;
  static_assert(scramble * unscramble == 1);

  Around around;
  Clustering<typename Around::Real> clustering;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    if (item < 0 || item >= around.index.size) return;
    auto const own = static_cast<int>(item);
    std::uint32_t least = ~0U;
    std::uint32_t greatest = 0;
    std::uint32_t count = 0;
    for_each_later_friend<Work::trivial>(around, own, [&](int position) {
      std::uint32_t const scrambled = static_cast<std::uint32_t>(position - own) * scramble;
      least = scrambled < least ? scrambled : least;
      greatest = scrambled > greatest ? scrambled : greatest;
      ++count;
    });
    clustering.friend_counts[own] = count;
    if (count > 0) clustering.sets.join(own, own + static_cast<int>(least * unscramble));
    if (count > 1) clustering.sets.join(own, own + static_cast<int>(greatest * unscramble));
  }
};

template <class Around>
struct JoinOtherFriends {
  Around around;
  Clustering<typename Around::Real> clustering;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    if (item < 0 || item >= around.index.size || clustering.friend_counts[item] <= 2) return;
    int const own_root = clustering.roots[item];
    int joined = own_root;
    for_each_later_friend<Work::any>(around, static_cast<int>(item), [&](int position) {
      if (int const root = clustering.roots[position]; root != own_root && root != joined) {
        clustering.sets.join(own_root, root);
        joined = root;
      }
    });
  }
};

template <class Real>
struct FindRoots {
  Clustering<Real> clustering;
  bool is_last;

  BERTH_FUNCTION void operator()(int i) const {
    int const root = clustering.sets.root_of(i);
    clustering.roots[i] = root;
    if (!is_last) return;
    // The load spares a large cluster most of the contention.
    auto const index = static_cast<std::uint32_t>(clustering.points[i].index);
    if (index < atomic_load(clustering.lowest_indices + root))
      atomic_min(clustering.lowest_indices + root, index);
  }
};

/// A point that is the lowest of its cluster has its label already, which saves a scattered store.
template <class Real>
struct WriteLabels {
  Clustering<Real> clustering;

  BERTH_FUNCTION void operator()(int i) const {
    auto const index = clustering.points[i].index;
    auto const label = static_cast<int>(clustering.lowest_indices[clustering.roots[i]]);
    if (label != index) clustering.labels[index] = label;
  }
};

}  // namespace detail::neighbors

/// Friends of friends: two points are in one cluster if a chain of steps of at most
/// `linking_length` joins them. Sets each point's label to the lowest index in its cluster.
/// `policy` is a RangePolicy over all the points, whose hints go to the searches. It does not wait,
/// and works in the memory that the index keeps for rebuilding.
template <Policy P, class Space, class Real, class Boundary, SearchRadius<Real> Length>
  requires std::same_as<typename P::execution_space, Space> &&
           (!std::convertible_to<Length const&, std::span<Real const>>)
void find_clusters(P const& policy, SearchIndex<Space, Real, Boundary>& index,
                   Length const& linking_length, std::span<int> labels) {
  namespace neighbors = detail::neighbors;
  neighbors::check_size("labels", labels.size(), index.size());
  auto around = index.neighborhoods(index.own_points(), linking_length);
  if (policy.begin() > 0 || std::cmp_less(policy.end(), index.size())) {
    extend::fail("clustering needs a policy over all ", index.size(), " points");
  }
  RangePolicy const all(policy.space(), 0, static_cast<int>(index.size()));
  neighbors::Sorting const arrays = index.working_arrays();
  neighbors::Clustering<Real> const clustering{around.index.points,  {arrays.items.indices},
                                               arrays.spare.indices, arrays.items.keys,
                                               arrays.spare.keys,    labels.data()};
  using Around = decltype(around);
  parallel_for("berth::clusters::start", all, neighbors::StartClusters<Real>{clustering});
  parallel_for("berth::clusters::join_two", policy,
               neighbors::JoinTwoFriends<Around>{around, clustering});
  parallel_for("berth::clusters::roots", all, neighbors::FindRoots<Real>{clustering, false});
  parallel_for("berth::clusters::join_others", policy,
               neighbors::JoinOtherFriends<Around>{around, clustering});
  parallel_for("berth::clusters::roots", all, neighbors::FindRoots<Real>{clustering, true});
  parallel_for("berth::clusters::label", all, neighbors::WriteLabels<Real>{clustering});
}

}  // namespace berth
