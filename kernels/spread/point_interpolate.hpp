// Interpolation on a GPU with a thread for each point, for points that are sorted for OutputDriven.
//
// The points of a warp then lie close together. Along each axis, a thread begins at the node of its
// window that lies just before a multiple of the width, and goes round. So threads whose windows
// overlap read the same node at the same time, and the cache serves them together.
#pragma once

#include <cstdint>

#include <berth/kernels/spread/records.hpp>

namespace berth::detail::spread {

/// A thread has `Depth` rows of its window on their way from memory at a time. Its record is its
/// own, so the team needs no barrier.
template <class J, int Depth>
struct PointInterpolate : Records<J> {
  using K = typename J::Kind;
  using Real = typename K::Real;
  using Value = typename K::Value;

  static_assert(J::outputs == 1 && K::dimensions > 1);

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    auto const [first, last] = this->chunk_of(member);
    if (member.team_rank() >= last - first) return;
    int const point = first + member.team_rank();
    int const index = this->points.index(point);
    Placement<Real> const placed = this->place(this->fetch(point, index));
    Real* const record = this->record(member, member.team_rank());
    this->template write_weights<Fill::whole>(record, placed);

    Cycle const columns = cycle<0>(record, placed);
    Cycle const rows = cycle<1>(record, placed);
    Value sum{};
    if constexpr (K::dimensions == 2) {
      sum = sum_plane(columns, rows, 0);
    } else {
      Cycle planes = cycle<2>(record, placed);
      BERTH_NO_UNROLL
      for (int k = 0; k < planes.steps; ++k) {
        Node const plane = next<2>(planes);
        if (plane.counts) sum += sum_plane(columns, rows, plane.bytes) * *plane.weight;
      }
    }
    this->values.store(index, {sum});
  }

 private:
  /// The way round a window along one axis.
  struct Cycle {
    Real const* weights;
    int first_node;
    int steps;
    int step;
  };

  struct Node {
    bool counts;          ///< Whether both the window and the grid have it.
    std::uint64_t bytes;  ///< From the axis's node 0.
    Real const* weight;
  };

  template <int Along>
  [[nodiscard]] BERTH_INLINE_FUNCTION Cycle cycle(Real const* record,
                                                  Placement<Real> const& placed) const {
    GridLayout const& grid = this->shape.grid;
    // Nodes of a row that are a multiple of 4 apart would share few of the cache's banks.
    int const steps = grid.width + (Along == 0 && grid.width % 4 == 0 ? 1 : 0);
    int const place = placed.places[Along];
    return {record + this->shape.record.rows[Along], place - grid.axes[Along].margin, steps,
            steps - 1 - place % steps};
  }

  /// A periodic axis is no shorter than the window.
  template <int Along>
  BERTH_INLINE_FUNCTION Node next(Cycle& way) const {
    AxisLayout const& axis = this->shape.grid.axes[Along];
    int const i = way.step;
    way.step = i + 1 == way.steps ? 0 : i + 1;
    auto const nodes = static_cast<unsigned>(axis.nodes);
    auto const unwrapped = static_cast<unsigned>(way.first_node + i);
    unsigned const wrapped = unwrapped - (axis.periodic() ? nodes : 0);
    unsigned const node = wrapped < unwrapped ? wrapped : unwrapped;
    auto const stride = static_cast<std::uint64_t>(this->grids[0].strides[Along]) * sizeof(Value);
    return {node < nodes && i < this->shape.grid.width && !this->is_padding(way.weights[i]),
            node * stride, way.weights + i};
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION Value sum_plane(Cycle columns, Cycle rows,
                                                      std::uint64_t plane_bytes) const {
    Value sum{};
    BERTH_NO_UNROLL
    for (int left = rows.steps; left > 0; left -= Depth) {
      FixedArray<std::uint64_t, Depth> bytes;
      FixedArray<bool, Depth> counts;
      FixedArray<Real, Depth> weights;
      BERTH_UNROLL
      for (int j = 0; j < Depth; ++j) {
        Node const row = next<1>(rows);
        counts[j] = row.counts && j < left;
        bytes[j] = plane_bytes + row.bytes;
        weights[j] = counts[j] ? *row.weight : 0;
      }
      FixedArray<Value, Depth> read{};  // A row that does not count stays zero.
      BERTH_NO_UNROLL
      for (int i = 0; i < columns.steps; ++i) {
        Node const column = next<0>(columns);
        if (!column.counts) continue;
        char const* const nodes =
            reinterpret_cast<char const*>(this->grids[0].nodes) + column.bytes;
        BERTH_UNROLL
        for (int j = 0; j < Depth; ++j) {
          if (counts[j]) read[j] = viewed_as<Value const>(nodes + bytes[j]);
        }
        Value part = read[0] * weights[0];
        BERTH_UNROLL
        for (int j = 1; j < Depth; ++j) part += read[j] * weights[j];
        sum += part * *column.weight;
      }
    }
    return sum;
  }
};

}  // namespace berth::detail::spread
