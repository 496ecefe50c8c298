#include <algorithm>
#include <cstdint>
#include <string_view>

#include <berth/extend.hpp>
#include <berth/kernels/gemm/product.hpp>

namespace berth::detail::gemm {
namespace {

/// A matrix in memory: `runs` stretches of `length` elements, whose starts are `leading` apart.
struct Storage {
  std::string_view name;
  int runs;
  int length;
  int leading;

  [[nodiscard]] std::int64_t extent() const {
    return runs == 0 || length == 0 ? 0 : std::int64_t{runs - 1} * leading + length;
  }
};

struct Storages {
  Storage a;
  Storage b;
  Storage c;
};

Storages storages_of(GemmShape const& shape) {
  int const m = extend::checked("gemm: m", shape.m, 0);
  int const n = extend::checked("gemm: n", shape.n, 0);
  int const k = extend::checked("gemm: k", shape.k, 0);
  bool const by_rows = shape.layout == MatrixLayout::row_major;
  auto const storage = [&](std::string_view name, int rows, int columns, bool transposed,
                           std::string_view what, std::int64_t leading) {
    int const length = by_rows == transposed ? rows : columns;
    return Storage{name, by_rows == transposed ? columns : rows, length,
                   leading == 0 ? std::max(length, 1) : extend::checked(what, leading, length)};
  };
  return {storage("A", m, k, shape.transpose_a, "gemm: lda", shape.lda),
          storage("B", k, n, shape.transpose_b, "gemm: ldb", shape.ldb),
          storage("C", m, n, false, "gemm: ldc", shape.ldc)};
}

/// The place of the first element, in elements from address 0.
template <class Real>
std::int64_t check_span(Storage const& storage, std::span<Real const> span) {
  if (std::ssize(span) < storage.extent()) {
    extend::fail("gemm: ", storage.name, " needs ", storage.extent(),
                 " elements, but its span has ", span.size());
  }
  auto const address = reinterpret_cast<std::uintptr_t>(span.data());
  if (address % sizeof(Real) != 0 || (address == 0 && storage.extent() > 0)) {
    extend::fail("gemm: the address of ", storage.name, " must be a multiple of ", sizeof(Real),
                 ", and not null");
  }
  return static_cast<std::int64_t>(address / sizeof(Real));
}

/// Whether `other`, which starts `distance` elements after C, shares an element with it. Blocks of
/// one larger matrix can lie in each other's gaps.
bool overlaps(Storage const& c, Storage const& other, std::int64_t distance) {
  if (c.extent() == 0 || other.extent() == 0) return false;
  if (distance >= c.extent() || -distance >= other.extent()) return false;
  for (int run = 0; run < other.runs; ++run) {
    std::int64_t const begin = distance + std::int64_t{run} * other.leading;
    std::int64_t const next_to_end = begin < c.length ? 0 : (begin - c.length) / c.leading + 1;
    if (next_to_end < c.runs && next_to_end * c.leading < begin + other.length) return true;
  }
  return false;
}

}  // namespace

template <class Real>
void check_factors(GemmShape const& shape, std::span<Real const> a, std::span<Real const> b) {
  Storages const stored = storages_of(shape);
  check_span(stored.a, a);
  check_span(stored.b, b);
}

template <class Real>
Product<Real> make_product(GemmShape const& shape, Real alpha, std::span<Real const> a,
                           std::span<Real const> b, Real beta, std::span<Real> c) {
  Storages const stored = storages_of(shape);
  auto const a_at = check_span(stored.a, a);
  auto const b_at = check_span(stored.b, b);
  auto const c_at = check_span<Real>(stored.c, c);
  if (overlaps(stored.c, stored.a, a_at - c_at)) extend::fail("gemm: C must not overlap A");
  if (overlaps(stored.c, stored.b, b_at - c_at)) extend::fail("gemm: C must not overlap B");

  bool const by_rows = shape.layout == MatrixLayout::row_major;
  Factor<Real> const of_a{a.data(), stored.a.leading, static_cast<int>(shape.m),
                          by_rows != shape.transpose_a};
  Factor<Real> const of_b{b.data(), stored.b.leading, static_cast<int>(shape.n),
                          by_rows == shape.transpose_b};
  bool const adds = alpha != 0 && shape.k > 0;
  return {.left = by_rows ? of_b : of_a,
          .right = by_rows ? of_a : of_b,
          .c = c.data(),
          .ldc = stored.c.leading,
          .k = adds ? static_cast<int>(shape.k) : 0,
          .alpha = adds ? alpha : 0,
          .beta = beta};
}

template void check_factors(GemmShape const&, std::span<float const>, std::span<float const>);
template void check_factors(GemmShape const&, std::span<double const>, std::span<double const>);
template Product<float> make_product(GemmShape const&, float, std::span<float const>,
                                     std::span<float const>, float, std::span<float>);
template Product<double> make_product(GemmShape const&, double, std::span<double const>,
                                      std::span<double const>, double, std::span<double>);

}  // namespace berth::detail::gemm
