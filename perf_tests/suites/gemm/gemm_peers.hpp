// The BLAS libraries that the suite `gemm` runs beside Berth.
#pragma once

#include <memory>
#include <string>

#include <berth/backends/launch/place.hpp>
#include <berth/kernels/gemm/product.hpp>

namespace berth::bench {

/// A library that is set up for one execution space.
class Blas {
 public:
  Blas() = default;
  Blas(Blas const&) = delete;
  Blas& operator=(Blas const&) = delete;
  virtual ~Blas() = default;

  /// Of its rows.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string version() const = 0;
  /// Why it cannot do this product, or nothing.
  [[nodiscard]] virtual std::string unsupported(GemmShape const& shape) const = 0;
  /// Whether it has threads that compete with OpenMP's, so that the two cannot take turns.
  [[nodiscard]] virtual bool has_own_threads() const { return false; }

  /// `C = op(A) op(B)`, for matrices without gaps.
  virtual void multiply(GemmShape const& shape, float const* a, float const* b, float* c) = 0;
  virtual void multiply(GemmShape const& shape, double const* a, double const* b, double* c) = 0;

 protected:
  /// A shape in the integers that BLAS takes.
  struct Numbers {
    explicit Numbers(GemmShape const& shape)
        : by_rows(shape.layout == MatrixLayout::row_major),
          m(static_cast<int>(shape.m)),
          n(static_cast<int>(shape.n)),
          k(static_cast<int>(shape.k)),
          lda(by_rows == shape.transpose_a ? m : k),
          ldb(by_rows == shape.transpose_b ? k : n),
          ldc(by_rows ? n : m) {}

    bool by_rows;
    int m;
    int n;
    int k;
    int lda;
    int ldb;
    int ldc;
  };
};

// Each is defined only if its library was found.
std::unique_ptr<Blas> start_cublas(detail::Place const& place);
std::unique_ptr<Blas> start_openblas(detail::Place const& place);

}  // namespace berth::bench
