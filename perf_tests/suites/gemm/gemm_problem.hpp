// A matrix product with random factors, and the check of its result.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "suites/gemm/gemm_instances.hpp"

namespace berth::bench {

/// `C = op(A) op(B)`, for a shape without leading dimensions.
template <GemmReal Real, ExecutionSpace Space>
class GemmProblem {
 public:
  GemmProblem(Space const& space, GemmShape const& shape)
      : shape_(shape), c_(space, shape.m * shape.n), a_(space, 0), b_(space, 0) {
    std::mt19937_64 random(2024);
    auto const a = draw(random, shape.m * shape.k);
    auto const b = draw(random, shape.k * shape.n);
    a_ = Buffer(space, a);
    b_ = Buffer(space, b);
    for (Real const value : draw(random, shape.n)) signs_.push_back(value < 0 ? -1 : 1);
    expected_ = times(a, shape.m, shape.transpose_a, times(b, shape.k, shape.transpose_b, signs_));
  }

  [[nodiscard]] GemmShape const& shape() const { return shape_; }
  [[nodiscard]] Real const* a() const { return a_.data(); }
  [[nodiscard]] Real const* b() const { return b_.data(); }
  [[nodiscard]] Real* c() { return c_.data(); }

  void run(Tuning const& tuning = {}) {
    gemm(c_.space(), shape_, 1, a_.span(), b_.span(), 0, c_.span(), tuning);
  }

  [[nodiscard]] Tuning tune(TuneOptions const& options = {}) const {
    return tune_gemm<Real>(c_.space(), shape_, a_.span(), b_.span(), options);
  }

  /// Calls `launch` on a C of NaNs. Returns what is wrong with the result, or nothing.
  ///
  /// Every element takes part: C times a vector of signs must be A times B times it. The tolerance
  /// is too tight for arithmetic of less than full precision, such as TF32.
  [[nodiscard]] std::string check(std::function<void()> const& launch) {
    c_.copy_from(std::vector<Real>(c_.size(), std::numeric_limits<Real>::quiet_NaN()));
    launch();
    c_.space().fence();
    Vector const sums = times(c_.to_host(), shape_.m, false, signs_);
    auto const tolerance = std::numeric_limits<Real>::epsilon() *
                           static_cast<double>(shape_.k + 8) * std::sqrt(shape_.n);
    for (std::size_t row = 0; row < sums.size(); ++row) {
      bool const close = std::abs(sums[row] - expected_[row]) <= tolerance;
      if (!close) return "row " + std::to_string(row) + " of the product is wrong";
    }
    return {};
  }

 private:
  using Vector = std::vector<long double>;

  /// Uniform from -1 to 1.
  static std::vector<Real> draw(std::mt19937_64& random, std::int64_t count) {
    std::vector<Real> values(static_cast<std::size_t>(count));
    for (Real& value : values) {
      value = static_cast<Real>(static_cast<std::int64_t>(random())) * Real{0x1p-63};
    }
    return values;
  }

  [[nodiscard]] Vector times(std::vector<Real> const& matrix, std::int64_t rows, bool transposed,
                             Vector const& vector) const {
    Vector result(static_cast<std::size_t>(rows));
    bool const by_rows = (shape_.layout == MatrixLayout::row_major) != transposed;
    auto element = matrix.begin();
    if (by_rows) {
      for (auto& sum : result) {
        for (auto const factor : vector) sum += *element++ * factor;
      }
    } else {
      for (auto const factor : vector) {
        for (auto& sum : result) sum += *element++ * factor;
      }
    }
    return result;
  }

  GemmShape shape_;
  Buffer<Real, Space> c_;
  Buffer<Real, Space> a_;
  Buffer<Real, Space> b_;
  Vector signs_;
  Vector expected_;
};

}  // namespace berth::bench
