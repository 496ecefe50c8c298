#include <algorithm>

#include <berth/neighbors.hpp>
#include <berth/tools/measure/stopwatch.hpp>

#include "common/spaces.hpp"
#include "neighbors/search.hpp"

namespace berth::apps {
namespace {

template <class Space, class Real>
ClusterReport cluster_on(Space const& space, std::vector<Point<Real>> const& host,
                         SearchOptions const& options, ClusterOptions const& linking) {
  ClusterReport report;
  report.space = Space::name();
  report.device = device_name(space);
  Buffer const points(space, host);
  Buffer<int, Space> labels(space, host.size());
  double const length = std::min<double>(linking.linking_length, 4 * max_coordinate<Real>);

  double const start = detail::steady_seconds();
  auto index = build_index(SearchPolicy(space, {.radius = length}, linking.box), points);
  with_hint(RangePolicy(space, 0, static_cast<int>(host.size())), options.occupancy,
            [&](auto const& policy) { find_clusters(policy, index, length, labels.span()); });
  space.fence();
  report.seconds = detail::steady_seconds() - start;
  report.method = to_string(explain(index).method);
  report.labels = labels.to_host();
  return report;
}

}  // namespace

ClusterReport cluster(Cloud const& points, SearchOptions const& options,
                      ClusterOptions const& linking) {
  ClusterReport report = on_space(options.space, [&](auto const& space) {
    return options.single_precision ? cluster_on(space, to_float(points), options, linking)
                                    : cluster_on(space, points, options, linking);
  });
  std::vector<int> sizes(points.size());
  for (int const label : report.labels) ++sizes[static_cast<std::size_t>(label)];
  report.clusters = std::ranges::count_if(sizes, [](int size) { return size > 1; });
  report.alone = std::ranges::count(sizes, 1);
  report.largest = sizes.empty() ? 0 : std::ranges::max(sizes);
  return report;
}

}  // namespace berth::apps
