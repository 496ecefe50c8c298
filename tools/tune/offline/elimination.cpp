#include <algorithm>
#include <cmath>
#include <utility>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/tune/offline/elimination.hpp>

namespace berth::detail {
namespace {

double fastest(Standing const& standing) {
  return std::ranges::min(standing.samples);
}

/// `a` over `b`, for each round in which neither was held up.
std::vector<double> calm_ratios(std::span<double const> a, std::span<double const> b) {
  // Against the rounds near by, or a lasting change of pace would count as spikes.
  auto const calm = [](std::span<double const> samples, std::size_t round) {
    constexpr std::size_t reach = 4;
    std::size_t const first = round - std::min(round, reach);
    auto const near = samples.subspan(first, std::min(round + reach + 1, samples.size()) - first);
    return samples[round] < spike_factor * std::ranges::min(near);
  };
  std::vector<double> ratios;
  for (std::size_t round = 0; round < std::min(a.size(), b.size()); ++round) {
    if (calm(a, round) && calm(b, round)) ratios.push_back(a[round] / b[round]);
  }
  return ratios;
}

double ratio_of(Standing const& a, Standing const& b) {
  std::vector<double> ratios = calm_ratios(a.samples, b.samples);
  double const of_fastest = fastest(a) / fastest(b);
  // With two rounds, the first of which may be cold, this is the casting vote.
  if (ratios.size() % 2 == 0) ratios.push_back(of_fastest);
  return median_of(std::move(ratios));
}

/// The one that is fastest beside the holder of the fastest sample.
Standing const& leader_of(std::vector<Standing> const& standings) {
  auto const among_running = [&](auto const& measure) -> Standing const& {
    return *std::ranges::min_element(
        standings, {}, [&](Standing const& each) { return each.out ? HUGE_VAL : measure(each); });
  };
  Standing const& pivot = among_running(fastest);
  return among_running([&](Standing const& each) { return ratio_of(each, pivot); });
}

}  // namespace

Elimination::Elimination(Place const& place, TuneOptions const& options)
    : options_(options), sampler_(place, options.measure) {}

bool Elimination::past(double share) const {
  return sampler_.elapsed() >= share * sampler_.options().budget_seconds;
}

bool Elimination::admit(Candidate& entrant, bool alone) {
  if (!entrant.admitted && (options_.validate || alone)) {
    Subject checked = entrant.subject;
    if (options_.reset) checked.reset = std::cref(options_.reset);
    try {
      sampler_.run_once(checked);
    } catch (Error const& error) {
      entrant.fault = error.what();
    }
    if (entrant.fault.empty() && options_.validate && !options_.validate())
      entrant.fault = "its result is wrong";
  }
  entrant.admitted = true;
  return entrant.fault.empty();
}

double Elimination::take(Candidate& entrant, Stage stage) {
  // In a program it follows itself, and not another that left the caches in its own way.
  if (std::exchange(last_, &entrant) != &entrant && stage == Stage::final)
    sampler_.run_once(entrant.subject);
  double const share = stage == Stage::heat ? 0.5 : 1;
  return entrant.samples.emplace_back(sampler_.sample(entrant.subject, entrant.batch, share));
}

void Elimination::pilot(Candidate& entrant) {
  constexpr std::size_t samples = 6;
  constexpr double deadline = 0.1;
  sampler_.warm_up(entrant.subject, entrant.batch);
  entrant.samples.clear();
  while (entrant.samples.size() < samples && !past(deadline)) take(entrant, Stage::exhaustive);
  study(entrant.samples);
}

void Elimination::study(std::span<double const> samples) {
  if (samples.size() < 2) return;
  double const limit = spike_factor * std::ranges::min(samples);
  for (std::size_t i = 1; i < samples.size(); ++i) {  // The first may be cold.
    ++studied_;
    if (samples[i] >= limit) {
      ++spikes_;
    } else if (samples[i - 1] < limit) {
      steps_.push_back(std::abs(std::log(samples[i] / samples[i - 1])));
    }
  }
  spread_ = 1.05 * median_of(steps_);  // As for a normal distribution.
}

double Elimination::margin() const {
  return tie_share + 2.5 * spread_;
}

/// So many slow samples in a row are hardly ever all spikes.
std::size_t Elimination::strikes() const {
  constexpr int enough_to_trust = 16;
  constexpr double risk = 0.002;
  if (spikes_ == 0) return studied_ < enough_to_trust ? 3 : 2;
  double const rate = std::min(1.0 * spikes_ / studied_, 0.5);
  return static_cast<std::size_t>(std::max(std::ceil(std::log(risk) / std::log(rate)), 2.0));
}

std::size_t Elimination::rounds(Stage stage) const {
  if (stage == Stage::exhaustive) return static_cast<std::size_t>(sampler_.options().min_samples);
  double const noise = std::pow(spread_ / tie_share, 2);
  double const more = stage == Stage::heat ? std::min(noise, 8.0) : std::min(3 + 8 * noise, 60.0);
  return strikes() + static_cast<std::size_t>(more * static_cast<double>(strikes()) / 2);
}

void Elimination::drop_losers(std::vector<Standing>& standings) const {
  Standing const& leader = leader_of(standings);
  double const allowed = 1 + margin();
  for (Standing& each : standings) {
    if (each.out || &each == &leader) continue;
    std::size_t lost = 0;
    for (std::size_t round = 0; round < each.samples.size(); ++round) {
      if (each.samples[round] > allowed * leader.samples[round]) ++lost;
    }
    // One that can at best tie with the leader is not worth more samples either.
    Estimate const ratio = estimate_median(calm_ratios(each.samples, leader.samples));
    each.out = (lost >= strikes() && fastest(each) > allowed * fastest(leader)) ||
               (ratio.confident && ratio.lower > 1 - tie_share);
  }
}

void Elimination::run_round(std::vector<Standing>& standings, Stage stage, double deadline) {
  for (std::size_t const i : sampler_.shuffled(standings.size())) {
    Standing& each = standings[i];
    // The first is what all are compared with, so it needs a sample.
    bool const late = past(deadline) && (i > 0 || !each.samples.empty());
    if (late && each.samples.empty()) each.out = true;
    if (late || each.out) continue;
    try {
      each.samples.push_back(take(*each.entrant, stage));
    } catch (Error const& error) {
      if (i == 0 || !each.entrant->samples.empty()) throw;
      each.entrant->fault = error.what();
      each.out = true;
    }
  }
}

std::vector<Standing> Elimination::race(std::span<Candidate* const> entrants, Stage stage,
                                        double deadline) {
  std::vector<Standing> standings;
  for (Candidate* const entrant : entrants) standings.push_back({entrant});
  auto const running = [&] { return std::ranges::count(standings, false, &Standing::out); };
  std::size_t round = 0;
  do {
    run_round(standings, stage, deadline);
    if (past(deadline)) break;
    if (stage != Stage::exhaustive) drop_losers(standings);
  } while (++round < rounds(stage) && running() > 1);

  std::erase_if(standings, [](Standing const& each) { return each.samples.empty(); });
  // By way of the leader, which has run in every round.
  Standing const& leader = leader_of(standings);
  for (Standing& each : standings) {
    each.ratio = ratio_of(each, leader) / ratio_of(standings.front(), leader);
    study(each.samples);
  }
  return standings;
}

Duel Elimination::duel(Candidate& holder, Candidate& challenger) {
  constexpr int least_to_be_confident = 24;
  MeasureOptions const& options = sampler_.options();
  // Each batch starts with a launch's latency, which must weigh the same on both.
  if (std::max(holder.batch, challenger.batch) <= 2 * std::min(holder.batch, challenger.batch)) {
    holder.batch = challenger.batch = std::max(holder.batch, challenger.batch);
  }
  std::array<std::vector<double>, 2> samples;
  Duel duel;
  for (int round = 1;; ++round) {
    for (std::size_t const i : sampler_.shuffled(2)) {
      samples.at(i).push_back(take(i == 0 ? holder : challenger, Stage::final));
    }
    std::vector<double> const ratios = calm_ratios(samples[1], samples[0]);
    Estimate const ratio = estimate_median(ratios, 0.998);
    // When time runs out, a lead that is far beyond the noise still counts.
    duel.won = ratio.confident ? ratio.upper < 1 && ratio.median <= 1 - tie_share
                               : ratios.size() >= 2 && ratio.upper < 1 / (1.05 + 2 * margin());
    duel.decided = ratio.confident && (duel.won || ratio.lower > 1 - tie_share ||
                                       ratio.within(std::min(options.precision, tie_share)));
    if (duel.decided && round >= options.min_samples) break;
    if (round >= std::max(options.max_samples, least_to_be_confident)) {
      duel.decided = true;
      break;
    }
    if (round >= 2 && sampler_.spent()) break;
  }
  duel.holder = summarise(std::move(samples[0]), holder.batch);
  duel.challenger = summarise(std::move(samples[1]), challenger.batch);
  return duel;
}

}  // namespace berth::detail
