// When moving points are sorted again.
#pragma once

#include <berth/kernels/spread/costs.hpp>

namespace berth::detail::spread {

/// What has happened since the last sort, or since Auto chose to have none.
class Resorting {
 public:
  /// Takes in the share of strays at one more step. The order is kept until the time lost to
  /// strays, with this step's, would have paid for a sort.
  bool keeps_order(Problem const& problem, Shape const& shape, int uses, double strays) {
    // Unsorted points have no strays to show that they have changed.
    constexpr int steps_between_choices = 16;
    if (shape.method == SpreadMethod::Atomic) {
      return uses <= problem.uses && ++steps_ < steps_between_choices;
    }
    strays_ = strays;
    lost_seconds_ += strays * uses * stray_seconds(problem, shape);
    return lost_seconds_ < sort_seconds(problem, shape);
  }

  [[nodiscard]] double strays() const { return strays_; }

 private:
  int steps_ = 0;
  double strays_ = 0;
  double lost_seconds_ = 0;
};

}  // namespace berth::detail::spread
