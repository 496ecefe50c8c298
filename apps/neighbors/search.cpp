#include "neighbors/search.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include <berth/bvh.hpp>
#include <berth/tools/measure/sampler.hpp>
#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/measure/stopwatch.hpp>

#include "common/spaces.hpp"

namespace berth::apps {
namespace {

constexpr std::array sweep_percents{5, 10, 20, 25, 33, 40, 50, 60, 75, 90, 100};

/// Times the searches in turns. If the first is long, each runs just once.
std::vector<Timing> time_searches(detail::Place const& place,
                                  std::vector<detail::Subject> const& searches) {
  constexpr double long_enough = 0.25;
  detail::Sampler sampler(
      place, MeasureOptions{.max_samples = 20,
                            .budget_seconds = long_enough * static_cast<double>(searches.size())});
  std::vector<Timing> timings;
  for (detail::Subject const& search : searches) {
    std::int64_t batch = 1;
    double const seconds = sampler.sample(search, batch);
    if (timings.empty() && seconds < long_enough) return sampler.measure(searches);
    timings.push_back(detail::summarise({seconds}, batch));
  }
  return timings;
}

template <class Range, class Search>
SweepRow sweep_row(Range const& range, Search const& search, std::optional<int> percent,
                   SearchOptions const& options) {
  return with_hint(range, percent, [&](auto const& policy) {
    SweepRow row{.asked = percent};
    if constexpr (Range::execution_space::is_gpu) {
      row.plan = explain("traverse", policy, search);
      // The probe runs no item, so it can have enough of them to fill the GPU.
      Range const filling(range.space(), 0, std::numeric_limits<int>::max());
      row.measured = with_hint(filling, percent, [&](auto const& full) {
        return measure_occupancy(full, search).percent;
      });
    } else {
      row.plan = explain("traverse",
                         with_space(policy, Recording(known_device(options.posed_device))), search);
    }
    return row;
  });
}

template <class Range, class Search>
Traversal traverse(Range const& range, Search const& search, SearchOptions const& options) {
  Traversal result;
  result.plan = with_hint(range, options.occupancy,
                          [&](auto const& policy) { return explain("traverse", policy, search); });
  auto const subject_at = [&](std::optional<int> percent) {
    return with_hint(range, percent, [&](auto const& policy) {
      return detail::Subject{[policy, &search] { parallel_for("traverse", policy, search); }};
    });
  };
  std::vector subjects{subject_at(options.occupancy)};
  if (options.sweep) {
    result.sweep.push_back(sweep_row(range, search, std::nullopt, options));
    for (int const percent : sweep_percents) {
      result.sweep.push_back(sweep_row(range, search, percent, options));
    }
    for (SweepRow const& row : result.sweep) subjects.push_back(subject_at(row.asked));
  }
  auto const timings = time_searches(detail::place_of(range.space()), subjects);
  result.timing = timings.front();
  for (std::size_t i = 0; i < result.sweep.size(); ++i) result.sweep[i].timing = timings[i + 1];
  return result;
}

template <class Space, class Real>
SearchReport search_on(Space const& space, std::vector<Point<Real>> const& host,
                       SearchOptions const& options) {
  SearchReport report;
  report.space = Space::name();
  report.device = device_name(space);
  Buffer const points(space, host);
  double const build_start = detail::steady_seconds();
  auto const tree = build_bvh(space, points.span());
  report.build_seconds = detail::steady_seconds() - build_start;
  report.tree_bytes = tree.size_bytes();

  auto const order = options.unsorted ? Buffer<int, Space>(space, 0) : tree.order();
  Queries<Real> const queries{points.span(), order.span()};
  RangePolicy const range(space, 0, static_cast<int>(host.size()));

  if (options.radius) {
    Buffer<int, Space> counts(space, host.size());
    auto const radius =
        static_cast<Real>(std::min<double>(*options.radius, 4 * max_coordinate<Real>));
    report.within = traverse(range, tree.count_within(queries, radius, counts.span()), options);
    for (int const count : counts.to_host()) report.pairs += count;
  }
  if (options.nearest) {
    auto const k = static_cast<std::size_t>(*options.nearest);
    Buffer<int, Space> indices(space, host.size() * k);
    Buffer<Real, Space> distances(space, host.size() * k);
    report.nearest = traverse(
        range, tree.find_nearest(queries, *options.nearest, indices.span(), distances.span()),
        options);
    auto const found = distances.to_host();
    for (std::size_t i = k - 1; i < found.size(); i += k) report.mean_distance += found[i];
    report.mean_distance /= static_cast<double>(host.size());
  }
  return report;
}

}  // namespace

SearchReport search(Cloud const& points, SearchOptions const& options) {
  return on_space(options.space, [&](auto const& space) {
    return options.single_precision ? search_on(space, to_float(points), options)
                                    : search_on(space, points, options);
  });
}

}  // namespace berth::apps
