#include <algorithm>
#include <atomic>
#include <deque>
#include <span>
#include <vector>

#include <berth/kernels/histogram/bands.hpp>
#include <berth/kernels/histogram/host.hpp>
#include <berth/kernels/histogram/host_rows.hpp>

namespace berth::detail::histogram {
namespace {

constexpr int cache_line = 64;

/// Hands out numbers to threads. It has a cache line to itself, since they all write it.
struct alignas(cache_line) SharedCounter {
  /// The first of `count` numbers that no other call gets.
  std::int64_t take(std::int64_t count) { return next.fetch_add(count, std::memory_order_relaxed); }

  std::atomic<std::int64_t> next = 0;
};

void add_sums(GradientSum* __restrict to, GradientSum const* __restrict from, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    to[i].gradient += from[i].gradient;
    to[i].hessian += from[i].hessian;
  }
}

/// A unit that other threads may join.
class alignas(cache_line) OpenUnit {
 public:
  OpenUnit(std::int64_t its_number, extend::IndexRange slots)
      : number(its_number), next_(slots.first), last_(slots.last) {}

  [[nodiscard]] std::int64_t rows_left() const { return last_ - next_.load(relaxed); }

  /// The runs shrink towards the end, so that `threads` threads finish together.
  extend::IndexRange take(int threads) {
    constexpr std::int64_t fewest_rows = 512;
    extend::IndexRange run{next_.load(relaxed)};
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

class HostRun {
 public:
  HostRun(Job const& job, LaunchPlan const& plan)
      : job_(job),
        plan_(plan),
        bands_(job, plan.scatter.parts),
        slices_(job, plan.request),
        units_(job.nodes.count() * bands_.count()),
        copies_(workspace_.reserve(plan.temporary_bytes)),
        copied_(static_cast<std::size_t>(plan.scatter.copies)) {
    for (std::int64_t node = 0; node < job.nodes.count() && !copied_.empty(); ++node) {
      for (int slice = 1; slice < slices_.count(node); ++slice) {
        for (int band = 0; band < bands_.count(); ++band) {
          later_slices_.push_back({node * bands_.count() + band, slices_.slots(node, slice)});
        }
      }
      if (plan.request.deterministic || bands_.worth_threads(job.nodes.size(node)) < 2) continue;
      for (auto unit = node * bands_.count(); unit < (node + 1) * bands_.count(); ++unit) {
        open_.emplace_back(unit, slots_of(unit));
      }
    }
  }

  /// Where the copies are fewer than the later slices, they are merged and used again.
  void run() {
    std::span<Slice const> left = later_slices_;
    do {
      auto const count = std::min(left.size(), copied_.size());
      run_wave(left.first(count));
      left = left.subspan(count);
    } while (!left.empty());
  }

 private:
  struct Slice {
    std::int64_t unit;
    extend::IndexRange slots;
  };

  void run_wave(std::span<Slice const> slices) {
    copies_taken_ = 0;
    extend::run_workers(plan_, [&](int /*worker*/) {
      try {
        work(slices);
      } catch (...) {
        failed_ = true;
        throw;
      }
    });
    std::size_t const filled =
        slices.empty() ? std::min(copies_taken_.load(), copied_.size()) : slices.size();
    if (filled == 0) return;
    extend::Merging const merging;
    extend::run_workers(plan_, [&](int worker) { merge(worker, filled); });
  }

  /// Whether a worker has thrown. The others then stop early.
  [[nodiscard]] bool failed() const { return failed_.load(std::memory_order_relaxed); }

  [[nodiscard]] Band band_of(std::int64_t unit) const {
    return bands_[static_cast<int>(unit % bands_.count())];
  }

  [[nodiscard]] extend::IndexRange slots_of(std::int64_t unit) const {
    return slices_.slots(unit / bands_.count(), 0);
  }

  [[nodiscard]] GradientSum* sums_of(std::int64_t unit) const {
    return job_.arrays.sums + unit / bands_.count() * job_.arrays.matrix.total_bins +
           band_of(unit).first_bin;
  }

  [[nodiscard]] GradientSum* copy(std::size_t number) const {
    return reinterpret_cast<GradientSum*>(copies_ +
                                          static_cast<std::int64_t>(number) * bands_.copy_bytes());
  }

  void work(std::span<Slice const> slices) {
    RowAdder const adder(job_);
    // Large units first, one at a time.
    auto const open = std::ssize(open_);
    for (std::int64_t next = 0; (next = next_open_.take(1)) < open && !failed();) {
      OpenUnit& unit = open_[static_cast<std::size_t>(next)];
      drain(adder, unit, sums_of(unit.number));
    }
    for (extend::IndexRange next; (next = take_units()).first < units_ && !failed();) {
      for (std::int64_t unit = next.first; unit < next.last; ++unit) {
        extend::IndexRange const slots = slots_of(unit);
        if (open > 0 && bands_.worth_threads(slots.last - slots.first) >= 2) continue;
        adder.overwrite(band_of(unit), slots, sums_of(unit));
      }
    }
    if (slices.empty()) {
      join_open_units(adder);
    } else {
      copy_slices(adder, slices);
    }
  }

  void copy_slices(RowAdder const& adder, std::span<Slice const> slices) {
    for (std::size_t number = 0; (number = copies_taken_++) < slices.size() && !failed();) {
      Band const band = band_of(slices[number].unit);
      copied_[number] = slices[number].unit;
      std::fill_n(copy(number), band.bins, GradientSum{});
      adder.add(band, slices[number].slots, copy(number));
    }
  }

  void join_open_units(RowAdder const& adder) {
    while (OpenUnit* const unit = unit_to_join()) {
      std::size_t const number = copies_taken_++;
      if (number >= copied_.size()) return;
      copied_[number] = unit->number;
      drain(adder, *unit, copy(number));
    }
  }

  /// Several that follow each other, so that the rows of one are fetched during another.
  extend::IndexRange take_units() {
    auto const count = std::clamp<std::int64_t>(units_ / 32 / plan_.threads, 1, 64);
    std::int64_t const first = next_unit_.take(count);
    return {first, std::min(first + count, units_)};
  }

  void drain(RowAdder const& adder, OpenUnit& unit, GradientSum* sums) {
    Band const band = band_of(unit.number);
    std::fill_n(sums, band.bins, GradientSum{});
    for (extend::IndexRange slots = unit.take(plan_.threads); slots.first < slots.last && !failed();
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
    if (best == nullptr || bands_.worth_threads(most) < 1 || failed()) return nullptr;
    ++best->workers;
    return best;
  }

  void merge(int worker, std::size_t filled) const {
    for (std::size_t i = 0; i < filled; ++i) {
      auto const [first, last] =
          extend::even_share(band_of(copied_[i]).bins, worker, plan_.threads);
      add_sums(sums_of(copied_[i]) + first, copy(i) + first, last - first);
    }
  }

  SharedCounter next_open_;
  SharedCounter next_unit_;
  Job const& job_;
  LaunchPlan const& plan_;
  Bands bands_;
  FixedSlices slices_;
  std::int64_t units_;
  extend::HostWorkspace<HostRun> workspace_;
  std::byte* copies_;
  std::vector<std::int64_t> copied_;  ///< The unit of each copy.
  std::atomic<std::size_t> copies_taken_ = 0;
  std::deque<OpenUnit> open_;
  std::vector<Slice> later_slices_;
  std::atomic<bool> failed_ = false;
};

}  // namespace

void run_on_host(Job const& job, LaunchPlan const& plan) {
  HostRun(job, plan).run();
}

}  // namespace berth::detail::histogram
