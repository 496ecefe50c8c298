#include <algorithm>
#include <array>
#include <ostream>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/tune/tuning.hpp>

namespace berth {

std::int64_t Parameters::operator[](std::string_view name) const {
  auto const found = std::ranges::find(values_, name, &Named::first);
  if (found == values_.end()) detail::fail("there is no parameter named '", name, "'");
  return found->second;
}

Tuning::Tuning(detail::Settings const& settings, TuningReport report)
    : settings_(settings), report_(std::make_shared<TuningReport const>(std::move(report))) {}

TuningReport const& Tuning::report() const {
  static TuningReport const& none = *new TuningReport;
  return report_ ? *report_ : none;
}

std::string_view to_string(TrialStatus status) {
  constexpr std::array<std::string_view, 4> names{"chosen", "finalist", "dropped", "invalid"};
  return names.at(static_cast<std::size_t>(status));
}

std::ostream& operator<<(std::ostream& out, TrialStatus status) {
  return out << to_string(status);
}

std::ostream& operator<<(std::ostream& out, Tuning const& tuning) {
  constexpr int most_listed = 5;
  using detail::as_duration;
  TuningReport const& report = tuning.report();
  auto const row = [&](std::string name) -> std::ostream& {
    name.resize(std::max<std::size_t>(name.size(), 10), ' ');
    return out << "  " << name;
  };
  out << (report.label.empty() ? "tuning" : report.label) << ": " << report.settings << '\n';
  if (report.trials.empty()) return out;
  row("why") << report.reason << '\n';
  row("time") << report.timing << '\n';
  if (!report.is_default && report.default_timing.median > 0) {
    row("default") << as_duration(report.default_timing.median) << '\n';
  }
  row("tried") << std::to_string(report.trials.size()) << " in "
               << as_duration(report.seconds_spent) << '\n';
  for (std::string const& warning : report.warnings) row("warning") << warning << '\n';
  int listed = 0;
  for (Trial const& trial : report.trials) {
    std::string const status(to_string(trial.status));
    if (trial.status == TrialStatus::invalid) {
      row(status) << trial.settings << ": " << trial.reason << '\n';
    } else if (!report.from_cache && listed++ < most_listed) {
      row(status) << trial.settings << ": " << as_duration(trial.seconds) << '\n';
    }
  }
  return out;
}

}  // namespace berth
