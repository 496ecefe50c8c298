// What the manual's samples use without declaring it. A sample may declare any of it again.
#pragma once

#include <complex>
#include <cstdint>
#include <iostream>
#include <span>
#include <vector>

#include <gmock/gmock.h>

#include <berth/berth.hpp>
#include <berth/bvh.hpp>
#include <berth/gemm.hpp>
#include <berth/neighbors.hpp>

namespace samples {

using Space = berth::DefaultSpace;

struct Loop {
  void operator()(std::int64_t i) const;
};

/// For the probe, which takes no host space.
struct Gpu {
  static constexpr bool is_gpu = true;
  static std::string_view name();
  static int device_count();
  [[nodiscard]] berth::DeviceFacts const& facts() const;
  void fence() const;
};

// For every page.
extern Space const space;
extern int const n;
extern berth::RangePolicy<Space> const range;
extern Loop const functor;

namespace gemm_md {
extern berth::Buffer<float> a, b, c;
}

namespace neighbour_search_md {
extern std::vector<berth::Point<float>> const host_points;
extern float const radius;
}  // namespace neighbour_search_md

namespace own_kernels_md {
extern berth::Recording const gpu;
extern float *const input, *const output;
extern int const bytes;
void blur(float const* from, float* to, int side);
}  // namespace own_kernels_md

namespace policies_md {
struct Tag {};
extern int const nx, ny, league_size, bytes;
extern std::array<int, 3> const lower, upper;
}  // namespace policies_md

namespace reduce_and_scan_md {
extern double const* const x;
extern int const *const key, *const counts;
extern int* const offsets;
extern std::size_t const count;
extern berth::RangePolicy<Space> const policy;
extern struct Sum {
  void operator()(std::int64_t i, double& sum) const;
} const functor;
}  // namespace reduce_and_scan_md

namespace scatter_md {
extern int const* const cell_of;
extern double const* const masses;
}  // namespace scatter_md

namespace spreading_md {
extern berth::Buffer<float> x, y, z;
extern berth::Buffer<std::complex<float>> strengths, grid, values;
}  // namespace spreading_md

namespace testing_md {
extern berth::RangePolicy<Gpu> const policy;
}

namespace tuning_md {
extern float* const data;

template <int Unroll>
struct Stencil {
  float* data;
  std::int64_t halo;

  void operator()(std::int64_t i) const;
};
}  // namespace tuning_md

#define BERTH_KERNELS_FILE "libmy_library.a"

namespace tutorial_md::my_library {
void fill(berth::Recording const& space, std::span<double> values);
}

}  // namespace samples

template <>
struct berth::detail::Backend<samples::Gpu> {
  static LaunchPlan plan(auto const&... arguments);
  template <class Functor, class P>
  static Kernel loop_kernel(std::string_view label);
  template <class Tag>
  static MeasuredOccupancy probe_loop(auto const&... arguments);
};
