#include <cblas.h>
#include <sched.h>

#include "suites/gemm/gemm_peers.hpp"

namespace berth::bench {
namespace {

class OpenBlas final : public Blas {
 public:
  explicit OpenBlas(int threads) : threads_(threads) { openblas_set_num_threads(threads); }

  [[nodiscard]] std::string name() const override { return "openblas"; }

  /// With the processor that it chose its kernels for.
  [[nodiscard]] std::string version() const override {
    std::string const config = openblas_get_config();
    return config.substr(config.find(' ') + 1);
  }

  [[nodiscard]] std::string unsupported(GemmShape const& /*shape*/) const override {
    if (openblas_get_num_threads() != threads_) {
      return "this build of OpenBLAS cannot run " + std::to_string(threads_) + " threads";
    }
    cpu_set_t cores;
    bool const confined =
        sched_getaffinity(0, sizeof(cores), &cores) == 0 && CPU_COUNT(&cores) < threads_;
    return has_own_threads() && confined
               ? "its own threads would share cores; unset OMP_PROC_BIND, or use its OpenMP build"
               : "";
  }

  [[nodiscard]] bool has_own_threads() const override {
    return threads_ > 1 && openblas_get_parallel() == OPENBLAS_THREAD;
  }

  void multiply(GemmShape const& shape, float const* a, float const* b, float* c) override {
    call(cblas_sgemm, shape, a, b, c);
  }

  void multiply(GemmShape const& shape, double const* a, double const* b, double* c) override {
    call(cblas_dgemm, shape, a, b, c);
  }

 private:
  template <class Function, class Real>
  static void call(Function function, GemmShape const& shape, Real const* a, Real const* b,
                   Real* c) {
    auto const operation = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
    Numbers const given(shape);
    function(given.by_rows ? CblasRowMajor : CblasColMajor, operation(shape.transpose_a),
             operation(shape.transpose_b), given.m, given.n, given.k, 1, a, given.lda, b, given.ldb,
             0, c, given.ldc);
  }

  int threads_;
};

}  // namespace

std::unique_ptr<Blas> start_openblas(detail::Place const& place) {
  return std::make_unique<OpenBlas>(place.threads);
}

}  // namespace berth::bench
