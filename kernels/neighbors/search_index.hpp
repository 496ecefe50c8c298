// The index over points that a simulation builds anew at every step.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <berth/kernels/neighbors/engine.hpp>
#include <berth/kernels/neighbors/searches/view.hpp>

namespace berth {
namespace detail::neighbors {

/// Throws Error for a period that is empty, or beyond the limit on coordinates.
template <class Real>
PeriodicAxis<Real> periodic_axis(std::optional<Period> const& period, char const* name) {
  if (!period) return {};
  auto const in_range = [](double end) {
    return extend::is_finite(end) && std::abs(end) <= double{max_coordinate<Real>};
  };
  if (in_range(period->lower) && in_range(period->upper)) {
    auto const lower = static_cast<Real>(period->lower);
    auto const upper = static_cast<Real>(period->upper);
    if (upper - lower >= least_distance<Real>)
      return {lower, upper, upper - lower, (upper - lower) / 2};
  }
  extend::fail("the period along ", name,
               " must have its upper end above its lower, and both within the limit on "
               "coordinates, but is from ",
               as_text(period->lower), " to ", as_text(period->upper));
}

template <class Real>
Periods<Real> periods_of(PeriodicBox const& box) {
  return {periodic_axis<Real>(box.x, "x"), periodic_axis<Real>(box.y, "y"),
          periodic_axis<Real>(box.z, "z")};
}

template <class Real>
Periods<Real> periods_of(OpenBox /*box*/) {
  return {};
}

template <class Real>
struct LargestRadius {
  Real const* radii;

  BERTH_FUNCTION void operator()(int i, Real& largest) const {
    if (is_radius(radii[i])) largest = larger(largest, radii[i]);
  }
  BERTH_FUNCTION void init(Real& largest) const { largest = 0; }
  BERTH_FUNCTION void join(Real& into, Real const& from) const { into = larger(into, from); }
};

}  // namespace detail::neighbors

/// A number; a span with one for each query; or what `SearchIndex::symmetric_radii` gives.
template <class Radius, class Real>
concept SearchRadius =
    std::is_arithmetic_v<Radius> || std::convertible_to<Radius const&, std::span<Real const>> ||
    std::same_as<Radius, detail::neighbors::SymmetricRadii<Real>>;

/// Points in a cell list or a tree, from `build_index`. It keeps its own copy of them. All arrays
/// are in the memory of the execution space. One thread changes an index at a time.
///
/// A search is a functor, so that it can be launched, explained and tuned under any hints. It is
/// valid until the index changes, and its spans must outlive the launch. Making one throws Error
/// for a span of the wrong size, and for a radius that is negative, NaN, or above half a period.
template <ExecutionSpace Space, Coordinate Real = float, SearchBoundary Boundary = OpenBox>
class SearchIndex {
  static constexpr bool periodic = std::same_as<Boundary, PeriodicBox>;
  static constexpr auto kind = periodic ? detail::neighbors::IndexKind::periodic_tree_or_cells
                                        : detail::neighbors::IndexKind::tree_or_cells;
  using Contents = detail::neighbors::Contents<Real, kind>;

 public:
  using view_type = IndexView<Contents>;

  /// An index without points. Throws Error for a use or a period that makes no sense.
  template <class Properties>
  explicit SearchIndex(SearchPolicy<Space, Boundary, Properties> const& policy)
      : engine_(policy), periods_(detail::neighbors::periods_of<Real>(policy.box())) {}

  /// Builds the index over new points, with a radius for each or with none. It waits once, to check
  /// them, and the rest is in order with the space's launches. It allocates only for more points
  /// than before, or for a method that it has not used.
  ///
  /// Throws Error, and keeps the points that it had, for a coordinate or a radius that is not
  /// valid, or a requirement that cannot be met. After any other error it is empty.
  template <PointSource Points>
  void rebuild(Points const& points, std::span<Real const> radii = {}) {
    engine_.build(primitives(coordinates_of(points), radii));
  }

  /// The same for as many points, which have moved. A tree keeps its order and its leaves, which is
  /// quicker, but slows searches as the points mix. A cell list is rebuilt.
  template <PointSource Points>
  void refit(Points const& points, std::span<Real const> radii = {}) {
    engine_.refit(primitives(coordinates_of(points), radii));
  }

  /// For the next `rebuild` or `refit` on, as when a box changes its volume.
  void set_box(Boundary const& box) { periods_ = detail::neighbors::periods_of<Real>(box); }

  /// Sets `order[place]` to the index of the point at that place. Points that are near each other
  /// in space are mostly so in this order.
  void write_order(std::span<int> order) const { engine_.write_order(order); }

  /// Makes each point's place its index. Call it after sorting the particles by the order.
  void renumber() { engine_.renumber(); }

  /// Writes an order for other queries than the own points, in which a GPU answers them faster.
  template <PointSource Points>
  void sort_queries(Points const& queries, std::span<int> order) {
    engine_.sort_queries(coordinates_of(queries), order);
  }

  /// The index's points as queries, which need no sorting. Item `i` answers the one at place `i`.
  [[nodiscard]] QueryPoints<Real> own_points() const {
    return {structure().points(), structure().size()};
  }

  /// As a search's radius: a point is a neighbour if it is within the query's radius, or the query
  /// within its own. The own points bring their radii, and other queries need `of_queries`.
  /// Throws Error if the index was built without radii.
  [[nodiscard]] auto symmetric_radii(std::span<Real const> of_queries = {}) const {
    if (!structure().has_radii())
      extend::fail("the index was built without a radius for each point");
    return detail::neighbors::SymmetricRadii<Real>{structure().radii(), of_queries};
  }

  /// Sets `counts[q]` to the number of points within the radius of query `q`.
  template <SearchRadius<Real> Radius>
  [[nodiscard]] auto count_within(QueryPoints<Real> const& queries, Radius const& radius,
                                  std::span<int> counts) const {
    return detail::neighbors::count_within(neighborhoods(queries, radius), counts);
  }

  /// Calls `callback(q, index)`, or `callback(q, index, distance, displacement)`, for each point
  /// within the radius of query `q`. One thread makes all calls for a query.
  template <SearchRadius<Real> Radius, NeighborCallback<Real> Callback>
  [[nodiscard]] auto for_each_within(QueryPoints<Real> const& queries, Radius const& radius,
                                     Callback callback) const {
    auto const around = neighborhoods(queries, radius);
    return detail::neighbors::VisitWithin<extend::Caller<Space>,
                                          std::remove_const_t<decltype(around)>, Callback>{
        around, std::move(callback)};
  }

  /// Calls the callback once for each pair of different points, with the lower index first. Any
  /// thread may make a point's calls. The launch has an item for each point.
  template <SearchRadius<Real> Radius, NeighborCallback<Real> Callback>
    requires(!std::convertible_to<Radius const&, std::span<Real const>>)
  [[nodiscard]] auto for_each_pair(Radius const& radius, Callback callback) const {
    auto const around = neighborhoods(own_points(), radius);
    return detail::neighbors::VisitPairs<extend::Caller<Space>,
                                         std::remove_const_t<decltype(around)>, Callback>{
        around, std::move(callback)};
  }

  /// Writes the `k` points nearest to query `q`, nearest first, from `indices[q * k]` and
  /// `distances[q * k]` on. Where the index has fewer, the rest are -1 and infinity.
  [[nodiscard]] auto find_nearest(QueryPoints<Real> const& queries, int k, std::span<int> indices,
                                  std::span<Real> distances) const {
    return detail::neighbors::find_nearest(contents(), checked(queries), k, indices, distances);
  }

  /// For searching from inside a kernel of your own.
  [[nodiscard]] view_type view() const { return view_type(contents()); }

  /// The same as `berth::explain(index)`.
  [[nodiscard]] SearchReport explain() const { return engine_.report(); }

  [[nodiscard]] Space const& space() const { return engine_.space(); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(structure().size()); }
  /// All the memory that the index holds, that for rebuilding included.
  [[nodiscard]] std::size_t size_bytes() const { return engine_.size_bytes(); }

  // Not public: for the searches that are built on these.

  [[nodiscard]] bool are_own(QueryPoints<Real> const& queries) const {
    return queries.own() != nullptr && queries.own() == structure().points();
  }

  [[nodiscard]] auto working_arrays() { return engine_.working_arrays(); }

  template <SearchRadius<Real> Radius>
  [[nodiscard]] auto neighborhoods(QueryPoints<Real> const& queries, Radius const& radius) const {
    auto const radii = checked_radii(queries, radius);
    return detail::neighbors::Neighborhoods<Contents, std::remove_const_t<decltype(radii)>>{
        contents(), checked(queries), radii};
  }

 private:
  [[nodiscard]] auto const& structure() const { return engine_.structure(); }
  [[nodiscard]] Contents contents() const { return structure().template contents<kind>(); }

  [[nodiscard]] detail::neighbors::Primitives<Real> primitives(PointCoordinates<Real> const& points,
                                                               std::span<Real const> radii) const {
    points.check_reachable(space(), "the points");
    if (!radii.empty()) {
      if (std::ssize(radii) != points.size())
        extend::fail("there are ", points.size(), " points, but ", radii.size(), " radii");
      extend::check_reachable(space(), "the radii", radii.data());
    }
    return {.size = points.size(),
            .points = points,
            .radii = radii.empty() ? nullptr : radii.data(),
            .periods = periods_};
  }

  [[nodiscard]] QueryPoints<Real> checked(QueryPoints<Real> const& queries) const {
    queries.coordinates().check_reachable(space(), "the queries");
    return queries;
  }

  template <class Radius>
  [[nodiscard]] auto checked_radii(QueryPoints<Real> const& queries, Radius const& radius) const {
    if constexpr (std::is_arithmetic_v<Radius>) {
      auto const radii = detail::neighbors::one_radius(static_cast<Real>(radius));
      detail::neighbors::check_radius(structure().periods(), radii.for_all.radius);
      return radii;
    } else if constexpr (std::convertible_to<Radius const&, std::span<Real const>>) {
      std::span<Real const> const for_each = radius;
      check_each(queries, for_each);
      return detail::neighbors::PlainRadii<Real>{{}, for_each.data()};
    } else {
      if (!radius.of_queries.empty() || !are_own(queries)) check_each(queries, radius.of_queries);
      return radius;
    }
  }

  /// In a periodic box it waits, to find the largest.
  void check_each(QueryPoints<Real> const& queries, std::span<Real const> radii) const {
    detail::neighbors::check_size("radii", radii.size(), queries.size());
    if (radii.empty()) return;
    extend::check_reachable(space(), "the radii", radii.data());
    if constexpr (periodic) {
      Real largest = 0;
      parallel_reduce("berth::bvh::largest_radius",
                      RangePolicy(space(), 0, static_cast<int>(radii.size())),
                      detail::neighbors::LargestRadius<Real>{radii.data()}, largest);
      detail::neighbors::check_radius(structure().periods(), largest);
    }
  }

  detail::neighbors::Engine<Space, Real> engine_;
  detail::neighbors::Periods<Real> periods_;
};

/// `build_index(SearchPolicy(space, {.radius = r}), points)`, as `SearchIndex::rebuild` does. The
/// index's type does not depend on the policy's properties.
template <class Space, class Boundary, class Properties, PointSource Points>
[[nodiscard]] auto build_index(SearchPolicy<Space, Boundary, Properties> const& policy,
                               Points const& points,
                               std::span<detail::neighbors::RealOf<Points> const> radii = {}) {
  SearchIndex<Space, detail::neighbors::RealOf<Points>, Boundary> index(policy);
  index.rebuild(points, radii);
  return index;
}

}  // namespace berth
