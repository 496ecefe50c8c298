// The baseline `cell-list`: what a user would write. It finds the points' box, counts the cells'
// points by atomics, scans, places the points, and searches 9 rows of 3 cells.
#pragma once

#include <span>
#include <utility>

#include <berth/bvh.hpp>

namespace berth::bench::plain {

using Stored = detail::neighbors::StoredPoint<float>;
using Box = detail::neighbors::Bounds<float>;

struct FindBox {
  Point<float> const* points;

  BERTH_FUNCTION void operator()(int i, Box& box) const { box.include(points[i]); }
  BERTH_FUNCTION static void init(Box& box) { box = {}; }
  BERTH_FUNCTION static void join(Box& into, Box const& from) { into.include(from); }
};

/// It has an empty layer of cells around the box, so that a search needs no test of the edges.
struct Grid {
  Point<float> lower;
  float inverse_side;
  int nx;
  int ny;

  [[nodiscard]] BERTH_FUNCTION int layer(float offset) const {
    return static_cast<int>(offset * inverse_side) + 1;
  }
  [[nodiscard]] BERTH_FUNCTION int cell(Point<float> const& p) const {
    return (layer(p.z - lower.z) * ny + layer(p.y - lower.y)) * nx + layer(p.x - lower.x);
  }
};

struct Count {
  Grid grid;
  Point<float> const* points;
  int* starts;
  int* ranks;

  BERTH_FUNCTION void operator()(int i) const {
    ranks[i] = atomic_fetch_add(starts + grid.cell(points[i]), 1);
  }
};

struct Sum {
  int* starts;

  BERTH_FUNCTION void operator()(int i, int& sum, bool final) const {
    int const count = starts[i];
    if (final) starts[i] = sum;
    sum += count;
  }
};

struct Place {
  Count counted;
  Stored* sorted;

  BERTH_FUNCTION void operator()(int i) const {
    Point<float> const point = counted.points[i];
    sorted[counted.starts[counted.grid.cell(point)] + counted.ranks[i]] = {point, i};
  }
};

struct Search {
  Grid grid;
  int const* starts;
  Stored const* sorted;
  float squared_radius;
  int* counts;

  BERTH_FUNCTION void operator()(int i) const {
    auto const [p, index] = sorted[i];
    int const cell = grid.cell(p);
    int count = 0;
    for (int dz = -1; dz <= 1; ++dz) {
      for (int dy = -1; dy <= 1; ++dy) {
        int const row = cell + (dz * grid.ny + dy) * grid.nx;
        for (int j = starts[row - 1], end = starts[row + 2]; j < end; ++j) {
          Stored const other = sorted[j];
          Point<float> const d{other.point.x - p.x, other.point.y - p.y, other.point.z - p.z};
          count += d.x * d.x + d.y * d.y + d.z * d.z <= squared_radius ? 1 : 0;
        }
      }
    }
    counts[index] = count;
  }
};

/// It keeps its memory from step to step.
template <class Space>
class CellList {
 public:
  CellList(Space const& space, int size)
      : starts_(space, 0), ranks_(space, size), sorted_(space, size) {}

  void build_and_count_within(Point<float> const* points, float radius, std::span<int> counts) {
    Space const& space = ranks_.space();
    RangePolicy const all(space, 0, static_cast<int>(ranks_.size()));
    Box box;
    parallel_reduce("box", all, FindBox{points}, box);
    Grid grid{box.lower, 1 / radius, 0, 0};
    grid.nx = grid.layer(box.upper.x - box.lower.x) + 2;
    grid.ny = grid.layer(box.upper.y - box.lower.y) + 2;
    int const cells = grid.nx * grid.ny * (grid.layer(box.upper.z - box.lower.z) + 2) + 1;
    if (std::cmp_not_equal(starts_.size(), cells)) starts_ = Buffer<int, Space>(space, cells);
    starts_.zero();
    Count const count{grid, points, starts_.data(), ranks_.data()};
    parallel_for("count", all, count);
    parallel_scan("sum", RangePolicy(space, 0, cells), Sum{starts_.data()});
    parallel_for("place", all, Place{count, sorted_.data()});
    parallel_for("search", all,
                 Search{grid, starts_.data(), sorted_.data(), radius * radius, counts.data()});
  }

 private:
  Buffer<int, Space> starts_;
  Buffer<int, Space> ranks_;
  Buffer<Stored, Space> sorted_;
};

}  // namespace berth::bench::plain
