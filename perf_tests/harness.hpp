// Checks and times the implementations of one case beside each other.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace berth::bench {

struct Options {
  std::string space = "auto";
  std::string filter;  ///< Only cases whose name contains this run.
  int repeats = 15;
  std::int64_t points = 0;  ///< 0: the suite's own choice.
  bool variants = true;
};

/// One implementation of a case.
struct Contender {
  std::string name;
  /// Runs the case once, and returns the seconds that count.
  std::function<double()> run{};
  /// Runs the case on a cleared output. Returns what is wrong with the result, or nothing.
  std::function<std::string()> check{};
  /// If not empty, why it cannot run.
  std::string unsupported{};
};

struct Row {
  std::string name;
  std::string implementation;
  std::string status = "ok";  ///< Or "unsupported", "invalid", "failed"; then there is a reason.
  std::string reason{};
  std::vector<double> seconds{};
  double bytes_moved = 0;                         ///< By one run, where a rate makes sense.
  double bytes_per_point = 0;                     ///< Of a tree, or a spreading plan.
  std::optional<std::int64_t> temporary_bytes{};  ///< Of a reduction or a scan.
  // Of spreading.
  std::int64_t points = 0;
  double density = 0;
  std::string method{};
};

class Harness {
 public:
  explicit Harness(Options options) : options_(std::move(options)) {}

  [[nodiscard]] Options const& options() const { return options_; }
  [[nodiscard]] bool wants(std::string const& name) const;

  /// Checks each contender, then times those that passed in turns, so that drift hits all alike.
  /// Returns the first contender's row, which the others follow. They are valid until the next
  /// call.
  Row& compare(std::string const& name, std::vector<Contender> const& contenders,
               double bytes_moved = 0);

  [[nodiscard]] std::vector<Row> const& rows() const { return rows_; }

  std::string device;

 private:
  Options options_;
  std::vector<Row> rows_;
};

void run_launch_suite(Harness& harness);
void run_bvh_suite(Harness& harness);
void run_patterns_suite(Harness& harness);
void run_spread_suite(Harness& harness);

}  // namespace berth::bench
