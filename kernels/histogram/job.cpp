#include <algorithm>
#include <limits>

#include <berth/kernels/histogram/job.hpp>

namespace berth::detail::histogram {

std::int64_t Nodes::largest() const {
  std::int64_t most = 0;
  for (std::int64_t node = 0; node < count(); ++node) most = std::max(most, size(node));
  return most;
}

void Nodes::check() const {
  if (start(0) < 0 || start(count()) > slots) {
    extend::fail("the node offsets run from ", start(0), " to ", start(count()),
                 ", but the list has ", slots, " rows");
  }
  for (std::int64_t node = 0; node < count(); ++node) {
    if (start(node + 1) < start(node)) {
      extend::fail("the node offsets must not fall, but node ", node, " ends before it begins");
    }
    extend::checked("the number of a node's rows", size(node), 0);
  }
  extend::checked("the number of nodes", count(), 0);
}

Job::Job(std::string_view name, Nodes const& domain, Layout const& matrix,
         std::span<GradientPair const> gradients, std::span<GradientSum> sums)
    : label(name), nodes(domain), arrays{matrix, domain.rows, gradients.data(), sums.data()} {
  try {
    nodes.check();
    if (nodes.rows == nullptr && nodes.slots > matrix.rows) {
      extend::fail("the policy has ", nodes.slots, " rows, but the matrix only ", matrix.rows);
    }
    if (std::ssize(gradients) != matrix.rows) {
      extend::fail("the matrix has ", matrix.rows, " rows, but there are ", gradients.size(),
                   " gradients");
    }
    if (std::ssize(sums) != size()) {
      extend::fail("the sums must be ", nodes.count(), " x ", matrix.total_bins,
                   ", for the nodes and their bins, but are ", sums.size());
    }
  } catch (Error const& error) {
    extend::fail_in_launch(label, error);
  }
}

void Job::refuse_row(std::int64_t row) const {
  try {
    extend::fail_out_of_range(row_noun, row, arrays.matrix.rows);
  } catch (Error const& error) {
    extend::fail_in_launch(label, error);
  }
}

LaunchPlan as_plan_of_job(LaunchPlan plan, LaunchRequest const& asked, ScatterPlan const& scatter) {
  plan.request = asked;
  plan.scatter = scatter;
  extend::report(plan, extend::Setting::deterministic,
                 {Status::honoured, "no order shows in the sums"});
  extend::report(plan, extend::Setting::max_block_size,
                 {Status::ignored, "the histograms' kernels take no launch bounds"});
  extend::report_scatter(plan);
  return plan;
}

}  // namespace berth::detail::histogram
