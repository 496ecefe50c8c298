// The searches of `berth-neighbors`, apart from its arguments and its output.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <berth/core/plan.hpp>
#include <berth/core/properties/prefer.hpp>
#include <berth/policies/properties/occupancy.hpp>
#include <berth/policies/search_policy.hpp>
#include <berth/tools/measure/timing.hpp>

#include "points/generate.hpp"

namespace berth::apps {

struct SearchOptions {
  std::string space = "auto";
  std::optional<double> radius;
  std::optional<int> nearest;
  std::optional<int> occupancy;
  std::string posed_device = "h200";  ///< Whose plans a sweep on the host shows.
  bool sweep = false;
  bool single_precision = false;
  bool unsorted = false;
};

/// Returns `function(policy)`, with the hint on the policy if there is one.
template <class Range, class Function>
auto with_hint(Range const& range, std::optional<int> percent, Function const& function) {
  return percent ? function(prefer(range, DesiredOccupancy{*percent})) : function(range);
}

struct ClusterOptions {
  double linking_length = 0;
  PeriodicBox box{};
};

struct SweepRow {
  std::optional<int> asked;
  LaunchPlan plan{};                 ///< On the host, the posed device's.
  std::optional<double> measured{};  ///< Only on a GPU.
  Timing timing{};
};

struct Traversal {
  LaunchPlan plan;
  Timing timing{};
  std::vector<SweepRow> sweep;
};

struct SearchReport {
  std::string space;
  std::string device;
  double build_seconds = 0;
  std::size_t tree_bytes = 0;
  std::optional<Traversal> within;
  std::int64_t pairs = 0;
  std::optional<Traversal> nearest;
  double mean_distance = 0;  ///< To the k-th nearest point, a point being its own first.
};

/// Searches around every point.
SearchReport search(Cloud const& points, SearchOptions const& options);

struct ClusterReport {
  std::string space;
  std::string device;
  std::string method;
  double seconds = 0;  ///< For building the index and clustering.
  std::vector<int> labels;
  std::int64_t clusters = 0;  ///< Of two points or more.
  std::int64_t alone = 0;
  std::int64_t largest = 0;
};

/// Friends of friends. Of `options`, it takes the space, the precision and the occupancy.
ClusterReport cluster(Cloud const& points, SearchOptions const& options,
                      ClusterOptions const& linking);

}  // namespace berth::apps
