// The suite `bvh`: building a tree, and searching it with its own points as the queries.

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <berth/bvh.hpp>

#include "common/spaces.hpp"
#include "common/timing.hpp"
#include "harness.hpp"
#include "peers.hpp"
#include "points/generate.hpp"

namespace berth::bench {
namespace {

using Points = std::vector<Point<float>>;

constexpr int k = 10;
constexpr std::int64_t full_size = 10'000'000;

double distance(Point<float> const& a, Point<float> const& b) {
  double const x = double{a.x} - b.x;
  double const y = double{a.y} - b.y;
  double const z = double{a.z} - b.z;
  return std::sqrt(x * x + y * y + z * z);
}

/// The brute-force answers to some of the queries.
class SpotCheck {
 public:
  SpotCheck(Points const& points, float radius) : points_(points), spots_(64) {
    parallel_for("brute force", RangePolicy(DefaultHostSpace{}, std::size_t{0}, spots_.size()),
                 [&](std::size_t i) {
                   Spot& spot = spots_[i];
                   spot.query = i * (points.size() - 1) / (spots_.size() - 1);
                   std::vector<double> nearest(k, HUGE_VAL);
                   for (auto const& point : points) {
                     double const away = distance(point, points[spot.query]);
                     spot.fewest += away <= radius * (1 - rounding) ? 1 : 0;
                     spot.most += away <= radius * (1 + rounding) ? 1 : 0;
                     if (away < nearest.back()) {
                       nearest.back() = away;
                       std::ranges::sort(nearest);
                     }
                   }
                   spot.kth = nearest.back();
                 });
  }

  [[nodiscard]] std::string counts(std::vector<int> const& found) const {
    bool const right =
        std::ranges::min(found) >= 1 && std::ranges::all_of(spots_, [&](Spot const& spot) {
          return found[spot.query] >= spot.fewest && found[spot.query] <= spot.most;
        });
    return right ? "" : "a count differs from brute force";
  }

  /// `found` has `per_query` indices for each query, of which the last is the k-th nearest.
  [[nodiscard]] std::string nearest(std::vector<int> const& found, std::size_t per_query) const {
    bool const right = std::ranges::all_of(spots_, [&](Spot const& spot) {
      auto const index = static_cast<std::size_t>(found[(spot.query + 1) * per_query - 1]);
      return index < points_.size() && std::abs(distance(points_[index], points_[spot.query]) -
                                                spot.kth) <= rounding * spot.kth;
    });
    return right ? "" : "a neighbour differs from brute force";
  }

 private:
  static constexpr double rounding = 1e-5;

  struct Spot {
    std::size_t query = 0;
    int fewest = 0;
    int most = 0;
    double kth = 0;
  };

  Points const& points_;
  std::vector<Spot> spots_;
};

/// The same callback as ArborX gets.
struct Count {
  int* counts;

  BERTH_FUNCTION void operator()(int query, int /*index*/) const { ++counts[query]; }
};

/// One point set, with its trees and the memory for results.
template <class Space>
class Scene {
 public:
  Scene(Harness& harness, Space const& space, std::string name, Points const& points, float radius)
      : harness_(harness),
        space_(space),
        name_(std::move(name)),
        radius_(radius),
        spots_(points, radius),
        points_(space, points),
        tree_(build_bvh(space, points_.span())),
        order_(tree_.morton_order(points_.span())),
        counts_(space, points.size()),
        indices_(space, points.size() * k),
        distances_(space, points.size() * k) {
#if BERTH_BENCH_ARBORX
    no_peer_ = kokkos::start(Space::name());
    if (no_peer_.empty()) peer_ = std::make_shared<arborx::Tree>(points_.span());
#endif
  }

  void time_build() {
    std::string const name = "build/" + name_;
    if (!harness_.wants(name)) return;
    // A tree is right if a search of it is.
    std::vector<Contender> contenders{
        {.name = "berth",
         .run =
             [this] {
               return apps::seconds_for([&] { return build_bvh(space_, points_.span()); });
             },
         .check = check_counts([this] {
           parallel_for("check", range(),
                        tree_.count_within(queries(true), radius_, counts_.span()));
         })}};
#if BERTH_BENCH_ARBORX
    contenders.push_back(
        {"arborx",
         [this] { return apps::seconds_for([&] { arborx::Tree const tree(points_.span()); }); },
         check_counts([this] { peer_->count_within(radius_, true, counts_.data()); }), no_peer_});
#endif
    harness_.compare(name, contenders).bytes_per_point =
        static_cast<double>(tree_.size_bytes()) / static_cast<double>(tree_.size());
  }

  void time_radius(std::string const& name, bool sorted) {
    auto contenders =
        berth_rows(tree_.for_each_within(queries(sorted), radius_, Count{counts_.data()}));
    contenders.push_back(
        {"berth/count",
         launcher(range(), tree_.count_within(queries(sorted), radius_, counts_.span()))});
#if BERTH_BENCH_ARBORX
    contenders.push_back(
        {.name = "arborx",
         .run = [=, this] { return peer_->count_within(radius_, sorted, counts_.data()); },
         .unsupported = no_peer_});
#endif
    for (auto& contender : contenders) contender.check = check_counts(contender.run);
    harness_.compare(name, contenders);
  }

  void time_nearest(std::string const& name, bool sorted) {
    auto contenders =
        berth_rows(tree_.find_nearest(queries(sorted), k, indices_.span(), distances_.span()));
    for (auto& contender : contenders) contender.check = check_nearest(contender.run, indices_, k);
#if BERTH_BENCH_ARBORX
    auto const search = [=, this] { return peer_->find_nearest(k, sorted, counts_.data()); };
    contenders.push_back({"arborx", search, check_nearest(search, counts_, 1), no_peer_});
#endif
    harness_.compare(name, contenders);
  }

 private:
  [[nodiscard]] auto range() const {
    return RangePolicy(space_, 0, static_cast<int>(points_.size()));
  }

  [[nodiscard]] Queries<float> queries(bool sorted) const {
    return {points_.span(), sorted ? order_.span() : std::span<int const>()};
  }

  template <class Policy, class Search>
  static std::function<double()> launcher(Policy const& policy, Search const& search) {
    return [=] {
      return apps::seconds_for([&] {
        parallel_for("traverse", policy, search);
        policy.space().fence();
      });
    };
  }

  template <class Search>
  [[nodiscard]] std::vector<Contender> berth_rows(Search const& search) const {
    std::vector<Contender> rows{
        {"berth", launcher(range(), search)},
        {"berth/dynamic", launcher(prefer(range(), Schedule{Dynamic{}}), search)}};
    if constexpr (Space::is_gpu) {
      for (int const percent : {25, 50, 75}) {
        rows.push_back({"berth/occupancy=" + std::to_string(percent),
                        launcher(prefer(range(), DesiredOccupancy{percent}), search)});
      }
      for (int const threads : {128, 1024}) {
        rows.push_back({"berth/block=" + std::to_string(threads),
                        launcher(prefer(range(), BlockSize{threads}), search)});
      }
    }
    return rows;
  }

  [[nodiscard]] std::function<std::string()> check_counts(std::function<void()> const& search) {
    return [=, this] { return spots_.counts(result_of(search, counts_)); };
  }

  [[nodiscard]] std::function<std::string()> check_nearest(std::function<void()> const& search,
                                                           Buffer<int, Space>& output,
                                                           std::size_t per_query) {
    return [=, this, &output] { return spots_.nearest(result_of(search, output), per_query); };
  }

  std::vector<int> result_of(std::function<void()> const& search,
                             Buffer<int, Space>& output) const {
    output.zero();
    space_.fence();
    search();
    return output.to_host();
  }

  Harness& harness_;
  Space space_;
  std::string name_;
  float radius_;
  SpotCheck spots_;
  Buffer<Point<float>, Space> points_;
  Bvh<Space> tree_;
  Buffer<int, Space> order_;
  Buffer<int, Space> counts_;
  Buffer<int, Space> indices_;
  Buffer<float, Space> distances_;
  std::string no_peer_;
  std::shared_ptr<arborx::Tree> peer_;
};

template <class Space>
void time_scene(Harness& harness, Space const& space, apps::Distribution distribution) {
  bool const uniform = distribution == apps::Distribution::uniform;
  std::string const name = uniform ? "uniform" : "clustered";
  auto const case_name = [&](char const* search, bool sorted) {
    return search + name + (sorted ? "/sorted" : "/unsorted");
  };
  std::vector const names{"build/" + name, case_name("radius/", true), case_name("radius/", false),
                          case_name("nearest/", true), case_name("nearest/", false)};
  if (std::ranges::none_of(names, [&](auto const& each) { return harness.wants(each); })) return;

  std::int64_t count = harness.options().points;
  if (count == 0) count = Space::is_gpu ? full_size : 200'000;
  // With fewer points the radius grows, so that a query finds about as many.
  double const radius =
      (uniform ? 0.0062 : 0.002) * std::cbrt(double{full_size} / static_cast<double>(count));
  Points const points =
      apps::to_float(apps::generate_points(static_cast<std::size_t>(count), distribution, 1));

  Scene scene(harness, space, name, points, static_cast<float>(radius));
  scene.time_build();
  for (bool const sorted : {true, false}) {
    if (auto const each = case_name("radius/", sorted); harness.wants(each)) {
      scene.time_radius(each, sorted);
    }
    if (auto const each = case_name("nearest/", sorted); harness.wants(each)) {
      scene.time_nearest(each, sorted);
    }
  }
}

}  // namespace

void run_bvh_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&](auto const& space) {
    harness.device = apps::device_name(space);
    time_scene(harness, space, apps::Distribution::uniform);
    time_scene(harness, space, apps::Distribution::clustered);
  });
}

}  // namespace berth::bench
