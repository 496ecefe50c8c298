#include <algorithm>
#include <cstddef>

#include <berth/tools/profile/forks.hpp>

namespace berth::detail::profile {
namespace {

void add_balance(Balance& sum, Balance const& more) {
  sum.time += more.time;
  sum.work += more.work;
  sum.longest += more.longest;
  sum.mean += more.mean;
}

}  // namespace

void Forks::reset(Row const* region, bool traced) {
  region_ = region;
  traced_ = traced;
  running_ = working_ = 0;
  merge_ = 0;
  balance_ = Balance{};
  times_.clear();
  spans_.clear();
}

Lane* Forks::fork(int threads, int running, Nanoseconds time) {
  if (threads > std::ssize(lanes_)) {
    lanes_.resize(static_cast<std::size_t>(threads), Lane{.forks = this});
  }
  threads_ = threads;
  running_ = std::max(running_, running);
  forked_at_ = time;
  return lanes_.data();
}

void Forks::join(Nanoseconds time) {
  auto const lanes = std::span(lanes_).first(static_cast<std::size_t>(threads_));
  for (Lane const& lane : lanes) __builtin_prefetch(&lane);
  std::size_t started = times_.size();
  times_.resize(std::max(started, lanes.size()));
  Balance region{.time = time - forked_at_};
  int working = 0;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    Lane const& lane = lanes[i];
    if (lane.start < forked_at_) continue;
    bool const works = lane.share != WorkShare::nothing;
    Nanoseconds const busy = works ? lane.end - lane.start - lane.waited : 0;
    started = std::max(started, i + 1);
    times_[i].busy += busy;
    times_[i].waiting += region.time - busy;
    if (!works) continue;
    ++working;
    region.work += busy;
    region.longest = std::max(region.longest, busy);
    keep({.kind = SpanKind::work,
          .worker = static_cast<std::uint16_t>(i),
          .start = lane.start,
          .duration = lane.end - lane.start,
          .waited = lane.waited});
  }
  times_.resize(started);
  if (merging_ || working == 0) return;
  region.mean = region.work / working;
  working_ = std::max(working_, working);
  add_balance(balance_, region);
}

bool Forks::begin_merge(Nanoseconds time) {
  if (merging_) return false;
  merging_ = true;
  merged_at_ = time;
  return true;
}

void Forks::end_merge(Nanoseconds time) {
  merging_ = false;
  merge_ += time - merged_at_;
  keep({.kind = SpanKind::merge, .start = merged_at_, .duration = time - merged_at_});
}

void Forks::keep(Span const& span) {
  constexpr std::size_t most_of_one_launch = 20'000;
  if (traced_ && spans_.size() < most_of_one_launch) spans_.push_back(span);
}

void Forks::add_to(ThreadUse& use, Nanoseconds duration, LaunchPlan const& plan) const {
  use.merge += merge_;
  if (plan.delegated()) return;  // Kokkos does not say what its threads did.
  use.threads.resize(std::max({use.threads.size(), times_.size(), std::size_t{1}}));
  if (times_.empty()) use.threads.front().busy += duration;
  for (std::size_t i = 0; i < times_.size(); ++i) {
    use.threads[i].busy += times_[i].busy;
    use.threads[i].waiting += times_[i].waiting;
  }
  judge(use, duration, plan);
}

void Forks::judge(ThreadUse& use, Nanoseconds duration, LaunchPlan const& plan) const {
  constexpr Nanoseconds brief = 50 * microsecond;
  constexpr Nanoseconds noticeable = 10 * microsecond;
  if (3 * merge_ > duration && merge_ > noticeable) ++use.merging_calls;
  if (duration > 2 * brief && plan.request.items > 0 && plan.team_size <= 1 &&
      2 * plan.request.items <= plan.threads && 2 * working_ <= plan.threads) {
    ++use.starved_calls;
  }
  if (times_.size() < 2) return;

  ++use.forked_calls;
  use.running += running_;
  add_balance(use.balance, balance_);
  auto const busiest = std::ranges::max_element(times_, {}, &ThreadTime::busy) - times_.begin();
  ++use.threads[static_cast<std::size_t>(busiest)].busiest;
  if (balance_.imbalance() > 1.25 && balance_.longest - balance_.mean > noticeable) {
    ++use.uneven_calls;
  }
  if (balance_.longest < brief && 2 * balance_.longest < balance_.time) ++use.small_calls;
}

}  // namespace berth::detail::profile
