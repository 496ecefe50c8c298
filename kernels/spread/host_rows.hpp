// The host's inner loops: a batch of points in the lanes of vectors, and the rows of their windows
// as vectors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include <berth/kernels/spread/host.hpp>

namespace berth::detail::spread {

/// A window of at most so many real values is one short vector.
inline constexpr int short_row = 4;

/// One window along one axis, for each point of a batch.
template <class Real>
struct AxisWeights {
  int width = 1;
  Lanes<int> offsets;  ///< Of its first node, from the point's place.
  FixedArray<Lanes<Real>, max_width> weights;
  /// The same for each point, with zeros after them. Only along x, and for a short window.
  FixedArray<FixedArray<Real, short_row, short_row * sizeof(Real)>, host_batch> short_rows;

  [[nodiscard]] Real weight(int i, int point) const {
    return weights[i][static_cast<std::size_t>(point)];
  }
};

/// An array of cells, counted in Reals, in which no window wraps.
template <class Real>
struct Slab {
  Real* cells;
  Strides strides;
  PerAxis<int> nodes;  ///< Windows that would stick out of these are left to a slower loop.

  [[nodiscard]] Real* at(PerAxis<int> const& cell) const {
    return cells + cell[0] * strides[0] + cell[1] * strides[1] + cell[2] * strides[2];
  }
};

/// The windows of one component of a batch.
template <class Real>
struct Footprints {
  static constexpr int max_row = 2 * max_width;

  int count = 0;
  int parts = 1;
  PerAxis<AxisWeights<Real> const*> axes{};
  Lanes<Real>* values = nullptr;  ///< A row for each part: the strengths, or the results.
  PerAxis<Lanes<int>> firsts;     ///< The slab's cell where each window starts.
  Lanes<int> outside;             ///< Not 0 for a window that sticks out of the slab.
  /// A window's row along x: what is added to it, or the sum of all its rows.
  FixedArray<FixedArray<Real, max_row, host_vector_bytes>, host_batch> rows;

  [[nodiscard]] Real& value(int part, int point) const {
    return values[part][static_cast<std::size_t>(point)];
  }
  [[nodiscard]] bool inside(int point) const {
    return outside[static_cast<std::size_t>(point)] == 0;
  }
  [[nodiscard]] Real* start(Slab<Real> const& slab, int point) const {
    auto const lane = static_cast<std::size_t>(point);
    return slab.at({firsts[0][lane], firsts[1][lane], firsts[2][lane]});
  }
};

/// Rows of `Vectors` vectors. They may be longer than a window, whose row is padded with zeros.
template <class Real, int Vectors>
struct RowLoops {
  using Vector [[gnu::vector_size(host_vector_bytes)]] = Real;
  static constexpr int lanes = host_vector_bytes / sizeof(Real);

  /// Adds the windows to the slab, or sums the slab under them.
  template <bool Adds>
  [[gnu::always_inline]] static void run(Footprints<Real>& batch, Slab<Real> const& slab) {
    std::int64_t const row_stride = slab.strides[1];
    std::int64_t const plane_stride = slab.strides[2];
    AxisWeights<Real> const& y = *batch.axes[1];
    AxisWeights<Real> const& z = *batch.axes[2];
    int const rows = y.width;
    int const planes = z.width;
    if constexpr (Adds) fill_rows(batch);
    for (int point = 0; point < batch.count; ++point) {
      if (!batch.inside(point)) continue;
      Vector own[static_cast<std::size_t>(Vectors)]{};
      for (int v = 0; Adds && v < Vectors; ++v) {
        std::memcpy(&own[v], &batch.rows[point][v * lanes], sizeof(Vector));
      }
      Real* plane = batch.start(slab, point);
      for (int k = 0; k < planes; ++k, plane += plane_stride) {
        Real const outer = z.weight(k, point);
        Real* row = plane;
        for (int j = 0; j < rows; ++j, row += row_stride) {
          visit<Adds>(own, row, outer * y.weight(j, point));
        }
      }
      for (int v = 0; !Adds && v < Vectors; ++v) {
        std::memcpy(&batch.rows[point][v * lanes], &own[v], sizeof(Vector));
      }
    }
    if constexpr (!Adds) sum_rows(batch);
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

  [[gnu::always_inline]] static void fill_rows(Footprints<Real>& batch) {
    AxisWeights<Real> const& x = *batch.axes[0];
    for (int point = 0; point < batch.count; ++point) {
      auto& row = batch.rows[point];
      std::fill_n(&row[(Vectors - 1) * lanes], lanes, Real{0});
      Real const real = batch.value(0, point);
      if (batch.parts == 1) {
        for (int i = 0; i < x.width; ++i) row[i] = real * x.weight(i, point);
        continue;
      }
      Real const imaginary = batch.value(1, point);
      for (int i = 0; i < x.width; ++i) {
        Real const weight = x.weight(i, point);
        row[2 * i] = real * weight;
        row[2 * i + 1] = imaginary * weight;
      }
    }
  }

  [[gnu::always_inline]] static void sum_rows(Footprints<Real>& batch) {
    AxisWeights<Real> const& x = *batch.axes[0];
    for (int point = 0; point < batch.count; ++point) {
      for (int part = 0; part < batch.parts && batch.inside(point); ++part) {
        Real sum = 0;
        for (int i = 0; i < x.width; ++i) {
          sum += batch.rows[point][i * batch.parts + part] * x.weight(i, point);
        }
        batch.value(part, point) = sum;
      }
    }
  }
};

/// The same for real values and a short row. If `Span` is not 0, it is the width along y and z.
template <class Real, int Span>
struct ShortRowLoops {
  using Vector [[gnu::vector_size(short_row * sizeof(Real))]] = Real;

  template <bool Adds>
  [[gnu::always_inline]] static void run(Footprints<Real>& batch, Slab<Real> const& given) {
    Slab<Real> const slab = given;
    AxisWeights<Real> const& x = *batch.axes[0];
    AxisWeights<Real> const& y = *batch.axes[1];
    AxisWeights<Real> const& z = *batch.axes[2];
    int const rows = Span > 0 ? Span : y.width;
    int const planes = Span > 0 ? Span : z.width;
    int const count = batch.count;
    Real* const values = batch.values->data();
    auto const in_window = Vector{0, 1, 2, 3} < static_cast<Real>(x.width);
    for (int point = 0; point < count; ++point) {
      if (!batch.inside(point)) continue;
      Vector across;
      std::memcpy(&across, &x.short_rows[point], sizeof(Vector));
      Real ys[max_width];
      for (int j = 0; j < rows; ++j) ys[j] = y.weight(j, point);
      if constexpr (Adds) across *= values[point];
      Vector total{};
      Real* plane = batch.start(slab, point);
      for (int k = 0; k < planes; ++k, plane += slab.strides[2]) {
        Vector own = Adds ? across * z.weight(k, point) : Vector{};
        for (int j = 0; j < rows; ++j) visit<Adds>(own, plane + j * slab.strides[1], ys[j]);
        if constexpr (!Adds) total += own * z.weight(k, point);
      }
      if constexpr (!Adds) {
        total = (in_window ? total : Vector{}) * across;
        values[point] = (total[0] + total[2]) + (total[1] + total[3]);
      }
    }
  }

 private:
  template <bool Adds>
  [[gnu::always_inline]] static void visit(Vector& own, Real* row, Real weight) {
    Vector cells;
    std::memcpy(&cells, row, sizeof(Vector));
    if constexpr (Adds) {
      cells += own * weight;
      std::memcpy(row, &cells, sizeof(Vector));
    } else {
      own += cells * weight;
    }
  }
};

/// The loops over all lanes of a batch. They have no branches, so that the compiler vectorises
/// them.
template <class Real>
struct LaneLoops {
  /// As `AxisLayout::locate`. Returns false, with no result, if a point is a period or more away.
  [[gnu::always_inline]] static bool locate(AxisLayout const& given, Lanes<Real> const& coordinates,
                                            Lanes<int>& places, Lanes<Real>& fractions) {
    AxisLayout const axis = given;
    int remote = 0;
    for (double const each : coordinates) remote += std::abs(each) < axis.remote_from ? 0 : 1;
    if (remote > 0) return false;
    Lanes<double> starts;
    for (std::size_t lane = 0; lane < host_batch; ++lane) {
      starts[lane] = (coordinates[lane] - axis.origin) * axis.scale;
      remote += std::abs(starts[lane]) < axis.reach ? 0 : 1;
    }
    if (remote > 0) return false;
    Lanes<int> firsts;
    for (std::size_t lane = 0; lane < host_batch; ++lane) {
      auto const whole = static_cast<int>(starts[lane]);
      firsts[lane] = whole + (whole < starts[lane] ? 1 : 0);
      fractions[lane] = rounded_fraction<Real>(firsts[lane] - starts[lane]);
    }
    if (axis.periodic()) {
      for (int& first : firsts) first = axis.offset_from(0, first);
    } else {
      for (int& first : firsts) {
        first = first > -axis.margin && first < axis.nodes ? first + axis.margin : 0;
      }
    }
    places = firsts;
    return true;
  }

  [[gnu::always_inline]] static void weigh(AxisWindow<Real> const& window,
                                           Lanes<Real> const& fractions, AxisWeights<Real>& out) {
    WindowOffset const offset = window.offset;
    Lanes<Real> variables;
    Lanes<int> firsts;
    for (std::size_t lane = 0; lane < host_batch; ++lane) {
      // The product stands for a branch.
      int const below = fractions[lane] < Real{0.5} ? 1 : 0;
      int const further = below * (offset.shifted ? 1 : 0);
      firsts[lane] = offset.lead + further;
      variables[lane] =
          2 * fractions[lane] - static_cast<Real>((offset.shifted ? 2 : 1) - 2 * further);
    }
    out.offsets = firsts;
    for (int i = 0; i < window.width; ++i) {
      Lanes<Real> sums;
      sums.fill(window.coefficients[i][window.terms - 1]);
      for (int power = window.terms - 2; power >= 0; --power) {
        Real const coefficient = window.coefficients[i][power];
        for (std::size_t lane = 0; lane < host_batch; ++lane) {
          sums[lane] = sums[lane] * variables[lane] + coefficient;
        }
      }
      out.weights[i] = sums;
    }
  }

  [[gnu::always_inline]] static void fill_short_rows(AxisWeights<Real>& axis) {
    for (int i = axis.width; i < short_row; ++i) axis.weights[i].fill(0);
    for (int point = 0; point < host_batch; ++point) {
      for (int i = 0; i < short_row; ++i) axis.short_rows[point][i] = axis.weight(i, point);
    }
  }

  /// Sets `batch.firsts` from the cells of the points' places. A window's row is read as `row`
  /// cells. Returns whether all windows lie inside the slab.
  [[gnu::always_inline]] static bool place(PerAxis<Lanes<int>> const& cells, int row,
                                           Slab<Real> const& slab, Footprints<Real>& batch) {
    Lanes<int> outside{};
    for (int d = 0; d < 3; ++d) {
      int const last = slab.nodes[d] - (d == 0 ? row : batch.axes[d]->width);
      Lanes<int> firsts;
      for (std::size_t lane = 0; lane < host_batch; ++lane) {
        firsts[lane] = cells[d][lane] + batch.axes[d]->offsets[lane];
        outside[lane] |= (firsts[lane] < 0 ? 1 : 0) | (firsts[lane] > last ? 1 : 0);
      }
      batch.firsts[d] = firsts;
    }
    batch.outside = outside;
    int any = 0;
    for (int const each : outside) any |= each;
    return any == 0;
  }
};

/// The inner loops for one instruction set.
template <class Real>
struct InnerLoops {
  static constexpr int most_vectors = Footprints<Real>::max_row * sizeof(Real) / host_vector_bytes;

  struct Rows {
    void (*add)(Footprints<Real>& batch, Slab<Real> const& slab);
    void (*sum)(Footprints<Real>& batch, Slab<Real> const& slab);
  };

  FixedArray<Rows, most_vectors> long_rows;    ///< By their vectors, from 1.
  FixedArray<Rows, short_row + 1> short_rows;  ///< By their `Span`.
  Weigher<Real> polynomial;
  decltype(&LaneLoops<Real>::locate) locate;
  decltype(&LaneLoops<Real>::weigh) weigh;
  decltype(&LaneLoops<Real>::fill_short_rows) fill_short_rows;
  decltype(&LaneLoops<Real>::place) place;
};

// `Set::compiled<function>` is that function, inlined into one for the set's instructions.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and an attribute
#define BERTH_SPREAD_INSTRUCTION_SET(Name, attributes)                           \
  struct Name {                                                                  \
    template <auto function, class Result, class... Arguments>                   \
    attributes [[gnu::flatten]] static Result compiled(Arguments... arguments) { \
      return function(arguments...);                                             \
    }                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

BERTH_SPREAD_INSTRUCTION_SET(Baseline, );
#if defined(__x86_64__)
BERTH_SPREAD_INSTRUCTION_SET(Avx2, [[gnu::target("avx2,fma")]]);
#endif
#undef BERTH_SPREAD_INSTRUCTION_SET

template <class Set, class Real, class Loops>
constexpr
    typename InnerLoops<Real>::Rows rows_of{&Set::template compiled<&Loops::template run<true>>,
                                            &Set::template compiled<&Loops::template run<false>>};

template <class Set, class Real, int... Fewer>
constexpr InnerLoops<Real> inner_loops_of(std::integer_sequence<int, Fewer...>) {
  constexpr auto any_span = rows_of<Set, Real, ShortRowLoops<Real, 0>>;
  return {{rows_of<Set, Real, RowLoops<Real, Fewer + 1>>...},
          {any_span, any_span, rows_of<Set, Real, ShortRowLoops<Real, 2>>,
           rows_of<Set, Real, ShortRowLoops<Real, 3>>, rows_of<Set, Real, ShortRowLoops<Real, 4>>},
          &Set::template compiled<&weigh_lanes<PolynomialWindow<Real>, Real>>,
          &Set::template compiled<&LaneLoops<Real>::locate>,
          &Set::template compiled<&LaneLoops<Real>::weigh>,
          &Set::template compiled<&LaneLoops<Real>::fill_short_rows>,
          &Set::template compiled<&LaneLoops<Real>::place>};
}

/// For the processor that this runs on.
template <class Real>
InnerLoops<Real> const& inner_loops() {
  constexpr auto vectors = std::make_integer_sequence<int, InnerLoops<Real>::most_vectors>{};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    static constexpr InnerLoops<Real> avx2 = inner_loops_of<Avx2, Real>(vectors);
    return avx2;
  }
#endif
  static constexpr InnerLoops<Real> baseline = inner_loops_of<Baseline, Real>(vectors);
  return baseline;
}

}  // namespace berth::detail::spread
