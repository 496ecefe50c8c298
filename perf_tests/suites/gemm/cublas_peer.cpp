#include <cublas_v2.h>

#include "suites/gemm/gemm_peers.hpp"

namespace berth::bench {
namespace {

void check(char const* call, cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) detail::fail(call, ": ", cublasGetStatusString(status));
}

class Cublas final : public Blas {
 public:
  explicit Cublas(cudaStream_t stream) {
    cublasHandle_t handle = nullptr;
    check("cublasCreate", cublasCreate(&handle));
    handle_.reset(handle);
    check("cublasSetStream", cublasSetStream(handle, stream));
    // No TF32. Doubles may use the matrix units, as Berth's do.
    check("cublasSetMathMode", cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
  }

  [[nodiscard]] std::string name() const override { return "cublas"; }

  [[nodiscard]] std::string version() const override {
    int number = 0;
    check("cublasGetVersion", cublasGetVersion(handle_.get(), &number));
    return std::to_string(number / 10'000) + '.' + std::to_string(number / 100 % 100) + '.' +
           std::to_string(number % 100);
  }

  [[nodiscard]] std::string unsupported(GemmShape const& shape) const override {
    return shape.layout == MatrixLayout::row_major ? "cuBLAS has no row-major call" : "";
  }

  void multiply(GemmShape const& shape, float const* a, float const* b, float* c) override {
    check("cublasSgemm", call(cublasSgemm, shape, a, b, c));
  }

  void multiply(GemmShape const& shape, double const* a, double const* b, double* c) override {
    check("cublasDgemm", call(cublasDgemm, shape, a, b, c));
  }

 private:
  template <class Function, class Real>
  cublasStatus_t call(Function function, GemmShape const& shape, Real const* a, Real const* b,
                      Real* c) const {
    auto const operation = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    Numbers const given(shape);
    Real const one = 1;
    Real const zero = 0;
    return function(handle_.get(), operation(shape.transpose_a), operation(shape.transpose_b),
                    given.m, given.n, given.k, &one, a, given.lda, b, given.ldb, &zero, c,
                    given.ldc);
  }

  std::unique_ptr<cublasContext, cublasStatus_t (*)(cublasHandle_t)> handle_{nullptr,
                                                                             cublasDestroy};
};

}  // namespace

std::unique_ptr<Blas> start_cublas(detail::Place const& place) {
  return std::make_unique<Cublas>(static_cast<cudaStream_t>(place.queue.stream));
}

}  // namespace berth::bench
