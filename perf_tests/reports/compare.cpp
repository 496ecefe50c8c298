#include "reports/compare.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "reports/text.hpp"

namespace berth::bench {
namespace {

/// Fewer cannot hold the median between them with 95% confidence.
constexpr std::int64_t fewest_samples = 6;

/// The host's clock also sees a launch and a fence, which events do not.
constexpr double between_clocks = 20e-6;

bool disturbed(SavedRow const& row) {
  return std::ranges::any_of(row.warnings, [](std::string const& warning) {
    return warning.starts_with("drift") || warning.starts_with("contention");
  });
}

/// The confidence interval assumes independent samples, which a disturbed run's are not.
std::optional<Interval> bounds_of(SavedRow const& row) {
  return row.confidence && !disturbed(row) ? row.confidence : row.range;
}

/// Why this side allows no verdict, or nothing.
std::string obstacle_in(SavedRow const& row, char side) {
  if (row.status != "ok") {
    return join_said({fmt::format("{} in {}", row.status, side), row.reason}, ": ");
  }
  if (!row.median) return fmt::format("{} has no usable time", side);
  if (!bounds_of(row) || row.samples == 0) return fmt::format("{} does not give its spread", side);
  if (row.samples < fewest_samples) {
    return fmt::format("{} has {} of the {} samples needed", side, row.samples, fewest_samples);
  }
  return {};
}

std::string qualifier_of(SavedRow const& row, char side) {
  if (disturbed(row)) return fmt::format("{} was disturbed, so its whole range counts", side);
  return row.confidence ? "" : fmt::format("{} has no interval, so its whole range counts", side);
}

Change change_between(SavedRow const& a, SavedRow const& b, Allowance allowance) {
  Change change{.name = a.name, .implementation = a.implementation, .a = a.median, .b = b.median};
  change.reason = join_said({obstacle_in(a, 'A'), obstacle_in(b, 'B')}, "; ");
  if (change.reason.empty() && a.size > 0 && b.size > 0 && a.size != b.size) {
    change.reason = fmt::format("the sizes differ: {} and {}", a.size, b.size);
  }
  auto const before = bounds_of(a);
  auto const after = bounds_of(b);
  if (!change.reason.empty() || !before || !after) return change;

  Interval const ratio{after->lower / before->upper, after->upper / before->lower};
  if (std::isfinite(ratio.upper)) change.ratio = ratio;
  double const most = 1 + allowance.threshold;
  double const gap = std::max(after->lower - before->upper, before->lower - after->upper);
  double const quicker = std::min(before->upper, after->upper);
  std::string reason;
  if (ratio.lower <= most && ratio.upper >= 1 / most) {
    bool const close = ratio.lower >= 1 / most && ratio.upper <= most;
    reason = close ? "within the threshold" : "within the noise";
  } else if (gap <=
             allowance.threshold * quicker + std::min(allowance.slack_seconds, quicker / 2)) {
    reason = "within the slack for a launch";
  } else if (a.clock != b.clock && gap < between_clocks) {
    reason = "timed by different clocks, which could explain it";
  } else {
    change.verdict = ratio.lower > most ? Verdict::slower : Verdict::faster;
  }
  change.reason = join_said({reason, qualifier_of(a, 'A'), qualifier_of(b, 'B')}, "; ");
  return change;
}

std::vector<std::string> cautions_on(SavedReport const& a, SavedReport const& b) {
  std::map<std::string, std::pair<std::string, std::string>> both;
  for (auto const& [name, value] : a.conditions) both[name].first = value;
  for (auto const& [name, value] : b.conditions) both[name].second = value;
  std::vector<std::string> cautions;
  std::vector<std::string> unstated;
  for (auto const& [name, values] : both) {
    auto const& [in_a, in_b] = values;
    if (in_a == in_b) continue;
    if (in_a.empty() || in_b.empty()) {
      unstated.push_back(fmt::format("{} {}{} ({})", name, in_a, in_b, in_a.empty() ? 'B' : 'A'));
    } else {
      cautions.push_back(fmt::format("{} differs: {} in A, {} in B", name, in_a, in_b));
    }
  }
  if (!unstated.empty()) cautions.push_back("only one file has: " + join(unstated, ", "));
  if (a.partial) cautions.emplace_back("A is a partial run");
  if (b.partial) cautions.emplace_back("B is a partial run");
  return cautions;
}

}  // namespace

Comparison compare_reports(SavedReport a, SavedReport b, Allowance allowance) {
  // Rows of the same name are paired in their order.
  std::map<std::pair<std::string, std::string>, std::list<std::size_t>> waiting;
  for (std::size_t i = 0; i < b.rows.size(); ++i) {
    waiting[{b.rows[i].name, b.rows[i].implementation}].push_back(i);
  }
  std::vector<bool> paired(b.rows.size());
  std::vector<Change> changes;
  for (SavedRow const& row : a.rows) {
    auto const found = waiting.find({row.name, row.implementation});
    if (found == waiting.end() || found->second.empty()) {
      changes.push_back({.name = row.name,
                         .implementation = row.implementation,
                         .a = row.median,
                         .reason = "only in A"});
      continue;
    }
    changes.push_back(change_between(row, b.rows[found->second.front()], allowance));
    paired[found->second.front()] = true;
    found->second.pop_front();
  }
  for (std::size_t i = 0; i < b.rows.size(); ++i) {
    if (paired[i]) continue;
    changes.push_back({.name = b.rows[i].name,
                       .implementation = b.rows[i].implementation,
                       .b = b.rows[i].median,
                       .reason = "only in B"});
  }
  auto cautions = cautions_on(a, b);
  return {std::move(a), std::move(b), allowance, std::move(cautions), std::move(changes)};
}

}  // namespace berth::bench
