#include <algorithm>

#include <berth/kernels/histogram/bands.hpp>
#include <berth/kernels/histogram/host.hpp>

namespace berth::detail::histogram {
namespace {

std::int64_t largest_node(Nodes const& nodes) {
  std::int64_t largest = 0;
  for (std::int64_t node = 0; node < nodes.count(); ++node) {
    largest = std::max(largest, nodes.size(node));
  }
  return largest;
}

/// Each must have some ten microseconds of work.
int threads_that_pay(Job const& job, Bands const& bands, LaunchPlan const& plan) {
  if (plan.request.thread_count > 0) return plan.threads;
  auto const nodes = std::max<std::int64_t>(job.nodes.count(), 1);
  double const time =
      bands.time(plan.request.items / nodes) * static_cast<double>(nodes * bands.count());
  return static_cast<int>(std::clamp(time / 10'000, 1.0, static_cast<double>(plan.threads)));
}

/// The copies that the threads can make good use of.
std::int64_t copies_that_pay(Job const& job, Bands const& bands, int threads) {
  std::int64_t const helpers =
      std::min<std::int64_t>(bands.worth_threads(largest_node(job.nodes)), threads) - 1;
  std::int64_t const units = job.nodes.count() * bands.count();
  return std::clamp<std::int64_t>(helpers * std::min<std::int64_t>(units, threads), 0,
                                  2 * (threads - std::int64_t{1}));
}

}  // namespace

LaunchPlan plan_on_host(Job const& job, std::string_view space, int max_threads,
                        LaunchRequest const& request) {
  LaunchPlan plan = plan_host_launch(space, max_threads, request);
  Bands const widest(job, 1);
  Method const asked = method_asked(request);
  ScatterPlan scatter{.method = is_ownership(asked) ? asked : Method::output_driven,
                      .reason = "each band of a node's bins has one owner",
                      .parts = widest.count(),
                      .passes = 1,
                      .awake = plan.threads};
  plan.threads = threads_that_pay(job, widest, plan);
  plan.chunk = 0;
  overrule(plan, Setting::schedule, {Status::ignored, "a free thread takes the next band"});

  if (request.deterministic) {
    scatter.reason = "Deterministic gives each band of a node's bins one owner";
  } else if (asked == Method::atomic) {
    scatter.method = asked;
    scatter.reason = "each value is added atomically";
    return as_plan_of_job(plan, request, scatter);
  } else if (!is_ownership(asked)) {
    std::int64_t const wanted = copies_that_pay(job, widest, plan.threads);
    scatter.copies = std::min(wanted, memory_cap(request) / widest.copy_bytes());
    plan.temporary_bytes = scatter.copies * widest.copy_bytes();
    if (scatter.copies > 0 || (asked == Method::subproblem && wanted == 0)) {
      scatter.method = Method::subproblem;
      scatter.reason = "threads share a large node, each with a copy of its band";
    } else if (wanted > 0) {
      scatter.reason = "the memory cap has no room for a copy";
    }
  }
  if (scatter.copies == 0 && plan.threads > 1) {
    // As many bands as keep the largest node from taking longer than its share.
    auto const wanted =
        divide_up(largest_node(job.nodes) * plan.threads, std::max<std::int64_t>(request.items, 1));
    scatter.parts = Bands(job, wanted).count();
  }
  if (request.thread_count == 0) {
    plan.threads = static_cast<int>(std::clamp<std::int64_t>(
        job.nodes.count() * scatter.parts + scatter.copies, 1, plan.threads));
  }
  return as_plan_of_job(plan, request, scatter);
}

}  // namespace berth::detail::histogram
