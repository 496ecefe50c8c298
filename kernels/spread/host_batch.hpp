// A batch of points on the host: it evaluates each of their windows once, however many components
// use it, and adds or sums the components one after another.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <berth/kernels/spread/host_rows.hpp>

namespace berth::detail::spread {

template <class Real>
class Batch {
 public:
  /// A slab's cell for a point that is nowhere near it.
  static constexpr int far_outside = -2 * max_width;

  explicit Batch(HostJob<Real> const& job) : job_(job), grid_(job.shape.grid) {
    footprints_.parts = job.parts;
    unit_.offsets.fill(0);
    unit_.weights[0].fill(1);
  }

  [[nodiscard]] int count() const { return footprints_.count; }

  /// Where each point's windows start in the slab that it is added to or read from.
  PerAxis<Lanes<int>> cells{};
  /// The same in the grid's places.
  PerAxis<Lanes<int>> places{};

  void clear() { footprints_.count = 0; }

  /// Appends a point of the plan's copy. Its cell is its place in its tile, plus `shift`.
  void take(int point, PerAxis<int> const& shift) {
    auto const lane = static_cast<std::size_t>(footprints_.count++);
    PointList<Real> const& points = job_.points;
    for (int d = 0; d < grid_.dimensions; ++d) {
      Position<Real> const position = points.positions[d][point];
      cells[d][lane] = shift[d] + position.offset();
      fractions_[d][lane] = position.fraction();
    }
    indices_[lane] = points.order[point];
    // The user's arrays are in another order, so each point misses the caches.
    if (job_.values.first == nullptr) return;
    int const ahead = points.order[std::min(point + host_batch, points.size - 1)];
    __builtin_prefetch(job_.values.first + ahead * job_.values.stride_bytes);
  }

  /// Holds the first points of `points`, with their places, and removes those from it.
  void take_next(Chunk& points) {
    int const first = points.first;
    int const size = std::min(points.last - first, host_batch);
    points.first += size;
    clear();
    if (job_.coordinates.object != nullptr) {
      read_in_place(first, size);
      return;
    }
    std::uint32_t key = job_.points.keys[first];
    PerAxis<int> corner = grid_.corner(key);
    for (int point = first; point < first + size; ++point) {
      if (job_.points.keys[point] != key) {
        key = job_.points.keys[point];
        corner = grid_.corner(key);
      }
      take(point, corner);
    }
    places = cells;
  }

  /// Adds each component to `slab_of(component)`. For a window that sticks out of that, it calls
  /// `add(address in the grid, value)` for each Real.
  template <class SlabOf, class Add>
  void add(SlabOf const& slab_of, Add const& add) {
    job_.values.copy(job_.values.object, indices_, count(), values_.items);
    forget_weights();
    for (int c = 0; c < job_.components; ++c) {
      Slab<Real> const slab = slab_of(c);
      bool const all_inside = prepare(c, slab);
      if (slab.nodes[0] > 0) row_loops().add(footprints_, slab);
      if (all_inside) continue;
      for (int point = 0; point < count(); ++point) {
        if (!footprints_.inside(point)) add_by_nodes(point, job_.grids[c], add);
      }
    }
  }

  /// Hands the user the sums under the windows, in `slab_of(component)` or else in the grid.
  template <class SlabOf>
  void interpolate(SlabOf const& slab_of) {
    forget_weights();
    for (int output = 0; output < job_.outputs; ++output) {
      int const c = output / (job_.outputs / job_.components);
      Slab<Real> const slab = slab_of(c);
      bool const all_inside = prepare(output, slab);
      if (slab.nodes[0] > 0) row_loops().sum(footprints_, slab);
      if (all_inside) continue;
      for (int point = 0; point < count(); ++point) {
        if (footprints_.inside(point)) continue;
        job_.parts == 1 ? sum_by_nodes<1>(point, job_.grids[c])
                        : sum_by_nodes<2>(point, job_.grids[c]);
      }
    }
    job_.values.copy(job_.values.object, indices_, count(), values_.items);
  }

  /// The most Reals after a window's row that its vectors touch.
  [[nodiscard]] int padding() const {
    int const row = grid_.width * job_.parts;
    return job_.windows.table != nullptr ? lanes - 1 : extend::round_up(row, lanes) - row;
  }

 private:
  static constexpr int lanes = host_vector_bytes / sizeof(Real);
  /// Along an axis: enough for a centred and a staggered window, and their derivatives.
  static constexpr int kept_windows = 4;

  void read_in_place(int first, int size) {
    footprints_.count = size;
    int const* const order = job_.points.order;
    for (int i = 0; i < size; ++i) {
      indices_[static_cast<std::size_t>(i)] = order != nullptr ? order[first + i] : first + i;
    }
    PerAxis<Lanes<Real>> coordinates;
    job_.coordinates.copy(job_.coordinates.object, indices_, size, coordinates.items);
    for (int d = 0; d < grid_.dimensions; ++d) {
      std::fill(coordinates[d].begin() + size, coordinates[d].end(), coordinates[d][0]);
      if (loops_.locate(grid_.axes[d], coordinates[d], places[d], fractions_[d])) continue;
      for (std::size_t lane = 0; lane < host_batch; ++lane) {
        Location const location = grid_.axes[d].locate(coordinates[d][lane]);
        places[d][lane] = location.place;
        fractions_[d][lane] = rounded_fraction<Real>(location.fraction);
      }
    }
  }

  void forget_weights() { evaluated_ = {}; }

  AxisWeights<Real> const& weights_of(int output, int d) {
    if (d >= grid_.dimensions) return unit_;
    HostWindows<Real> const& windows = job_.windows;
    int const id = windows.table != nullptr ? windows.ids[output][d] : 0;
    for (int slot = 0; slot < std::min(evaluated_[d], kept_windows); ++slot) {
      if (ids_[d][slot] == id) return weights_[d][slot];
    }
    int const slot = evaluated_[d]++ % kept_windows;
    ids_[d][slot] = id;
    AxisWeights<Real>& axis = weights_[d][slot];
    if (windows.table != nullptr) {
      axis.width = windows.table[id].width;
      loops_.weigh(windows.table[id], fractions_[d], axis);
    } else {
      axis.width = grid_.width;
      axis.offsets.fill(0);
      // A user's window fills only the lanes that have points.
      for (int i = 0; i < short_row && count() < host_batch; ++i) axis.weights[i].fill(0);
      (windows.weigher != nullptr ? windows.weigher : loops_.polynomial)(
          windows.window, axis.width, fractions_[d], count(), axis.weights.items);
    }
    if (d == 0 && is_short(axis)) loops_.fill_short_rows(axis);
    return axis;
  }

  [[nodiscard]] bool is_short(AxisWeights<Real> const& x) const {
    return job_.parts == 1 && x.width <= short_row;
  }

  /// Returns whether all windows of this output lie inside the slab.
  bool prepare(int output, Slab<Real> const& slab) {
    for (int d = 0; d < 3; ++d) footprints_.axes[d] = &weights_of(output, d);
    footprints_.values = &values_[output * job_.parts];
    AxisWeights<Real> const& x = *footprints_.axes[0];
    int const row =
        is_short(x) ? short_row : extend::round_up(x.width * job_.parts, lanes) / job_.parts;
    return loops_.place(cells, row, slab, footprints_);
  }

  [[nodiscard]] auto const& row_loops() const {
    auto const& axes = footprints_.axes;
    if (!is_short(*axes[0])) {
      return loops_.long_rows[extend::divide_up(axes[0]->width * job_.parts, lanes) - 1];
    }
    int const span = axes[1]->width;
    return loops_.short_rows[span == axes[2]->width && span <= short_row ? span : 0];
  }

  struct Node {
    std::int64_t offset;
    Real weight;
  };

  template <class Add>
  void add_by_nodes(int point, GridRef<Real> const& grid, Add const& add) const {
    each_row(point, grid, [&](Real* row, Real weight, std::span<Node const> nodes) {
      for (int part = 0; part < job_.parts; ++part) {
        Real const strength = footprints_.value(part, point) * weight;
        for (Node const& node : nodes) add(row + node.offset + part, strength * node.weight);
      }
    });
  }

  template <int Parts>
  void sum_by_nodes(int point, GridRef<Real> const& grid) const {
    FixedArray<Real, Parts> total{};
    each_row(point, grid, [&](Real const* row, Real weight, std::span<Node const> nodes) {
      FixedArray<Real, Parts> sum{};
      for (Node const& node : nodes) {
        for (int part = 0; part < Parts; ++part) sum[part] += row[node.offset + part] * node.weight;
      }
      total += sum * weight;
    });
    for (int part = 0; part < Parts; ++part) footprints_.value(part, point) = total[part];
  }

  /// Calls `visit(address, weight along y and z, nodes along x)` for the rows of a point's window,
  /// as far as the grid has them.
  template <class Visit>
  void each_row(int point, GridRef<Real> const& grid, Visit const& visit) const {
    PerAxis<FixedArray<Node, max_width>> nodes;
    PerAxis<int> counts{};
    auto const lane = static_cast<std::size_t>(point);
    for (int d = 0; d < 3; ++d) {
      AxisWeights<Real> const& axis = *footprints_.axes[d];
      for (int i = 0; i < axis.width; ++i) {
        int const node = grid_.axes[d].node(places[d][lane] + axis.offsets[lane] + i);
        if (node >= 0) nodes[d][counts[d]++] = {node * grid.strides[d], axis.weight(i, point)};
      }
    }
    for (int k = 0; k < counts[2]; ++k) {
      for (int j = 0; j < counts[1]; ++j) {
        visit(grid.nodes + nodes[2][k].offset + nodes[1][j].offset,
              nodes[2][k].weight * nodes[1][j].weight,
              std::span<Node const>(nodes[0].items, static_cast<std::size_t>(counts[0])));
      }
    }
  }

  HostJob<Real> const& job_;
  GridLayout const& grid_;
  InnerLoops<Real> const& loops_ = inner_loops<Real>();
  Lanes<int> indices_{};  ///< In the user's arrays.
  PerAxis<Lanes<Real>> fractions_{};
  FixedArray<Lanes<Real>, max_components * 4 * 2> values_;  ///< For each part of each output.
  Footprints<Real> footprints_;
  AxisWeights<Real> unit_;  ///< Along an axis that the grid lacks.
  PerAxis<FixedArray<AxisWeights<Real>, kept_windows>> weights_;
  PerAxis<FixedArray<int, kept_windows>> ids_{};
  PerAxis<int> evaluated_{};
};

}  // namespace berth::detail::spread
