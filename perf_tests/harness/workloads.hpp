// The work of the benchmarks. Berth and its peers run the same functors on the same memory.
#pragma once

#include <cstdint>

#include <berth/core/support/portability.hpp>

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

template <class T>
struct SumOf {
  T const* in;

  BERTH_FUNCTION void operator()(std::int64_t i, T& sum) const { sum += in[i]; }
};

/// A histogram, as the reduction of an array.
struct CountKeys {
  using value_type = int[];

  int const* keys;
  int value_count;

  BERTH_FUNCTION void operator()(std::int64_t i, value_type bins) const { ++bins[keys[i]]; }
};

/// The same with operators of its own, which take whole arrays.
struct CountKeysAndJoin : CountKeys {
  BERTH_FUNCTION void init(value_type bins) const {
    for (int bin = 0; bin < value_count; ++bin) bins[bin] = 0;
  }
  BERTH_FUNCTION void join(value_type into, value_type const from) const {
    for (int bin = 0; bin < value_count; ++bin) into[bin] += from[bin];
  }
};

template <class T, bool Inclusive = false>
struct PrefixSums {
  T const* in;
  T* out;

  BERTH_FUNCTION void operator()(std::int64_t i, T& sum, bool final) const {
    T const value = in[i];
    if (Inclusive) sum += value;
    if (final) out[i] = sum;
    if (!Inclusive) sum += value;
  }
};

}  // namespace berth::bench
