#include <algorithm>
#include <limits>

#include <berth/kernels/histogram/slicing.hpp>

namespace berth::detail::histogram {
namespace {

/// Deterministic reads a node that it cuts twice, in three more launches. So it leaves a node of
/// so many rows whole.
constexpr std::int64_t few_rows = 5000;

/// A slice must pay for clearing its bins, and for adding them to the sums.
std::int64_t fewest_slice_rows(Layout const& matrix) {
  return std::clamp<std::int64_t>(
      2 * matrix.rows * matrix.total_bins / std::max<std::int64_t>(matrix.entries, 1), 512,
      1 << 20);
}

bool deterministic_cuts_a_node(Job const& job) {
  if (job.nodes.largest() <= few_rows) return false;
  for (std::int64_t first = 0; first < job.nodes.count(); first += NodeBatch::most) {
    if (Slicing::fixed(job.arrays.matrix, NodeBatch(job.nodes, first)).cuts_a_node()) return true;
  }
  return false;
}

}  // namespace

NodeBatch::NodeBatch(Nodes const& nodes, std::int64_t first)
    : count(static_cast<int>(std::min<std::int64_t>(nodes.count() - first, most))) {
  for (int node = 0; node <= count; ++node) slots[node] = nodes.start(first + node);
}

Slicing::Slicing(Layout const& matrix, NodeBatch const& batch, int teams_at_once)
    : nodes_(batch.count), wide_parts_(matrix.parts - 1) {
  if (teams_at_once == 0) {
    cut(matrix, batch, std::numeric_limits<int>::max());
    return;
  }
  // Few nodes are cut into exactly one wave of teams. Many get smaller slices, to balance the load.
  bool const few = 4 * std::int64_t{nodes_} * matrix.parts <= teams_at_once;
  std::int64_t const rows = batch.rows() * std::max(wide_parts_, 1) / teams_at_once;
  cut(matrix, batch, std::max(few ? rows : rows / 3, fewest_slice_rows(matrix)));
  while (few && teams() > teams_at_once) cut(matrix, batch, slice_rows_ + slice_rows_ / 64);
}

Slicing Slicing::fixed(Layout const& matrix, NodeBatch const& batch) {
  // About the multiprocessors of a large GPU. With the device's own number, the bits would vary.
  constexpr int teams_at_once = 128;
  std::int64_t const share = batch.rows() * matrix.parts / teams_at_once;
  std::int64_t const fewest_rows = fewest_slice_rows(matrix);
  Slicing slicing(matrix, batch, 0);
  // Two passes over two slices are no faster than one over the whole node, so it must give three.
  slicing.most_uncut_ = std::max({3 * share, 5 * fewest_rows, few_rows});
  int large_nodes = 0;
  for (int node = 0; node < batch.count; ++node) {
    if (batch.slots[node + 1] - batch.slots[node] > slicing.most_uncut_) ++large_nodes;
  }
  if (large_nodes == 0) return slicing;
  // The large nodes are cut into one wave of teams.
  int const most_teams = teams_at_once + (batch.count - large_nodes) * matrix.parts;
  std::int64_t rows = std::max(share / 2, fewest_rows);
  do {
    slicing.cut(matrix, batch, rows);
    rows += rows / 64;
  } while (slicing.teams() > most_teams);
  for (int node = 0; node < batch.count; ++node) {
    if (slicing.first_teams_[node + 1] - slicing.first_teams_[node] > matrix.parts) {
      slicing.fixed_point_.insert(node);
    }
  }
  return slicing;
}

void Slicing::cut(Layout const& matrix, NodeBatch const& batch, std::int64_t slice_rows) {
  // A narrow part gets longer slices, but at most three times: each row also has a fixed cost.
  int const narrowing = std::min(matrix.part_size / std::max(matrix.last_size, 1), 3);
  slice_rows_ = slice_rows;
  last_slice_rows_ = wide_parts_ > 0 ? slice_rows * narrowing : slice_rows;
  for (int node = 0; node < nodes_; ++node) {
    std::int64_t const rows = batch.slots[node + 1] - batch.slots[node];
    first_teams_[node + 1] = extend::checked(
        "the number of a histogram's teams",
        first_teams_[node] + std::int64_t{wide_parts_} * slices_of(rows, slice_rows_) +
            slices_of(rows, last_slice_rows_),
        0);
  }
}

ScatterPlan choose_for_gpu(Job const& job, LaunchRequest const& request, int team_cells) {
  Layout const& matrix = job.arrays.matrix;
  auto const& asked = request.spread.method;
  auto const plan = [&](SpreadMethod method, std::string_view reason) {
    return ScatterPlan{
        .method = method.value(), .reason = reason, .parts = matrix.parts, .passes = 1};
  };
  if (matrix.storage == Storage::long_entries || cells_of(matrix) > team_cells) {
    return plan(SpreadMethod::Atomic, "the rows are too sparse to cut their bins to shared memory");
  }
  if (request.deterministic && deterministic_cuts_a_node(job)) {
    return plan(SpreadMethod::Subproblem,
                "Deterministic has blocks share a large node, and add up in fixed point");
  }
  bool const gathers = asked == SpreadMethod::BlockGather;
  if (request.deterministic || gathers || asked == SpreadMethod::OutputDriven) {
    return plan(gathers ? SpreadMethod::BlockGather : SpreadMethod::OutputDriven,
                request.deterministic ? "Deterministic gives each part of a node's bins one block"
                                      : "each part of a node's bins has one block");
  }
  if (asked == SpreadMethod::Atomic || asked == SpreadMethod::SortedAtomic) {
    return plan(SpreadMethod::Atomic, "each value is added atomically");
  }
  double const values = job.row_length() * static_cast<double>(request.items);
  if (asked != SpreadMethod::Subproblem && 4 * values < static_cast<double>(job.size())) {
    return plan(SpreadMethod::Atomic, "too few values fall into a bin to pay for copies");
  }
  return plan(SpreadMethod::Subproblem, "blocks share a node, each with a copy in shared memory");
}

}  // namespace berth::detail::histogram
