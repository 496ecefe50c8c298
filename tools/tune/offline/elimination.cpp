#include <algorithm>
#include <cmath>
#include <utility>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/tune/offline/elimination.hpp>

namespace berth::detail {
namespace {

double fastest(CandidateResult const& result) {
  return std::ranges::min(result.samples);
}

/// `a` over `b`, for each round in which neither was held up.
std::vector<double> spike_free_ratios(std::span<double const> a, std::span<double const> b) {
  // A sample is judged against nearby rounds only, or a lasting slowdown would count as spikes.
  auto const spike_free = [](std::span<double const> samples, std::size_t round) {
    constexpr std::size_t reach = 4;
    std::size_t const first = round - std::min(round, reach);
    auto const near = samples.subspan(first, std::min(round + reach + 1, samples.size()) - first);
    return samples[round] < spike_factor * std::ranges::min(near);
  };
  std::vector<double> ratios;
  for (std::size_t round = 0; round < std::min(a.size(), b.size()); ++round) {
    if (spike_free(a, round) && spike_free(b, round)) ratios.push_back(a[round] / b[round]);
  }
  return ratios;
}

double ratio_of(CandidateResult const& a, CandidateResult const& b) {
  std::vector<double> ratios = spike_free_ratios(a.samples, b.samples);
  double const of_fastest = fastest(a) / fastest(b);
  // The ratio of the fastest samples makes the count odd. That matters with two rounds, the first
  // of which may be cold.
  if (ratios.size() % 2 == 0) ratios.push_back(of_fastest);
  return median_of(std::move(ratios));
}

/// The remaining candidate with the best ratio to the one that has the fastest single sample.
CandidateResult const& leader_of(std::vector<CandidateResult> const& results) {
  auto const among_running = [&](auto const& measure) -> CandidateResult const& {
    return *std::ranges::min_element(results, {}, [&](CandidateResult const& each) {
      return each.dropped ? HUGE_VAL : measure(each);
    });
  };
  CandidateResult const& pivot = among_running(fastest);
  return among_running([&](CandidateResult const& each) { return ratio_of(each, pivot); });
}

}  // namespace

Elimination::Elimination(Place const& place, TuneOptions const& options)
    : options_(options), sampler_(place, options.measure) {}

bool Elimination::past(double share) const {
  return sampler_.elapsed() >= share * sampler_.options().budget_seconds;
}

bool Elimination::validate(Candidate& candidate, bool alone) {
  if (!candidate.has_run && (options_.validate || alone)) {
    Subject checked = candidate.subject;
    if (options_.reset) checked.reset = std::cref(options_.reset);
    try {
      sampler_.run_once(checked);
    } catch (Error const& error) {
      candidate.fault = error.what();
    }
    if (candidate.fault.empty() && options_.validate && !options_.validate())
      candidate.fault = "its result is wrong";
  }
  candidate.has_run = true;
  return candidate.fault.empty();
}

double Elimination::take_sample(Candidate& candidate, Stage stage) {
  // In a program a kernel follows itself, so an untimed run replaces what the previous candidate
  // left in the caches.
  if (std::exchange(last_, &candidate) != &candidate && stage == Stage::final)
    sampler_.run_once(candidate.subject);
  double const share = stage == Stage::screening ? 0.5 : 1;
  return candidate.samples.emplace_back(sampler_.sample(candidate.subject, candidate.batch, share));
}

void Elimination::calibrate(Candidate& candidate) {
  constexpr std::size_t samples = 6;
  constexpr double deadline = 0.1;
  sampler_.warm_up(candidate.subject, candidate.batch);
  candidate.samples.clear();
  while (candidate.samples.size() < samples && !past(deadline))
    take_sample(candidate, Stage::exhaustive);
  update_noise(candidate.samples);
}

void Elimination::update_noise(std::span<double const> samples) {
  if (samples.size() < 2) return;
  double const limit = spike_factor * std::ranges::min(samples);
  for (std::size_t i = 1; i < samples.size(); ++i) {  // The first may be cold.
    ++samples_seen_;
    if (samples[i] >= limit) {
      ++spikes_;
    } else if (samples[i - 1] < limit) {
      steps_.push_back(std::abs(std::log(samples[i] / samples[i - 1])));
    }
  }
  spread_ = 1.05 * median_of(steps_);  // For a normal distribution, this factor gives sigma.
}

double Elimination::margin() const {
  return tie_share + 2.5 * spread_;
}

/// How many rounds a candidate must lose: so many that they are hardly ever all due to spikes.
std::size_t Elimination::losses_to_drop() const {
  constexpr int enough_to_trust = 16;
  constexpr double risk = 0.002;
  if (spikes_ == 0) return samples_seen_ < enough_to_trust ? 3 : 2;
  double const rate = std::min(1.0 * spikes_ / samples_seen_, 0.5);
  return static_cast<std::size_t>(std::max(std::ceil(std::log(risk) / std::log(rate)), 2.0));
}

std::size_t Elimination::rounds(Stage stage) const {
  if (stage == Stage::exhaustive) return static_cast<std::size_t>(sampler_.options().min_samples);
  double const noise = std::pow(spread_ / tie_share, 2);
  double const more =
      stage == Stage::screening ? std::min(noise, 8.0) : std::min(3 + 8 * noise, 60.0);
  return losses_to_drop() +
         static_cast<std::size_t>(more * static_cast<double>(losses_to_drop()) / 2);
}

void Elimination::drop_losers(std::vector<CandidateResult>& results) const {
  CandidateResult const& leader = leader_of(results);
  double const allowed = 1 + margin();
  for (CandidateResult& each : results) {
    if (each.dropped || &each == &leader) continue;
    std::size_t lost = 0;
    for (std::size_t round = 0; round < each.samples.size(); ++round) {
      if (each.samples[round] > allowed * leader.samples[round]) ++lost;
    }
    // One that can at best tie with the leader is not worth more samples either.
    Estimate const ratio = estimate_median(spike_free_ratios(each.samples, leader.samples));
    each.dropped = (lost >= losses_to_drop() && fastest(each) > allowed * fastest(leader)) ||
                   (ratio.confident && ratio.lower > 1 - tie_share);
  }
}

void Elimination::run_round(std::vector<CandidateResult>& results, Stage stage, double deadline) {
  for (std::size_t const i : sampler_.shuffled(results.size())) {
    CandidateResult& each = results[i];
    // All are compared with the first candidate, so that needs a sample even past the deadline.
    bool const late = past(deadline) && (i > 0 || !each.samples.empty());
    if (late && each.samples.empty()) each.dropped = true;
    if (late || each.dropped) continue;
    try {
      each.samples.push_back(take_sample(*each.candidate, stage));
    } catch (Error const& error) {
      if (i == 0 || !each.candidate->samples.empty()) throw;
      each.candidate->fault = error.what();
      each.dropped = true;
    }
  }
}

std::vector<CandidateResult> Elimination::compare(std::span<Candidate* const> candidates,
                                                  Stage stage, double deadline) {
  std::vector<CandidateResult> results;
  for (Candidate* const candidate : candidates) results.push_back({candidate});
  auto const running = [&] {
    return std::ranges::count(results, false, &CandidateResult::dropped);
  };
  std::size_t round = 0;
  do {
    run_round(results, stage, deadline);
    if (past(deadline)) break;
    if (stage != Stage::exhaustive) drop_losers(results);
  } while (++round < rounds(stage) && running() > 1);

  std::erase_if(results, [](CandidateResult const& each) { return each.samples.empty(); });
  // Ratios are taken through the leader, since only that is sure to have run in every round.
  CandidateResult const& leader = leader_of(results);
  for (CandidateResult& each : results) {
    each.ratio = ratio_of(each, leader) / ratio_of(results.front(), leader);
    update_noise(each.samples);
  }
  return results;
}

PairedComparison Elimination::compare_pair(Candidate& incumbent, Candidate& challenger) {
  constexpr int least_to_be_confident = 24;
  MeasureOptions const& options = sampler_.options();
  // Each batch starts with a launch's latency, which must weigh the same on both.
  if (std::max(incumbent.batch, challenger.batch) <=
      2 * std::min(incumbent.batch, challenger.batch)) {
    incumbent.batch = challenger.batch = std::max(incumbent.batch, challenger.batch);
  }
  std::array<std::vector<double>, 2> samples;
  PairedComparison pair;
  for (int round = 1;; ++round) {
    for (std::size_t const i : sampler_.shuffled(2)) {
      samples.at(i).push_back(take_sample(i == 0 ? incumbent : challenger, Stage::final));
    }
    std::vector<double> const ratios = spike_free_ratios(samples[1], samples[0]);
    Estimate const ratio = estimate_median(ratios, 0.998);
    // When time runs out, a lead that is far beyond the noise still counts.
    pair.won = ratio.confident ? ratio.upper < 1 && ratio.median <= 1 - tie_share
                               : ratios.size() >= 2 && ratio.upper < 1 / (1.05 + 2 * margin());
    pair.decided = ratio.confident && (pair.won || ratio.lower > 1 - tie_share ||
                                       ratio.within(std::min(options.precision, tie_share)));
    if (pair.decided && round >= options.min_samples) break;
    if (round >= std::max(options.max_samples, least_to_be_confident)) {
      pair.decided = true;
      break;
    }
    if (round >= 2 && sampler_.spent()) break;
  }
  pair.incumbent = summarise(std::move(samples[0]), incumbent.batch);
  pair.challenger = summarise(std::move(samples[1]), challenger.batch);
  return pair;
}

}  // namespace berth::detail
