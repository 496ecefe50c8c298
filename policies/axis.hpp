#pragma once

#include <cmath>
#include <initializer_list>
#include <numbers>

#include <berth/core/support/floating_point.hpp>
#include <berth/core/support/integers.hpp>

namespace berth {

/// One axis of a grid of equally spaced nodes. The functions that make one throw Error unless it
/// has at most 2^30 nodes, and its ends are finite and in order.
class Axis {
 public:
  /// `nodes` nodes, the first at `lower`. `upper` is the first again, and points wrap around.
  static Axis periodic(Integer auto nodes, double lower = -std::numbers::pi,
                       double upper = std::numbers::pi) {
    return {detail::checked("the nodes of a periodic axis", nodes, 1, max_nodes), lower, upper,
            true};
  }

  /// `nodes` nodes, the first at `lower` and the last at `upper`. Whatever part of a point's window
  /// lies beyond them is left out.
  static Axis bounded(Integer auto nodes, double lower, double upper) {
    return {detail::checked("the nodes of a bounded axis", nodes, 2, max_nodes), lower, upper,
            false};
  }

  /// The bounded axis of this one's nodes and `ghosts` more beyond each end, as a rank's block of a
  /// larger grid has. A periodic axis no longer wraps.
  [[nodiscard]] Axis with_ghosts(Integer auto ghosts) const {
    int const more = detail::checked("the ghost nodes of an axis", ghosts, 0, max_nodes);
    return bounded(nodes_ + 2LL * more, lower_ - more * spacing(),
                   upper_ + (more - (periodic_ ? 1 : 0)) * spacing());
  }

  [[nodiscard]] int nodes() const { return nodes_; }
  [[nodiscard]] double lower() const { return lower_; }
  [[nodiscard]] double upper() const { return upper_; }
  [[nodiscard]] bool is_periodic() const { return periodic_; }
  /// The distance between two nodes: one cell.
  [[nodiscard]] double spacing() const {
    return (upper_ - lower_) / (nodes_ - (periodic_ ? 0 : 1));
  }

 private:
  static constexpr int max_nodes = 1 << 30;

  Axis(int nodes, double lower, double upper, bool periodic)
      : nodes_(nodes), lower_(lower), upper_(upper), periodic_(periodic) {
    // These leave room for a window's width beyond the ends, and for the inverse of the spacing.
    for (double const end : {lower, upper}) {
      if (!detail::is_finite(end) || std::abs(end) >= 1e300) {
        detail::fail("the ends of an axis must be finite, and below 1e300");
      }
    }
    if (!(spacing() > 1e-300)) detail::fail("the upper end of an axis must be above its lower end");
  }

  int nodes_;
  double lower_;
  double upper_;
  bool periodic_;
};

}  // namespace berth
