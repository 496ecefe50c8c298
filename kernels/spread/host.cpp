#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>

#include <berth/kernels/spread/host_rows.hpp>

namespace berth::detail::spread {
namespace {

/// Locks one address range of the grid at a time. A tile can then be added with vector
/// instructions, where atomics would add a number at a time.
class StripedLock {
 public:
  static constexpr std::uintptr_t stretch_bytes = 1 << 14;

  StripedLock() = default;
  StripedLock(StripedLock const&) = delete;
  StripedLock& operator=(StripedLock const&) = delete;
  ~StripedLock() { release(); }

  template <class Real>
  void add(Real* to, Real const* from, std::int64_t size) {
    while (size > 0) {
      auto const address = reinterpret_cast<std::uintptr_t>(to);
      hold(address / stretch_bytes);
      auto const room = (stretch_bytes - address % stretch_bytes) / sizeof(Real);
      auto const now = std::min(size, static_cast<std::int64_t>(room));
      for (std::int64_t i = 0; i < now; ++i) to[i] += from[i];
      to += now;
      from += now;
      size -= now;
    }
  }

 private:
  struct alignas(64) Flag {
    std::atomic<bool> taken;
  };

  void hold(std::uintptr_t stretch) {
    static std::array<Flag, 1021> flags{};  // A prime, so that planes do not share them.
    Flag& flag = flags[stretch % flags.size()];
    if (held_ == &flag) return;
    release();
    for (int tries = 0; flag.taken.load(std::memory_order_relaxed) ||
                        flag.taken.exchange(true, std::memory_order_acquire);) {
      if (++tries % 4096 == 0) std::this_thread::yield();
    }
    held_ = &flag;
  }

  void release() {
    if (held_ != nullptr) held_->taken.store(false, std::memory_order_release);
  }

  Flag* held_ = nullptr;
};

/// One thread's share of a launch.
template <class Real>
class Worker {
 public:
  Worker(HostJob<Real> const& job, Real* scratch)
      : job_(job),
        grid_(job.shape.grid),
        scratch_(scratch),
        padded_row_(extend::round_up(grid_.width * job.parts, lanes)),
        loops_(inner_loops<Real>(padded_row_ / lanes)) {
    for (int d = 0; d < 3; ++d) {
      if (d < grid_.dimensions) batch_.spans[d] = grid_.width;
      batch_.weights[d][0].fill(1);
    }
  }

  void scatter(Chunk points) {
    in_grid(points, [&] {
      fill_rows();
      for (int point = 0; point < batch_.count; ++point) {
        each_cell(point, [&](std::int64_t index, Real value, Real weight) {
          atomic_add(job_.out + index, value * weight);
        });
      }
    });
  }

  void interpolate(Chunk points) {
    // The loops that sum never write to the slab.
    Slab<Real> const whole =
        slab(const_cast<Real*>(job_.in), grid_.axes[0].nodes * std::int64_t{job_.parts},
             grid_.axes[1].nodes);
    in_grid(points, [&] {
      for (int point = 0; point < batch_.count; ++point) {
        auto& row = batch_.rows[point];
        if (to_inner_nodes(batch_.starts[point])) {
          loops_.sum(batch_, point, point + 1, whole);
        } else {
          row = {};
          each_cell(point, [&](std::int64_t index, Real& sum, Real weight) {
            sum += job_.in[index] * weight;
          });
        }
        for (int part = 0; part < job_.parts; ++part) {
          Real sum = 0;
          for (int i = 0; i < grid_.width; ++i) {
            sum += row[i * job_.parts + part] * batch_.weight(0, i, point);
          }
          job_.out[std::int64_t{batch_.indices[point]} * job_.parts + part] = sum;
        }
      }
    });
  }

  /// Subproblem and OutputDriven: a thread owns its tile, so they are the same.
  void scatter_by_tiles(Chunk points) {
    for (int first = points.first; first < points.last;) {
      std::uint32_t const key = job_.points.keys[first];
      int const end = job_.points.find(key + 1, first, points.last);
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
      Slab<Real> const tile = clear_tile(size);
      for (; first < end; ++first) {
        take(first, shift);
        if (batch_.count == host_batch || first + 1 == end) add_batch(tile);
      }
      StripedLock lock;
      each_run(corner, size, [&](std::int64_t index, PerAxis<int> const& cell, int length) {
        lock.add(job_.out + index, tile.at(cell), length);
      });
    }
  }

  void gather(int number) {
    Piece const piece = job_.bins.piece(number, job_.shape.chunk);
    Sources<> const sources(grid_, piece.tile);
    PerAxis<int> halo{};
    PerAxis<int> size{};
    for (int d = 0; d < 3; ++d) {
      halo[d] = batch_.spans[d] - 1;
      size[d] = grid_.axes[d].tile + 2 * halo[d];
    }
    Slab<Real> const tile = clear_tile(size);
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
        take(point, shift);
        if (batch_.count == host_batch) add_batch(tile);
      }
      seen += source.size;
    }
    if (batch_.count > 0) add_batch(tile);
    store({tile.at(halo), tile.strides}, piece, sources.corner());
  }

 private:
  static constexpr int lanes = host_vector_bytes / sizeof(Real);

  [[nodiscard]] Slab<Real> slab(Real* cells, std::int64_t row, int rows) const {
    return {cells, {job_.parts, row, row * rows}};
  }

  Slab<Real> clear_tile(PerAxis<int> const& size) {
    Slab<Real> const tile =
        slab(scratch_, (size[0] - grid_.width) * job_.parts + padded_row_, size[1]);
    std::fill_n(scratch_, tile.strides[2] * size[2], Real{0});
    return tile;
  }

  [[nodiscard]] bool reaches_tile(int point, PerAxis<int> const& shift) const {
    bool all = true;
    for (int d = 0; d < grid_.dimensions; ++d) {
      all &=
          reaches(job_.points.positions[d][point].offset() + shift[d], grid_.width, grid_.axes[d]);
    }
    return all;
  }

  /// Puts a point into the batch, with `shift` added to its place in its tile.
  void take(int point, PerAxis<int> const& shift) {
    int const slot = batch_.count++;
    batch_.starts[slot] = shift;
    for (int d = 0; d < grid_.dimensions; ++d) {
      Position<Real> const position = job_.points.positions[d][point];
      batch_.starts[slot][d] += position.offset();
      batch_.fractions[d][static_cast<std::size_t>(slot)] = position.fraction();
    }
    batch_.indices[slot] = job_.points.order[point];
    // The user's arrays are in another order, so each point misses the caches.
    int const ahead = job_.points.order[std::min(point + host_batch, job_.points.size - 1)];
    __builtin_prefetch((job_.interpolates ? job_.out : job_.in) + std::int64_t{ahead} * job_.parts);
  }

  void weigh_axes() {
    Weigher<Real> const weigher = job_.weigher != nullptr ? job_.weigher : loops_.polynomial;
    for (int d = 0; d < grid_.dimensions; ++d) {
      weigher(job_.window, grid_.width, batch_.fractions[d], batch_.count, batch_.weights[d].items);
    }
  }

  void fill_rows() {
    int const width = grid_.width;
    for (int point = 0; point < batch_.count; ++point) {
      Real const* const strength = job_.in + std::int64_t{batch_.indices[point]} * job_.parts;
      auto& row = batch_.rows[point];
      std::fill_n(&row[padded_row_ - lanes], lanes, Real{0});
      if (job_.parts == 1) {
        Real const value = *strength;
        for (int i = 0; i < width; ++i) row[i] = value * batch_.weight(0, i, point);
      } else {
        Real const real = strength[0];
        Real const imaginary = strength[1];
        for (int i = 0; i < width; ++i) {
          Real const weight = batch_.weight(0, i, point);
          row[2 * i] = real * weight;
          row[2 * i + 1] = imaginary * weight;
        }
      }
    }
  }

  void add_batch(Slab<Real> const& tile) {
    weigh_axes();
    fill_rows();
    loops_.add(batch_, 0, batch_.count, tile);
    batch_.count = 0;
  }

  /// Calls `use()` for each batch, whose starts are places of the whole grid.
  template <class Use>
  void in_grid(Chunk points, Use const& use) {
    std::uint32_t key = job_.points.keys[points.first];
    PerAxis<int> corner = grid_.corner(key);
    for (int point = points.first; point < points.last; ++point) {
      if (job_.points.keys[point] != key) {
        key = job_.points.keys[point];
        corner = grid_.corner(key);
      }
      take(point, corner);
      if (batch_.count < host_batch && point + 1 < points.last) continue;
      weigh_axes();
      use();
      batch_.count = 0;
    }
  }

  /// Turns places into nodes, if a window with its padded rows lies inside the grid there.
  bool to_inner_nodes(PerAxis<int>& start) const {
    PerAxis<int> nodes{};
    for (int d = 0; d < 3; ++d) {
      nodes[d] = start[d] - grid_.axes[d].margin;
      int const span = d == 0 ? padded_row_ / job_.parts : batch_.spans[d];
      if (nodes[d] < 0 || nodes[d] + span > grid_.axes[d].nodes) return false;
    }
    start = nodes;
    return true;
  }

  /// Calls `visit(index in the grid, cell in the box, length)` for each run along x of the part of
  /// a box that is in the grid. The index and the length count Reals.
  template <class Visit>
  void each_run(PerAxis<int> const& corner, PerAxis<int> const& size, Visit const& visit) const {
    auto const& axes = grid_.axes;
    for (int k = 0; k < size[2]; ++k) {
      std::int64_t const z = axes[2].node(corner[2] + k);
      for (int j = 0; j < size[1] && z >= 0; ++j) {
        int const y = axes[1].node(corner[1] + j);
        for (int i = std::max(axes[0].margin - corner[0], 0); i < size[0] && y >= 0;) {
          int const x = axes[0].node(corner[0] + i);
          if (x < 0) break;
          int const run = std::min(size[0] - i, axes[0].nodes - x);
          visit(((z * axes[1].nodes + y) * axes[0].nodes + x) * job_.parts, PerAxis<int>{i, j, k},
                run * job_.parts);
          i += run;
        }
      }
    }
  }

  /// Calls `visit(index in the grid, entry of the point's row, weight along y and z)` for each
  /// Real.
  template <class Visit>
  void each_cell(int point, Visit const& visit) {
    each_run(batch_.starts[point], batch_.spans,
             [&](std::int64_t index, PerAxis<int> const& cell, int length) {
               Real const weight =
                   batch_.weight(2, cell[2], point) * batch_.weight(1, cell[1], point);
               Real* const row = &batch_.rows[point][cell[0] * job_.parts];
               for (int i = 0; i < length; ++i) visit(index + i, row[i], weight);
             });
  }

  void store(Slab<Real> const& tile, Piece const& piece, PerAxis<int> const& corner) const {
    auto const& axes = grid_.axes;
    int const first = std::max(axes[0].margin - corner[0], 0);
    int const run = std::min(axes[0].tile, axes[0].places - corner[0]) - first;
    for (int k = 0; k < axes[2].tile; ++k) {
      for (int j = 0; j < axes[1].tile; ++j) {
        std::int64_t index = owned_index(grid_, corner, {first, j, k});
        if (index < 0) continue;
        if (piece.extra >= 0) {
          index =
              ((std::int64_t{piece.extra} * axes[2].tile + k) * axes[1].tile + j) * axes[0].tile +
              first;
        }
        std::copy_n(tile.at({first, j, k}), run * job_.parts,
                    (piece.extra >= 0 ? job_.extras : job_.out) + index * job_.parts);
      }
    }
  }

  HostJob<Real> const& job_;
  GridLayout const grid_;
  Real* scratch_;
  int padded_row_;  ///< The Reals in a row of a window, in whole vectors.
  InnerLoops<Real> loops_;
  Batch<Real> batch_;
};

}  // namespace

template <class Real>
void HostJob<Real>::operator()(TeamMember const& member) const {
  Worker<Real> worker(*this, static_cast<Real*>(member.team_shmem().get_shmem(shape.scratch)));
  if (shape.method == SpreadMethod::BlockGather) {
    worker.gather(member.league_rank());
    return;
  }
  Chunk const chunk = Chunk::number(member.league_rank(), shape.chunk, points.size);
  if (interpolates) {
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
