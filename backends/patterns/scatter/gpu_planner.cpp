#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/backends/patterns/scatter/route.hpp>
#include <berth/core/planner/grid.hpp>

namespace berth::detail {
namespace {

/// What a block holds in shared memory.
struct Copy {
  std::int64_t values;
  int replica_bytes;
  int replicas;
};

class GpuScatterPlanner {
 public:
  GpuScatterPlanner(DeviceFacts const& device, LaunchRequest const& request, Planner plan_loop)
      : device_(device), request_(request), plan_loop_(plan_loop), plain_(plan_loop(as_loop())) {}

  [[nodiscard]] LaunchPlan choose() const {
    if (order_matters(request_)) return exact();
    Method const asked = method_asked(request_);
    if (asked == Method::atomic) return atomic("each value is added atomically");
    if (size() == 0) return atomic("the target is empty");
    std::int64_t const room = room_for(value_bytes());
    std::int64_t const parts = room > 0 ? divide_up(size(), room) : unlimited;
    if (is_ownership(asked)) {
      if (parts > device_.multiprocessors) {
        return atomic("the target does not fit in all multiprocessors' shared memory");
      }
      return in_shared(asked, parts, copy_of(parts), "each block takes the values of its part");
    }
    if (parts > 1) return atomic("the target does not fit in shared memory");
    if (asked == Method::subproblem) {
      return in_shared(asked, 1, copy_of(1), "each block has a copy in shared memory");
    }
    return automatic();
  }

 private:
  [[nodiscard]] std::int64_t size() const { return request_.scatter.size; }
  [[nodiscard]] int value_bytes() const { return request_.scatter.value_bytes; }

  [[nodiscard]] double additions() const {
    return static_cast<double>(request_.items) * expected_additions(request_);
  }

  /// Without what only scatters have, so that the launcher's cached plans serve any target.
  [[nodiscard]] LaunchRequest as_loop() const {
    LaunchRequest loop = request_;
    loop.scatter = {};
    loop.spread = {};
    loop.memory_cap.reset();
    loop.additions_per_item = 0;
    return loop;
  }

  /// A copy lies at the end of shared memory. These bytes align it, and keep it clear of what a
  /// team's collectives use.
  [[nodiscard]] int margin() const { return request_.teams ? exchange_bytes + 32 : 0; }

  /// The values of so many bytes that a block has room for.
  [[nodiscard]] std::int64_t room_for(int bytes) const {
    auto const scratch = scratch_bytes(request_, std::max(request_.team_size, 1));
    return (shared_room(device_, plain_.kernel) - scratch - margin()) / bytes;
  }

  /// Lanes that add to one element wait for each other, unless each has its own replica.
  [[nodiscard]] int replicas(std::int64_t values, int bytes) const {
    constexpr std::int64_t worth_bytes = std::int64_t{64} << 10;
    auto const per_block =
        static_cast<std::int64_t>(std::min(additions() / device_.multiprocessors, 1e9));
    auto const most = std::min({room_for(bytes), worth_bytes / bytes, per_block});
    auto const fit = std::clamp<std::int64_t>(most / values, 1, 32);
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(fit)));
  }

  /// Values that lie an even number of words apart leave banks of shared memory unused. So where
  /// there is room, they are padded to an odd multiple of their alignment.
  [[nodiscard]] Copy copy_of(std::int64_t parts) const {
    int const alignment = request_.scatter.alignment;
    std::int64_t const values = divide_up(size(), parts);
    int const padded = value_bytes() | alignment;
    bool const pads = value_bytes() % 16 == 0 && values <= room_for(padded);
    int const bytes = pads ? padded : value_bytes();
    return {values, bytes, replicas(values, bytes)};
  }

  [[nodiscard]] bool copies_pay() const {
    constexpr double additions_per_element = 8;
    return additions() >= additions_per_element * static_cast<double>(size());
  }

  [[nodiscard]] LaunchPlan atomic(std::string_view reason) const {
    LaunchPlan plan = plain_;
    plan.scatter = ScatterPlan{.method = Method::atomic, .reason = reason, .parts = 1, .passes = 1};
    return plan;
  }

  [[nodiscard]] LaunchPlan exact() const {
    constexpr std::int64_t most_rounds = 256;
    if (size() == 0) return atomic("the target is empty");
    std::int64_t const each = exact_sum_bytes * request_.scatter.members;
    // The kernel counts a window's sums in 32 bits, which saves it registers.
    std::int64_t window = std::min(memory_cap(request_), exact_sum_bytes << 31) / each;
    if (request_.memory_cap) window = std::max(window, divide_up(size(), most_rounds));
    std::int64_t const rounds = divide_up(size(), window);
    window = divide_up(size(), rounds);
    LaunchPlan plan = exact_passes(window * request_.scatter.members);
    plan.scatter.parts = rounds;
    plan.scatter.passes = 2 * rounds;
    plan.temporary_bytes = window * each;
    return plan;
  }

  /// For so many sums. Those that do not fit in shared memory are added atomically.
  [[nodiscard]] LaunchPlan exact_passes(std::int64_t sums) const {
    constexpr int most_sums_per_held = 4;
    Method const asked = method_asked(request_);
    std::int64_t const held = std::min(sums, room_for(held_sum_bytes));
    bool const named = asked == Method::subproblem;
    // Each block clears and merges all that it holds. Many sums pay for that only if a block adds
    // to each more than once.
    constexpr std::int64_t few_sums = 2048;
    bool const pays = copies_pay() &&
                      (sums <= few_sums ||
                       additions() >= 1.5 * device_.multiprocessors * static_cast<double>(size()));
    if (asked != Method::atomic && held * most_sums_per_held >= sums && (named || pays)) {
      for (int const each : {replicas(held, held_sum_bytes), 1}) {
        LaunchPlan plan =
            in_shared(Method::subproblem, 1, {held * held_sum_words, sizeof(unsigned), each},
                      "Deterministic sums whole numbers, first in shared memory");
        plan.scatter.held_sums = static_cast<int>(held);
        if (named || !costs_a_hint(plan)) return plan;
      }
    }
    return atomic("Deterministic sums whole numbers, in which no order shows");
  }

  [[nodiscard]] LaunchPlan in_shared(Method method, std::int64_t parts, Copy const& copy,
                                     std::string_view reason) const {
    LaunchRequest loop = as_loop();
    loop.dynamic_shared +=
        margin() + static_cast<int>(copy.values) * copy.replicas * copy.replica_bytes;
    if (!loop.teams) loop.favoured_block_size = 1024;  // The fewer copies, the less to merge.
    if (parts > 1 && loop.schedule == ScheduleKind::dynamic) loop.schedule = ScheduleKind::fixed;
    LaunchPlan plan = plan_loop_(loop);
    if (loop.schedule != request_.schedule) {
      report(plan, Setting::dynamic, {Status::ignored, "each part needs all items"});
    }
    // Teams with scratch of level 1 take tickets without being asked, for several teams at a time.
    if (parts > 1 && plan.chunk > 0) {
      int const chunk = std::exchange(plan.chunk, 0);
      plan.items_per_thread = loop.items_per_thread > 0 ? chunk : 1;
    }
    plan.capped_grid = true;
    plan.grid_size =
        parts * std::min(plan.grid_size, std::max<std::int64_t>(wave(plan) / parts, 1));
    plan.scatter = ScatterPlan{.method = method,
                               .reason = reason,
                               .copies = plan.grid_size,
                               .parts = parts,
                               .passes = parts,
                               .replicas = copy.replicas,
                               .replica_bytes = copy.replica_bytes};
    return plan;
  }

  /// Whether a copy would leave a hint, such as an occupancy, worse off than atomics do.
  [[nodiscard]] bool costs_a_hint(LaunchPlan const& plan) const {
    return !std::ranges::equal(plan.outcomes, plain_.outcomes, std::ranges::less_equal{},
                               &Outcome::status, &Outcome::status);
  }

  [[nodiscard]] LaunchPlan automatic() const {
    if (!copies_pay()) return atomic("too few additions fall on an element to pay for copies");
    for (Copy const& each : {copy_of(1), Copy{size(), value_bytes(), 1}}) {
      LaunchPlan const plan =
          in_shared(Method::subproblem, 1, each, "the target fits in shared memory");
      if (!costs_a_hint(plan)) return plan;
    }
    return atomic("a copy in shared memory would keep a hint from being met");
  }

  DeviceFacts const& device_;
  LaunchRequest const& request_;
  Planner plan_loop_;
  LaunchPlan plain_;
};

}  // namespace

LaunchPlan plan_gpu_scatter(DeviceFacts const& device, LaunchRequest const& request,
                            Planner plan_loop) {
  LaunchPlan plan = GpuScatterPlanner(device, request, plan_loop).choose();
  plan.request = request;
  plan.scatter.additions = expected_additions(request);
  report_scatter(plan);
  return plan;
}

}  // namespace berth::detail
