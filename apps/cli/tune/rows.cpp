#include "cli/tune/rows.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <berth/tools/hints/rule.hpp>
#include <berth/tools/tune/stored.hpp>

namespace berth::apps::tuner {
namespace {

using detail::Setting;

/// As run-time hints.
std::string settings_text(detail::CacheEntry const& entry, KernelResult const& kernel) {
  // The cache numbers the variants. Where Berth and Kokkos can both launch, Kokkos's is the second.
  constexpr int kokkos_variant_number = 2;
  auto settings = detail::settings_named(entry.settings);
  if (!settings) return "settings of a newer Berth";
  if (settings->empty()) return "default";
  if (!kernel.times.contains(Configuration::kokkos) ||
      (*settings)[Setting::variant] != kokkos_variant_number) {
    return detail::as_hints(*settings);
  }
  settings->clear(Setting::variant);
  return settings->empty() ? "kokkos" : "kokkos, " + detail::as_hints(*settings);
}

std::string choice_of(KernelRow const& row) {
  if (row.tunings.empty()) return "default (not searched)";
  bool const alike = std::ranges::all_of(row.tunings, [&](detail::CacheEntry const& each) {
    return each.settings == row.tunings.front().settings;
  });
  std::string text = alike ? settings_text(row.tunings.front(), row.result) : "";
  for (detail::CacheEntry const& each : row.tunings) {
    if (alike || each.settings.empty()) continue;
    text.append(text.empty() ? "" : "; ")
        .append(settings_text(each, row.result))
        .append(" at " + std::to_string(each.items) + " items");
  }
  bool const finished = std::ranges::all_of(
      row.tunings, [](detail::CacheEntry const& each) { return each.unfinished.empty(); });
  return finished ? text : text + " (search unfinished)";
}

}  // namespace

std::vector<KernelRow> kernel_rows(Results const& results) {
  std::map<std::string, int> kernels_by_label;
  for (auto const& [name, kernel] : results.kernels) ++kernels_by_label[name.label];
  double const all_seconds = kernel_seconds(results);

  std::vector<KernelRow> rows;
  for (auto const& [name, kernel] : results.kernels) {
    KernelRow row{.name = name, .result = kernel, .shares_label = kernels_by_label[name.label] > 1};
    if (all_seconds > 0) row.share = seconds_in(kernel, Configuration::defaults) / all_seconds;
    for (detail::CacheEntry const& entry : results.tunings) {
      if (is_tuning_of(entry, name)) row.tunings.push_back(entry);
    }
    std::ranges::sort(row.tunings, std::greater{}, &detail::CacheEntry::items);
    row.choice = choice_of(row);
    rows.push_back(std::move(row));
  }
  std::ranges::sort(rows, std::greater{}, &KernelRow::share);
  return rows;
}

}  // namespace berth::apps::tuner
