#include <algorithm>
#include <bit>
#include <limits>

#include <unistd.h>

#include <berth/backends/patterns/scatter/paged_copies.hpp>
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
  int pages = 0;
};

/// What is taken for the items that are yet to run. An item costs at least as much as an addition.
ScatterSample expectation(LaunchRequest const& request, ScatterSample sample) {
  double const expected = expected_additions(request);
  bool const counted = sample.items > 0 && request.additions_per_item == 0;
  sample.additions = counted ? std::max(sample.additions, expected) : expected;
  return sample;
}

/// The prices are nanoseconds, fitted to `berth-bench scatter`. An addition has one price if it is
/// far from all recent ones, and another if it finds its place in the first cache.
class HostScatterModel {
 public:
  HostScatterModel(LaunchRequest const& request, CacheSizes const& caches, int awake,
                   ScatterSample const& work)
      : request_(request),
        caches_(caches),
        additions_(static_cast<double>(request.items - work.items) * work.additions),
        far_share_(work.far_share),
        owners_allowed_(work.owners_allowed),
        bytes_(request.scatter.size * request.scatter.value_bytes),
        wake_(1000 + 150.0 * awake) {}

  static int parts_for(int threads) {
    return static_cast<int>(std::min(std::bit_ceil(4U * static_cast<unsigned>(threads)), 256U));
  }

  /// Its time is infinite if it does not fit the memory cap.
  [[nodiscard]] HostOption option(Method method, int threads) const {
    if (threads == 1) return {method, 1, 0, all(near_addition, far_addition(1))};
    if (method == Method::atomic) return atomics(threads);
    if (method != Method::subproblem) return owners(method, threads);
    return std::min(whole_copies(threads), paged_copies(threads),
                    [](HostOption const& a, HostOption const& b) { return a.time < b.time; });
  }

 private:
  static constexpr double near_addition = 1;

  /// The time of all additions on one thread, at these prices.
  [[nodiscard]] double all(double near_price, double far_price) const {
    return additions_ * (near_price + far_share_ * (far_price - near_price));
  }

  /// Into one of so many copies.
  [[nodiscard]] double far_addition(int copies) const {
    if (bytes_ <= caches_.first) return 1;
    if (bytes_ <= caches_.second / 2) return 2;
    return bytes_ <= caches_.last / 4 / copies ? 4 : 15;
  }

  [[nodiscard]] double lines() const { return 1 + static_cast<double>(bytes_) / cache_line; }

  /// Threads queue for the cache lines of a small target.
  [[nodiscard]] HostOption atomics(int threads) const {
    double const near_price = 10.0 * request_.scatter.members + 200 * threads / lines();
    return {Method::atomic, threads, 0, wake_ + all(near_price, 35 + near_price) / threads};
  }

  [[nodiscard]] HostOption whole_copies(int threads) const {
    if (copy_spacing(bytes_) > memory_cap(request_) / (threads - 1)) return {};
    double const per_byte = 0.25 + 0.03 * threads;
    return {Method::subproblem, threads, (threads - 1) * copy_spacing(bytes_),
            2 * wake_ + 100.0 * threads + per_byte * static_cast<double>(bytes_) +
                all(near_addition, far_addition(threads)) / threads};
  }

  [[nodiscard]] HostOption paged_copies(int threads) const {
    constexpr int fewest_pages = 64;
    constexpr double near_price = 2;
    PagedLayout const empty(request_.scatter, 0);
    // The pages stay in the second cache, beside the items' own data.
    auto pages = static_cast<int>(caches_.second / 2 / empty.page_bytes);
    auto const bytes = [&] { return PagedLayout(request_.scatter, pages).total(threads); };
    while (pages >= fewest_pages && bytes() > memory_cap(request_)) pages /= 2;
    if (pages < fewest_pages || pages >= empty.pages) return {};
    double const per_page = 100 + 10 * far_addition(1);
    // The table of pages is cleared, and the pages that are held at the end are added.
    double const fixed = 0.5 * static_cast<double>(empty.pages) +
                         per_page * std::min<double>(pages, additions_ * far_share_ / threads);
    return {Method::subproblem, threads, bytes(),
            wake_ + fixed + all(near_price, per_page) / threads, pages};
  }

  [[nodiscard]] HostOption owners(Method method, int threads) const {
    constexpr std::int64_t fewest_entries = 8;
    constexpr double near_price = 4;
    std::int64_t const parts = parts_for(threads);
    std::int64_t const entry = round_up(request_.scatter.value_bytes, 16) + 16;  // At most.
    std::int64_t const least = parts * fewest_entries * entry;
    std::int64_t const room = memory_cap(request_) / threads / 128 * 128;
    if (room < least || !owners_allowed_) return {};
    // Each thread waits its turn at each part. Few parts get values if the target is small, or if
    // the additions lie close together.
    double const shared = all(near_price, std::min(6 + 3 * far_addition(1), 35.0)) / threads;
    double const in_turn = std::max(additions_ * 8 / lines(), all(0.4, 0));
    return {method, threads, threads * std::clamp(copy_spacing(caches_.second / 2), least, room),
            wake_ + 75.0 * static_cast<double>(parts * threads) + std::max(shared, in_turn)};
  }

  LaunchRequest const& request_;
  CacheSizes const& caches_;
  double additions_;
  double far_share_;
  bool owners_allowed_;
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
  if (option.pages > 0) return "each thread has a copy of the pages that it has lately added to";
  if (option.method == Method::subproblem) return "each thread has a copy, and all merge them";
  return order_matters(request) ? "Deterministic passes each part on in the order of the items"
                                : "each part of the target has one owner at a time";
}

/// Whether the first items are to be counted. With few, one of them is too much of the launch.
bool worth_counting(LaunchRequest const& request, int awake, CacheSizes const& caches) {
  constexpr std::int64_t fewest_items = 64;
  bool const settled = method_asked(request) == Method::atomic && request.thread_count > 0 &&
                       !order_matters(request);
  bool const known = request.additions_per_item > 0 && !beyond_own_caches(request.scatter, caches);
  return !known && awake > 1 && !settled && request.items / request.scatter.grain >= fewest_items;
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
                             CacheSizes const& caches, ScatterSample const& sample) {
  LaunchPlan plan = plan_host_launch(space, max_threads, request);
  int const awake = plan.threads;
  ScatterSample const work = expectation(request, sample);
  HostScatterModel const model(request, caches, awake, work);

  Method const asked = method_asked(request);
  std::array methods{Method::output_driven, Method::subproblem, Method::atomic};
  if (is_ownership(asked) || (asked != Method::automatic && !order_matters(request))) {
    methods[0] = asked;
  }
  std::size_t const open = asked == Method::automatic && !order_matters(request) ? 3 : 1;
  HostOption const best =
      best_of(model, std::span(methods).first(open), awake, request.thread_count > 0);

  bool const owned = best.threads > 1 && is_ownership(best.method);
  // With whole copies, one thread has the target itself.
  int const copies = best.pages > 0 ? best.threads : best.threads - 1;
  plan.threads = best.threads;
  plan.temporary_bytes = best.bytes;
  plan.scatter =
      ScatterPlan{.method = best.method,
                  .reason = reason_for(best, request),
                  .copies = best.method == Method::subproblem ? copies : 0,
                  .parts = owned ? HostScatterModel::parts_for(best.threads) : 1,
                  .passes = 1,
                  .awake = awake,
                  .pages = best.pages,
                  .additions = work.additions,
                  .provisional = sample.items == 0 && worth_counting(request, awake, caches),
                  .counted = sample.items};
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
