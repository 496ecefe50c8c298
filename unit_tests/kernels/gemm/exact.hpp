// Products of small whole numbers, which come out exactly whatever the order of the sums.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include <berth/gemm.hpp>

namespace berth::test {

struct GemmCase {
  GemmShape shape;
  int offset = 0;  ///< The elements between each matrix and an aligned address.
  double alpha = 1;
  double beta = 0;
};

/// A matrix in an array that has `filler` in its gaps and around it.
template <class Real>
struct StoredMatrix {
  static constexpr std::int64_t margin = 16;

  StoredMatrix(GemmCase const& given, std::int64_t rows, std::int64_t columns, bool transposed,
               std::int64_t leading, Real filler)
      : by_rows((given.shape.layout == MatrixLayout::row_major) != transposed),
        first(margin + given.offset) {
    std::int64_t const length = by_rows ? columns : rows;
    pitch = leading > 0 ? leading : length;
    extent = rows * columns == 0 ? 0 : ((by_rows ? rows : columns) - 1) * pitch + length;
    elements.assign(static_cast<std::size_t>(first + extent + margin), filler);
  }

  Real& operator()(std::int64_t i, std::int64_t j) {
    return elements[static_cast<std::size_t>(first + (by_rows ? i * pitch + j : j * pitch + i))];
  }

  void fill(std::int64_t rows, std::int64_t columns, bool with_nan, std::minstd_rand& random) {
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int64_t j = 0; j < columns; ++j) {
        (*this)(i, j) =
            with_nan ? std::numeric_limits<Real>::quiet_NaN() : static_cast<Real>(random() % 9) - 4;
      }
    }
  }

  [[nodiscard]] std::span<Real> in(Real* copy) const {
    return {copy + first, static_cast<std::size_t>(extent)};
  }

  bool by_rows;
  std::int64_t first;
  std::int64_t pitch;
  std::int64_t extent;
  std::vector<Real> elements;
};

/// NaN stands wherever the product must not read, and a mark wherever it must not write.
template <class Real>
struct ExactProduct {
  static constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();

  explicit ExactProduct(GemmCase const& asked)
      : given(asked),
        shape(asked.shape),
        alpha(static_cast<Real>(asked.alpha)),
        beta(static_cast<Real>(asked.beta)),
        a(given, shape.m, shape.k, shape.transpose_a, shape.lda, nan),
        b(given, shape.k, shape.n, shape.transpose_b, shape.ldb, nan),
        c(given, shape.m, shape.n, false, shape.ldc, Real{0.125}) {
    std::minstd_rand random(static_cast<unsigned>(shape.m + 31 * shape.n + 1));
    a.fill(shape.m, shape.k, alpha == 0, random);
    b.fill(shape.k, shape.n, alpha == 0, random);
    c.fill(shape.m, shape.n, beta == 0, random);
    StoredMatrix<Real> result = c;
    for (std::int64_t i = 0; i < shape.m; ++i) {
      for (std::int64_t j = 0; j < shape.n; ++j) {
        Real sum = 0;
        for (std::int64_t p = 0; alpha != 0 && p < shape.k; ++p) sum += alpha * a(i, p) * b(p, j);
        result(i, j) = beta == 0 ? sum : sum + beta * c(i, j);
      }
    }
    expected = result.elements;
  }

  [[nodiscard]] ::testing::AssertionResult is(std::vector<Real> const& result) const {
    auto const [got, wanted] = std::ranges::mismatch(result, expected);
    if (got == result.end()) return ::testing::AssertionSuccess();
    ::testing::Message message;
    message << "element " << got - result.begin() - c.first << " of C is " << *got << ", not "
            << *wanted << ": " << detail::gemm::label_of(shape, sizeof(Real), given.offset == 0)
            << ", " << shape.m << " by " << shape.n << " by " << shape.k << ", leading "
            << shape.lda << ' ' << shape.ldb << ' ' << shape.ldc << ", alpha " << alpha << ", beta "
            << beta;
    return ::testing::AssertionFailure(message);
  }

  template <class Space>
  [[nodiscard]] std::vector<Real> computed(Space const& space, Tuning const& tuning = {}) const {
    Buffer left(space, a.elements);
    Buffer right(space, b.elements);
    Buffer result(space, c.elements);
    gemm(space, shape, alpha, a.in(left.data()), b.in(right.data()), beta, c.in(result.data()),
         tuning);
    return result.to_host();
  }

  template <class Space>
  [[nodiscard]] ::testing::AssertionResult comes_out(Space const& space,
                                                     Tuning const& tuning = {}) const {
    return is(computed(space, tuning));
  }

  GemmCase given;
  GemmShape shape;
  Real alpha;
  Real beta;
  StoredMatrix<Real> a;
  StoredMatrix<Real> b;
  StoredMatrix<Real> c;
  std::vector<Real> expected;
};

/// The layout and the transposes are the low three bits of `form`. Each leading dimension is the
/// next multiple of `pitch_unit` that leaves a gap, or the default if that is 0.
inline GemmShape shape_in_form(std::int64_t m, std::int64_t n, std::int64_t k, unsigned form,
                               std::int64_t pitch_unit = 0) {
  bool const by_rows = (form & 4U) != 0;
  GemmShape shape{m,
                  n,
                  k,
                  by_rows ? MatrixLayout::row_major : MatrixLayout::column_major,
                  (form & 1U) != 0,
                  (form & 2U) != 0};
  if (pitch_unit > 0) {
    auto const leading = [&](std::int64_t length) {
      return (length / pitch_unit + 1) * pitch_unit;
    };
    shape.lda = leading(by_rows == shape.transpose_a ? m : k);
    shape.ldb = leading(by_rows == shape.transpose_b ? k : n);
    shape.ldc = leading(by_rows ? n : m);
  }
  return shape;
}

/// What `tune_gemm` returns if these values win.
inline Tuning gemm_tuning(std::vector<Parameters::Named> const& values) {
  return {{}, TuningReport{.parameters = Parameters(values)}};
}

}  // namespace berth::test
