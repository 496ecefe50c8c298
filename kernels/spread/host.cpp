#include <algorithm>
#include <cstdint>

#include <berth/kernels/spread/host_batch.hpp>
#include <berth/kernels/spread/striped_lock.hpp>

namespace berth::detail::spread {
namespace {

/// One thread's share of a launch.
template <class Real>
class Worker {
 public:
  Worker(HostJob<Real> const& job, Real* scratch)
      : job_(job), grid_(job.shape.grid), scratch_(scratch), batch_(job) {}

  /// Atomic and SortedAtomic.
  void scatter(Chunk points) {
    while (points.first < points.last) {
      take_on_nodes(points);
      if (job_.one_thread) {
        batch_.add([&](int c) { return whole(c); }, [](Real* node, Real value) { *node += value; });
      } else {
        batch_.add([](int /*c*/) { return Slab<Real>{}; },
                   [](Real* node, Real value) { atomic_add(node, value); });
      }
    }
  }

  void interpolate(Chunk points) {
    while (points.first < points.last) {
      take_on_nodes(points);
      batch_.interpolate([&](int c) { return whole(c); });
    }
  }

  /// Subproblem and OutputDriven, for a copy of the points: a thread owns its tile, so they are
  /// the same.
  void scatter_by_tiles(Chunk points) {
    for (int first = points.first; first < points.last;) {
      std::uint32_t const key = job_.points.keys[first];
      int const end = find_key(job_.points.keys, key + 1, first, points.last);
      // Only the box around the points is cleared and added.
      PerAxis<int> corner = grid_.corner(key);
      PerAxis<int> shift{};
      PerAxis<int> size{1, 1, 1};
      for (int d = 0; d < grid_.dimensions; ++d) {
        int lowest = max_tile;
        int highest = 0;
        for (int point = first; point < end; ++point) {
          lowest = std::min(lowest, job_.points.positions[d][point].offset());
          highest = std::max(highest, job_.points.positions[d][point].offset());
        }
        shift[d] = -lowest;
        corner[d] += lowest;
        size[d] = highest - lowest + grid_.width;
      }
      clear_tiles(size);
      for (; first < end; ++first) {
        batch_.take(first, shift);
        if (batch_.count() == host_batch || first + 1 == end) add_batch();
      }
      add_tiles(corner, size);
    }
  }

  /// Subproblem for points that are read in place.
  void scatter_in_box(int number) {
    Piece const piece = job_.bins.piece(number, job_.shape.chunk);
    Chunk points = job_.bins.points_of(piece);
    if (points.first >= points.last) return;
    TileBox const& box = job_.shape.box;
    PerAxis<int> corner = grid_.corner(static_cast<std::uint32_t>(piece.tile));
    for (int d = 0; d < grid_.dimensions; ++d) corner[d] -= box.drift;
    clear_tiles(box.nodes);
    while (points.first < points.last) {
      batch_.take_next(points);
      for (int d = 0; d < grid_.dimensions; ++d) {
        AxisLayout const axis = grid_.axes[d];
        std::ranges::transform(batch_.places[d], batch_.cells[d].begin(),
                               [&, first = corner[d], size = box.places[d]](int place) {
                                 int const offset = axis.offset_from(first, place);
                                 return offset >= 0 && offset < size ? offset : batch_.far_outside;
                               });
      }
      add_batch();
    }
    add_tiles(corner, box.nodes);
  }

  void gather(int number) {
    Piece const piece = job_.bins.piece(number, job_.shape.chunk);
    Sources<> const sources(grid_, piece.tile);
    PerAxis<int> halo{};
    PerAxis<int> size{};
    for (int d = 0; d < 3; ++d) {
      halo[d] = d < grid_.dimensions ? grid_.width - 1 : 0;
      size[d] = grid_.axes[d].tile + 2 * halo[d];
    }
    clear_tiles(size);
    std::int64_t seen = 0;
    for (int i = 0; i < sources.size(); ++i) {
      Source const source = sources.at(i, job_.bins.starts);
      PerAxis<int> shift{};
      for (int d = 0; d < 3; ++d) shift[d] = source.shift[d] + halo[d];
      auto const point_at = [&](std::int64_t candidate) {
        return source.first +
               static_cast<int>(std::clamp<std::int64_t>(candidate - seen, 0, source.size));
      };
      for (int point = point_at(piece.first), end = point_at(piece.last); point < end; ++point) {
        if (!reaches_tile(point, source.shift)) continue;
        batch_.take(point, shift);
        if (batch_.count() == host_batch) add_batch();
      }
      seen += source.size;
    }
    if (batch_.count() > 0) add_batch();
    store(halo, piece, sources.corner());
  }

 private:
  /// The grid of a component. It has no room for any window if vectors cannot take its rows.
  [[nodiscard]] Slab<Real> whole(int c) const {
    auto const& [nodes, strides] = job_.grids[c];
    if (strides[0] != job_.parts) return {};
    return {nodes, strides, {grid_.axes[0].nodes, grid_.axes[1].nodes, grid_.axes[2].nodes}};
  }

  void take_on_nodes(Chunk& points) {
    batch_.take_next(points);
    for (int d = 0; d < grid_.dimensions; ++d) {
      batch_.cells[d] = batch_.places[d];
      int const margin = grid_.axes[d].margin;
      for (int& cell : batch_.cells[d]) cell -= margin;
    }
  }

  /// Lays out a tile for each component in scratch memory.
  void clear_tiles(PerAxis<int> const& size) {
    std::int64_t const row = size[0] * job_.parts + batch_.padding();
    tile_strides_ = {job_.parts, row, row * size[1]};
    tile_size_ = tile_strides_[2] * size[2];
    std::fill_n(scratch_, tile_size_ * job_.components, Real{0});
  }

  [[nodiscard]] Slab<Real> tile(int c) const {
    constexpr int any = 2 * max_tile;
    return {scratch_ + c * tile_size_, tile_strides_, {any, any, any}};
  }

  /// Strays go straight into the grid.
  void add_batch() {
    StripedLock lock;
    batch_.add([&](int c) { return tile(c); },
               [&](Real* node, Real value) { lock.add(node, &value, 1); });
    batch_.clear();
  }

  void add_tiles(PerAxis<int> const& corner, PerAxis<int> const& size) const {
    StripedLock lock;
    for (int c = 0; c < job_.components; ++c) {
      each_run(job_.grids[c], corner, size, [&](Real* nodes, PerAxis<int> const& cell, int length) {
        lock.add(nodes, tile(c).at(cell), length);
      });
    }
  }

  [[nodiscard]] bool reaches_tile(int point, PerAxis<int> const& shift) const {
    bool all = true;
    for (int d = 0; d < grid_.dimensions; ++d) {
      all &=
          reaches(job_.points.positions[d][point].offset() + shift[d], grid_.width, grid_.axes[d]);
    }
    return all;
  }

  /// Calls `visit(address in the grid, cell in the box, length)` for each run of adjacent Reals in
  /// the part of a box that is in the grid.
  template <class Visit>
  void each_run(GridRef<Real> const& grid, PerAxis<int> const& corner, PerAxis<int> const& size,
                Visit const& visit) const {
    auto const& axes = grid_.axes;
    int const longest = grid.strides[0] == job_.parts ? size[0] : 1;
    int const first = axes[0].periodic() ? 0 : std::max(axes[0].margin - corner[0], 0);
    for (int k = 0; k < size[2]; ++k) {
      int const z = axes[2].node_around(corner[2] + k);
      for (int j = 0; j < size[1] && z >= 0; ++j) {
        int const y = axes[1].node_around(corner[1] + j);
        for (int i = first; i < size[0] && y >= 0;) {
          int const x = axes[0].node_around(corner[0] + i);
          if (x < 0) break;
          int const run = std::min({size[0] - i, axes[0].nodes - x, longest});
          visit(grid.nodes + x * grid.strides[0] + y * grid.strides[1] + z * grid.strides[2],
                PerAxis<int>{i, j, k}, run * job_.parts);
          i += run;
        }
      }
    }
  }

  /// Writes the cells of a tile, which begin at `halo`, into the grid or into the piece's extra.
  void store(PerAxis<int> const& halo, Piece const& piece, PerAxis<int> const& corner) const {
    auto const& axes = grid_.axes;
    PerAxis<int> size{};
    for (int d = 0; d < 3; ++d) size[d] = std::min(axes[d].tile, axes[d].places - corner[d]);
    Slab<Real> const own{tile(0).at(halo), tile_strides_, {}};
    std::int64_t const row = std::int64_t{axes[0].tile} * job_.parts;
    each_run(job_.grids[0], corner, size, [&](Real* nodes, PerAxis<int> const& cell, int length) {
      Real const* const sums = own.at(cell);
      if (piece.extra >= 0) {
        Slab<Real> const extra{
            job_.extras + std::int64_t{piece.extra} * grid_.tile_cells() * job_.parts,
            {job_.parts, row, row * axes[1].tile},
            {}};
        std::copy_n(sums, length, extra.at(cell));
      } else if (job_.adds) {
        for (int i = 0; i < length; ++i) nodes[i] += sums[i];
      } else {
        std::copy_n(sums, length, nodes);
      }
    });
  }

  HostJob<Real> const& job_;
  GridLayout const grid_;
  Real* scratch_;
  Strides tile_strides_{};
  std::int64_t tile_size_ = 0;
  Batch<Real> batch_;
};

}  // namespace

template <class Real>
void HostJob<Real>::operator()(TeamMember const& member) const {
  Worker<Real> worker(*this, static_cast<Real*>(member.team_shmem().get_shmem(shape.scratch)));
  int const number = member.league_rank();
  if (shape.method == SpreadMethod::BlockGather) {
    worker.gather(number);
  } else if (shape.boxed) {
    worker.scatter_in_box(number);
  } else if (Chunk const chunk = Chunk::number(number, shape.chunk, points.size); interpolates) {
    worker.interpolate(chunk);
  } else if (shape.method == SpreadMethod::Atomic || shape.method == SpreadMethod::SortedAtomic) {
    worker.scatter(chunk);
  } else {
    worker.scatter_by_tiles(chunk);
  }
}

template struct HostJob<float>;
template struct HostJob<double>;

}  // namespace berth::detail::spread
