// Checks what a search finds against brute force, for some of the queries.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <berth/bvh.hpp>

namespace berth::bench {

inline constexpr int nearest_count = 10;

template <class Real>
double distance(Point<Real> const& a, Point<Real> const& b) {
  double const x = double{a.x} - b.x;
  double const y = double{a.y} - b.y;
  double const z = double{a.z} - b.z;
  return std::sqrt(x * x + y * y + z * z);
}

/// The brute-force answers to some of the queries.
template <class Real>
class SpotCheck {
 public:
  SpotCheck(std::vector<Point<Real>> const& points, double radius) : points_(points), spots_(64) {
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

  /// The search may have stopped at `enough`.
  [[nodiscard]] std::string counts(std::vector<int> const& found,
                                   int enough = std::numeric_limits<int>::max()) const {
    bool const right =
        std::ranges::min(found) >= 1 && std::ranges::all_of(spots_, [&](Spot const& spot) {
          return found[spot.query] >= std::min(spot.fewest, enough) &&
                 found[spot.query] <= spot.most;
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

  std::vector<Point<Real>> const& points_;
  std::vector<Spot> spots_;
};

/// Clears `output`, calls `search`, and returns what that left there.
template <class Space>
std::vector<int> result_of(std::function<void()> const& search, Buffer<int, Space>& output) {
  output.zero();
  output.space().fence();
  search();
  return output.to_host();
}

}  // namespace berth::bench
