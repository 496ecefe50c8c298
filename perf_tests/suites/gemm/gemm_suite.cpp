// The suite `gemm`: matrix products, beside cuBLAS or OpenBLAS.

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "common/spaces.hpp"
#include "harness/harness.hpp"
#include "suites/gemm/gemm_peers.hpp"
#include "suites/gemm/gemm_problem.hpp"

namespace berth::bench {
namespace {

/// Null if the space's library was not found.
std::unique_ptr<Blas> start_blas([[maybe_unused]] detail::Place const& place) {
#if BERTH_BENCH_CUBLAS
  if (place.launcher != nullptr) return start_cublas(place);
#endif
#if BERTH_BENCH_OPENBLAS
  if (place.launcher == nullptr) return start_openblas(place);
#endif
  return nullptr;
}

Case gemm_case(std::string const& type, GemmShape const& shape) {
  std::string variant;
  if (shape.layout == MatrixLayout::row_major) variant = "/row-major";
  if (shape.transpose_a || shape.transpose_b) {
    variant += std::string(shape.transpose_a ? "/T" : "/N") + (shape.transpose_b ? "T" : "N");
  }
  bool const cube = shape.m == shape.n && shape.n == shape.k;
  std::string size = std::to_string(shape.m);
  if (!cube) size += 'x' + std::to_string(shape.n) + 'x' + std::to_string(shape.k);
  auto const flops = static_cast<double>(2 * shape.m * shape.n * shape.k);
  bool const in_series = cube && variant.empty() && shape.m % 2 == 0;
  // A small product takes as long as the host needs to launch it.
  return Case{.name = type + variant + '/' + size,
              .flops = flops,
              .series = in_series ? type : "",
              .size = in_series ? shape.m : 0,
              .clock = flops < 1e8 ? Clock::wall : Clock::events};
}

template <class Real, class Space>
void time_gemm(Harness& harness, Space const& space, Blas* blas, GemmShape const& shape) {
  Case const described = gemm_case(sizeof(Real) == 4 ? "float" : "double", shape);
  if (!harness.wants(described.name)) return;
  GemmProblem<Real, Space> problem(space, shape);
  auto const contender = [&](std::string const& name, std::function<void()> const& run) {
    return Contender{name, run, [&problem, run] { return problem.check(run); }};
  };

  Tuning tuning;
  std::vector contenders{contender("berth", [&] { problem.run(); }),
                         contender("berth/tuned", [&] { problem.run(tuning); })};
  contenders.back().check = [&, check = contenders.back().check] {
    tuning = problem.tune({.measure = harness.measure_options()});
    return check();
  };
  std::vector<Contender> apart;
  if (blas != nullptr) {
    Contender peer = contender(
        blas->name(), [&] { blas->multiply(shape, problem.a(), problem.b(), problem.c()); });
    peer.unsupported = blas->unsupported(shape);
    if (blas->has_own_threads()) peer.remark = "timed apart, since it has threads of its own";
    (blas->has_own_threads() ? apart : contenders).push_back(peer);
  }

  for (Row& row : harness.compare(described, contenders)) {
    if (row.implementation == "berth/tuned" && row.ok()) row.remark = tuning.report().settings;
  }
  if (!apart.empty()) {
    constexpr std::chrono::milliseconds until_idle_threads_sleep{200};
    std::this_thread::sleep_for(until_idle_threads_sleep);
    harness.compare(described, apart);
    std::this_thread::sleep_for(until_idle_threads_sleep);
  }
}

std::vector<GemmShape> gemm_shapes(bool on_gpu) {
  std::vector<GemmShape> shapes{{32, 256, 32}};
  for (std::int64_t size = 64; size <= (on_gpu ? 4096 : 2048); size *= 2) {
    shapes.push_back({size, size, size});
  }
  shapes.push_back({1023, 1023, 1023});
  shapes.push_back({.m = 1024, .n = 1024, .k = 1024, .transpose_a = true});
  shapes.push_back({.m = 1024, .n = 1024, .k = 1024, .transpose_b = true});
  shapes.push_back({.m = 1024, .n = 1024, .k = 1024, .layout = MatrixLayout::row_major});
  shapes.push_back({2048, 2048, 64});
  shapes.push_back({64, 64, 16'384});
  if (!on_gpu) return shapes;
  // Sides at which the tiles do not fill their last round, and more of a small C with a long k.
  for (std::int64_t const side : {768, 1536, 3072}) shapes.push_back({side, side, side});
  for (std::int64_t const side : {1, 16, 128, 256}) shapes.push_back({side, side, 16'384});
  shapes.push_back({32, 1024, 16'384});
  shapes.push_back({1, 1, 1 << 20});
  // A thin C: a matrix times a vector, and a small matrix times many.
  shapes.push_back({8192, 1, 8192});
  shapes.push_back({.m = 8192, .n = 1, .k = 8192, .transpose_a = true});
  for (std::int64_t const side : {3, 17}) shapes.push_back({side, 1 << 20, side});
  return shapes;
}

}  // namespace

void run_gemm_suite(Harness& harness) {
  std::unique_ptr<Blas> const blas = start_blas(harness.place());
  if (blas) harness.note_version(blas->name(), blas->version());
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    auto const shapes = gemm_shapes(Space::is_gpu);
    for (GemmShape const& shape : shapes) time_gemm<float>(harness, space, blas.get(), shape);
    for (GemmShape const& shape : shapes) time_gemm<double>(harness, space, blas.get(), shape);
  });
}

}  // namespace berth::bench
