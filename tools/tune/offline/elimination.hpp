// Compares candidates. Only samples of one round are compared, so drift cancels; and since noise
// only adds time, no candidate is dropped while one of its samples is fast.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <berth/tools/tune/offline/candidate_set.hpp>

namespace berth::detail {

/// Candidates that differ by less than this share are tied.
inline constexpr double tie_share = 0.01;

struct Standing {
  Candidate* entrant;
  std::vector<double> samples{};
  double ratio = 1;  ///< Its time over that of the race's first entrant.
  bool out = false;
};

struct Duel {
  Timing holder;
  Timing challenger;
  bool won = false;  ///< By the challenger.
  bool decided = false;
};

class Elimination {
 public:
  Elimination(Place const& place, TuneOptions const& options);

  [[nodiscard]] Sampler& sampler() { return sampler_; }
  /// Whether this share of the budget is gone.
  [[nodiscard]] bool past(double share) const;

  /// Validates an entrant when it is first met. False if it is invalid. One that is to run `alone`,
  /// and not in a race, is launched even if there is nothing to validate, to see that it can be.
  bool admit(Candidate& entrant, bool alone = false);

  /// Warms the device up, and finds out how noisy it is.
  void pilot(Candidate& entrant);

  enum class Stage : std::uint8_t {
    heat,       ///< As few rounds as the noise allows.
    final,      ///< Enough to tell close ones apart.
    exhaustive  ///< The usual number of samples of each.
  };

  /// The standings, in the order of `entrants`, which have been admitted. The race ends early once
  /// `deadline`, a share of the budget, is gone.
  std::vector<Standing> race(std::span<Candidate* const> entrants, Stage stage, double deadline);

  /// Samples both in pairs, until it is clear whether the challenger is faster.
  Duel duel(Candidate& holder, Candidate& challenger);

  /// The share by which noise alone can make a candidate seem slower in a heat.
  [[nodiscard]] double margin() const;

 private:
  double take(Candidate& entrant, Stage stage);
  void run_round(std::vector<Standing>& standings, Stage stage, double deadline);
  void study(std::span<double const> samples);
  void drop_losers(std::vector<Standing>& standings) const;
  [[nodiscard]] std::size_t strikes() const;
  [[nodiscard]] std::size_t rounds(Stage stage) const;

  TuneOptions const& options_;
  Sampler sampler_;
  std::vector<double> steps_;  ///< Between successive calm samples, as shares.
  double spread_ = 0;          ///< The standard deviation of a calm sample, as a share.
  Candidate const* last_ = nullptr;
  int studied_ = 0;
  int spikes_ = 0;
};

}  // namespace berth::detail
