#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <vector>

#include <berth/kernels/histogram/host.hpp>
#include <berth/kernels/histogram/host_rows.hpp>

namespace berth::detail::histogram {
namespace {

/// The bands of a job, and the nanoseconds that they are expected to take.
class Bands {
 public:
  /// A matrix of bytes gives about `wanted` bands, unless they would outgrow the cache.
  Bands(Job const& job, std::int64_t wanted) : matrix_(job.arrays.matrix), count_(matrix_.parts) {
    if (matrix_.storage == Storage::bytes) {
      count_ = static_cast<int>(
          std::clamp<std::int64_t>(wanted, divide_up(groups(), most_groups), groups()));
    }
    for (int band = 0; band < count_; ++band) widest_ = std::max(widest_, (*this)[band].bins);
    double const per_value = matrix_.storage == Storage::bytes ? 0.5 : 1;
    row_time_ = 3 + per_value * job.row_length() / count_;
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] std::int64_t copy_bytes() const {
    return copy_spacing(std::max(widest_, 1) * std::int64_t{sizeof(GradientSum)});
  }

  /// Of one band.
  [[nodiscard]] double time(std::int64_t rows) const {
    return row_time_ * static_cast<double>(rows) + widest_;
  }

  /// How many threads pay, with their copies, for so many rows of one band.
  [[nodiscard]] std::int64_t worth_threads(std::int64_t rows) const {
    return static_cast<std::int64_t>(row_time_ * static_cast<double>(rows) /
                                     (4000 + 2.0 * widest_));
  }

  Band operator[](int band) const {
    if (matrix_.storage != Storage::bytes) {
      return {band * matrix_.part_size, matrix_.size_of(band), band};
    }
    auto const bin_at = [&](std::int64_t group) {
      return matrix_.first_bins[std::min<std::int64_t>(group * group_features, matrix_.features)];
    };
    auto const [first, last] = even_share(groups(), band, count_);
    return {bin_at(first), bin_at(last) - bin_at(first), static_cast<int>(first),
            static_cast<int>(last - first)};
  }

 private:
  [[nodiscard]] int groups() const { return divide_up(matrix_.features, group_features); }

  Layout const& matrix_;
  int count_;
  int widest_ = 0;
  double row_time_;
};

/// A unit that other threads may join.
class alignas(cache_line) OpenUnit {
 public:
  OpenUnit(std::int64_t its_number, ItemRun slots)
      : number(its_number), next_(slots.first), last_(slots.last) {}

  [[nodiscard]] std::int64_t rows_left() const { return last_ - next_.load(relaxed); }

  /// The runs shrink towards the end, so that `threads` threads finish together.
  ItemRun take(int threads) {
    constexpr std::int64_t fewest_rows = 512;
    ItemRun run{next_.load(relaxed)};
    do {
      run.last =
          std::min(run.first + std::max((last_ - run.first) / 2 / threads, fewest_rows), last_);
    } while (!next_.compare_exchange_weak(run.first, run.last, relaxed));
    return run;
  }

  std::int64_t number;
  std::atomic<int> workers = 1;

 private:
  static constexpr auto relaxed = std::memory_order_relaxed;

  std::atomic<std::int64_t> next_;
  std::int64_t last_;
};

struct CopyMemory : HostArena {};

class HostRun {
 public:
  HostRun(Job const& job, LaunchPlan const& plan)
      : job_(job),
        plan_(plan),
        bands_(job, plan.scatter.parts),
        units_(job.nodes.count() * bands_.count()),
        copies_(arena_->reserve(plan.temporary_bytes)),
        copied_(static_cast<std::size_t>(plan.scatter.copies)) {
    for (std::int64_t node = 0; node < job.nodes.count() && !copied_.empty(); ++node) {
      if (bands_.worth_threads(job.nodes.size(node)) < 2) continue;
      for (auto unit = node * bands_.count(); unit < (node + 1) * bands_.count(); ++unit) {
        open_.emplace_back(unit, slots_of(unit));
      }
    }
  }

  void run() {
    run_workers(plan_, [&](int /*worker*/) { error_.guard([&] { work(); }); });
    error_.rethrow();
    if (copies_taken_ == 0) return;
    Merging const merging;
    run_workers(plan_, [&](int worker) { merge(worker); });
  }

 private:
  [[nodiscard]] Band band_of(std::int64_t unit) const {
    return bands_[static_cast<int>(unit % bands_.count())];
  }

  [[nodiscard]] ItemRun slots_of(std::int64_t unit) const {
    std::int64_t const node = unit / bands_.count();
    return {job_.nodes.start(node), job_.nodes.start(node + 1)};
  }

  [[nodiscard]] GradientSum* sums_of(std::int64_t unit) const {
    return job_.arrays.sums + unit / bands_.count() * job_.arrays.matrix.total_bins +
           band_of(unit).first_bin;
  }

  [[nodiscard]] GradientSum* copy(std::size_t number) const {
    return reinterpret_cast<GradientSum*>(copies_ +
                                          static_cast<std::int64_t>(number) * bands_.copy_bytes());
  }

  void work() {
    RowAdder const adder(job_);
    // Large units first, one at a time.
    auto const open = std::ssize(open_);
    for (ItemRun next; (next = open_tickets_.take(open, 1)).first < open && !error_.raised();) {
      OpenUnit& unit = open_[static_cast<std::size_t>(next.first)];
      drain(adder, unit, sums_of(unit.number));
    }
    for (ItemRun next; (next = take_units()).first < units_ && !error_.raised();) {
      for (std::int64_t unit = next.first; unit < next.last; ++unit) {
        ItemRun const slots = slots_of(unit);
        if (open > 0 && bands_.worth_threads(slots.last - slots.first) >= 2) continue;
        adder.overwrite(band_of(unit), slots, sums_of(unit));
      }
    }
    while (OpenUnit* const unit = unit_to_join()) {
      std::size_t const number = copies_taken_++;
      if (number >= copied_.size()) return;
      copied_[number] = unit->number;
      drain(adder, *unit, copy(number));
    }
  }

  /// Several that follow each other, so that the rows of one are fetched during another.
  ItemRun take_units() {
    return tickets_.take(units_, std::clamp<std::int64_t>(units_ / 32 / plan_.threads, 1, 64));
  }

  void drain(RowAdder const& adder, OpenUnit& unit, GradientSum* sums) {
    Band const band = band_of(unit.number);
    std::fill_n(sums, band.bins, GradientSum{});
    for (ItemRun slots = unit.take(plan_.threads); slots.first < slots.last && !error_.raised();
         slots = unit.take(plan_.threads)) {
      adder.add(band, slots, sums);
    }
  }

  /// Null if none has enough rows left to pay for a copy.
  OpenUnit* unit_to_join() {
    OpenUnit* best = nullptr;
    std::int64_t most = 0;
    for (OpenUnit& unit : open_) {
      std::int64_t const share = unit.rows_left() / (unit.workers + 1);
      if (share > most) {
        best = &unit;
        most = share;
      }
    }
    if (best == nullptr || bands_.worth_threads(most) < 1 || error_.raised()) return nullptr;
    ++best->workers;
    return best;
  }

  void merge(int worker) const {
    for (std::size_t i = 0; i < std::min(copies_taken_.load(), copied_.size()); ++i) {
      auto const [first, last] = even_share(band_of(copied_[i]).bins, worker, plan_.threads);
      add_row<GradientSum>(sums_of(copied_[i]) + first, copy(i) + first, last - first);
    }
  }

  Tickets open_tickets_;
  Tickets tickets_;
  Job const& job_;
  LaunchPlan const& plan_;
  Bands bands_;
  std::int64_t units_;
  Recycled<CopyMemory> arena_;
  std::byte* copies_;
  std::vector<std::int64_t> copied_;  ///< The unit of each copy.
  std::atomic<std::size_t> copies_taken_ = 0;
  std::deque<OpenUnit> open_;
  FirstError error_;
};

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

void run_on_host(Job const& job, LaunchPlan const& plan) {
  HostRun(job, plan).run();
}

}  // namespace berth::detail::histogram
