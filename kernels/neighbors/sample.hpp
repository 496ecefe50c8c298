// What the host knows of the primitives when it lays out an index.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <berth/kernels/neighbors/bounds.hpp>

namespace berth::detail::neighbors {

/// Of all primitives.
template <class Real>
struct Summary {
  Bounds<Real> bounds;
  Real largest_radius = 0;
  Real radius_sum = 0;
  IndexBeside<Real> first_invalid = std::numeric_limits<int>::max();

  BERTH_INLINE_FUNCTION void include(Point<Real> const& position, int index, bool valid) {
    bounds.include(position);
    if (!valid && index < first_invalid) first_invalid = index;
  }
};

/// Counts how often each of a few thousand keys occurs. It keeps its memory from use to use.
class KeyCounter {
 public:
  /// Forgets all keys, and makes room for so many.
  void reset(std::size_t keys);

  /// Returns how often the key had occurred before.
  int add(std::uint64_t key) { return entry_of(key).count++; }
  int count(std::uint64_t key) { return entry_of(key).count; }

 private:
  struct Entry {
    std::uint64_t key = 0;
    int count = 0;
  };

  Entry& entry_of(std::uint64_t key);

  std::vector<Entry> entries_;
  int shift_ = 0;
};

template <class Real>
struct Sample {
  int population = 0;
  Summary<Real> summary{};
  std::span<Point<Real> const> points{};
  mutable KeyCounter counter{};  ///< Working memory, so that a rebuild allocates none.
};

/// About the root of `population`. Then two sampled points share a cell about half as often as a
/// point has others in its cell, whatever the population is.
int sample_size(int population);

/// The box without the outermost twentieth of the sample at each face.
template <class Real>
Bounds<Real> bulk_of(Sample<Real> const& sample);

/// Whether the cloud, strays aside, is so small that an underflow in a squared distance matters.
template <class Real>
bool is_tiny(Sample<Real> const& sample);

}  // namespace berth::detail::neighbors
