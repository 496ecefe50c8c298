// Whether each row of one result file is faster or slower than in another.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "reports/saved.hpp"

namespace berth::bench {

/// An interval covers the noise within a run. This allows for what differs between runs.
struct Allowance {
  double threshold = 0.05;  ///< A share of the time.
  /// For the cost of a launch, which moves by microseconds. It counts for at most half of a time.
  double slack_seconds = 5e-6;
};

/// Of B against A.
enum class Verdict : std::uint8_t { faster, slower, cannot_tell };

struct Change {
  std::string name;
  std::string implementation;
  std::optional<double> a{};  ///< The medians.
  std::optional<double> b{};
  std::optional<Interval> ratio{};  ///< The least and the most that B / A can be.
  Verdict verdict = Verdict::cannot_tell;
  std::string reason{};  ///< Why it cannot tell, or what qualifies the verdict.
};

struct Comparison {
  SavedReport a;
  SavedReport b;
  Allowance allowance{};
  std::vector<std::string> cautions{};  ///< How the two runs differ, apart from the code.
  std::vector<Change> changes{};        ///< A's rows, then those that only B has.
};

Comparison compare_reports(SavedReport a, SavedReport b, Allowance allowance = {});

void write_table(std::ostream& out, Comparison const& comparison);
void write_json(std::ostream& out, Comparison const& comparison);

}  // namespace berth::bench
