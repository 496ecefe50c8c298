#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <berth/neighbors.hpp>

#include "kernels/neighbors/brute_force.hpp"
#include "kernels/neighbors/clouds.hpp"
#include "support/allocations.hpp"
#include "support/hints.hpp"
#include "support/random_hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using Rows = std::vector<std::vector<int>>;

BERTH_SUITE_ON_SPACES(Index);

/// A sum that changes with any bit of what a callback is told.
template <class Real>
BERTH_FUNCTION std::uint64_t digest_of(int index, Real distance, Point<Real> const& displacement) {
  auto digest = static_cast<std::uint64_t>(index) + 1;
  for (Real const each :
       std::array<Real, 4>{distance, displacement.x, displacement.y, displacement.z}) {
    digest = digest * 1'000'003 + (each == 0 ? 0 : extend::FloatBits<Real>::of(each));
  }
  return digest;
}

template <class Real>
struct AddDigest {
  std::uint64_t* sums;

  BERTH_FUNCTION void operator()(int query, int index, Real distance,
                                 Point<Real> displacement) const {
    atomic_add(sums + query, digest_of(index, distance, displacement));
  }
};

struct StopAtThird {
  int* counts;

  BERTH_FUNCTION SearchControl operator()(int query, int /*index*/) const {
    return ++counts[query] < 3 ? SearchControl::proceed : SearchControl::stop;
  }
};

template <class View, class Real>
struct CountInOwnKernel {
  View view;
  Real radius;
  int* counts;

  BERTH_FUNCTION void operator()(int place) const {
    int count = 0;
    view.for_each_within(view.point_at(place), radius,
                         [&](int /*index*/, Real distance, Point<Real> /*to*/) {
                           count += distance <= radius ? 1 : 1000;
                           return count < 5 ? SearchControl::proceed : SearchControl::stop;
                         });
    counts[view.index_at(place)] = count;
  }
};

std::vector<int> lengths_of(Rows const& rows, std::size_t most = max_points) {
  std::vector<int> lengths;
  for (auto const& row : rows) lengths.push_back(static_cast<int>(std::min(row.size(), most)));
  return lengths;
}

/// Holds every search of an index against brute force.
template <class Space, class Real, class Boundary>
class IndexCheck {
 public:
  using Checked = SearchIndex<Space, Real, Boundary>;

  IndexCheck(Checked& index, Points<Real> const& points, std::vector<Real> const& radii,
             PeriodicBox const& box, unsigned seed)
      : index_(index),
        space_(index.space()),
        points_(points),
        radii_(radii),
        brute_(points, box),
        seed_(seed) {}

  void expect_own_searches(Real radius) const {
    Rows const rows = brute_.within(points_, [&](auto, auto) { return radius; });
    Buffer<int, Space> counts(space_, points_.size());
    launch(index_.for_each_within(index_.own_points(), radius, StopAtThird{counts.data()}));
    EXPECT_EQ(counts.to_host(), lengths_of(rows, 3));
    parallel_for(
        RangePolicy(space_, 0, brute_.size()),
        CountInOwnKernel<typename Checked::view_type, Real>{index_.view(), radius, counts.data()});
    EXPECT_EQ(counts.to_host(), lengths_of(rows, 5));
    expect_pairs(rows, radius);
    expect_nearest(points_, index_.own_points(), 1 + seed_ % 20);
  }

  void expect_symmetric_rule() const {
    expect_pairs(
        brute_.within(points_, [&](auto q, auto i) { return std::max(radii_[q], radii_[i]); }),
        index_.symmetric_radii());
  }

  void expect_other_queries(Points<Real> const& queries, Real largest_radius) const {
    std::vector<Real> radii;
    radii.reserve(queries.size());
    for (unsigned q = 0; q < queries.size(); ++q)
      radii.push_back(largest_radius * static_cast<Real>(noise(q, seed_) % 5) / 4);
    Buffer const stored(space_, queries);
    Buffer const stored_radii(space_, radii);
    Buffer<int, Space> order(space_, queries.size());
    index_.sort_queries(stored, order.span());
    QueryPoints<Real> const sorted(stored, order.span());

    Rows const rows = brute_.within(queries, [&](auto q, auto) { return radii[q]; });
    Buffer<std::uint64_t, Space> sums(space_, queries.size());
    launch(index_.for_each_within(sorted, stored_radii.span(), AddDigest<Real>{sums.data()}),
           queries.size());
    EXPECT_EQ(sums.to_host(), digests_of(queries, rows));
    Buffer<int, Space> counts(space_, queries.size());
    launch(index_.count_within(sorted, stored_radii.span(), counts.span()), queries.size());
    EXPECT_EQ(counts.to_host(), lengths_of(rows));
    NeighborList list(space_);
    list.build(policy(queries.size()), index_, stored, stored_radii.span());
    EXPECT_EQ(rows_of(space_, list), rows);
    list.build(policy(queries.size()), index_, sorted, index_.symmetric_radii(stored_radii.span()));
    EXPECT_EQ(rows_of(space_, list), brute_.within(queries, [&](auto q, auto i) {
      return std::max(radii[q], radii_[i]);
    }));
    for (std::size_t const k : {1U, 2U + seed_ % 15, 17U + seed_ % 20})
      expect_nearest(queries, sorted, k);
  }

 private:
  template <class Radius>
  void expect_pairs(Rows rows, Radius const& radius) const {
    Buffer<int, Space> counts(space_, points_.size());
    launch(index_.count_within(index_.own_points(), radius, counts.span()));
    EXPECT_EQ(counts.to_host(), lengths_of(rows));
    find_clusters(policy(), index_, radius, counts.span());
    EXPECT_EQ(counts.to_host(), connected_components(rows));

    auto const keep = [&](auto const& condition) {
      for (int q = 0; auto& row : rows) {
        std::erase_if(row, [&](int index) { return !condition(q, index); });
        ++q;
      }
      return rows;
    };
    NeighborList list(space_);
    list.build(policy(), index_, index_.own_points(), radius);
    EXPECT_EQ(rows_of(space_, list), keep(std::not_equal_to{}));
    list.build_half(policy(), index_, radius);
    EXPECT_EQ(rows_of(space_, list), keep(std::less{}));
    Buffer<std::uint64_t, Space> sums(space_, points_.size());
    launch(index_.for_each_pair(radius, AddDigest<Real>{sums.data()}));
    EXPECT_EQ(sums.to_host(), digests_of(points_, rows));
  }

  void expect_nearest(Points<Real> const& queries, QueryPoints<Real> const& stored,
                      std::size_t k) const {
    Buffer<int, Space> indices(space_, queries.size() * k);
    Buffer<Real, Space> distances(space_, indices.size());
    launch(index_.find_nearest(stored, static_cast<int>(k), indices.span(), distances.span()),
           queries.size());
    auto const found = indices.to_host();
    auto const away = distances.to_host();
    for (std::size_t q = 0; q < queries.size(); q += queries.size() / 100 + 1) {
      auto all = brute_.by_distance(queries[q]);
      all.resize(std::max(all.size(), k), {std::numeric_limits<Real>::infinity(), -1});
      auto const ties = std::ranges::count(all, all[k - 1].first, &std::pair<Real, int>::first);
      for (std::size_t i = 0; i < k; ++i) {
        ASSERT_EQ(away[q * k + i], std::sqrt(all[i].first)) << "query " << q << ", k " << k;
        if (ties > 128 && all[i].first == all[k - 1].first) continue;
        ASSERT_EQ(found[q * k + i], all[i].second) << "query " << q << ", k " << k;
      }
    }
  }

  [[nodiscard]] std::vector<std::uint64_t> digests_of(Points<Real> const& queries,
                                                      Rows const& rows) const {
    std::vector<std::uint64_t> sums(rows.size());
    for (std::size_t q = 0; q < rows.size(); ++q) {
      for (int const index : rows[q]) {
        auto const [distance, displacement] = brute_.to(brute_.wrapped(queries[q]), index);
        sums[q] += digest_of(index, distance, displacement);
      }
    }
    return sums;
  }

  /// It is longer than the queries, which must do no harm.
  [[nodiscard]] auto policy(std::size_t queries = 0) const {
    return prefer(RangePolicy(space_, std::size_t{0}, std::max(queries, points_.size()) + 3),
                  RandomHints{seed_});
  }

  void launch(auto const& search, std::size_t queries = 0) const {
    parallel_for(policy(queries), search);
  }

  Checked& index_;
  Space space_;
  Points<Real> const& points_;
  std::vector<Real> const& radii_;
  BruteForce<Real> brute_;
  unsigned seed_;
};

template <class Real, class Space, class Boundary>
void expect_all_searches(Space const& space, unsigned seed, Boundary const& boundary,
                         PeriodicBox const& box) {
  SCOPED_TRACE(seed);
  auto const shape = static_cast<Shape>(seed % shapes);
  int const count = seed < shapes ? 600 : random_size(seed, 600);
  Real const radius = std::array<Real, 4>{0.125F, 0.3F, 0.002F, 0.5F}.at(noise(seed, 3) % 4);
  std::vector<Real> radii;
  radii.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    radii.push_back(radius / static_cast<Real>(1 + noise(i, seed) % 3));
  Buffer const stored_radii(space, radii);

  Points<Real> points = cloud_of<Real>(shape, count, seed);
  Points<Real> queries = cloud_of<Real>(shape, 30, seed);
  for (auto const& each : random_points<Real>(20, seed + 7))
    queries.push_back({3 * each.x, each.y, each.z});

  for (SearchMethod const method : search_methods) {
    SCOPED_TRACE(method);
    // The stated radius need not be that of a search.
    SearchPolicy const policy(space, {.radius = seed % 3 == 0 ? 0.0 : 0.04}, boundary);
    auto index = build_index(prefer(policy, method, RandomHints{seed}), Buffer(space, points),
                             stored_radii.span());
    ASSERT_EQ(explain(index).method, method);
    if (seed % 2 == 1) {
      std::ranges::reverse(points.begin(), points.begin() + count / 10);
      index.refit(Buffer(space, points), stored_radii.span());
    }
    IndexCheck const check(index, points, radii, box, seed);
    check.expect_symmetric_rule();
    check.expect_other_queries(queries, radius);
    index.rebuild(Buffer(space, points));
    check.expect_own_searches(radius);
  }
}

TYPED_TEST(Index, EverySearchEqualsBruteForceInAnOpenBox) {
  for (unsigned seed = 0; seed < 3 * shapes; ++seed) {
    expect_all_searches<float>(this->space(), seed, OpenBox{}, {});
  }
}

TYPED_TEST(Index, EverySearchEqualsBruteForceInAPeriodicBox) {
  for (unsigned seed = 0; seed < 3 * shapes; ++seed) {
    // Many points lie outside these, and the radius may be half the shortest.
    unsigned const axes = 1 + noise(seed, 4) % 7;
    PeriodicBox box;
    if ((axes & 1) != 0) box.x = Period{-1, 1};
    if ((axes & 2) != 0) box.y = Period{0, 1};
    if ((axes & 4) != 0) box.z = Period{-0.375, 1.125};
    expect_all_searches<double>(this->space(), seed, box, box);
  }
}

/// Enough points to be sorted by splitters, and for runs of ties too long for scratch memory.
TYPED_TEST(Index, LargeAwkwardCloudsEqualBruteForce) {
  auto const space = this->space();
  constexpr int count = TypeParam::is_gpu && !GpuExecutionSpace<TypeParam> ? 6000 : 60'000;
  SearchIndex<TypeParam> tree(SearchPolicy(space, {.nearest = 5}));
  SearchIndex<TypeParam> usual(SearchPolicy(space, {.radius = 0.02}));
  for (unsigned seed = 0; seed < shapes; ++seed) {
    SCOPED_TRACE(seed);
    Points<float> const points = cloud_of<float>(static_cast<Shape>(seed), count, seed);
    std::vector const radii(points.size(), 0.02F);
    for (auto* const index : {&tree, &usual}) {
      index->rebuild(Buffer(space, points), Buffer(space, radii).span());
      IndexCheck(*index, points, radii, {}, seed)
          .expect_other_queries({points.begin(), points.begin() + 8}, 0.05F);
    }
  }
}

/// Each clump has a point at each of many scales around it, so most leaves would hold one point.
/// The tree then has too little room for its nodes, and is deeper than a traversal's stack.
TYPED_TEST(Index, ATreeOfChainsEqualsBruteForce) {
  auto const space = this->space();
  Points<float> points = random_points<float>(30, 1);
  for (auto& [x, y, z] : points) x = y = z = std::ldexp(std::abs(x), -56);
  Points<float> queries(points.begin(), points.begin() + 5);
  for (int octave = -55; octave < 55; ++octave) {
    float const at = std::ldexp(1.0F, octave);
    points.insert(points.end(), {{at, 0, 0}, {0, at, 0}, {0, 0, at}});
  }
  for (bool const has_room : {false, true}) {
    if (has_room) points.insert(points.end(), 2000, {-1, -1, -1});
    std::vector const radii(points.size(), 0.0F);
    auto index =
        build_index(SearchPolicy(space), Buffer(space, points), Buffer(space, radii).span());
    IndexCheck(index, points, radii, {}, 15).expect_other_queries(queries, 1e17F);
    Buffer<int, TypeParam> all(space, points.size());
    Buffer<float, TypeParam> distances(space, points.size());
    Buffer const origin(space, Points<float>(1));
    parallel_for(
        RangePolicy(space, 0, 1),
        index.find_nearest(origin, static_cast<int>(points.size()), all.span(), distances.span()));
    std::vector<int> expected;
    for (auto const& each : BruteForce(points, {}).by_distance({})) expected.push_back(each.second);
    EXPECT_EQ(all.to_host(), expected);
  }
}

/// Two heaps of equal points, one of them on a periodic face, among clumps that are about as large
/// as the radius. Brute force looks at each place once.
template <class Real, class Space, class Boundary>
void expect_counts_and_clusters_among_heaps(Space const& space, unsigned seed,
                                            Boundary const& boundary, PeriodicBox const& box) {
  SCOPED_TRACE(seed);
  Real const radius = std::array<Real, 3>{0.0003F, 0.001F, 0.25F}.at(seed % 3);
  Points<Real> points = cloud_of<Real>(Shape::clumps, 2500, seed);
  points[0] = {};
  points[1] = {0.5, 0.5, 0.5};
  Rows const rows = BruteForce(points, box).within(points, [&](auto, auto) { return radius; });
  std::array<int, 2> const copies{9000, 700};
  std::vector<int> expected_counts = lengths_of(rows);
  std::vector<int> expected_labels = connected_components(rows);
  for (std::size_t heap = 0; heap < copies.size(); ++heap) {
    for (int const near : rows[heap])
      expected_counts[static_cast<std::size_t>(near)] += copies.at(heap);
  }
  for (std::size_t heap = 0; heap < copies.size(); ++heap) {
    auto const repeat = [&](auto& values) {
      values.insert(values.end(), static_cast<std::size_t>(copies.at(heap)), values[heap]);
    };
    repeat(points);
    repeat(expected_counts);
    repeat(expected_labels);
  }

  auto const all = prefer(RangePolicy(space, std::size_t{0}, points.size()), RandomHints{seed});
  Buffer<int, Space> found(space, points.size());
  for (SearchMethod const method : search_methods) {
    SCOPED_TRACE(method);
    SearchPolicy const policy(space, {.radius = seed % 2 == 0 ? radius : 2 * radius}, boundary);
    auto index = build_index(prefer(policy, method, RandomHints{seed}), Buffer(space, points));
    if (seed % 4 > 1) index.refit(Buffer(space, points));
    parallel_for(all, index.count_within(index.own_points(), radius, found.span()));
    EXPECT_EQ(found.to_host(), expected_counts);
    find_clusters(all, index, radius, found.span());
    EXPECT_EQ(found.to_host(), expected_labels);
  }
}

TYPED_TEST(Index, CountsAndClustersAreRightWhereWholeRunsAreTaken) {
  PeriodicBox const box{.x = Period{0, 1}, .z = Period{-0.5, 0.5}};
  for (unsigned seed = 0; seed < 6; ++seed) {
    expect_counts_and_clusters_among_heaps<float>(this->space(), seed, OpenBox{}, {});
    expect_counts_and_clusters_among_heaps<double>(this->space(), seed, box, box);
  }
}

/// A user's kernel, which gets the search's own code and none of its specializations.
template <class Search>
struct CallSearch {
  Search search;

  BERTH_FUNCTION void operator()(int item) const { search(item); }
};

TYPED_TEST(Index, FindsTheSameNearestInsideAUsersKernel) {
  auto const space = this->space();
  Buffer const points(space, cloud_of<float>(Shape::lattice, 1000, 1));
  RangePolicy const all(space, 0, 1000);
  for (SearchMethod const method : search_methods) {
    auto const index = build_index(prefer(SearchPolicy(space, {.nearest = 8}), method), points);
    for (int const k : {1, 4, 5, 9, 11, 16, 17}) {
      Buffer<int, TypeParam> indices(space, 1000 * k);
      Buffer<float, TypeParam> distances(space, indices.size());
      auto search = index.find_nearest(points, k, indices.span(), distances.span());
      parallel_for(all, search);
      std::pair const expected{indices.to_host(), distances.to_host()};
      indices.zero();
      distances.zero();
      parallel_for(all, CallSearch<decltype(search)>{search});
      EXPECT_EQ(indices.to_host(), expected.first) << method << ", k " << k;
      EXPECT_EQ(distances.to_host(), expected.second) << method << ", k " << k;
    }
  }
}

struct Atom {
  char kind;
  float x;
  float y;
  float z;
  double mass;
  float position[3];
  std::array<float, 2> on_plane;
  Point<float> point;
};

TYPED_TEST(Index, TakesCoordinatesAsTheyAreKept) {
  auto const space = this->space();
  Points<float> const points = random_points<float>(300, 1);
  Points<float> flat = points;
  std::vector<Atom> atoms;
  std::array<std::vector<float>, 3> columns;
  for (auto& p : flat) {
    atoms.push_back({'H', p.x, p.y, p.z, 1, {p.x, p.y, p.z}, {p.x, p.y}, p});
    columns[0].push_back(p.x);
    columns[1].push_back(p.y);
    columns[2].push_back(std::exchange(p.z, 0.0F));
  }
  Buffer const structs(space, atoms);
  Buffer const x(space, columns[0]);
  Buffer const y(space, columns[1]);
  Buffer const z(space, columns[2]);
  auto const expect_same = [&](PointCoordinates<float> const& coordinates,
                               Points<float> const& expected) {
    for (SearchMethod const method : search_methods) {
      auto const index =
          build_index(prefer(SearchPolicy(space, {.radius = 0.2}), method), coordinates);
      NeighborList list(space);
      list.build(RangePolicy(space, 0, 300), index, coordinates, 0.2F);
      EXPECT_EQ(rows_of(space, list),
                BruteForce(expected, {}).within(expected, [](auto, auto) { return 0.2F; }));
    }
  };
  expect_same(coordinates_of(structs, &Atom::x, &Atom::y, &Atom::z), points);
  expect_same(coordinates_of(structs.span(), &Atom::position), points);
  expect_same(coordinates_of(structs, &Atom::point), points);
  expect_same(coordinates_of(x, y.span(), z), points);
  expect_same(coordinates_of(structs, &Atom::x, &Atom::y), flat);
  expect_same(coordinates_of(structs, &Atom::on_plane), flat);
  expect_same(coordinates_of(x, y), flat);
  EXPECT_FAILS(coordinates_of(x, y, z.span().first(7)), "300 coordinates along x, but 7 along z");
}

TYPED_TEST(Index, HandsOutItsOrderAndAnswersPartOfItsQueries) {
  auto const space = this->space();
  Points<float> const points = random_points<float>(2000, 2);
  auto const radius = [](auto, auto) { return 0.1F; };
  for (SearchMethod const method : search_methods) {
    auto index =
        build_index(prefer(SearchPolicy(space, {.radius = 0.2}), method), Buffer(space, points));
    Buffer<int, TypeParam> stored_order(space, points.size());
    index.write_order(stored_order.span());
    Points<float> sorted;
    for (int const each : stored_order.to_host())
      sorted.push_back(points.at(static_cast<std::size_t>(each)));
    BruteForce const brute(sorted, {});
    float path = 0;
    for (int i = 1; i < brute.size(); ++i)
      path += brute.to(sorted[static_cast<std::size_t>(i - 1)], i).distance;
    EXPECT_LT(path, 2000 * 0.7F) << "unsorted points are 1.3 apart";

    index.renumber();
    NeighborList list(space);
    list.build(RangePolicy(space, 100, 700), index, index.own_points(), 0.1F);
    Rows expected = brute.within(sorted, radius);
    for (int q = 0; auto& row : expected) {
      std::erase_if(row, [&](int other) { return other == q || q < 100 || q >= 700; });
      ++q;
    }
    EXPECT_EQ(rows_of(space, list), expected);
  }
}

TYPED_TEST(Index, RebuildingAllocatesNothing) {
  if (std::is_same_v<TypeParam, Recording>) GTEST_SKIP() << "a Recording keeps a list of launches";
  auto const space = this->space();
  std::vector<Buffer<Point<float>, TypeParam>> clouds;
  clouds.reserve(shapes);
  for (unsigned seed = 0; seed < shapes; ++seed) {
    clouds.emplace_back(
        space, cloud_of<float>(static_cast<Shape>(seed), seed % 2 == 0 ? 30'000 : 9000, seed));
  }
  for (SearchMethod const method : search_methods) {
    auto index =
        build_index(prefer(SearchPolicy(space, {.radius = 0.001}), method), clouds.front());
    // A kernel's first launch allocates for its plan, which all indices share.
    auto other =
        build_index(prefer(SearchPolicy(space, {.radius = 0.001}), method), clouds.front());
    for (auto const& cloud : clouds) {
      other.rebuild(cloud);
      other.refit(cloud);
    }
    std::size_t const bytes = index.size_bytes();
    EXPECT_LT(bytes, 170U * 30'000);
    for (auto const& cloud : clouds) {
      EXPECT_EQ(allocations_during([&] {
                  index.rebuild(cloud);
                  index.refit(cloud);
                }),
                0U)
          << method;
      EXPECT_EQ(index.size_bytes(), bytes) << method;
    }
  }
}

TYPED_TEST(Index, IsDeterministicIfAsked) {
  auto const space = this->space();
  Buffer const points(space, random_points<float>(50'000, 3));
  Buffer<int, TypeParam> order(space, points.size());
  auto const order_with = [&](ThreadCount threads) {
    build_index(prefer(SearchPolicy(space, {.radius = 0.5}), Deterministic{}, threads), points)
        .write_order(order.span());
    return order.to_host();
  };
  EXPECT_EQ(order_with(ThreadCount(1)), order_with(ThreadCount(4)));
}

TYPED_TEST(Index, MeasureChoosesOnceAndChangesNoResult) {
  set_tuning_cache({});
  auto const space = this->space();
  Points<float> const points = random_points<float>(2000, 4);
  std::vector<float> const no_radii;
  auto index =
      build_index(prefer(SearchPolicy(space, {.radius = 0.1, .nearest = 3}), SearchMethod::Measure),
                  Buffer(space, points));
  SearchReport const first = explain(index);
  EXPECT_EQ(status_of(first.launch, "SearchMethod"), Status::honoured);
  EXPECT_EQ(first.reason.find("timed") != std::string_view::npos,
            (!std::is_same_v<TypeParam, Recording>));
  IndexCheck(index, points, no_radii, {}, 0).expect_own_searches(0.1F);
  index.rebuild(Buffer(space, points));
  EXPECT_EQ(explain(index).method, first.method);
}

TYPED_TEST(Index, NanQueriesAndRadiiFindNothing) {
  auto const space = this->space();
  Buffer const queries(space, Points<double>{{NAN, 0, 0}, {0, INFINITY, 0}, {0, 0, 0}, {0, 0, 0}});
  Buffer const radii(space, std::vector<double>{0.5, 0.5, NAN, -1});
  for (SearchMethod const method : search_methods) {
    SearchPolicy const policy(space, {.radius = 0.5}, PeriodicBox{.y = Period{-1, 1}});
    auto index = build_index(prefer(policy, method), Buffer(space, random_points<double>(500, 5)));
    Buffer<int, TypeParam> found(space, 4);
    index.sort_queries(queries, found.span());
    EXPECT_THAT(found.to_host(), ::testing::UnorderedElementsAre(0, 1, 2, 3));
    auto const all = prefer(RangePolicy(space, std::size_t{0}, std::size_t{4}), RandomHints{0});
    parallel_for(all, index.count_within(queries, radii.span(), found.span()));
    EXPECT_THAT(found.to_host(), Each(0));
    Buffer<double, TypeParam> distances(space, 4);
    parallel_for(all, index.find_nearest(queries, 1, found.span(), distances.span()));
    EXPECT_THAT(found.to_host(), ElementsAre(-1, -1, ::testing::Ge(0), ::testing::Ge(0)));
  }
}

TYPED_TEST(Index, RefusesBadInputAndKeepsItsPoints) {
  auto const space = this->space();
  PeriodicBox const box{.x = Period{0, 4}, .z = Period{0, 1}};
  Buffer const points(space, random_points<double>(100, 6));
  EXPECT_FAILS(build_index(SearchPolicy(space, {.radius = 0.6}, box), points), "0.6",
               "half the shortest period, 0.5");
  EXPECT_FAILS(build_index(SearchPolicy(space, {.radius = -1}, box), points),
               "radius must be 0 or more");
  EXPECT_FAILS(build_index(SearchPolicy(space, {}, PeriodicBox{.y = Period{1, 1}}), points),
               "period along y");
  EXPECT_FAILS(build_index(SearchPolicy(space, {}, PeriodicBox{.z = Period{0, NAN}}), points),
               "period along z");

  EXPECT_FAILS(
      build_index(SearchPolicy(space, {.radius = 3e-9}, PeriodicBox{.x = Period{0, 4e-9}}), points),
      "3e-09", "2e-09");

  auto index = build_index(SearchPolicy(space, {.radius = 0.5}, box), points);
  Buffer<int, TypeParam> counts(space, 100);
  std::vector<double> radii(100, 0.1);
  radii[42] = 0.7;
  EXPECT_FAILS(index.count_within(index.own_points(), 0.51, counts.span()),
               "too large for the periodic box");
  EXPECT_FAILS(index.count_within(points, Buffer(space, radii).span(), counts.span()), "0.7",
               "too large");
  EXPECT_FAILS(
      index.count_within(points, Buffer<double, TypeParam>(space, 3).span(), counts.span()),
      "100 radii");
  EXPECT_FAILS(index.rebuild(points, Buffer(space, radii).span()), "0.7", "too large");
  radii[42] = -1;
  EXPECT_FAILS(index.rebuild(points, Buffer(space, radii).span()), "index 42",
               "radius that is negative");
  EXPECT_FAILS(index.rebuild(Buffer(space, Points<double>{{0, 0, 0}, {0, NAN, 0}})), "index 1",
               "NaN");
  EXPECT_FAILS(index.refit(points.span().first(99)), "holds 100", "refitted to 99");
  EXPECT_FAILS(index.symmetric_radii(), "without a radius for each point");
  EXPECT_FAILS(index.write_order(counts.span().first(5)), "100 places");
  auto const some = prefer(RangePolicy(space, std::size_t{0}, std::size_t{99}), RandomHints{0});
  EXPECT_FAILS(find_clusters(some, index, 0.1, counts.span()), "all 100 points");

  NeighborList list(space, 50);
  EXPECT_FAILS(list.build_half(some, index, 0.5), "neighbour list needs", "at most 50");
  EXPECT_THAT(on_host(space, list.offsets()), ElementsAre(0));
  EXPECT_EQ(index.size(), 100U);

  index.rebuild(points.span().first(0));
  EXPECT_FAILS(index.count_within(points, index.symmetric_radii(), counts.span()), "100 radii");

  index.set_box({.z = Period{0, 2}});
  index.rebuild(points);
  parallel_for(some, index.count_within(index.own_points(), 0.9, counts.span()));
  EXPECT_GT(std::ranges::max(counts.to_host()), 1);
}

}  // namespace
}  // namespace berth::test
