#include <algorithm>
#include <cmath>

#include <berth/core/support/floating_point.hpp>
#include <berth/tools/tune/online/learner.hpp>

namespace berth::detail {
namespace {

// The account, in launches. Over 1,000 launches, the allowance leaves room within 3% for one
// overdraft, by a setting that takes 13 times as long.
constexpr double allowance = 0.015;
constexpr double horizon = 1000;
constexpr double overdraft = 12;
constexpr double least_deposit = 0.4;
constexpr double most_saved = 15;

constexpr double least_gain = 0.02;
constexpr double harmless = 1.06;  ///< The search goes on beyond a setting that is no slower.
constexpr std::size_t most_pairs = 24;
constexpr int most_contests = 40;

constexpr int watch_interval = 512;
constexpr double watch_period_seconds = 0.04;
constexpr int strikes_until_stale = 5;
constexpr int watches_between_confirmations = 32;

}  // namespace

Learner::Learner(std::vector<SettingAxis> axes, double timing_seconds, std::uint64_t last_ticket)
    : axes_(std::move(axes)), timing_seconds_(timing_seconds), last_ticket_(last_ticket) {
  restart();
}

void Learner::resume(Settings const& knobs, Reading const& stored, double default_seconds) {
  best_ = knobs;
  reference_ = stored;
  speed_up_ = stored.seconds > 0 ? std::clamp(default_seconds / stored.seconds, 1.0, 1e3) : 1;
  history_.clear();
  moves_.clear();
  suggestion_.reset();
  opening_.reset();
  settled_ = true;
  contested_ = false;
  watched_ = 0;
  watches_ = strikes_ = 0;
}

void Learner::restart() {
  settled_ = contested_ = false;
  confirmed_ = best_ == Settings{};
  confirm_first_ = !confirmed_;
  speed_up_ = 1;
  contests_left_ = most_contests;
  met_.clear();
  list_moves();
}

void Learner::list_moves() {
  moves_.clear();
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    for (int const direction : {1, -1}) moves_.push_back({best_, axis, direction});
  }
}

double Learner::income() const {
  return allowance + std::min(speed_up_ - 1, 1.0) / 2;
}

Learner::Turn Learner::next(int launches, std::int64_t all_sizes, Identify identify) {
  // The size classes of a kernel share the one overdraft, by their launches.
  launches_ += launches;
  double const share =
      static_cast<double>(launches_) / std::clamp(static_cast<double>(all_sizes), 1.0, horizon);
  deposit_ = least_deposit + overdraft * std::max(1 - share, 0.0);
  account_ = std::min(account_ + launches * income(), most_saved);
  return settled_ ? watch() : explore(identify);
}

Learner::Turn Learner::issue(Pair& pair, std::size_t side) {
  waits_ = 0;
  return {side == 0 ? best_ : contest_.challenger, pair.tickets.at(side) = ++last_ticket_};
}

/// Asks less and less often while a result is slow to come, since asking the device takes time.
Learner::Turn Learner::wait(double needed) {
  if (opening_ || (contested_ && !contest_.pairs.empty()))
    return {best_, 0, std::min(waits_++ / 4, watch_interval)};
  return {best_, 0,
          static_cast<int>(std::clamp((needed - account_) / income(), 0.0, watch_interval / 8.0))};
}

Learner::Turn Learner::explore(Identify identify) {
  if (opening_) {
    if (opening_->ticket != 0) return wait(0);
    return {best_, opening_->ticket = ++last_ticket_};
  }
  if (!contested_) {
    if (account_ < deposit_) return wait(deposit_);
    open_contest(identify);
    if (settled_) return watch();
  }
  if (!contest_.pairs.empty()) {
    Pair& last = contest_.pairs.back();
    for (std::size_t side = 0; side < 2; ++side) {
      if (last.tickets.at(side) == 0) return issue(last, side);
    }
  }
  bool const promising = contest_.slowdown < 1;
  // A setting that was slow once gets its second chance on credit, where that may have been a
  // spike.
  bool const on_credit = noisy_ && contest_.ratios.size() == 1;
  if (contest_.pairs.size() >= (promising ? 3U : 1U) ||
      (account_ < 0 && !promising && !on_credit)) {
    return wait(0);
  }
  // In either order, or whatever follows a fence or alternates would always hit the same side.
  return issue(contest_.pairs.emplace_back(), random_.below(2));
}

/// False if no move is left.
bool Learner::take_move(Identify identify) {
  if (auto const knobs = std::exchange(suggestion_, {}); knobs && challenge(*knobs, {}, identify))
    return true;
  while (!moves_.empty() && contests_left_ > 0) {
    Move move = moves_.front();
    moves_.pop_front();
    SettingAxis const& axis = axes_[move.axis];
    std::size_t const index = axis.position(move.from) + static_cast<std::size_t>(move.direction);
    if (index >= axis.values.size() || history_.typical().seconds > axis.below_seconds) continue;
    if (history_.size() == 0 && is_finite(axis.below_seconds)) {
      // The best setting meets itself, which tells how long it takes.
      moves_.push_front(move);
      --contests_left_;
      contest_ = Contest{.challenger = best_};
      contested_ = true;
      return true;
    }
    move.from = axis.moved(move.from, index);
    if (challenge(move.from, move, identify)) return true;
  }
  return false;
}

void Learner::open_contest(Identify identify) {
  if (auto const own = identify(best_)) met_[*own] = true;
  if (!std::exchange(confirm_first_, false) && take_move(identify)) return;
  if (!confirmed_) {
    contest_ = Contest{.confirms = true};
    contested_ = true;
    return;
  }
  settled_ = true;
  reference_ = history_.typical();
  watched_ = 0;
  watches_ = 1;
  strikes_ = 0;
  ++searches_;
}

/// False if the setting cannot run, or runs as one that was met.
bool Learner::challenge(Settings const& knobs, std::optional<Move> const& onward,
                        Identify identify) {
  auto const signature = identify(knobs);
  if (!signature) return false;
  if (auto const met = met_.find(*signature); met != met_.end()) {
    if (met->second && onward) moves_.push_front(*onward);
    return false;
  }
  --contests_left_;
  contest_ = Contest{.challenger = knobs, .onward = onward, .signature = *signature};
  contested_ = true;
  return true;
}

void Learner::observe(std::uint64_t ticket, Reading const& reading) {
  bool const ran = reading.seconds > 0;
  if (ran) account_ -= std::min(timing_seconds_ / reading.seconds, 2.0);
  if (opening_ && ticket == opening_->ticket) {
    if (ran && reading.seconds > opening_->item_seconds * static_cast<double>(reading.items)) {
      best_ = opening_->knobs;
      restart();
    }
    opening_.reset();
  }
  if (settled_ && ticket == watched_) check(reading);
  if (!contested_) return;
  for (auto pair = contest_.pairs.begin(); pair != contest_.pairs.end(); ++pair) {
    if (std::ranges::count(pair->tickets, ticket) == 0) continue;
    pair->readings.at(pair->tickets[0] == ticket ? 0 : 1) = reading;
    any_ran_ = any_ran_ || ran;
    Pair const done = *pair;
    bool const whole = done.readings[0].seconds > 0 && done.readings[1].seconds > 0;
    if (whole || !ran) contest_.pairs.erase(pair);
    if (whole) score(done);
    // The setting may be why the launch failed, as for lack of temporary memory.
    if (!ran && any_ran_ && done.tickets[1] == ticket) {
      contested_ = false;
      confirmed_ = confirmed_ || contest_.confirms;
      met_[contest_.signature] = false;
    }
    return;
  }
}

void Learner::score(Pair const& pair) {
  auto const& [own, other] = pair.readings;
  double const usual = history_.size() >= 3 ? history_.usual(other.items) : HUGE_VAL;
  history_.add(own);
  double base = history_.scaled(own, other.items);
  if (base > spike_factor * usual) {
    noisy_ = true;
    if (other.seconds < spike_factor * usual) base = usual;
  }
  contest_.ratios.push_back(other.seconds / base);

  contest_.readings.push_back(other);
  contest_.slowdown =
      history_.fastest(contest_.readings, other.items) / history_.fastest(other.items);

  double const cost =
      static_cast<double>(contest_.ratios.size()) * std::max(contest_.slowdown - 1, 0.0);
  account_ -= cost - std::exchange(contest_.charged, cost);
  if (contest_.confirms) {
    judge_default();
  } else {
    judge();
  }
}

void Learner::judge() {
  Estimate const ratio = estimate_median(contest_.ratios, noisy_ ? 0.99 : 0.95);
  double const least = std::ranges::min(contest_.ratios);
  std::size_t const pairs = contest_.ratios.size();
  bool const won = ratio.confident && ratio.upper < 1 && ratio.median <= 1 - least_gain &&
                   contest_.slowdown < 1 + least_gain;
  bool const lost =
      pairs >= most_pairs || (!noisy_ && least > 1.25) ||
      (pairs >= 2 && (least > 1 - least_gain / 2 || contest_.slowdown > spike_factor)) ||
      (pairs >= (noisy_ ? 7U : 4U) && ratio.median > 1 - least_gain);
  if (!won && !lost) return;

  contested_ = false;
  bool const did_no_harm =
      std::min(contest_.slowdown, ratio.median) < harmless && contest_.slowdown < spike_factor;
  met_[contest_.signature] = did_no_harm;
  if (won) {
    best_ = contest_.challenger;
    speed_up_ /= ratio.median;
    confirmed_ = best_ == Settings{};
    history_.clear();
    for (auto& met : met_) met.second = false;
    list_moves();
    if (contest_.onward) moves_.push_front(*contest_.onward);
  } else if (did_no_harm && contest_.onward) {
    moves_.push_back(*contest_.onward);
  }
}

void Learner::judge_default() {
  Estimate const ratio = estimate_median(contest_.ratios);
  std::size_t const pairs = contest_.ratios.size();
  bool const outrun = contest_.slowdown < 1 / harmless;
  bool const holds =
      ratio.confident && ratio.lower > 1 && ratio.median > 1 + least_gain / 2 && !outrun;
  bool const falls = pairs >= 2 * most_pairs || (pairs >= 3 && (outrun || ratio.median < 1));
  if (!holds && !falls) return;

  contested_ = false;
  confirmed_ = true;
  speed_up_ = holds ? ratio.median : 1;
  if (holds) return;
  best_ = Settings{};
  history_.clear();
  list_moves();
}

Learner::Turn Learner::watch() {
  constexpr int warm_up = 8;
  // After a stored choice, the first check comes soon, but not with the first, cold launches.
  if (watches_ == 0) {
    watches_ = 1;
    return {best_, 0, warm_up};
  }
  // Timing delays a short launch most, and there are many of those in a second.
  double const in_period = watch_period_seconds / std::max(reference_.seconds, 1e-9);
  auto const interval =
      static_cast<int>(std::clamp(in_period, 1.0 * watch_interval, 8.0 * watch_interval));
  int const skip = (strikes_ != 0 || watches_ == 1 ? warm_up : interval) - 1;
  if (watched_ != 0 || account_ < -1) return {best_, 0, skip};
  // The default may have become the faster although this setting takes the time that it took.
  if (++watches_ % watches_between_confirmations == 0 && best_ != Settings{}) {
    settled_ = confirmed_ = false;
    contests_left_ = most_contests;
    met_.clear();
    return {best_};
  }
  watched_ = ++last_ticket_;
  return {best_, watched_, skip};
}

void Learner::check(Reading const& reading) {
  watched_ = 0;
  if (!(reading.seconds > 0)) return;
  if (!(reference_.seconds > 0)) reference_ = reading;
  int const side = deviation(reference_, reading, 2 * timing_seconds_);
  strikes_ = side * strikes_ > 0 ? strikes_ + side : side;
  if (std::abs(strikes_) < strikes_until_stale) return;
  history_.clear();
  restart();
}

}  // namespace berth::detail
