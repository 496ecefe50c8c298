// What the GPU kernels share: their arguments, and the records of points in scratch memory.
//
// A team works in batches. First each member evaluates the window for one point, along each axis,
// and leaves the weights in a record. Then all members read all records.
#pragma once

#include <array>
#include <cstddef>

#include <berth/kernels/spread/shapes.hpp>
#include <berth/kernels/spread/windows.hpp>

namespace berth::detail::spread {

/// The types of a plan.
template <int Dimensions, class RealType, int Parts, class WindowType, class ItsCaller>
struct Kind {
  static constexpr int dimensions = Dimensions;
  static constexpr int parts = Parts;
  static constexpr int last = Dimensions - 1;
  using Real = RealType;
  using Value = Cell<Real, Parts>;
  using Window = WindowType;
  using Caller = ItsCaller;  ///< Of the window.
};

template <class T>
BERTH_INLINE_FUNCTION T* scratch_at(TeamMember const& member, int bytes) {
  return reinterpret_cast<T*>(static_cast<std::byte*>(member.team_shmem().get_shmem(0)) + bytes);
}

/// The offset of a window from the start of its row, and the fraction, along each axis.
template <class K>
struct WindowPlacement {
  PerAxis<int> offsets{};
  std::array<typename K::Real, K::dimensions> fractions{};
};

/// How much of a record's rows a window fills.
enum class Fill : std::uint8_t {
  whole,   ///< Each row is just the window.
  inside,  ///< The window lies somewhere in a row of zeros.
  clipped  ///< The same, and it may stick out.
};

/// The arguments of a kernel. `in` is the strengths and `out` the grid, or the reverse.
template <class K>
struct Job {
  using Real = typename K::Real;
  using Value = typename K::Value;

  Shape shape;
  PointList<Real> points;
  Value const* in;
  Value* out;
  typename K::Window window;

  [[nodiscard]] BERTH_INLINE_FUNCTION Chunk chunk_of(TeamMember const& member) const {
    return Chunk::number(member.league_rank(), shape.chunk, points.size);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Real* record(TeamMember const& member, int slot) const {
    return scratch_at<Real>(member, 0) + slot * shape.record.stride;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Value& strength_in(Real* record) const {
    return viewed_as<Value>(record + shape.record.strength);
  }

  /// With the offsets from the corner of the point's tile.
  [[nodiscard]] BERTH_INLINE_FUNCTION WindowPlacement<K> place(int point) const {
    WindowPlacement<K> placed;
    BERTH_UNROLL
    for (int d = 0; d < K::dimensions; ++d) {
      Position<Real> const position = points.positions[d][point];
      placed.offsets[d] = position.offset();
      placed.fractions[static_cast<std::size_t>(d)] = position.fraction();
    }
    return placed;
  }

  /// Writes the rows of a record, and may overwrite its strength.
  template <Fill fill>
  BERTH_INLINE_FUNCTION void write_weights(Real* record, WindowPlacement<K> const& placed) const {
    RecordLayout const& layout = shape.record;
    if constexpr (fill != Fill::whole) {
      constexpr int at_once = 16 / sizeof(Real);
      using Vector = FixedArray<Real, at_once, 16>;
      // A record is an odd number of vectors: one is cleared here, and the rest in pairs.
      viewed_as<Vector>(record) = {};
      BERTH_NO_UNROLL
      for (int i = at_once; i < layout.stride; i += 2 * at_once) {
        viewed_as<FixedArray<Vector, 2>>(record + i) = {};
      }
    }
    weigh<typename K::Caller>(
        window, shape.grid.width, placed.fractions, [&](std::size_t axis, int i, Real weight) {
          auto const d = static_cast<int>(axis);
          if constexpr (fill != Fill::whole) i += placed.offsets[d];
          if (fill != Fill::clipped ||
              static_cast<unsigned>(i) < static_cast<unsigned>(layout.spans[d])) {
            record[layout.rows[d] + i] = weight;
          }
        });
  }
};

/// The cells that one thread sums in its registers: one along x, a few rows along y in three
/// dimensions, and `Depth` along the last axis if there is more than one.
template <class K, int Depth>
class Patch {
  using Real = typename K::Real;
  using Value = typename K::Value;

 public:
  static constexpr int rows = K::dimensions == 3 ? rows_per_thread : 1;

  /// `x` and `y` are this thread's weights in a record, and `column` those along the last axis.
  BERTH_INLINE_FUNCTION void add(Value const& strength, Real const* x, Real const* y,
                                 Real const* column) {
    Value const across = strength * *x;
    FixedArray<Value, rows> terms{across};
    if constexpr (K::dimensions == 3) {
      auto const weights = viewed_as<Cell<Real, rows> const>(y);
      for (int row = 0; row < rows; ++row) terms[row] = across * weights[row];
    }
    BERTH_UNROLL
    for (int i = 0; i < Depth; ++i) {
      for (int row = 0; row < rows; ++row) {
        sums[i][row] += K::dimensions == 1 ? terms[row] : terms[row] * column[i];
      }
    }
  }

  FixedArray<FixedArray<Value, rows>, Depth> sums{};
};

}  // namespace berth::detail::spread
