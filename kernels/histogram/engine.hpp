// The operation of `gradient_histograms`: from a job and a request to launches.
#pragma once

#include <limits>
#include <span>
#include <string_view>

#include <berth/extend.hpp>
#include <berth/kernels/histogram/host.hpp>
#include <berth/kernels/histogram/kernels.hpp>
#include <berth/kernels/histogram/matrix.hpp>

namespace berth::detail::histogram {

/// The fewer teams, the fewer copies of the bins there are to add up.
struct LargeTeams {
  using category = LargeTeams;
  static constexpr std::string_view name = "LargeTeams";

  static void apply(LaunchRequest& request) { request.favoured_block_size = 1024; }
};

/// The settings of the scatter that adds each value atomically.
struct AtomicScatter {
  using category = AtomicScatter;
  static constexpr std::string_view name = "AtomicScatter";

  LaunchRequest const* asked;
  int threads = 0;

  void apply(LaunchRequest& request) const {
    extend::SameSettings(*asked).apply(request);
    SpreadMethod::Atomic.apply(request);
    request.memory_cap = asked->memory_cap;
    if (threads > 0) request.thread_count = threads;
  }
};

/// All kernels of a space hang on `plan` and `run`, whatever the policy's properties.
template <class Space>
class Histograms {
 public:
  static constexpr extend::OperationTraits traits{.composite = true, .scatters = true};

  Histograms(Space const& space, Job const& job) : space_(space), job_(job) {}

  void describe(LaunchRequest& work) const {
    extend::describe_target<GradientSum>(static_cast<std::size_t>(job_.size()), work);
  }

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const;
  void run(LaunchPlan const& plan) const;

 private:
  /// Enough for reads that coalesce, and few enough for short rows.
  static constexpr int lane_bits = Space::is_gpu ? 3 : 0;

  [[nodiscard]] auto scatter_policy(NodeBatch const& batch, LaunchRequest const& request,
                                    int threads) const {
    return prefer(RangePolicy<Space>(space_, 0, batch.rows() << lane_bits),
                  AtomicScatter{&request, threads});
  }

  [[nodiscard]] auto team_policy(int teams) const {
    TeamPolicy<Space> policy(space_, teams, AUTO);
    policy.set_scratch_size(0, PerTeam(team_header_bytes + cells_of(matrix()) * cell_bytes));
    return prefer(policy, LargeTeams{});
  }

  [[nodiscard]] Layout const& matrix() const { return job_.arrays.matrix; }

  [[nodiscard]] std::span<GradientSum> sums_of(NodeBatch const& batch, std::int64_t first) const {
    return {job_.arrays.sums + first * matrix().total_bins,
            static_cast<std::size_t>(batch.count) * static_cast<std::size_t>(matrix().total_bins)};
  }

  [[nodiscard]] Slicing slice(NodeBatch const& batch, SpreadMethod method,
                              LaunchPlan const& teams) const {
    if (method != SpreadMethod::Subproblem) return {matrix(), batch, 0};
    if (teams.request.deterministic) return Slicing::fixed(matrix(), batch);
    return {matrix(), batch, teams.resident_blocks * teams.multiprocessors};
  }

  /// It describes the launch for the first batch of nodes.
  [[nodiscard]] LaunchPlan plan_on_gpu(LaunchRequest const& request) const {
    ScatterPlan scatter = choose_for_gpu(job_, request, cells_within(space_.max_scratch()));
    NodeBatch const batch(job_.nodes, 0);
    if (scatter.method == SpreadMethod::Atomic) {
      LaunchPlan const plan =
          extend::plan_part(request, scatter_policy(batch, request, 0),
                            RowScatter{job_.arrays, {}, lane_bits, batch}, sums_of(batch, 0));
      scatter.parts = plan.scatter.parts;
      scatter.passes = plan.scatter.passes;
      return as_plan_of_job(plan, request, scatter);
    }
    TeamKernel const kernel{job_.arrays, {}, batch, {}};
    LaunchPlan const largest =
        extend::plan_part(request, team_policy(std::numeric_limits<int>::max()), kernel);
    int const teams = slice(batch, SpreadMethod(scatter.method), largest).teams();
    scatter.copies = teams;
    if (request.deterministic && scatter.method == SpreadMethod::Subproblem) scatter.passes = 2;
    return as_plan_of_job(extend::plan_part(request, team_policy(teams), kernel), request, scatter);
  }

  void run_teams(LaunchPlan const& plan, TeamKernel const& kernel) const {
    extend::SameSettings const settings(plan.request);
    auto const teams = prefer(team_policy(kernel.slicing.teams()), settings);
    NodeSet const& fixed_point = kernel.slicing.fixed_point();
    if (fixed_point.end > 0) {
      parallel_for(job_.label, teams, ScaleKernel{kernel.arrays, kernel.batch, kernel.slicing});
    }
    parallel_for(job_.label, teams, kernel);
    if (fixed_point.end > 0) {
      RangePolicy<Space> const bins(space_, 0, std::int64_t{fixed_point.end} * matrix().total_bins);
      parallel_for(job_.label, prefer(bins, settings),
                   RoundKernel{kernel.arrays.sums, matrix().total_bins, fixed_point});
    }
  }

  void run_batches(LaunchPlan const& plan, extend::IndexAlarm const& alarm) const {
    for (std::int64_t first = 0; first < job_.nodes.count(); first += NodeBatch::most) {
      NodeBatch const batch(job_.nodes, first);
      std::span const sums = sums_of(batch, first);
      Arrays arrays = job_.arrays;
      arrays.sums = sums.data();
      if (plan.scatter.method == SpreadMethod::Atomic) {
        extend::fill_zero(space_, sums);
        parallel_scatter(job_.label, scatter_policy(batch, plan.request, plan.threads),
                         RowScatter{arrays, alarm, lane_bits, batch}, sums);
      } else if constexpr (Space::is_gpu) {
        Slicing const slicing = slice(batch, SpreadMethod(plan.scatter.method), plan);
        if (slicing.cuts_a_node()) extend::fill_zero(space_, sums);
        run_teams(plan, TeamKernel{arrays, alarm, batch, slicing});
      }
    }
  }

  Space const& space_;
  Job job_;
};

template <class Space>
LaunchPlan Histograms<Space>::plan(LaunchRequest const& request) const {
  if constexpr (Space::is_gpu) {
    return plan_on_gpu(request);
  } else {
    return plan_on_host(job_, extend::plan_threads(space_, request));
  }
}

template <class Space>
void Histograms<Space>::run(LaunchPlan const& plan) const {
  if (job_.size() == 0) return;
  extend::check_reachable(space_, "the sums", job_.arrays.sums);
  if (plan.request.items > 0) {
    extend::check_reachable(space_, "the gradients", job_.arrays.gradients);
    if (job_.nodes.rows != nullptr) {
      extend::check_reachable(space_, "the list of rows", job_.nodes.rows);
    }
  }
  if (Space::is_gpu || plan.scatter.method == SpreadMethod::Atomic) {
    extend::with_index_alarm(space_, job_.label, row_noun,
                             [&](extend::IndexAlarm const& alarm) { run_batches(plan, alarm); });
  } else {
    run_on_host(job_, plan);
  }
}

/// Throws Error if the arguments do not fit each other.
template <Policy P, class Space>
Histograms<Space> operation(std::string_view label, P const& policy,
                            BinnedMatrix<Space> const& matrix,
                            std::span<GradientPair const> gradients, std::span<GradientSum> sums) {
  static_assert(extend::CanLaunchHere<Space>,
                "berth: for histograms on a GPU, compile this file with that GPU's compiler");
  if constexpr (GpuExecutionSpace<Space>) {
    if (policy.space().device() != matrix.space().device()) {
      extend::fail("the matrix is on another GPU");
    }
  }
  return {policy.space(), Job(label, policy.domain(), matrix.layout(), gradients, sums)};
}

}  // namespace berth::detail::histogram
