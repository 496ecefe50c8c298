// The inner loops of histograms on the host.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/kernels/histogram/job.hpp>

namespace berth::detail::histogram {

/// The features whose bytes are one word, and whose bins the first cache holds together.
inline constexpr int group_features = 8;
inline constexpr int most_groups = 16;

/// The bins that one thread fills at a time. They fit its second cache, if the matrix allows.
struct Band {
  int first_bin = 0;
  int bins = 0;
  int first = 0;   ///< A part of a matrix of entries, or a group of one of bytes.
  int groups = 0;  ///< Of bytes.
};

/// Adds rows into a band's sums. Each sum takes them in the order of their slots.
class RowAdder {
 public:
  explicit RowAdder(Job const& job);

  /// `sums` is the band's first.
  void add(Band const& band, extend::IndexRange slots, GradientSum* sums) const;

  /// The same into zeros. What follows the slots in the list is expected to be needed next.
  void overwrite(Band const& band, extend::IndexRange slots, GradientSum* sums) const;

  struct Staging;

 private:
  Job const& job_;
  extend::HostWorkspace<RowAdder> workspace_;
  Staging* staging_ = nullptr;
  bool streams_;  ///< Whether the sums are too many to stay in the caches.
};

}  // namespace berth::detail::histogram
