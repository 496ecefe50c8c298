// One point set with its tree, and the checks of what a search of it finds.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <berth/bvh.hpp>

#include "points/generate.hpp"
#include "suites/bvh/spot_check.hpp"

namespace berth::bench {

inline constexpr std::int64_t full_size = 10'000'000;

inline std::string name_of(apps::Distribution distribution) {
  return distribution == apps::Distribution::uniform ? "uniform" : "clustered";
}

/// With fewer points the radius grows, so that a query finds about as many.
inline float usual_radius(apps::Distribution distribution, std::int64_t points) {
  return static_cast<float>((distribution == apps::Distribution::uniform ? 0.0062 : 0.002) *
                            std::cbrt(double{full_size} / static_cast<double>(points)));
}

/// The same callback as ArborX gets.
struct CountFound {
  int* counts;

  BERTH_FUNCTION void operator()(int query, int /*index*/) const { ++counts[query]; }
};

/// The points are their own queries.
template <class Space>
class BvhData {
  static constexpr std::int64_t usual_size = Space::is_gpu ? full_size : 200'000;

  std::vector<Point<float>> on_host_;

 public:
  /// With a `count` of 0, the usual one for the space.
  BvhData(Space const& space, apps::Distribution distribution, std::int64_t count)
      : on_host_(apps::to_float(apps::generate_points(
            static_cast<std::size_t>(count > 0 ? count : usual_size), distribution, 1))),
        radius(usual_radius(distribution, size())),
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
  SpotCheck<float> spots_;
};

}  // namespace berth::bench
