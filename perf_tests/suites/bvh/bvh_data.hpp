// One point set with its tree, and the checks of what a search of it finds.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <berth/bvh.hpp>

#include "points/generate.hpp"

namespace berth::bench {

inline constexpr int nearest_count = 10;

inline double distance(Point<float> const& a, Point<float> const& b) {
  double const x = double{a.x} - b.x;
  double const y = double{a.y} - b.y;
  double const z = double{a.z} - b.z;
  return std::sqrt(x * x + y * y + z * z);
}

/// The brute-force answers to some of the queries.
class SpotCheck {
 public:
  SpotCheck(std::vector<Point<float>> const& points, float radius) : points_(points), spots_(64) {
    parallel_for("brute force", RangePolicy(DefaultHostSpace{}, std::size_t{0}, spots_.size()),
                 [&](std::size_t i) {
                   Spot& spot = spots_[i];
                   spot.query = i * (points.size() - 1) / (spots_.size() - 1);
                   std::vector<double> nearest(nearest_count, HUGE_VAL);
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

  std::vector<Point<float>> const& points_;
  std::vector<Spot> spots_;
};

/// The same callback as ArborX gets.
struct CountFound {
  int* counts;

  BERTH_FUNCTION void operator()(int query, int /*index*/) const { ++counts[query]; }
};

/// The points are their own queries.
template <class Space>
class BvhData {
  static constexpr std::int64_t full_size = 10'000'000;
  static constexpr std::int64_t usual_size = Space::is_gpu ? full_size : 200'000;

  std::vector<Point<float>> on_host_;

 public:
  /// With a `count` of 0, the usual one for the space.
  BvhData(Space const& space, apps::Distribution distribution, std::int64_t count)
      : on_host_(apps::to_float(apps::generate_points(
            static_cast<std::size_t>(count > 0 ? count : usual_size), distribution, 1))),
        // With fewer points the radius grows, so that a query finds about as many.
        radius(static_cast<float>((distribution == apps::Distribution::uniform ? 0.0062 : 0.002) *
                                  std::cbrt(double{full_size} / static_cast<double>(size())))),
        points(space, on_host_),
        tree(build_bvh(space, points.span())),
        order(tree.morton_order(points.span())),
        counts(space, size()),
        indices(space, size() * nearest_count),
        distances(space, size() * nearest_count),
        spots_(on_host_, radius) {}
  BvhData(BvhData const&) = delete;
  BvhData& operator=(BvhData const&) = delete;
  ~BvhData() = default;

  [[nodiscard]] std::int64_t size() const { return std::ssize(on_host_); }

  [[nodiscard]] auto range() const {
    return RangePolicy(points.space(), 0, static_cast<int>(size()));
  }

  [[nodiscard]] Queries<float> queries(bool sorted) const {
    return {points.span(), sorted ? order.span() : std::span<int const>()};
  }

  // The functors of the searches. The first adds to `counts`, and the second sets them.

  auto for_each_within(bool sorted) {
    return tree.for_each_within(queries(sorted), radius, CountFound{counts.data()});
  }
  auto count_within(bool sorted) {
    return tree.count_within(queries(sorted), radius, counts.span());
  }
  auto find_nearest(bool sorted) {
    return tree.find_nearest(queries(sorted), nearest_count, indices.span(), distances.span());
  }

  // Each clears an output, calls `search`, and returns what is wrong with the result, or nothing.

  std::string check_counts(std::function<void()> const& search) {
    return spots_.counts(result_of(search, counts));
  }
  std::string check_nearest(std::function<void()> const& search) {
    return spots_.nearest(result_of(search, indices), nearest_count);
  }
  /// For a search that leaves only the last of each query's nearest, in `counts`.
  std::string check_last_nearest(std::function<void()> const& search) {
    return spots_.nearest(result_of(search, counts), 1);
  }

  float radius;
  Buffer<Point<float>, Space> points;
  Bvh<Space> tree;
  Buffer<int, Space> order;
  Buffer<int, Space> counts;
  Buffer<int, Space> indices;
  Buffer<float, Space> distances;

 private:
  static std::vector<int> result_of(std::function<void()> const& search,
                                    Buffer<int, Space>& output) {
    output.zero();
    output.space().fence();
    search();
    return output.to_host();
  }

  SpotCheck spots_;
};

}  // namespace berth::bench
