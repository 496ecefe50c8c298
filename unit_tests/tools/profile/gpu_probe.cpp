// Launches on the GPU for profile_test.py. Its status is 77 if there is none. With an argument, it
// resets the device at its end.

#include <cstdio>

#include <berth/tools/measure/stopwatch.hpp>

#include "common/gpu_api.hpp"

#if BERTH_GPU_COMPILER

namespace berth::profile_probe {
namespace {

using apps::check;
using apps::Gpu;

struct Grind {
  unsigned* out;
  int steps;

  BERTH_FUNCTION void operator()(int i) const {
    auto state = static_cast<unsigned>(i) + 1;
    for (int step = 0; step < steps; ++step) state = (state ^ (state >> 15U)) * 2'654'435'761U;
    out[i] = state;
  }
  BERTH_FUNCTION void operator()(int i, int& sum) const { sum += i; }
};

__global__ void grind_block(Grind work) {
  work(static_cast<int>(threadIdx.x));
}

GPU_API(Stream_t) own_stream() {
  GPU_API(Stream_t) stream = nullptr;
  check(GPU_API(StreamCreateWithFlags)(&stream, GPU_API(StreamNonBlocking)));
  return stream;
}

/// Prints the seconds of the launch "long" by the host's clock, and whether it had ended when its
/// call and a later one returned.
void run_scenes() {
  Gpu const first(own_stream());
  Gpu const second(own_stream());
  Buffer<unsigned, Gpu> out(first, 64);
  RangePolicy const range(first, 0, 32);
  RangePolicy const other(second, 32, 64);
  Grind const light{out.data(), 100};
  parallel_for("warm", range, light);
  first.fence();

  Region const compute("compute");
  double const start = detail::steady_seconds();
  parallel_for("long", range, Grind{out.data(), 20'000'000});
  parallel_for("behind", range, light);
  bool const ended = GPU_API(StreamQuery)(first.stream()) == GPU_API(Success);
  first.fence();
  std::printf("%f %s\n", detail::steady_seconds() - start, ended ? "ended" : "running");

  int sum = 0;
  parallel_reduce("sum", other, light, sum);
  for (int call = 0; call < 3000; ++call) parallel_for("short", other, light);

  check(GPU_API(StreamBeginCapture)(first.stream(), GPU_API(StreamCaptureModeGlobal)));
  parallel_for("captured", range, light);
  parallel_for("beside", other, light);
  GPU_API(Graph_t) graph = nullptr;
  check(GPU_API(StreamEndCapture)(first.stream(), &graph));
  check(GPU_API(GraphDestroy)(graph));

  launch_kernel(prefer(GridPolicy(second, 1, 32), DesiredOccupancy{25}), grind_block, light);
  parallel_for("last", other, light);
  second.fence();
  check(GPU_API(StreamDestroy)(second.stream()));
}

}  // namespace
}  // namespace berth::profile_probe

int main(int argc, char** /*argv*/) try {
  if (berth::apps::Gpu::device_count() == 0) return 77;
  berth::profile_probe::run_scenes();
  if (argc > 1) berth::apps::check(GPU_API(DeviceReset)());
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#endif
