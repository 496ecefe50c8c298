// The suite `launch`: what a launch costs, and how fast a simple loop runs.

#include <string>
#include <vector>

#include <berth/berth.hpp>

#include "common/spaces.hpp"
#include "harness/lineup.hpp"
#include "harness/raw_loops.hpp"

namespace berth::bench {
namespace {

template <class Space>
void time_launches(Harness& harness, Space const& space, bool hinted) {
  std::string const name = hinted ? "launch/hint" : "launch/plain";
  if (!harness.wants(name)) return;
  Buffer<int, Space> marks(space, Mark::items);
  Mark const work{marks.data()};
  Lineup<Space> lineup{space, [&] { marks.zero(); },
                       [&] { return marks.to_host() == std::vector(Mark::items, 1); }};

  // The policy is made anew for each launch, as in users' code.
  auto const range = [&] { return RangePolicy(space, 0, Mark::items); };
  constexpr int percent = 25;
  if (hinted) {
    lineup.add("berth",
               [&] { parallel_for("mark", prefer(range(), DesiredOccupancy{percent}), work); });
    if constexpr (Space::is_gpu) {
      lineup.add("berth/require",
                 [&] { parallel_for("mark", require(range(), DesiredOccupancy{percent}), work); });
    }
    lineup.add("berth/dynamic", [&] {
      parallel_for("mark", prefer(range(), DesiredOccupancy{percent}, Schedule{Dynamic{}}), work);
    });
    lineup.add_kokkos([&] { kokkos::mark(work, percent); });
  } else {
    lineup.add("berth", [&] { parallel_for("mark", range(), work); });
    lineup.add_kokkos([&] { kokkos::mark(work); });
  }
  lineup.add("raw", [&] { raw_loop(space, Mark::items, work); });
  // The cost is the host's, so the host's clock takes it.
  harness.compare({.name = name, .clock = Clock::wall}, lineup.contenders);
}

#if BERTH_GPU_COMPILER

/// The handle has an instance of its own, since an attribute that is set through it slows the
/// other.
template <int Instance = 0>
__global__ void mark_through_shared(int* out) {
  extern __shared__ int ones[];
  unsigned const thread = threadIdx.y * blockDim.x + threadIdx.x;
  ones[thread] = 1;
  __syncthreads();
  out[blockIdx.x * 256 + thread] = ones[255 - thread];
}

void time_own_kernel(Harness& harness, apps::Gpu const& space) {
  std::string const name = "own-kernel/hint";
  if (!harness.wants(name)) return;
  Buffer<int, apps::Gpu> marks(space, Mark::items);
  Lineup<apps::Gpu> lineup{space, [&] { marks.zero(); },
                           [&] { return marks.to_host() == std::vector(Mark::items, 1); }};
  constexpr unsigned blocks = Mark::items / 256;
  constexpr unsigned bytes = 256 * sizeof(int);
  auto const hinted = [&](unsigned shared) {
    return prefer(GridPolicy(space, blocks, {32, 8}, shared), DesiredOccupancy{25});
  };
  lineup.add("berth",
             [&] { launch_kernel("mark", hinted(bytes), mark_through_shared<>, marks.data()); });
  // For each of these launches, Berth raises the kernel's limit on shared memory and restores it.
  lineup.add("berth/over-limit",
             [&] { launch_kernel("mark", hinted(60'000), mark_through_shared<>, marks.data()); });
#if BERTH_APPS_CUDA
  cudaFunction_t handle = nullptr;
  apps::check(cudaGetFuncBySymbol(&handle, reinterpret_cast<void const*>(mark_through_shared<1>)));
  lineup.add("berth/handle", [&] { launch_kernel("mark", hinted(bytes), handle, marks.data()); });
#endif
  lineup.add("raw", [&] {
    mark_through_shared<><<<blocks, dim3(32, 8), bytes, space.stream()>>>(marks.data());
    apps::check(GPU_API(GetLastError)());
  });
  harness.compare({.name = name, .clock = Clock::wall}, lineup.contenders);
}

#endif

template <class Real>
struct FillInputs {
  Real* b;
  Real* c;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    // Whole numbers, so that the result is exact, and scattered, so that memory sees real traffic.
    auto const mixed = static_cast<std::uint32_t>(i) * 2'654'435'761U;
    b[i] = static_cast<Real>(1 + (mixed >> 12));
    c[i] = static_cast<Real>(mixed & 0xFFFFF);
  }
};

template <class Real>
struct CountWrong {
  Triad<Real> work;
  int* wrong;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    if (work.a[i] - work.b[i] != work.c[i] * 3) atomic_store(wrong, 1);
  }
};

template <class Real, class Space>
void time_triad(Harness& harness, Space const& space, int log_items, bool over_box = false) {
  std::string const series =
      std::string(over_box ? "triad2d/" : "triad/") + (sizeof(Real) == 4 ? "float" : "double");
  std::string const name = series + "/2^" + std::to_string(log_items);
  if (!harness.wants(name)) return;
  std::int64_t const items = std::int64_t{1} << log_items;
  Buffer<Real, Space> a(space, items);
  Buffer<Real, Space> b(space, items);
  Buffer<Real, Space> c(space, items);
  RangePolicy const range(space, 0, items);
  parallel_for("fill", range, FillInputs<Real>{b.data(), c.data()});
  Triad<Real> const work{a.data(), b.data(), c.data(), std::int64_t{1} << (log_items / 2)};

  Lineup<Space> lineup{space, [&] { a.zero(); },
                       [&] {
                         Buffer<int, Space> wrong(space, 1);
                         parallel_for("check", range, CountWrong<Real>{work, wrong.data()});
                         return wrong.to_host().front() == 0;
                       }};
  std::int64_t const rows = items / work.row;
  if (over_box) {
    lineup.add("berth", [&] {
      parallel_for("triad", MDRangePolicy(space, {0, 0}, {rows, work.row}), work);
    });
    lineup.add("berth/tile=4x64", [&] {
      parallel_for("triad", MDRangePolicy(space, {0, 0}, {rows, work.row}, {4, 64}), work);
    });
    lineup.add_kokkos([&] { kokkos::triad_over_box(work, rows); });
  } else {
    lineup.add("berth", [&] { parallel_for("triad", range, work); });
    if constexpr (Space::is_gpu) {
      for (int const each : {1, 2, 4, 8}) {
        lineup.add("berth/items=" + std::to_string(each),
                   [&, each] { parallel_for("triad", prefer(range, ItemsPerThread{each}), work); });
      }
    }
    lineup.add_kokkos([&] { kokkos::triad(work, items); });
  }
  lineup.add("raw", [&] { raw_loop(space, items, work); });
  harness.compare({.name = name,
                   .bytes_moved = 3.0 * static_cast<double>(a.size_bytes()),
                   .series = series,
                   .size = items},
                  lineup.contenders);
}

}  // namespace

void run_launch_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    time_launches(harness, space, false);
    time_launches(harness, space, true);
#if BERTH_GPU_COMPILER
    if constexpr (Space::is_gpu) time_own_kernel(harness, space);
#endif
    int const largest = Space::is_gpu ? 28 : 24;
    for (int const log_items : {largest - 8, largest - 4, largest}) {
      time_triad<float>(harness, space, log_items);
    }
    time_triad<double>(harness, space, largest);
    time_triad<float>(harness, space, largest, true);
  });
}

}  // namespace berth::bench
