// From a job and a request to launches.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include <berth/kernels/histogram/host.hpp>
#include <berth/kernels/histogram/kernels.hpp>
#include <berth/kernels/histogram/matrix.hpp>
#include <berth/kernels/launch_hints.hpp>

namespace berth::detail::histogram {

/// Hands the user's hints to a launch of Berth's own.
struct SameHints {
  using category = SameHints;
  static constexpr std::string_view name = "the histograms' hints";

  LaunchRequest const* asked;
  Method method = Method::automatic;  ///< Of a scatter.
  int threads = 0;

  void apply(LaunchRequest& request) const {
    forward_launch_hints(*asked, request);
    if (threads > 0) request.thread_count = threads;
    if (request.teams) {
      request.favoured_block_size = max_team_size;
    } else {
      request.spread.method = method;
      request.memory_cap = asked->memory_cap;
    }
  }
};

/// All kernels of a space hang on these two functions, whatever the policy's properties.
template <class Space>
class Engine {
 public:
  static LaunchPlan plan(Space const& space, Job const& job, LaunchRequest const& request);
  static void run(Space const& space, Job const& job, LaunchPlan const& plan);

 private:
  /// Enough for reads that coalesce, and few enough for short rows.
  static constexpr int lane_bits = Space::is_gpu ? 3 : 0;

  static auto scatter_policy(Space const& space, NodeBatch const& batch,
                             LaunchRequest const& request, int threads) {
    return prefer(RangePolicy<Space>(space, 0, batch.rows() << lane_bits),
                  SameHints{&request, Method::atomic, threads});
  }

  static auto team_policy(Space const& space, Layout const& matrix, int teams,
                          LaunchRequest const& request) {
    TeamPolicy<Space> policy(space, teams, AUTO);
    policy.set_scratch_size(0, PerTeam(team_header_bytes + cells_of(matrix) * cell_bytes));
    return prefer(policy, SameHints{&request});
  }

  static LaunchPlan plan_teams(Space const& space, Job const& job, int teams,
                               LaunchRequest const& request) {
    return Backend<Space>::template plan<Purpose::run, TeamKernel>(
        {}, team_policy(space, job.arrays.matrix, teams, request));
  }

  static Slicing slice(Job const& job, NodeBatch const& batch, Method method,
                       LaunchPlan const& teams) {
    return {job.arrays.matrix, batch,
            method == Method::subproblem ? static_cast<int>(wave(teams)) : 0};
  }

  /// It describes the launch for the first batch of nodes.
  static LaunchPlan plan_on_gpu(Space const& space, Job const& job, LaunchRequest const& request) {
    ScatterPlan scatter = choose_for_gpu(job, request, cells_within(space.max_scratch()));
    NodeBatch const batch(job.nodes, 0);
    if (scatter.method == Method::atomic) {
      auto const policy = scatter_policy(space, batch, request, 0);
      using Rows = std::remove_const_t<decltype(policy)>;
      auto const size = std::int64_t{batch.count} * job.arrays.matrix.total_bins;
      LaunchPlan const plan = plan_scatter(
          space, scatter_kernel<GradientSum, RowScatter, Rows>(),
          request_of(policy, scatter_facts<GradientSum>(static_cast<std::size_t>(size))));
      scatter.parts = plan.scatter.parts;
      scatter.passes = plan.scatter.passes;
      return as_plan_of_job(plan, request, scatter);
    }
    int const teams =
        slice(job, batch, scatter.method, plan_teams(space, job, unlimited, request)).teams();
    scatter.copies = teams;
    return as_plan_of_job(plan_teams(space, job, teams, request), request, scatter);
  }

  static void run_batches(Space const& space, Job const& job, LaunchPlan const& plan,
                          IndexAlarm const& alarm) {
    for (std::int64_t first = 0; first < job.nodes.count(); first += NodeBatch::most) {
      NodeBatch const batch(job.nodes, first);
      Arrays arrays = job.arrays;
      arrays.sums += first * arrays.matrix.total_bins;
      std::span const sums(arrays.sums, static_cast<std::size_t>(batch.count) *
                                            static_cast<std::size_t>(arrays.matrix.total_bins));
      auto const clear = [&] { Memory<Space>::zero(space, sums.data(), sums.size_bytes()); };
      if (plan.scatter.method == Method::atomic) {
        clear();
        parallel_scatter(job.label, scatter_policy(space, batch, plan.request, plan.threads),
                         RowScatter{arrays, alarm, lane_bits, batch}, sums);
      } else if constexpr (Space::is_gpu) {
        Slicing const slicing = slice(job, batch, plan.scatter.method, plan);
        if (slicing.cuts_a_node()) clear();
        parallel_for(job.label, team_policy(space, arrays.matrix, slicing.teams(), plan.request),
                     TeamKernel{arrays, alarm, batch, slicing});
      }
    }
  }

  /// A Recording keeps the plan of the job, and not those of its launches.
  static Space unrecorded(Space const& space) {
    if constexpr (std::is_same_v<Space, Recording>) {
      return Recording(space.facts(), Backend<Space>::kernel_of(space));
    } else {
      return space;
    }
  }
};

template <class Space>
LaunchPlan Engine<Space>::plan(Space const& space, Job const& job, LaunchRequest const& request) {
  if constexpr (Space::is_gpu) {
    return plan_on_gpu(space, job, request);
  } else {
    return plan_on_host(job, Space::name(), space.concurrency(), request);
  }
}

template <class Space>
void Engine<Space>::run(Space const& space, Job const& job, LaunchPlan const& plan) {
  if (job.size() == 0) return;
  if constexpr (GpuExecutionSpace<Space>) {
    extend::check_reachable(space, "the sums", job.arrays.sums);
    if (plan.request.items > 0) {
      extend::check_reachable(space, "the gradients", job.arrays.gradients);
      if (job.nodes.rows != nullptr)
        extend::check_reachable(space, "the list of rows", job.nodes.rows);
    }
    run_batches(space, job, plan, Space::launcher().alarm(space.queue(), job.label, row_noun));
  } else if (Space::is_gpu || plan.scatter.method == Method::atomic) {
    IndexFault fault{};
    run_batches(unrecorded(space), job, plan, {&fault, 1});
    if (fault.subject != 0) job.refuse_row(fault.index);
  } else {
    run_on_host(job, plan);
  }
}

template <Action action, Policy P, class Space>
auto enter(std::string_view label, P const& policy, BinnedMatrix<Space> const& matrix,
           std::span<GradientPair const> gradients, std::span<GradientSum> sums) {
  static_assert(CanLaunchHere<Space>,
                "berth: for histograms on a GPU, compile this file with that GPU's compiler");
  Space const& space = policy.space();
  if constexpr (GpuExecutionSpace<Space>) {
    if (space.device() != matrix.space().device()) fail("the matrix is on another GPU");
  }
  Job const job(label, policy.domain(), matrix.layout(), gradients, sums);
  auto const planner = [&](LaunchRequest const& request) {
    return Engine<Space>::plan(space, job, request);
  };
  ScatterLaunch<Engine<Space>, P> const launch(label, policy,
                                               scatter_facts<GradientSum>(sums.size()), planner);
  if constexpr (action == Action::explain) {
    return launch.explain();
  } else {
    launch.run([&](LaunchPlan const& plan) { Engine<Space>::run(space, job, plan); });
  }
}

}  // namespace berth::detail::histogram
