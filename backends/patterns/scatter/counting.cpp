// Finds out what a scatter's items add, from the first few. Those are run for good, and in order,
// so no item is run twice and no sum differs from a serial loop's.

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cmath>
#include <optional>

#include <berth/backends/patterns/scatter/host.hpp>

namespace berth::detail {
namespace {

/// Tells how many of the additions reach a page of the target that none before has.
class PageWatch {
 public:
  explicit PageWatch(ScatterRequest const& target)
      : page_bits_(page_bits(static_cast<std::size_t>(target.value_bytes))),
        pages_(static_cast<double>((target.size >> page_bits_) + 1)) {}

  void see(std::uint64_t index) {
    if (additions_ == bits) return;
    ++additions_;
    auto seen = seen_[hash_to_bits(index >> page_bits_, std::countr_zero(bits))];
    new_pages_ += seen ? 0 : 1;
    seen = true;
  }

  /// At first every page is new, so only the latest run of items is judged.
  void begin_run() {
    before_run_ = additions_;
    new_pages_ = 0;
  }

  /// The run's new pages, as a share of those that random indices would have had.
  [[nodiscard]] double far_share() const {
    double const random = met_at_random(additions_) - met_at_random(before_run_);
    return std::min((new_pages_ + 1) / (random + 1), 1.0);
  }

 private:
  static constexpr unsigned bits = 1U << 14;

  /// Random indices meet a page again too, or two pages that share a bit.
  [[nodiscard]] double met_at_random(unsigned additions) const {
    auto const distinct = [](double draws, double among) {
      return -among * std::expm1(-draws / among);
    };
    return distinct(distinct(additions, pages_), bits);
  }

  int page_bits_;
  double pages_;
  std::bitset<bits> seen_;
  unsigned additions_ = 0;
  unsigned before_run_ = 0;
  unsigned new_pages_ = 0;
};

/// A log with one bucket, which it looks through before it adds it to the target.
class Counter final : public ScatterLog {
 public:
  Counter(HostScatter const& work, ScatterRequest const& target)
      : work_(work),
        bucket_{entries_.data(),
                entries_.data() + entries_.size() / work.entry_bytes * work.entry_bytes} {
    buckets = &bucket_;
    if (beyond_own_caches(target, host_caches())) watch_.emplace(target);
  }

  void run(ScatterPiece piece, ItemRun items, ScatterRoute route) {
    if (watch_) watch_->begin_run();
    route.log = this;
    piece(items.first, items.last, route, nullptr);
    make_room(0);
  }

  void make_room(std::size_t /*part*/) override {
    for (std::byte const* at = entries_.data(); at != bucket_.next; at += work_.entry_bytes) {
      ++additions_;
      if (watch_) watch_->see(*reinterpret_cast<std::uint64_t const*>(at));
    }
    work_.add_log(work_.target, entries_.data(), bucket_.next);
    bucket_.next = entries_.data();
  }

  [[nodiscard]] std::int64_t additions() const { return additions_; }
  [[nodiscard]] double far_share() const { return watch_ ? watch_->far_share() : 1; }

 private:
  alignas(max_scatter_value_bytes) std::array<std::byte, 4096> entries_;
  HostScatter const& work_;
  Bucket bucket_;
  std::optional<PageWatch> watch_;
  std::int64_t additions_ = 0;
};

/// A requirement that the provisional plan has met must stay met, and owners take no schedule.
bool owners_may_follow(LaunchPlan const& plan) {
  return plan.scatter.parts > 1 || plan.request.schedule == ScheduleKind::unspecified ||
         std::ranges::none_of(plan.outcomes, &Outcome::required);
}

}  // namespace

ScatterSample count_additions(HostScatter const& work, LaunchPlan const& plan) {
  constexpr std::int64_t enough_additions = 4096;
  constexpr std::int64_t enough_items = 1024;
  // The other threads wait meanwhile, so it takes only a small part of one thread's share.
  constexpr std::int64_t part_of_share = 64;
  std::int64_t const grain = plan.request.scatter.grain;
  std::int64_t const affordable =
      std::min(plan.request.items / (part_of_share * plan.scatter.awake), enough_items);
  std::int64_t const most = std::max(affordable / grain * grain, grain);
  Counter counter(work, plan.request.scatter);
  std::int64_t done = 0;
  work.start({"berth::count_additions", 1, 1}, [&](int /*worker*/, ScatterPiece piece) {
    while (done < most && counter.additions() < enough_additions) {
      // A last run that was much shorter than those before would say little of the pages.
      std::int64_t const last = 8 * done > most ? most : std::max(4 * done, grain);
      counter.run(piece, {done, last}, work.route(plan));
      done = last;
    }
  });
  return {.items = done,
          .additions = static_cast<double>(counter.additions()) / static_cast<double>(done),
          .far_share = counter.far_share(),
          .owners_allowed = owners_may_follow(plan)};
}

}  // namespace berth::detail
