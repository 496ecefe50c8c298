// FINUFFT and cuFINUFFT, set to spread or interpolate only.

#include <algorithm>
#include <complex>
#include <string>

#include <berth/berth.hpp>

#include "suites/spread/spread_problems.hpp"

#if BERTH_BENCH_FINUFFT
#include <finufft.h>
#endif
#if BERTH_BENCH_CUFINUFFT
#include <cufinufft.h>
#endif

namespace berth::bench {
namespace {

void check(char const* step, int code) {
  if (code != 0) throw Error(std::string(step) + " returned error " + std::to_string(code));
}

/// The four functions of one library at one precision.
template <class Plan, class Real, class Complex, auto make, auto set, auto run, auto destroy>
class Peer final : public Spreading {
 public:
  template <class Options>
  Peer(SpreadProblem const& problem, bool interpolates, Options options) : points_(problem.points) {
    std::array<std::int64_t, 3> nodes{1, 1, 1};
    std::fill_n(nodes.begin(), problem.dimensions, problem.nodes);
    options.upsampfac = 2;
    check("making its plan", make(interpolates ? 2 : 1, problem.dimensions, nodes.data(), 1, 1,
                                  static_cast<Real>(problem.tolerance()), &plan_, &options));
  }

  ~Peer() override { destroy(plan_); }

  void set_points(std::array<void*, 3> const& axes) override {
    check("setting its points",
          set(plan_, points_, static_cast<Real*>(axes[0]), static_cast<Real*>(axes[1]),
              static_cast<Real*>(axes[2]), 0, nullptr, nullptr, nullptr));
  }

  void execute(void* values, void* grid) override {
    check("executing", run(plan_, static_cast<Complex*>(values), static_cast<Complex*>(grid)));
  }

 private:
  Plan plan_{};
  std::int64_t points_;
};

template <class Single, class Double, class Options>
std::unique_ptr<Spreading> at_precision(SpreadProblem const& problem, bool interpolates,
                                        Options const& options) {
  if (problem.single) return std::make_unique<Single>(problem, interpolates, options);
  return std::make_unique<Double>(problem, interpolates, options);
}

}  // namespace

#if BERTH_BENCH_FINUFFT
std::unique_ptr<Spreading> make_finufft(SpreadProblem const& problem, bool interpolates) {
  finufft_opts options;
  finufft_default_opts(&options);
  options.spreadinterponly = 1;
  options.showwarn = 0;
  // Left to itself, it counts the cores that the calling thread may run on: one, if that is bound.
  options.nthreads = OpenMP::concurrency();
  return at_precision<Peer<finufftf_plan, float, std::complex<float>, finufftf_makeplan,
                           finufftf_setpts, finufftf_execute, finufftf_destroy>,
                      Peer<finufft_plan, double, std::complex<double>, finufft_makeplan,
                           finufft_setpts, finufft_execute, finufft_destroy>>(problem, interpolates,
                                                                              options);
}
#endif

#if BERTH_BENCH_CUFINUFFT
std::unique_ptr<Spreading> make_cufinufft(SpreadProblem const& problem, bool interpolates,
                                          int method) {
  cufinufft_opts options;
  cufinufft_default_opts(&options);
  options.gpu_spreadinterponly = 1;
  options.gpu_method = method;
  return at_precision<Peer<cufinufftf_plan, float, cuFloatComplex, cufinufftf_makeplan,
                           cufinufftf_setpts, cufinufftf_execute, cufinufftf_destroy>,
                      Peer<cufinufft_plan, double, cuDoubleComplex, cufinufft_makeplan,
                           cufinufft_setpts, cufinufft_execute, cufinufft_destroy>>(
      problem, interpolates, options);
}
#endif

}  // namespace berth::bench
