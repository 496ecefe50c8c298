// Finds out what a scatter's items add, from the first few. Those are run for good, and in order,
// so no item is run twice and no sum differs from a serial loop's.

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>

#include <berth/backends/patterns/scatter/host.hpp>

namespace berth::detail {
namespace {

/// The additions, or failing that the items, that tell enough.
constexpr std::int64_t enough = 1024;

/// A log with one bucket, which it looks through before it adds it to the target.
class Counter final : public ScatterLog {
 public:
  Counter(HostScatter const& work, ScatterRequest const& target)
      : work_(work),
        page_bits_(page_bits(static_cast<std::size_t>(target.value_bytes))),
        pages_((target.size >> page_bits_) + 1),
        bucket_{entries_.data(),
                entries_.data() + entries_.size() / work.entry_bytes * work.entry_bytes} {
    buckets = &bucket_;
  }

  void make_room(std::size_t /*part*/) override {
    for (std::byte const* at = entries_.data(); at != bucket_.next; at += work_.entry_bytes) {
      if (++additions_ > most_looked_at) continue;
      std::uint64_t index = 0;
      std::memcpy(&index, at, sizeof index);
      auto seen = seen_[hash_to_bits(index >> page_bits_, seen_bits)];
      pages_met_ += seen ? 0 : 1;
      seen = true;
    }
    work_.add_log(work_.target, entries_.data(), bucket_.next);
    bucket_.next = entries_.data();
  }

  [[nodiscard]] std::int64_t additions() const { return additions_; }

  /// The pages that were met, as a share of those that random indices would have met.
  [[nodiscard]] double far_share() const {
    if (additions_ == 0) return 1;
    // Random indices meet a page again too, or two pages that share a bit.
    double const per_random_page = 1 / static_cast<double>(std::min(additions_, most_looked_at)) +
                                   1 / static_cast<double>(pages_) + 1.0 / (1 << seen_bits);
    return std::min(static_cast<double>(pages_met_) * per_random_page, 1.0);
  }

 private:
  static constexpr int seen_bits = 14;
  static constexpr std::int64_t most_looked_at = 2 * enough;

  alignas(max_scatter_value_bytes) std::array<std::byte, 4096> entries_;
  HostScatter const& work_;
  int page_bits_;
  std::int64_t pages_;
  Bucket bucket_;
  std::bitset<std::size_t{1} << seen_bits> seen_;
  std::int64_t additions_ = 0;
  std::int64_t pages_met_ = 0;
};

/// A requirement that the provisional plan has met must stay met, and owners take no schedule.
bool owners_may_follow(LaunchPlan const& plan) {
  return plan.scatter.parts > 1 || plan.request.schedule == ScheduleKind::unspecified ||
         std::ranges::none_of(plan.outcomes, &Outcome::required);
}

}  // namespace

ScatterSample count_additions(HostScatter const& work, LaunchPlan const& plan) {
  // The other threads wait meanwhile, so it takes only a small part of one thread's share.
  constexpr std::int64_t part_of_share = 16;
  std::int64_t const grain = plan.request.scatter.grain;
  std::int64_t const most =
      grain * std::clamp<std::int64_t>(
                  plan.request.items / grain / (part_of_share * plan.scatter.awake), 1, enough);
  Counter counter(work, plan.request.scatter);
  ScatterRoute route = work.route(plan);
  route.log = &counter;
  std::int64_t done = 0;
  work.start({"berth::count_additions", 1, 1}, [&](int /*worker*/, ScatterPiece piece) {
    while (done < most && counter.additions() < enough) {
      std::int64_t const last = std::clamp(2 * done, grain, most);
      piece(done, last, route, nullptr);
      counter.make_room(0);
      done = last;
    }
  });
  return {.items = done,
          .additions = static_cast<double>(counter.additions()) / static_cast<double>(done),
          .far_share = counter.far_share(),
          .owners_allowed = owners_may_follow(plan)};
}

}  // namespace berth::detail
