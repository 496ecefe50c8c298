#include "harness/raw_loops.hpp"

#include <array>

#include "suites/scatter/particles.hpp"

namespace berth::bench {

template <class Work>
void raw_host_loop(bool parallel, std::int64_t items, Work const& work) {
  Work const mine = work;
  if (parallel) {
#if BERTH_HAS_OPENMP
#pragma omp parallel for schedule(static) firstprivate(mine)
    for (std::int64_t i = 0; i < items; ++i) mine(i);
#endif
  } else {
    for (std::int64_t i = 0; i < items; ++i) mine(i);
  }
}

void raw_host_ranges(int threads, std::int64_t items,
                     std::function<void(std::int64_t begin, std::int64_t end)> const& work) {
#if BERTH_HAS_OPENMP
#pragma omp parallel for schedule(static) num_threads(threads)
#endif
  for (int i = 0; i < threads; ++i) work(items * i / threads, items * (i + 1) / threads);
}

void raw_host_arithmetic([[maybe_unused]] int threads, std::int64_t thousands) {
#if BERTH_HAS_OPENMP
#pragma omp parallel for schedule(dynamic, 64) num_threads(threads)
#endif
  for (std::int64_t i = 0; i < thousands; ++i) {
    std::array<std::int64_t, 8> words{};
#pragma GCC unroll 4
    for (int round = 0; round < 1000; ++round) {
      for (std::int64_t& word : words) {
        word ^= i;
        asm volatile("" : "+r"(word));  // Keeps the compiler from working it out.
      }
    }
  }
}

template <class T>
T raw_host_sum(bool parallel, std::int64_t items, T const* in) {
  T sum = 0;
  if (parallel) {
#if BERTH_HAS_OPENMP
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (std::int64_t i = 0; i < items; ++i) sum += in[i];
#endif
  } else {
    for (std::int64_t i = 0; i < items; ++i) sum += in[i];
  }
  return sum;
}

template <class T, bool Inclusive>
void raw_host_scan(bool parallel, std::int64_t items, PrefixSums<T, Inclusive> const& work) {
  T const* const in = work.in;
  T* const out = work.out;
  T sum = 0;
  if (!parallel) {
    for (std::int64_t i = 0; i < items; ++i) PrefixSums<T, Inclusive>{in, out}(i, sum, true);
    return;
  }
#if BERTH_HAS_OPENMP
  if constexpr (Inclusive) {  // NOLINT(bugprone-branch-clone): the directives differ
#pragma omp parallel for reduction(inscan, + : sum)
    for (std::int64_t i = 0; i < items; ++i) {
      sum += in[i];
#pragma omp scan inclusive(sum)
      out[i] = sum;
    }
  } else {
#pragma omp parallel for reduction(inscan, + : sum)
    for (std::int64_t i = 0; i < items; ++i) {
      out[i] = sum;
#pragma omp scan exclusive(sum)
      sum += in[i];
    }
  }
#endif
}

template int raw_host_sum(bool, std::int64_t, int const*);
template float raw_host_sum(bool, std::int64_t, float const*);
template double raw_host_sum(bool, std::int64_t, double const*);
template void raw_host_scan(bool, std::int64_t, PrefixSums<int> const&);
template void raw_host_scan(bool, std::int64_t, PrefixSums<int, true> const&);
template void raw_host_scan(bool, std::int64_t, PrefixSums<float> const&);
template void raw_host_scan(bool, std::int64_t, PrefixSums<double> const&);
template void raw_host_loop(bool, std::int64_t, Deposit const&);
template void raw_host_loop(bool, std::int64_t, Mark const&);
template void raw_host_loop(bool, std::int64_t, Triad<float> const&);
template void raw_host_loop(bool, std::int64_t, Triad<double> const&);

}  // namespace berth::bench
