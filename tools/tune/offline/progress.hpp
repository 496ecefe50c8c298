#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace berth::detail {

/// One line that a search rewrites as it goes, and clears when it ends.
class Progress {
 public:
  /// Shows nothing if `out` is null.
  Progress(std::ostream* out, std::string_view label);
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;
  ~Progress();

  /// Standard error if that is a terminal; else null.
  static std::ostream* terminal();

  /// `gain` is the default's time over the leader's.
  void show(std::string_view stage, int tried, double gain, double elapsed);

 private:
  std::ostream* out_;
  std::string label_;
  std::size_t width_ = 0;
  double shown_at_ = 0;
};

}  // namespace berth::detail
