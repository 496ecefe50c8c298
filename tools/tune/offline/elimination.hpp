// Compares candidates in rounds, and drops the slow ones early. A round takes one sample of each,
// and only samples of the same round are compared, so drift cancels. Since noise only adds time, no
// candidate is dropped as slower while one of its samples is fast. The leader is the fastest
// candidate so far, and a spike is a sample that something else held up.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <berth/tools/tune/offline/candidate_set.hpp>

namespace berth::detail {

/// Candidates that differ by less than this share are tied.
inline constexpr double tie_share = 0.01;

struct CandidateResult {
  Candidate* candidate;
  std::vector<double> samples{};
  double ratio = 1;  ///< Its time over that of the first candidate in the comparison.
  bool dropped = false;
};

struct PairedComparison {
  Timing incumbent;
  Timing challenger;
  bool won = false;      ///< Whether the challenger is clearly faster.
  bool decided = false;  ///< False if the budget ran out first.
};

class Elimination {
 public:
  Elimination(Place const& place, TuneOptions const& options);

  [[nodiscard]] Sampler& sampler() { return sampler_; }
  /// Whether this share of the budget is gone.
  [[nodiscard]] bool past(double share) const;

  /// Runs and checks a candidate, once, if the options have a `validate`. False if it is invalid.
  /// With `alone` it is run in any case, to see that it can launch; `compare` finds that out by
  /// itself.
  bool validate(Candidate& candidate, bool alone = false);

  /// Warms the device up, and finds out how noisy it is.
  void calibrate(Candidate& candidate);

  enum class Stage : std::uint8_t {
    screening,  ///< As few rounds as the noise allows.
    final,      ///< Enough to tell close ones apart.
    exhaustive  ///< The usual number of samples of each.
  };

  /// The results, in the order of `candidates`, which must have been validated. It ends early once
  /// `deadline`, a share of the budget, is gone.
  std::vector<CandidateResult> compare(std::span<Candidate* const> candidates, Stage stage,
                                       double deadline);

  /// Samples both in pairs, until it is clear whether the challenger is faster.
  PairedComparison compare_pair(Candidate& incumbent, Candidate& challenger);

  /// The share by which noise alone can make a candidate seem slower during screening.
  [[nodiscard]] double margin() const;

 private:
  double take_sample(Candidate& candidate, Stage stage);
  void run_round(std::vector<CandidateResult>& results, Stage stage, double deadline);
  void update_noise(std::span<double const> samples);
  void drop_losers(std::vector<CandidateResult>& results) const;
  [[nodiscard]] std::size_t losses_to_drop() const;
  [[nodiscard]] std::size_t rounds(Stage stage) const;

  TuneOptions const& options_;
  Sampler sampler_;
  std::vector<double> steps_;  ///< Relative changes between successive samples without spikes.
  double spread_ = 0;          ///< The relative standard deviation of such samples.
  Candidate const* last_ = nullptr;
  int samples_seen_ = 0;
  int spikes_ = 0;
};

}  // namespace berth::detail
