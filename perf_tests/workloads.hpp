// The work of the benchmarks. Berth and its peers run the same functors on the same memory.
#pragma once

#include <cstdint>

#include <berth/core/portability.hpp>

namespace berth::bench {

/// Next to no work, so that its time is that of a launch.
struct Mark {
  static constexpr int items = 1024;
  int* out;

  BERTH_FUNCTION void operator()(std::int64_t i) const { out[i] = 1; }
};

template <class Real>
struct Triad {
  Real* a;
  Real const* b;
  Real const* c;
  std::int64_t row = 0;  ///< The length of a row, when it runs over a box.

  BERTH_FUNCTION void operator()(std::int64_t i) const { a[i] = b[i] + 3 * c[i]; }
  BERTH_FUNCTION void operator()(std::int64_t i, std::int64_t j) const { (*this)(i* row + j); }
};

}  // namespace berth::bench
