#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/random_hints.hpp"

#if BERTH_HAS_OPENMP && !BERTH_GPU_COMPILER
#include <omp.h>
#endif

namespace berth::test {

/// RandomHints with a method, and now and then a memory cap.
struct AddingHints {
  using category = AddingHints;
  static constexpr std::string_view name = "AddingHints";

  unsigned seed = 0;
  SpreadMethod method{};
  bool deterministic = false;
  bool any_order = false;

  void apply(LaunchRequest& request) const {
    RandomHints{seed, false}.apply(request);
    method.apply(request);
    request.deterministic = deterministic;
    if (any_order) Deterministic::AnyOrder::apply(request);
    if (seed % 3 == 2) MemoryCap(random_size(seed, 1 << 22)).apply(request);
  }
};

inline SpreadMethod nth_method(unsigned nth) {
  return nth % 6 == 5 ? SpreadMethod::Auto : spread_methods.at(nth % 6);
}

template <class T>
bool same_bytes(std::vector<T> const& a, std::vector<T> const& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// While it lives, OpenMP has five threads, however many cores there are.
class FiveThreads {
 public:
#if BERTH_HAS_OPENMP && !BERTH_GPU_COMPILER
  FiveThreads() { omp_set_num_threads(5); }
  ~FiveThreads() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
#endif
};

}  // namespace berth::test
