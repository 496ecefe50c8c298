// The host's inner loops: a batch of points, and the rows of their windows as vectors.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include <berth/kernels/spread/host.hpp>

namespace berth::detail::spread {

template <class Real>
struct Batch {
  static constexpr int max_row = 2 * max_width;

  int count = 0;
  PerAxis<int> spans{1, 1, 1};  ///< A window's nodes along each axis.
  PerAxis<Lanes<Real>> fractions{};
  PerAxis<FixedArray<Lanes<Real>, max_width>> weights;
  FixedArray<PerAxis<int>, host_batch> starts;
  FixedArray<int, host_batch> indices;  ///< In the user's arrays.
  /// A window's row along x: what is added to it, or the sum of all its rows.
  FixedArray<FixedArray<Real, max_row, host_vector_bytes>, host_batch> rows;

  [[nodiscard]] Real weight(int d, int i, int point) const {
    return weights[d][i][static_cast<std::size_t>(point)];
  }
};

/// An array of cells, counted in Reals, in which no window wraps.
template <class Real>
struct Slab {
  Real* cells;
  PerAxis<std::int64_t> strides;

  [[nodiscard]] Real* at(PerAxis<int> const& cell) const {
    return cells + cell[0] * strides[0] + cell[1] * strides[1] + cell[2] * strides[2];
  }
};

/// Rows of `Vectors` vectors. They may be longer than a window, whose row is padded with zeros.
template <class Real, int Vectors>
struct RowLoops {
  using Vector [[gnu::vector_size(host_vector_bytes)]] = Real;
  static constexpr int lanes = host_vector_bytes / sizeof(Real);

  /// Adds the windows from `first` to `last` to the slab, or sums the rows of the slab under them.
  template <bool Adds>
  [[gnu::always_inline]] static void run(Batch<Real>& batch, int first, int last,
                                         Slab<Real> const& slab) {
    std::int64_t const row_stride = slab.strides[1];
    std::int64_t const plane_stride = slab.strides[2];
    int const rows = batch.spans[1];
    int const planes = batch.spans[2];
    for (int point = first; point < last; ++point) {
      Vector own[static_cast<std::size_t>(Vectors)]{};
      for (int v = 0; Adds && v < Vectors; ++v) {
        std::memcpy(&own[v], &batch.rows[point][v * lanes], sizeof(Vector));
      }
      Real* plane = slab.at(batch.starts[point]);
      for (int k = 0; k < planes; ++k, plane += plane_stride) {
        Real const outer = batch.weight(2, k, point);
        Real* row = plane;
        for (int j = 0; j < rows; ++j, row += row_stride) {
          visit<Adds>(own, row, outer * batch.weight(1, j, point));
        }
      }
      for (int v = 0; !Adds && v < Vectors; ++v) {
        std::memcpy(&batch.rows[point][v * lanes], &own[v], sizeof(Vector));
      }
    }
  }

 private:
  template <bool Adds>
  [[gnu::always_inline]] static void visit(Vector* own, Real* row, Real weight) {
#pragma GCC unroll 8
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
      Vector cells;
      std::memcpy(&cells, row + v * lanes, sizeof(Vector));
      if constexpr (Adds) {
        cells += own[v] * weight;
        std::memcpy(row + v * lanes, &cells, sizeof(Vector));
      } else {
        own[v] += cells * weight;
      }
    }
  }
};

/// The inner loops for one instruction set and length of row.
template <class Real>
struct InnerLoops {
  using Rows = void (*)(Batch<Real>& batch, int first, int last, Slab<Real> const& slab);

  Rows add;
  Rows sum;
  Weigher<Real> polynomial;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and an attribute
#define BERTH_SPREAD_INSTRUCTION_SET(Name, attributes)                                             \
  struct Name {                                                                                    \
    template <class Real, int Vectors, bool Adds>                                                  \
    attributes static void rows(Batch<Real>& batch, int first, int last, Slab<Real> const& slab) { \
      RowLoops<Real, Vectors>::template run<Adds>(batch, first, last, slab);                       \
    }                                                                                              \
    template <class Real>                                                                          \
    attributes [[gnu::flatten]] static void polynomial(void const* window, int width,              \
                                                       Lanes<Real> const& fractions, int count,    \
                                                       Lanes<Real>* weights) {                     \
      weigh_lanes<PolynomialWindow<Real>>(window, width, fractions, count, weights);               \
    }                                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

BERTH_SPREAD_INSTRUCTION_SET(Baseline, );
#if defined(__x86_64__)
BERTH_SPREAD_INSTRUCTION_SET(Avx2, [[gnu::target("avx2,fma")]]);
#endif
#undef BERTH_SPREAD_INSTRUCTION_SET

template <class Set, class Real>
InnerLoops<Real> inner_loops_of(int vectors) {
  constexpr int most = Batch<Real>::max_row * sizeof(Real) / host_vector_bytes;
  auto const all = []<int... Fewer>(std::integer_sequence<int, Fewer...>) {
    return std::array{InnerLoops<Real>{&Set::template rows<Real, Fewer + 1, true>,
                                       &Set::template rows<Real, Fewer + 1, false>,
                                       &Set::template polynomial<Real>}...};
  };
  return all(std::make_integer_sequence<int, most>{}).at(static_cast<std::size_t>(vectors - 1));
}

/// For the processor that this runs on.
template <class Real>
InnerLoops<Real> inner_loops(int vectors) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return inner_loops_of<Avx2, Real>(vectors);
  }
#endif
  return inner_loops_of<Baseline, Real>(vectors);
}

}  // namespace berth::detail::spread
