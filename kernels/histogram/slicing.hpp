// Distributes the work of histograms among a GPU's teams. A team takes one part of the matrix, for
// one slice of a node's rows.
#pragma once

#include <algorithm>
#include <cstdint>

#include <berth/kernels/histogram/job.hpp>

namespace berth::detail::histogram {

/// The nodes of one launch. They travel with its kernel's arguments, so nothing is copied first.
struct NodeBatch {
  static constexpr int most = 256;

  /// As many as fit, from `first` on.
  NodeBatch(Nodes const& nodes, std::int64_t first);

  /// The last node whose value in `starts` is at most `key`.
  template <class T>
  [[nodiscard]] BERTH_INLINE_FUNCTION int find(T const* starts, T key) const {
    int node = 0;
    BERTH_NO_UNROLL
    for (int step = most / 2; step > 0; step /= 2) {
      if (node + step < count && starts[node + step] <= key) node += step;
    }
    return node;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t rows() const { return slots[count] - slots[0]; }

  int count;
  std::int64_t slots[most + 1]{};  ///< Where each node begins, and then the end.
};

/// Some of a batch's nodes.
struct NodeSet {
  [[nodiscard]] BERTH_INLINE_FUNCTION bool has(int node) const {
    return (words[node / 32] >> (node % 32) & 1U) != 0;
  }

  void insert(int node) {
    words[node / 32] |= 1U << (node % 32);
    end = std::max(end, node + 1);
  }

  unsigned words[NodeBatch::most / 32]{};
  int end = 0;  ///< One past the last.
};

struct Task {
  int node;
  int part;
  std::int64_t first_slot;
  int rows;
  int slices;        ///< That its node's rows are cut into, for this part.
  bool fixed_point;  ///< Whether its node's sums are FixedPointSums.
};

class Slicing {
 public:
  /// Of no nodes.
  Slicing() = default;

  /// With `teams_at_once` 0, no node is cut.
  Slicing(Layout const& matrix, NodeBatch const& batch, int teams_at_once);

  /// Depends on the work alone, as Deterministic needs. The nodes that it cuts are summed in fixed
  /// point.
  [[nodiscard]] static Slicing fixed(Layout const& matrix, NodeBatch const& batch);

  [[nodiscard]] NodeSet const& fixed_point() const { return fixed_point_; }
  [[nodiscard]] int teams() const { return first_teams_[nodes_]; }
  [[nodiscard]] bool cuts_a_node() const { return teams() > nodes_ * (wide_parts_ + 1); }

  [[nodiscard]] BERTH_INLINE_FUNCTION Task task_of(NodeBatch const& batch, int team) const {
    int const node = batch.find(first_teams_, team);
    std::int64_t const rows = batch.slots[node + 1] - batch.slots[node];
    int const nth = team - first_teams_[node];
    int const wide = wide_parts_ * slices_of(rows, slice_rows_);
    // The teams of a slice follow each other, so that they find its gradients in the cache.
    bool const last = nth >= wide;
    int const slices = slices_of(rows, last ? last_slice_rows_ : slice_rows_);
    int const slice = last ? nth - wide : nth / wide_parts_;
    std::int64_t const first = rows * slice / slices;
    return {node,
            last ? wide_parts_ : nth % wide_parts_,
            batch.slots[node] + first,
            static_cast<int>(rows * (slice + 1) / slices - first),
            slices,
            fixed_point_.has(node)};
  }

 private:
  [[nodiscard]] BERTH_INLINE_FUNCTION int slices_of(std::int64_t rows, std::int64_t each) const {
    return rows <= each || rows <= most_uncut_ ? 1 : static_cast<int>((rows + each - 1) / each);
  }

  void cut(Layout const& matrix, NodeBatch const& batch, std::int64_t slice_rows);

  int nodes_ = 0;
  int wide_parts_ = 0;  ///< All but the last, which may be narrow and then has longer slices.
  std::int64_t slice_rows_ = 0;
  std::int64_t last_slice_rows_ = 0;
  std::int64_t most_uncut_ =
      0;  ///< A node with no more rows stays whole, however short slices are.
  NodeSet fixed_point_;
  int first_teams_[NodeBatch::most + 1]{};
};

/// The bins that a team holds in shared memory.
BERTH_INLINE_FUNCTION int cells_of(Layout const& matrix) {
  if (matrix.storage != Storage::bytes) return matrix.part_size;
  return (matrix.most_bins + 3) / 4 * 4 * matrix.part_size;
}

/// The method on a GPU whose teams have room for `team_cells` bins. Atomic stands for a scatter.
ScatterPlan choose_for_gpu(Job const& job, LaunchRequest const& request, int team_cells);

}  // namespace berth::detail::histogram
