// Clouds that defeat a grid of fixed resolution, each beside as many uniform points.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <berth/neighbors.hpp>

#include "common/spaces.hpp"
#include "points/generate.hpp"
#include "suites/bvh/spot_check.hpp"
#include "suites/bvh/steps.hpp"

namespace berth::bench {
namespace {

/// The searches, by the last part of a case's name.
enum class Search : std::uint8_t { count, within, nearest };
constexpr std::array<std::pair<Search, char const*>, 3> searches{
    {{Search::count, "/count"}, {Search::within, "/within"}, {Search::nearest, "/k-nearest"}}};

/// A callback stops at so many points, or heaps of equal points would make its calls quadratic.
constexpr int enough_neighbors = 32;

struct CloudKind {
  std::string name;
  /// Most points are uniform in so many cubes of this side and number of dimensions.
  double cubes;
  double side;
  int dimensions;
  /// Moves a point of the unit cube. The second argument is from 0 to 1, and independent of it.
  std::function<Point<double>(Point<double> const&, double)> place;

  /// It holds about 10 points.
  [[nodiscard]] double radius(int points) const {
    constexpr std::array<double, 3> unit_ball{2, std::numbers::pi, 4 * std::numbers::pi / 3};
    double const volume =
        10 * cubes / points / unit_ball.at(static_cast<std::size_t>(dimensions - 1));
    return side * std::pow(volume, 1.0 / dimensions);
  }
};

Point<double> scaled(Point<double> const& p, double factor, Point<double> const& offset = {}) {
  return {offset.x + factor * p.x, offset.y + factor * p.y, offset.z + factor * p.z};
}

std::vector<CloudKind> awkward_kinds() {
  using P = Point<double>;
  return {
      {"dropouts", 1, 10, 3,
       [](P const& p, double u) { return u < 0.06 ? P{} : scaled(p, 10, {5e5, 5e6, 100}); }},
      {"far-twentieth", 1, 1, 3,
       [](P const& p, double u) { return u < 0.05 ? scaled(p, 1, {1e9, 1e9, 1e9}) : p; }},
      {"scattered-third", 1, 1, 3,
       [](P const& p, double u) { return u < 1.0 / 3 ? scaled(p, 2e9, {-1e9, -1e9, -1e9}) : p; }},
      {"two-clusters", 2, 1, 3,
       [](P const& p, double u) { return u < 0.5 ? scaled(p, 1, {1e8, -1e8, 1e7}) : p; }},
      {"plane", 1, 1, 2, [](P const& p, double /*u*/) { return P{p.x, p.y, 3}; }},
      {"plane-with-strays", 1, 1, 2,
       [](P const& p, double u) { return u < 0.1 ? scaled(p, 1e7) : P{3, p.y, p.z}; }},
      {"diagonal", 1, std::numbers::sqrt3, 1,
       [](P const& p, double /*u*/) { return P{p.x, p.x, p.x}; }},
      {"specks", 1000, 1e-8, 3,
       [](P const& p, double u) {
         double const speck = std::floor(1000 * u);
         return scaled(p, 1e-8, {std::sin(speck), std::sin(2.3 * speck), std::sin(5.7 * speck)});
       }},
      {"twelve-decades", 12, 1e-6, 3,
       [](P const& p, double u) {
         return scaled(scaled(p, 2, {-1, -1, -1}), std::pow(10, -12 * u));
       }},
  };
}

struct CountUpToEnough {
  SearchIndex<Serial, double>::view_type index;
  double radius;
  int* counts;

  BERTH_FUNCTION void operator()(int place) const {
    int count = 0;
    index.for_each_within(index.point_at(place), radius, [&](int /*index*/) {
      return ++count < enough_neighbors ? SearchControl::proceed : SearchControl::stop;
    });
    counts[index.index_at(place)] = count;
  }
};

/// A cloud with an index for a radius, and one for the nearest.
template <class Space>
class IndexedCloud {
 public:
  IndexedCloud(Space const& space, CloudKind const& kind, int size)
      : radius_(kind.radius(size)),
        on_host_(generate(kind, size)),
        spots_(on_host_, radius_),
        points_(space, on_host_),
        for_radius_(build_index(SearchPolicy(space, {.radius = radius_}), points_)),
        for_nearest_(build_index(SearchPolicy(space, {.nearest = nearest_count}), points_)),
        counts_(space, size),
        indices_(space, std::int64_t{size} * nearest_count),
        distances_(space, indices_.size()),
        all_(space, 0, size) {}

  /// The search alone; or with `rebuilds`, the whole step.
  Contender row(std::string const& name, Search search, bool in_tree, bool rebuilds) {
    auto& index = in_tree ? for_nearest_ : for_radius_;
    std::function<void()> const run = [=, this, &index] {
      if (rebuilds) index.rebuild(points_);
      if (search == Search::nearest) {
        parallel_for("traverse", all_,
                     index.find_nearest(index.own_points(), nearest_count, indices_.span(),
                                        distances_.span()));
      } else if (search == Search::count) {
        parallel_for("traverse", all_,
                     index.count_within(index.own_points(), radius_, counts_.span()));
      } else {
        parallel_for("traverse", all_, CountUpToEnough{index.view(), radius_, counts_.data()});
      }
    };
    auto const check = [=, this] {
      if (search == Search::nearest) return spots_.nearest(result_of(run, indices_), nearest_count);
      if (search == Search::count) return spots_.counts(result_of(run, counts_));
      return spots_.counts(result_of(run, counts_), enough_neighbors);
    };
    return {.name = name,
            .run = run,
            .check = check,
            .remark = std::string(to_string(explain(index).method))};
  }

 private:
  static apps::Cloud generate(CloudKind const& kind, int size) {
    auto const count = static_cast<std::size_t>(size);
    apps::Cloud cloud = apps::generate_points(count, apps::Distribution::uniform, 1);
    apps::Cloud const others = apps::generate_points(count, apps::Distribution::uniform, 2);
    for (std::size_t i = 0; i < count; ++i) cloud[i] = kind.place(cloud[i], others[i].x);
    return cloud;
  }

  double radius_;
  apps::Cloud on_host_;
  SpotCheck<double> spots_;
  Buffer<Point<double>, Space> points_;
  SearchIndex<Space, double> for_radius_;
  SearchIndex<Space, double> for_nearest_;
  Buffer<int, Space> counts_;
  Buffer<int, Space> indices_;
  Buffer<double, Space> distances_;
  RangePolicy<Space, void, int> all_;
};

/// Cubes, one in a thousand of which is ten times as long as the rest. Most overlap about 10.
/// They are their own queries, and are kept in the index's order.
template <class Space>
class IndexedBoxes {
 public:
  IndexedBoxes(Space const& space, int size)
      : on_host_(generate(size)),
        boxes_(space, on_host_),
        index_(build_index(SearchPolicy(space), boxes_.span())),
        counts_(space, size),
        all_(space, 0, size) {
    index_.write_order(counts_.span());
    std::vector<Box> const unsorted = on_host_;
    std::ranges::transform(counts_.to_host(), on_host_.begin(),
                           [&](int index) { return unsorted[static_cast<std::size_t>(index)]; });
    boxes_.copy_from(on_host_);
    index_.renumber();
  }

  Contender row() {
    std::function<void()> const run = [this] {
      parallel_for("traverse", all_, index_.count_overlaps(boxes_.span(), counts_.span()));
    };
    return {
        .name = "berth", .run = run, .check = [=, this] { return check(result_of(run, counts_)); }};
  }

 private:
  using Box = BoundingBox<double>;

  static std::vector<Box> generate(int size) {
    double const side = std::cbrt(10.0 / size) / 2;
    std::vector<Box> boxes;
    boxes.reserve(static_cast<std::size_t>(size));
    for (auto const& p :
         apps::generate_points(static_cast<std::size_t>(size), apps::Distribution::uniform, 1)) {
      double const own = boxes.size() % 1000 == 0 ? 10 * side : side;
      boxes.push_back({p, scaled({1, 1, 1}, own, p)});
    }
    return boxes;
  }

  [[nodiscard]] std::string check(std::vector<int> const& counts) const {
    for (std::size_t q = 0; q < on_host_.size(); q += on_host_.size() / 64 + 1) {
      Box const& a = on_host_[q];
      auto const overlaps = [&](Box const& b) {
        return a.lower.x <= b.upper.x && b.lower.x <= a.upper.x && a.lower.y <= b.upper.y &&
               b.lower.y <= a.upper.y && a.lower.z <= b.upper.z && b.lower.z <= a.upper.z;
      };
      if (counts[q] != std::ranges::count_if(on_host_, overlaps))
        return "a count differs from brute force";
    }
    return "";
  }

  std::vector<Box> on_host_;
  Buffer<Box, Space> boxes_;
  BoxIndex<Space, double> index_;
  Buffer<int, Space> counts_;
  RangePolicy<Space, void, int> all_;
};

template <class Space>
void time_clouds(Harness& harness, Space const& space, int size) {
  std::optional<IndexedCloud<Space>> made;
  auto const uniform = [&]() -> IndexedCloud<Space>& {
    if (made) return *made;
    return made.emplace(space, CloudKind{"", 1, 1, 3, [](auto const& p, double) { return p; }},
                        size);
  };
  auto const compare = [&](std::string const& name, std::vector<Contender> const& rows) {
    harness.compare(Case{.name = name, .points = size, .size = size, .clock = Clock::wall}, rows);
  };
  for (CloudKind const& kind : awkward_kinds()) {
    std::optional<IndexedCloud<Space>> awkward;
    for (auto const& [search, ending] : searches) {
      std::string const name = "awkward/" + kind.name + ending;
      if (!harness.wants(name)) continue;
      if (!awkward) awkward.emplace(space, kind, size);
      bool const nearest = search == Search::nearest;
      std::vector rows{awkward->row("berth", search, nearest, false),
                       uniform().row("uniform", search, nearest, false),
                       awkward->row("berth/step", search, nearest, true),
                       uniform().row("berth/uniform-step", search, nearest, true)};
      if (!nearest) {
        rows.push_back(awkward->row("berth/bvh", search, true, false));
        rows.push_back(uniform().row("berth/uniform-bvh", search, true, false));
      }
      compare(name, rows);
    }
  }
  if (std::string const name = "awkward/boxes/count"; harness.wants(name)) {
    IndexedBoxes<Space> boxes(space, size);
    compare(name, {boxes.row(), uniform().row("uniform", Search::count, true, false)});
  }
}

}  // namespace

void time_awkward_clouds(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    std::int64_t const usual = Space::is_gpu ? 1'000'000 : 100'000;
    std::int64_t const asked = harness.options().points;
    time_clouds(harness, space, static_cast<int>(asked > 0 ? asked : usual));
  });
}

}  // namespace berth::bench
