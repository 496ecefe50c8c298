#include <algorithm>

#include <berth/kernels/histogram/bands.hpp>
#include <berth/kernels/histogram/host.hpp>

namespace berth::detail::histogram {
namespace {

/// Histograms cannot sort their rows, so SortedAtomic is Atomic.
SpreadMethod method_asked(LaunchRequest const& request) {
  SpreadMethod const asked(request.spread.method.value_or(SpreadMethod::Auto.value()));
  return asked == SpreadMethod::SortedAtomic ? SpreadMethod::Atomic : asked;
}

bool has_owners(SpreadMethod method) {
  return method == SpreadMethod::OutputDriven || method == SpreadMethod::BlockGather;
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
      std::min<std::int64_t>(bands.worth_threads(job.nodes.largest()), threads) - 1;
  std::int64_t const units = job.nodes.count() * bands.count();
  return std::clamp<std::int64_t>(helpers * std::min<std::int64_t>(units, threads), 0,
                                  2 * (threads - std::int64_t{1}));
}

/// For Deterministic::AnyOrder, where nodes have `later` slices after their first.
LaunchPlan plan_slices(Job const& job, LaunchPlan plan, ScatterPlan scatter, std::int64_t later) {
  LaunchRequest const request = plan.request;
  std::int64_t const cap = request.memory_cap.value_or(MemoryCap().value());
  // Narrower bands, where the slices are too few for the threads, or the cap is small.
  Bands const wide(job, extend::divide_up<std::int64_t>(plan.threads, later + 1));
  Bands const bands(job, wide.copy_bytes() <= cap ? wide.count() : job.arrays.matrix.features);
  constexpr std::int64_t copies_per_thread = 8;
  std::int64_t const wanted = std::min(later * bands.count(), copies_per_thread * plan.threads);
  scatter.method = SpreadMethod::Subproblem.value();
  scatter.reason = "Deterministic sums fixed slices of a large node's rows, and adds them in order";
  scatter.parts = bands.count();
  scatter.copies = std::clamp<std::int64_t>(cap / bands.copy_bytes(), 1, wanted);
  plan.temporary_bytes = scatter.copies * bands.copy_bytes();
  plan = as_plan_of_job(plan, request, scatter);
  if (plan.temporary_bytes > cap) {
    extend::report(plan, extend::Setting::memory_cap,
                   {Status::clamped, "the slices of Deterministic::AnyOrder need one copy"});
  }
  return plan;
}

}  // namespace

LaunchPlan plan_on_host(Job const& job, LaunchPlan plan) {
  LaunchRequest const request = plan.request;
  Bands const widest(job, 1);
  SpreadMethod const asked = method_asked(request);
  ScatterPlan scatter{.method = (has_owners(asked) ? asked : SpreadMethod::OutputDriven).value(),
                      .reason = "each band of a node's bins has one owner",
                      .parts = widest.count(),
                      .passes = 1,
                      .awake = plan.threads};
  plan.threads = threads_that_pay(job, widest, plan);
  plan.chunk = 0;
  extend::report(plan, extend::Setting::dynamic,
                 {Status::ignored, "a free thread takes the next band"});

  if (auto const later = FixedSlices(job, request).later(); later > 0 && job.size() > 0) {
    return plan_slices(job, plan, scatter, later);
  }
  if (request.deterministic) {
    scatter.reason = "Deterministic gives each band of a node's bins one owner";
  } else if (asked == SpreadMethod::Atomic) {
    scatter.method = asked.value();
    scatter.reason = "each value is added atomically";
    return as_plan_of_job(plan, request, scatter);
  } else if (!has_owners(asked)) {
    std::int64_t const wanted = copies_that_pay(job, widest, plan.threads);
    scatter.copies =
        std::min(wanted, request.memory_cap.value_or(MemoryCap().value()) / widest.copy_bytes());
    plan.temporary_bytes = scatter.copies * widest.copy_bytes();
    if (scatter.copies > 0 || (asked == SpreadMethod::Subproblem && wanted == 0)) {
      scatter.method = SpreadMethod::Subproblem.value();
      scatter.reason = "threads share a large node, each with a copy of its band";
    } else if (wanted > 0) {
      scatter.reason = "the memory cap has no room for a copy";
    }
  }
  if (scatter.copies == 0 && plan.threads > 1) {
    // As many bands as keep the largest node from taking longer than its share.
    auto const wanted = extend::divide_up(job.nodes.largest() * plan.threads,
                                          std::max<std::int64_t>(request.items, 1));
    scatter.parts = Bands(job, wanted).count();
  }
  if (request.thread_count == 0) {
    plan.threads = static_cast<int>(std::clamp<std::int64_t>(
        job.nodes.count() * scatter.parts + scatter.copies, 1, plan.threads));
  }
  return as_plan_of_job(plan, request, scatter);
}

}  // namespace berth::detail::histogram
