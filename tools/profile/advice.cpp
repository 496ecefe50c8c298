#include <algorithm>
#include <cmath>

#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/tools/profile/advice.hpp>
#include <berth/tools/profile/text.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {
namespace {

// Each rule returns its advice, or nothing.

/// Less is not worth anyone's attention, and may be chance.
constexpr Nanoseconds worth_advice = millisecond;

bool is_usual(std::int64_t calls, Row const& row) {
  return 2 * calls > row.calls;
}

std::int64_t threads_at_once(Row const& row) {
  return std::llround(ratio(row.use.running, row.use.forked_calls));
}

std::string on_hint(Row const& row, HintTally const& hint) {
  if (hint.status != Status::clamped && hint.status != Status::ignored) return {};
  return joined({printable(hint.property), " was ", to_string(hint.status), " in ",
                 std::to_string(hint.calls), " of ", counted(row.calls, "call"), ": ",
                 printable(hint.reason), "."});
}

std::string on_crowding(Row const& row, int processors) {
  if (threads_at_once(row) <= processors) return {};
  return joined({counted(threads_at_once(row), "thread"), " ran at once on ",
                 counted(processors, "processor"),
                 ", so they took turns. Lower OMP_NUM_THREADS, or give the process more cores."});
}

std::string on_small_work(Row const& row) {
  ThreadUse const& use = row.use;
  if (use.small_calls < 10 || !is_usual(use.small_calls, row)) return {};
  Balance const& balance = use.balance;
  if (2 * balance.longest > balance.time) return {};  // Its few large calls matter more.
  return joined({"the work is too small for ", counted(std::ssize(use.threads), "thread"),
                 ". A call has ", time_text(balance.work / use.forked_calls),
                 " of work in all, and spends ",
                 time_text((balance.time - balance.longest) / use.forked_calls),
                 " on starting and joining them. Try ",
                 balance.work < balance.time ? "ThreadCount{1}" : "a lower ThreadCount",
                 ", or put more work in each launch."});
}

std::string_view cure_for_imbalance(LaunchPlan const& plan) {
  // Owners take no schedule.
  if (is_ownership(plan.scatter.method)) {
    return plan.request.deterministic ? "doing without Deterministic."
                                      : "SpreadMethod::Subproblem.";
  }
  return plan.chunk > 0 ? "a smaller chunk, or split the largest items." : "Schedule{Dynamic{}}.";
}

std::string on_imbalance(Row const& row, LaunchPlan const& plan, int processors) {
  ThreadUse const& use = row.use;
  Nanoseconds const lost = use.balance.longest - use.balance.mean;
  if (2 * use.uneven_calls <= use.forked_calls || lost < worth_advice || 7 * lost < row.host) {
    return {};
  }
  auto const busiest = std::ranges::max_element(use.threads, {}, &ThreadTime::busiest);
  bool const same_thread = 4 * busiest->busiest >= 3 * use.forked_calls;
  // Threads that take turns on a core look uneven, but not always in the same way.
  bool const plain = same_thread && use.forked_calls >= 3 && use.balance.imbalance() >= 1.5;
  if (threads_at_once(row) > processors && !plain) return {};
  std::string const who = same_thread ? "Thread " + std::to_string(busiest - use.threads.begin())
                                      : "The busiest thread";
  return joined({"the load is uneven. ", who, " works ", with_decimals(use.balance.imbalance(), 1),
                 " times as long as the average one, which costs ", percent_text(lost, row.host),
                 " of the time. Try ", cure_for_imbalance(plan)});
}

std::string on_merge(Row const& row) {
  if (!is_usual(row.use.merging_calls, row) || row.use.merge < worth_advice ||
      3 * row.use.merge < row.host) {
    return {};
  }
  return joined(
      {"merging the threads' copies takes ", percent_text(row.use.merge, row.host),
       " of the time. Try a lower ThreadCount or a smaller result, or in a scatter another "
       "SpreadMethod."});
}

std::string on_few_items(Row const& row) {
  if (!row.plan || row.total() < worth_advice) return {};
  LaunchPlan const& plan = *row.plan;
  if (is_usual(row.use.starved_calls, row) && 2 * row.most_items <= plan.threads) {
    return joined({"with at most ", counted(row.most_items, "item"), " for ",
                   counted(plan.threads, "thread"),
                   ", half or more have nothing to do. Split the work into more items."});
  }
  if (!row.on_gpu() || plan.grid_size == 0 || 2 * plan.grid_size > plan.multiprocessors ||
      plan.request.items < row.most_items || row.times.percentile(50) < 200 * microsecond) {
    return {};
  }
  return joined({"with ", counted(plan.grid_size, "block"), " for ",
                 counted(plan.multiprocessors, "multiprocessor"),
                 ", half or more have nothing to do. Split the work into more items."});
}

std::string_view cure_for_spills(LaunchPlan const& plan) {
  constexpr int widest_for_all_registers = 256;
  int const bound = plan.kernel.max_block_size;
  if (plan.vendor == GpuVendor::amd && (bound == 0 || bound > widest_for_all_registers)) {
    return "launch bounds of 256 threads";
  }
  return plan.request.max_block_size > 0 ? "looser LaunchBounds" : "splitting the kernel";
}

/// A few bytes are usual: `printf` and the slow paths of `sin` and `cos` take some.
std::string on_local_memory(Row const& row, LaunchPlan const& plan) {
  constexpr int usual_bytes = 64;
  int const bytes = plan.kernel.local_memory;
  bool const users = !row.kernel.starts_with("berth::detail::");
  if (bytes <= usual_bytes || row.total() < worth_advice || !users) return {};
  return joined({"each thread has ", counted(bytes, "byte"), " of local memory, beside ",
                 counted(plan.kernel.registers, "register"),
                 ": spilled registers, or arrays with indices that are not constant. Try ",
                 cure_for_spills(plan), ", or unroll the loops over such arrays."});
}

}  // namespace

std::vector<Row const*> longest_first(Profile const& profile) {
  std::vector<Row const*> rows;
  for (Row const& row : profile.rows()) rows.push_back(&row);
  std::ranges::sort(rows, {}, [](Row const* row) { return std::pair(-row->total(), row->id); });
  return rows;
}

std::vector<Finding> advise(Profile const& profile) {
  std::vector<Finding> findings;
  bool crowded = false;  // Once is enough.
  for (Row const* const row : longest_first(profile)) {
    auto const add = [&](std::string_view kind, std::string const& text) {
      if (!text.empty()) findings.push_back({kind, row, joined({subject_text(*row), ": ", text})});
      return !text.empty();
    };
    crowded = crowded || add("oversubscription", on_crowding(*row, profile.processors));
    // Berth's own steps take no properties, so nobody could follow more advice.
    if (!row->plan || row->label.starts_with("berth::bvh::")) continue;
    add("imbalance", on_imbalance(*row, *row->plan, profile.processors));
    add("merge", on_merge(*row));
    add("small_work", on_small_work(*row));
    add("few_items", on_few_items(*row));
    add("local_memory", on_local_memory(*row, *row->plan));
    for (HintTally const& hint : row->hints) add("hint", on_hint(*row, hint));
  }
  return findings;
}

}  // namespace berth::detail::profile
