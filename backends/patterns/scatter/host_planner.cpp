#include <algorithm>
#include <bit>
#include <limits>

#include <unistd.h>

#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/core/planner/host_planner.hpp>

namespace berth::detail {
namespace {

/// One way to run a scatter, with the nanoseconds that it is expected to take.
struct HostOption {
  Method method = Method::output_driven;
  int threads = 1;
  std::int64_t bytes = 0;
  double time = std::numeric_limits<double>::infinity();
};

/// The prices are nanoseconds, fitted to `berth-bench scatter`. An item counts as one addition.
class HostScatterModel {
 public:
  HostScatterModel(LaunchRequest const& request, CacheSizes const& caches, int awake)
      : request_(request),
        caches_(caches),
        items_(scattering_items(request)),
        bytes_(request.scatter.size * request.scatter.value_bytes),
        wake_(1000 + 150.0 * awake) {}

  static int parts_for(int threads) {
    return static_cast<int>(std::min(std::bit_ceil(4U * static_cast<unsigned>(threads)), 256U));
  }

  /// Its time is infinite if it does not fit the memory cap.
  [[nodiscard]] HostOption option(Method method, int threads) const {
    if (threads == 1) return {method, 1, 0, items_ * addition(1)};
    HostOption option{method, threads};
    if (method == Method::atomic) {
      option.time = wake_ + items_ * atomic_addition(threads) / threads;
    } else if (method == Method::subproblem) {
      price_copies(option);
    } else {
      price_ownership(option);
    }
    return option;
  }

 private:
  /// Into one of so many copies.
  [[nodiscard]] double addition(int copies) const {
    if (bytes_ <= caches_.first) return 1;
    if (bytes_ <= caches_.second / 2) return 2;
    return bytes_ <= caches_.last / 4 / copies ? 4 : 15;
  }

  /// Threads queue for the cache lines of a small target.
  [[nodiscard]] double atomic_addition(int threads) const {
    return 35 + 10.0 * request_.scatter.members + 200 * threads / lines();
  }

  [[nodiscard]] double lines() const { return 1 + static_cast<double>(bytes_) / cache_line; }

  void price_copies(HostOption& option) const {
    if (copy_spacing(bytes_) > memory_cap(request_) / (option.threads - 1)) return;
    option.bytes = (option.threads - 1) * copy_spacing(bytes_);
    double const per_byte = 0.25 + 0.03 * option.threads;
    option.time = 2 * wake_ + 100.0 * option.threads + per_byte * static_cast<double>(bytes_) +
                  items_ * addition(option.threads) / option.threads;
  }

  void price_ownership(HostOption& option) const {
    constexpr std::int64_t fewest_entries = 8;
    std::int64_t const parts = parts_for(option.threads);
    std::int64_t const entry = round_up(request_.scatter.value_bytes, 16) + 16;  // At most.
    std::int64_t const least = parts * fewest_entries * entry;
    std::int64_t const room = memory_cap(request_) / option.threads / 128 * 128;
    if (room < least) return;
    option.bytes = option.threads * std::clamp(copy_spacing(caches_.second / 4), least, room);
    // Each thread waits its turn at each part, and a small target has few parts that get values.
    double const per_item = std::min(6 + 3 * addition(1), 35.0) / option.threads;
    option.time = wake_ + 75.0 * static_cast<double>(parts * option.threads) +
                  items_ * std::max(per_item, 8 / lines());
  }

  LaunchRequest const& request_;
  CacheSizes const& caches_;
  double items_;
  std::int64_t bytes_;
  double wake_;
};

/// The best of `methods` on exactly so many threads.
HostOption best_on(HostScatterModel const& model, std::span<Method const> methods, int threads) {
  HostOption best;
  for (Method const method : methods) {
    if (HostOption const each = model.option(method, threads); each.time < best.time) best = each;
  }
  return best;
}

/// With a ThreadCount, as many threads as the memory cap allows; else as many as pay.
HostOption best_of(HostScatterModel const& model, std::span<Method const> methods, int most,
                   bool count_asked) {
  HostOption best;
  for (int threads = most; threads >= 1;) {
    HostOption const each = best_on(model, methods, threads);
    bool const fits = each.time < HostOption{}.time;
    if (fits && count_asked) return each;
    if (each.time < best.time) best = each;
    threads = fits ? threads / 2 : threads - 1;
  }
  return best;
}

std::string_view reason_for(HostOption const& option, LaunchRequest const& request) {
  if (option.threads == 1) return "one thread adds straight into the target";
  if (option.method == Method::atomic) return "each value is added atomically";
  if (option.method == Method::subproblem) return "each thread has a copy, and all merge them";
  return order_matters(request) ? "Deterministic passes each part on in the order of the items"
                                : "each part of the target has one owner at a time";
}

}  // namespace

CacheSizes const& host_caches() {
  static CacheSizes const sizes = [] {
    CacheSizes found;
#if defined(_SC_LEVEL1_DCACHE_SIZE)
    auto const ask = [](int name, std::int64_t& bytes) {
      if (auto const told = sysconf(name); told > 0) bytes = told;
    };
    ask(_SC_LEVEL1_DCACHE_SIZE, found.first);
    ask(_SC_LEVEL2_CACHE_SIZE, found.second);
    ask(_SC_LEVEL3_CACHE_SIZE, found.last);
#endif
    return found;
  }();
  return sizes;
}

LaunchPlan plan_host_scatter(std::string_view space, int max_threads, LaunchRequest const& request,
                             CacheSizes const& caches) {
  LaunchPlan plan = plan_host_launch(space, max_threads, request);
  int const awake = plan.threads;
  HostScatterModel const model(request, caches, awake);

  Method const asked = method_asked(request);
  std::array methods{Method::output_driven, Method::subproblem, Method::atomic};
  if (is_ownership(asked) || (asked != Method::automatic && !order_matters(request))) {
    methods[0] = asked;
  }
  std::size_t const open = asked == Method::automatic && !order_matters(request) ? 3 : 1;
  HostOption const best =
      best_of(model, std::span(methods).first(open), awake, request.thread_count > 0);

  bool const owned = best.threads > 1 && is_ownership(best.method);
  plan.threads = best.threads;
  plan.temporary_bytes = best.bytes;
  plan.scatter = ScatterPlan{.method = best.method,
                             .reason = reason_for(best, request),
                             .copies = best.method == Method::subproblem ? best.threads - 1 : 0,
                             .parts = owned ? HostScatterModel::parts_for(best.threads) : 1,
                             .passes = 1,
                             .awake = awake};
  if (best.threads < awake) {
    report(plan, Setting::thread_count, {Status::clamped, "the memory cap allows no more"});
  }
  if (owned) {
    plan.chunk = 0;
    report(plan, Setting::dynamic, {Status::ignored, "owners take tiles that fill their logs"});
  }
  report_scatter(plan);
  return plan;
}

}  // namespace berth::detail
