#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <locale>
#include <numbers>
#include <ostream>
#include <sstream>

#include <berth/tools/measure/statistics.hpp>

namespace berth {
namespace detail {
namespace {

/// The rank, from each end, of the order statistics that bound the median with this confidence, by
/// the binomial distribution. 0 if not even the least and the greatest value do.
std::size_t interval_rank(std::size_t size, double confidence) {
  auto const n = static_cast<double>(size);
  double log_term = -n * std::numbers::ln2;
  double tail = 0;
  for (std::size_t rank = 0;; ++rank) {
    tail += std::exp(log_term);
    if (2 * tail > 1 - confidence) return rank;
    log_term += std::log((n - static_cast<double>(rank)) / static_cast<double>(rank + 1));
  }
}

double middle_of(std::vector<double> const& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

/// The Mann-Whitney U statistic, as a z-score. Positive if `late` is the slower.
double rank_shift(std::span<double const> early, std::span<double const> late) {
  std::vector<double> sorted(early.begin(), early.end());
  std::ranges::sort(sorted);
  double lead = 0;
  for (double const value : late) {
    auto const equal = std::ranges::equal_range(sorted, value);
    lead += static_cast<double>((equal.begin() - sorted.begin()) - (sorted.end() - equal.end()));
  }
  auto const m = static_cast<double>(early.size());
  auto const n = static_cast<double>(late.size());
  return lead / std::sqrt(m * n * (m + n + 1) / 3);
}

}  // namespace

Estimate estimate_median(std::vector<double> values, double confidence) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  std::size_t const size = values.size();
  std::size_t const rank = interval_rank(size, confidence);
  std::size_t const outside = std::max<std::size_t>(rank, 1) - 1;
  return {.median = middle_of(values),
          .lower = values[outside],
          .upper = values[size - 1 - outside],
          .confident = rank > 0};
}

double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return middle_of(values);
}

std::vector<std::string> diagnose(std::span<double const> samples) {
  constexpr std::size_t enough = 6;
  constexpr double significant = 2.6;
  constexpr double least_drift = 0.03;
  std::vector<std::string> warnings;
  if (samples.size() < enough) return warnings;

  // A sample is judged against those near it, so that drift does not count as spikes.
  std::vector<double> spike_free;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    auto const near =
        samples.subspan(std::min(i - std::min(i, enough / 2), samples.size() - enough), enough);
    if (samples[i] < spike_factor * median_of({near.begin(), near.end()}))
      spike_free.push_back(samples[i]);
  }
  if (std::size_t const spikes = samples.size() - spike_free.size();
      spikes >= 2 && 10 * spikes >= samples.size()) {
    warnings.push_back("contention: " + std::to_string(spikes) + " of " +
                       std::to_string(samples.size()) +
                       " samples were held up; does something else use the device?");
  }

  auto const early = std::span(spike_free).first(spike_free.size() / 2);
  auto const late = std::span(spike_free).last(spike_free.size() / 2);
  if (early.empty() || std::abs(rank_shift(early, late)) < significant) return warnings;
  double const change =
      median_of({late.begin(), late.end()}) / median_of({early.begin(), early.end()}) - 1;
  if (std::abs(change) >= least_drift) {
    warnings.push_back("drift: later samples took " +
                       std::to_string(std::lround(100 * std::abs(change))) +
                       (change > 0 ? "% more" : "% less") + " time than earlier ones");
  }
  return warnings;
}

Timing summarise(std::vector<double> samples, std::int64_t batch) {
  Estimate const estimate = estimate_median(samples);
  std::vector<std::string> warnings = diagnose(samples);
  return {estimate.median,    estimate.lower, estimate.upper,
          std::move(samples), batch,          std::move(warnings)};
}

std::string as_duration(double seconds, int digits) {
  constexpr std::array units{" s", " ms", " us", " ns"};
  std::size_t unit = 0;
  for (; seconds < 1 && unit + 1 < units.size(); ++unit) seconds *= 1000;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::setprecision(digits) << seconds << units.at(unit);
  return text.str();
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, Timing const& timing) {
  using detail::as_duration;
  return out << as_duration(timing.median) + " (" + as_duration(timing.lower) + " to " +
                    as_duration(timing.upper) + ")";
}

}  // namespace berth
