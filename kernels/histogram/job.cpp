#include <limits>

#include <berth/kernels/histogram/job.hpp>

namespace berth::detail::histogram {

void Nodes::check() const {
  if (start(0) < 0 || start(count()) > slots) {
    fail("the node offsets run from ", start(0), " to ", start(count()), ", but the list has ",
         slots, " rows");
  }
  for (std::int64_t node = 0; node < count(); ++node) {
    if (start(node + 1) < start(node)) {
      fail("the node offsets must not fall, but node ", node, " ends before it begins");
    }
    checked("the number of a node's rows", size(node), 0);
  }
  checked("the number of nodes", count(), 0);
}

Job::Job(std::string_view name, Nodes const& domain, Layout const& matrix,
         std::span<GradientPair const> gradients, std::span<GradientSum> sums)
    : label(name), nodes(domain), arrays{matrix, domain.rows, gradients.data(), sums.data()} {
  try {
    nodes.check();
    if (nodes.rows == nullptr && nodes.slots > matrix.rows) {
      fail("the policy has ", nodes.slots, " rows, but the matrix only ", matrix.rows);
    }
    if (std::ssize(gradients) != matrix.rows) {
      fail("the matrix has ", matrix.rows, " rows, but there are ", gradients.size(), " gradients");
    }
    if (std::ssize(sums) != size()) {
      fail("the sums must be ", nodes.count(), " x ", matrix.total_bins,
           ", for the nodes and their bins, but are ", sums.size());
    }
  } catch (Error const& error) {
    fail_in_launch(label, error);
  }
}

void Job::refuse_row(std::int64_t row) const {
  try {
    fail_out_of_range(row_noun, row, arrays.matrix.rows);
  } catch (Error const& error) {
    fail_in_launch(label, error);
  }
}

LaunchPlan as_plan_of_job(LaunchPlan plan, LaunchRequest const& asked, ScatterPlan const& scatter) {
  Outcomes kept;
  for (Outcome const& outcome : plan.outcomes) {
    if (outcome.setting != Setting::spread_method && outcome.setting != Setting::memory_cap) {
      kept.push_back(outcome);
    }
  }
  if (asked.max_block_size > 0) {
    kept.push_back({.property = "LaunchBounds",
                    .status = Status::ignored,
                    .setting = Setting::launch_bounds,
                    .reason = "the histograms' kernels take no launch bounds"});
  }
  plan.outcomes = kept;
  overrule(plan, Setting::determinism, {Status::honoured, "no order shows in the sums"});
  plan.request = asked;
  plan.scatter = scatter;
  report_scatter(plan);
  return plan;
}

}  // namespace berth::detail::histogram
