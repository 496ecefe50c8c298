#include "harness/harness.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

#include <berth/tools/measure/sampler.hpp>
#include <berth/tools/measure/stopwatch.hpp>

namespace berth::bench {
namespace {

void reject(Row& row, char const* status, std::string const& reason) {
  row.status = status;
  row.reason = reason.empty() ? "no reason was given" : reason;
  row.timing = Timing{};
}

void check(Row& row, Contender const& contender) {
  if (!contender.unsupported.empty()) {
    reject(row, "unsupported", contender.unsupported);
    return;
  }
  try {
    if (auto const fault = contender.check(); !fault.empty()) reject(row, "invalid", fault);
  } catch (std::exception const& error) {
    reject(row, "failed", error.what());
  }
}

}  // namespace

struct Harness::Entry {
  Contender const* contender;
  Row* row;
};

Harness::Harness(Report report, detail::Place const& place, std::function<double()> clock)
    : report_(std::move(report)), place_(place), clock_(std::move(clock)) {}

void Harness::run(std::function<void(Harness&)> const& suite, Progress progress) {
  progress_ = std::move(progress);
  report_.partial = true;
  try {
    suite(*this);
    report_.partial = false;
  } catch (std::exception const& error) {
    if (report_.rows.empty()) throw;
    reject(report_.rows.emplace_back(Row{{"the rest of the suite"}, "berth"}), "failed",
           error.what());
  }
}

bool Harness::wants(std::string const& name) const {
  return name.find(options().filter) != std::string::npos;
}

MeasureOptions Harness::measure_options() const {
  MeasureOptions asked{.precision = options().precision,
                       .budget_seconds = options().budget_seconds,
                       .cache = options().cache,
                       .clock = clock_};
  if (options().repeats > 0) {
    asked.min_samples = asked.max_samples = options().repeats;
    asked.budget_seconds = std::numeric_limits<double>::infinity();
  }
  return asked;
}

std::span<Row> Harness::compare(Case const& problem, std::vector<Contender> const& contenders) {
  std::vector<Row> rows;
  rows.reserve(contenders.size());
  std::vector<Entry> entries;
  for (Contender const& contender : contenders) {
    if (!options().variants && contender.name.starts_with("berth/")) continue;
    Row& row = rows.emplace_back(Row{.problem = problem,
                                     .implementation = contender.name,
                                     .occupancy = contender.occupancy,
                                     .remark = contender.remark});
    if (contender.timed_run) row.problem.clock = Clock::wall;
    check(row, contender);
    if (row.ok()) entries.push_back({&contender, &row});
  }
  measure(problem.clock, entries);
  for (Row& row : rows) append(std::move(row));
  if (progress_ && !rows.empty()) progress_(report_);
  return std::span(report_.rows).last(rows.size());
}

void Harness::measure(Clock clock, std::vector<Entry> entries) const {
  MeasureOptions asked = measure_options();
  if (clock == Clock::wall && place_.launcher != nullptr && !asked.clock) {
    asked.clock = detail::steady_seconds;
    asked.batch_seconds *= 10;  // So that the fence is a negligible part of a sample.
  }

  // After a failure the others start again, so that their samples still span the same time.
  while (!entries.empty()) {
    std::size_t current = 0;
    std::vector<detail::Subject> subjects;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      Contender const& contender = *entries[i].contender;
      subjects.push_back({.run = contender.timed_run ? nullptr : contender.run,
                          .timed_run = contender.timed_run,
                          .select = [&current, i] { current = i; }});
    }
    try {
      auto timings = detail::Sampler(place_, asked).measure(subjects);
      for (std::size_t i = 0; i < entries.size(); ++i) entries[i].row->timing = timings[i];
      return;
    } catch (std::exception const& error) {
      reject(*entries[current].row, "failed", error.what());
      entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(current));
    }
  }
}

Row& Harness::add(Row row) {
  Row& added = append(std::move(row));
  if (progress_) progress_(report_);
  return added;
}

Row& Harness::append(Row row) {
  if (place_.launcher == nullptr) row.problem.clock = Clock::wall;
  if (row.ok() && (!std::isfinite(row.timing.median) || row.timing.median <= 0)) {
    reject(row, "failed", "its time is no positive, finite number");
  }
  return report_.rows.emplace_back(std::move(row));
}

void Harness::note_version(std::string const& name, std::string const& version) {
  std::erase_if(report_.versions, [&](auto const& each) { return each.first == name; });
  report_.versions.emplace_back(name, version);
}

}  // namespace berth::bench
