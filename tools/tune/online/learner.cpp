#include <algorithm>
#include <cmath>

#include <berth/core/support/floating_point.hpp>
#include <berth/tools/tune/online/learner.hpp>

namespace berth::detail {
namespace {

// The budget for exploring, in units of one launch's time. Over 1,000 launches, what they add to it
// leaves room within 3% for one deficit, caused by a setting that takes 13 times as long.
constexpr double budget_per_launch = 0.015;
constexpr double horizon = 1000;
constexpr double most_deficit = 12;
constexpr double least_reserve = 0.4;
constexpr double most_budget = 15;

constexpr double least_gain = 0.02;
constexpr double harmless = 1.06;  ///< The search continues past a setting up to this slowdown.
constexpr std::size_t most_pairs = 24;
constexpr int most_comparisons = 40;

// A free search.
constexpr int most_free_comparisons = 120;
constexpr std::size_t most_kept_pairs = 1000;  ///< They must fit into one entry of the cache.
/// A challenger that never needs more than this share of the time has not won by chance.
constexpr double decisive_ratio = 0.9;

constexpr int check_interval = 512;
constexpr double check_period_seconds = 0.04;
constexpr int deviations_until_stale = 5;
constexpr int checks_between_confirmations = 32;

}  // namespace

Learner::Learner(std::vector<SettingAxis> axes, double timing_seconds, std::uint64_t last_ticket)
    : axes_(std::move(axes)), timing_seconds_(timing_seconds), last_ticket_(last_ticket) {
  restart();
}

void Learner::resume(Settings const& settings, Reading const& stored, double default_seconds) {
  best_ = settings;
  reference_ = stored;
  speed_up_ = stored.seconds > 0 ? std::clamp(default_seconds / stored.seconds, 1.0, 1e3) : 1;
  history_.clear();
  moves_.clear();
  suggestion_.reset();
  first_launch_.reset();
  settled_ = true;
  comparing_ = false;
  check_ticket_ = 0;
  checks_ = deviations_ = 0;
}

void Learner::restart() {
  settled_ = comparing_ = false;
  confirmed_ = best_ == Settings{};
  confirm_first_ = !confirmed_;
  speed_up_ = 1;
  comparisons_left_ = most_comparisons;
  tried_.clear();
  list_moves();
}

void Learner::search_freely(std::vector<TimedComparison> earlier) {
  free_ = true;
  earlier_ = std::move(earlier);
  comparisons_left_ = most_free_comparisons;
  // Another variant can differ the most, and the launches may run out before the last axis.
  std::ranges::stable_partition(
      axes_, [](SettingAxis const& axis) { return axis.values.back().has(Setting::variant); });
}

Learner::Result Learner::result() const {
  if (settled_) return {best_, reference_, speed_up_};
  Reading const usual = history_.typical();
  if (best_ == Settings{}) return {best_, usual};
  if (beats_default_) return {best_, usual, speed_up_};
  return {Settings{}, {usual.items, usual.seconds * speed_up_}};
}

void Learner::list_moves(std::size_t first_axis) {
  moves_.clear();
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    std::size_t const axis = (first_axis + i) % axes_.size();
    for (int const direction : {1, -1}) moves_.push_back({best_, axis, direction});
  }
}

double Learner::refill_rate() const {
  return budget_per_launch + std::min(speed_up_ - 1, 1.0) / 2;
}

Learner::Decision Learner::next(int launches, std::int64_t all_sizes, Identify identify) {
  if (free_) {
    budget_ = most_budget;
    // A kernel's first launch finds cold caches, and may have to load its code.
    if (!settled_ && std::exchange(launches_, launches_ + launches) == 0) return {best_};
    return settled_ ? monitor() : explore(identify);
  }
  // Only one deficit is allowed for all size classes of a kernel, so a class with a small share of
  // the launches must save up more before it tries a setting.
  launches_ += launches;
  double const share =
      static_cast<double>(launches_) / std::clamp(static_cast<double>(all_sizes), 1.0, horizon);
  reserve_ = least_reserve + most_deficit * std::max(1 - share, 0.0);
  budget_ = std::min(budget_ + launches * refill_rate(), most_budget);
  return settled_ ? monitor() : explore(identify);
}

Learner::Decision Learner::time_launch(Pair& pair, std::size_t side) {
  waits_ = 0;
  return {side == 0 ? best_ : comparison_.challenger, pair.tickets.at(side) = ++last_ticket_};
}

/// Runs the best setting untimed, until a timing arrives or the budget reaches `needed`. It polls
/// less and less often, since querying the device takes time.
Learner::Decision Learner::wait(double needed) {
  if (first_launch_ || (comparing_ && !comparison_.pairs.empty()))
    return {best_, 0, std::min(waits_++ / 4, check_interval)};
  return {
      best_, 0,
      static_cast<int>(std::clamp((needed - budget_) / refill_rate(), 0.0, check_interval / 8.0))};
}

Learner::Decision Learner::explore(Identify identify) {
  if (first_launch_) {
    if (first_launch_->ticket != 0) return wait(0);
    return {best_, first_launch_->ticket = ++last_ticket_};
  }
  while (!comparing_) {
    if (budget_ < reserve_) return wait(reserve_);
    start_comparison(identify);
    if (settled_) return monitor();
    if (free_) replay_earlier_pairs();
  }
  if (!comparison_.pairs.empty()) {
    Pair& last = comparison_.pairs.back();
    for (std::size_t side = 0; side < 2; ++side) {
      if (last.tickets.at(side) == 0) return time_launch(last, side);
    }
  }
  bool const promising = comparison_.slowdown < 1;
  // On a noisy device, one slow launch may have been a spike, so the setting gets a second pair
  // even if the budget is negative.
  bool const retry = noisy_ && comparison_.ratios.size() == 1;
  if (comparison_.pairs.size() >= (promising ? 3U : 1U) || (budget_ < 0 && !promising && !retry)) {
    return wait(0);
  }
  // The order within a pair is random. Otherwise the cost of following a fence, or work that
  // alternates, would always fall on the same side.
  return time_launch(comparison_.pairs.emplace_back(), random_.below(2));
}

/// False if no move is left.
bool Learner::take_move(Identify identify) {
  if (auto const settings = std::exchange(suggestion_, {});
      settings && try_challenger(*settings, {}, identify))
    return true;
  while (!moves_.empty() && comparisons_left_ > 0 && kept_pairs_ < most_kept_pairs) {
    Move move = moves_.front();
    moves_.pop_front();
    SettingAxis const& axis = axes_[move.axis];
    std::size_t const index = axis.position(move.from) + static_cast<std::size_t>(move.direction);
    if (index >= axis.values.size() || history_.typical().seconds > axis.below_seconds) continue;
    if (history_.size() > 0 && history_.fastest(history_.typical().items) < axis.above_seconds)
      continue;
    if (history_.size() == 0 && (is_finite(axis.below_seconds) || axis.above_seconds > 0)) {
      // This axis applies only to launches of some length, and none has been timed yet. Comparing
      // the best setting with itself gives that time.
      moves_.push_front(move);
      --comparisons_left_;
      comparison_ = Comparison{.challenger = best_};
      comparing_ = true;
      return true;
    }
    move.from = axis.moved(move.from, index);
    if (try_challenger(move.from, move, identify)) return true;
  }
  return false;
}

void Learner::start_comparison(Identify identify) {
  if (auto const own = identify(best_)) tried_[*own] = true;
  if (!std::exchange(confirm_first_, false) && take_move(identify)) return;
  if (!confirmed_) {
    comparison_ = Comparison{.confirms = true};
    comparing_ = true;
    return;
  }
  settled_ = true;
  reference_ = history_.typical();
  check_ticket_ = 0;
  checks_ = 1;
  deviations_ = 0;
  ++searches_;
}

/// Starts a comparison. False if the setting cannot run, or gives the same launch as one already
/// tried.
bool Learner::try_challenger(Settings const& settings, std::optional<Move> const& onward,
                             Identify identify) {
  auto const signature = identify(settings);
  if (!signature) return false;
  if (auto const tried = tried_.find(*signature); tried != tried_.end()) {
    if ((tried->second || free_) && onward) moves_.push_front(*onward);
    return false;
  }
  --comparisons_left_;
  comparison_ = Comparison{.challenger = settings, .onward = onward, .signature = *signature};
  comparing_ = true;
  return true;
}

/// Gives the comparison that has just started its pairs from earlier runs. They may decide it.
void Learner::replay_earlier_pairs() {
  comparisons_.push_back({best_, comparison_.challenger});
  auto const same = std::ranges::find_if(earlier_, [&](TimedComparison const& each) {
    return each.best == best_ && each.challenger == comparison_.challenger;
  });
  if (same == earlier_.end()) return;
  for (auto const& readings : same->pairs) {
    if (!comparing_) break;
    random_.below(2);  // Else each run's first pair would have the same order.
    record_pair(readings);
  }
  earlier_.erase(same);
}

void Learner::observe(std::uint64_t ticket, Reading const& reading) {
  bool const ran = reading.seconds > 0;
  if (ran) budget_ -= std::min(timing_seconds_ / reading.seconds, 2.0);
  if (first_launch_ && ticket == first_launch_->ticket) {
    if (ran && reading.seconds > first_launch_->item_seconds * static_cast<double>(reading.items)) {
      best_ = first_launch_->settings;
      restart();
    }
    first_launch_.reset();
  }
  if (settled_ && ticket == check_ticket_) check(reading);
  if (!comparing_) return;
  for (auto pair = comparison_.pairs.begin(); pair != comparison_.pairs.end(); ++pair) {
    if (std::ranges::count(pair->tickets, ticket) == 0) continue;
    pair->readings.at(pair->tickets[0] == ticket ? 0 : 1) = reading;
    any_ran_ = any_ran_ || ran;
    Pair const done = *pair;
    bool const whole = done.readings[0].seconds > 0 && done.readings[1].seconds > 0;
    if (whole || !ran) comparison_.pairs.erase(pair);
    if (whole) {
      ++timed_pairs_;
      record_pair(done.readings);
    }
    // The setting may be why the launch failed, as for lack of temporary memory.
    if (!ran && any_ran_ && done.tickets[1] == ticket) {
      comparing_ = false;
      confirmed_ = confirmed_ || comparison_.confirms;
      tried_[comparison_.signature] = false;
    }
    return;
  }
}

void Learner::record_pair(std::array<Reading, 2> const& readings) {
  if (free_) {
    comparisons_.back().pairs.push_back(readings);
    ++kept_pairs_;
  }
  auto const& [own, other] = readings;
  double const usual = history_.size() >= 3 ? history_.usual(other.items) : HUGE_VAL;
  history_.add(own);
  double base = history_.scaled(own, other.items);
  if (base > spike_factor * usual) {
    noisy_ = true;
    if (other.seconds < spike_factor * usual) base = usual;
  }
  comparison_.ratios.push_back(other.seconds / base);

  comparison_.readings.push_back(other);
  comparison_.slowdown =
      history_.fastest(comparison_.readings, other.items) / history_.fastest(other.items);

  double const cost =
      static_cast<double>(comparison_.ratios.size()) * std::max(comparison_.slowdown - 1, 0.0);
  budget_ -= cost - std::exchange(comparison_.charged, cost);
  if (comparison_.confirms) {
    decide_against_default();
  } else {
    decide();
  }
}

void Learner::adopt_challenger() {
  best_ = comparison_.challenger;
  history_.clear();
  // A free search is stored after each pair, so the new best setting needs a time at once.
  if (!free_) return;
  for (Reading const& each : comparison_.readings) history_.add(each);
}

/// Whether a free search must not give up on the comparison yet. A setting's first launch may be
/// slow only because it is the first, and a few pairs that scatter widely say little.
bool Learner::needs_more_pairs() const {
  constexpr double wide = 1.1;
  constexpr std::size_t pairs_if_scattered = 8;
  if (!free_) return false;
  auto const [least, most] = std::ranges::minmax(comparison_.ratios);
  bool const scattered = most > wide * least && least < wide;
  return comparison_.ratios.size() < (scattered ? pairs_if_scattered : 2);
}

bool Learner::challenger_has_lost(Estimate const& ratio) const {
  if (needs_more_pairs()) return false;
  double const least = std::ranges::min(comparison_.ratios);
  std::size_t const pairs = comparison_.ratios.size();
  return pairs >= (free_ ? 2 : 1) * most_pairs || (!noisy_ && least > 1.25) ||
         (pairs >= 2 && (least > 1 - least_gain / 2 || comparison_.slowdown > spike_factor)) ||
         (pairs >= (noisy_ ? 7U : 4U) && ratio.median > 1 - least_gain);
}

void Learner::decide() {
  Estimate const ratio = estimate_median(comparison_.ratios, noisy_ ? 0.99 : 0.95);
  bool const won = ratio.confident && ratio.upper < 1 && ratio.median <= 1 - least_gain &&
                   comparison_.slowdown < 1 + least_gain;
  if (!won && !challenger_has_lost(ratio)) return;

  comparing_ = false;
  bool const did_no_harm = std::min(comparison_.slowdown, ratio.median) < harmless &&
                           comparison_.slowdown < spike_factor;
  tried_[comparison_.signature] = did_no_harm;
  if (won) {
    adopt_challenger();
    speed_up_ /= ratio.median;
    confirmed_ = best_ == Settings{};
    beats_default_ = !confirmed_ && (beats_default_ || ratio.upper < decisive_ratio);
    // A free search may end with any launch, so it confirms a narrow win at once.
    confirm_first_ = free_ && !confirmed_ && !beats_default_;
    for (auto& tried : tried_) tried.second = false;
    // For the same reason, it turns to the axes that have waited longest.
    list_moves(free_ && comparison_.onward ? comparison_.onward->axis + 1 : 0);
    if (comparison_.onward) moves_.push_front(*comparison_.onward);
  } else if ((did_no_harm || free_) && comparison_.onward) {
    moves_.push_back(*comparison_.onward);
  }
}

void Learner::decide_against_default() {
  Estimate const ratio = estimate_median(comparison_.ratios);
  std::size_t const pairs = comparison_.ratios.size();
  bool const default_is_faster = comparison_.slowdown < 1 / harmless;
  bool const confirmed =
      ratio.confident && ratio.lower > 1 && ratio.median > 1 + least_gain / 2 && !default_is_faster;
  bool const refuted =
      pairs >= 2 * most_pairs || (pairs >= 3 && (default_is_faster || ratio.median < 1));
  if (!confirmed && (!refuted || needs_more_pairs())) return;

  comparing_ = false;
  confirmed_ = true;
  speed_up_ = confirmed ? ratio.median : 1;
  beats_default_ = confirmed;
  if (confirmed) return;
  adopt_challenger();
  list_moves();
}

Learner::Decision Learner::monitor() {
  if (free_) return {best_, 0, check_interval};
  constexpr int warm_up = 8;
  // After a stored choice, the first check comes soon, but not with the first, cold launches.
  if (checks_ == 0) {
    checks_ = 1;
    return {best_, 0, warm_up};
  }
  // Timing delays a short launch most, and there are many of those in a second.
  double const in_period = check_period_seconds / std::max(reference_.seconds, 1e-9);
  auto const interval =
      static_cast<int>(std::clamp(in_period, 1.0 * check_interval, 8.0 * check_interval));
  int const skip = (deviations_ != 0 || checks_ == 1 ? warm_up : interval) - 1;
  if (check_ticket_ != 0 || budget_ < -1) return {best_, 0, skip};
  // The default may have become the faster although this setting takes the time that it took.
  if (++checks_ % checks_between_confirmations == 0 && best_ != Settings{}) {
    settled_ = confirmed_ = false;
    comparisons_left_ = most_comparisons;
    tried_.clear();
    return {best_};
  }
  check_ticket_ = ++last_ticket_;
  return {best_, check_ticket_, skip};
}

void Learner::check(Reading const& reading) {
  check_ticket_ = 0;
  if (!(reading.seconds > 0)) return;
  if (!(reference_.seconds > 0)) reference_ = reading;
  int const side = deviation(reference_, reading, 2 * timing_seconds_);
  deviations_ = side * deviations_ > 0 ? deviations_ + side : side;
  if (std::abs(deviations_) < deviations_until_stale) return;
  history_.clear();
  restart();
}

}  // namespace berth::detail
