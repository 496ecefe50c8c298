// A result file read back, whichever version of `berth-bench` wrote it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace berth::bench {

inline constexpr std::size_t max_saved_bytes = std::size_t{16} << 20;
inline constexpr int max_saved_depth = 16;

struct Interval {
  double lower = 0;
  double upper = 0;
};

struct SavedRow {
  std::string name;
  std::string implementation;
  std::string status = "ok";
  std::string reason{};
  /// None unless the status is "ok" and the time is positive.
  std::optional<double> median{};
  // Each of these two is absent unless it holds the median.
  std::optional<Interval> confidence{};
  std::optional<Interval> range{};  ///< Of all samples.
  std::int64_t samples = 0;         ///< 0 if the file does not say, as with the size.
  std::int64_t size = 0;
  std::string clock = "wall";  ///< The only one that there was before files named it.
  std::vector<std::string> warnings{};
};

struct SavedReport {
  std::string file;
  std::string commit{};
  /// What can move a time, apart from the code: the device, versions and options, by name.
  std::map<std::string, std::string> conditions{};
  std::vector<SavedRow> rows{};
  bool partial = false;
};

/// Throws Error, naming the file and the cause.
SavedReport read_report(std::string const& path);

/// The same for a file's contents.
SavedReport parse_report(std::string bytes);

}  // namespace berth::bench
