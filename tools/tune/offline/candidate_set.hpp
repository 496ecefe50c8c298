// All candidates of one search.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <berth/tools/measure/sampler.hpp>
#include <berth/tools/tune/axes.hpp>
#include <berth/tools/tune/offline/workload.hpp>

namespace berth::detail {

/// An index along each axis: the user's parameters, and then the settings.
using GridPoint = std::vector<std::size_t>;

/// One candidate, and what is known of it.
struct Candidate {
  GridPoint point{};
  Settings settings{};
  Parameters parameters{};
  Subject subject{};
  std::int64_t batch = 1;
  std::vector<double> samples{};
  bool has_run = false;
  std::string fault{};  ///< Why it is invalid.
  double score = 0;     ///< Its time over that of the first leader; 0 until it has been compared.
  bool finalist = false;
};

/// Makes candidates as they are asked for, so their number may be huge.
class CandidateSet {
 public:
  /// Throws Error for bad options, and if nothing can launch.
  CandidateSet(Workload const& workload, TuneOptions const& options);

  [[nodiscard]] std::vector<std::size_t> const& sizes() const { return sizes_; }
  /// The default; or if the constraint or the device rules that out, the first that can run.
  [[nodiscard]] Candidate& baseline() { return candidates_.front(); }
  [[nodiscard]] LaunchPlan const& baseline_plan() const { return baseline_plan_; }
  [[nodiscard]] int box_rank() const { return box_rank_; }
  [[nodiscard]] std::deque<Candidate>& candidates() { return candidates_; }

  /// Null if it cannot run. Points with the same parameters and plan have the same candidate.
  Candidate* at(GridPoint const& point);

  /// The candidate with these values, if they are among the parameters' and can run.
  Candidate* find(Settings const& settings, std::map<std::string, std::int64_t> const& parameters);

  /// Every candidate, unless there are more than `most`, or more than `points` to look at.
  std::optional<std::vector<Candidate*>> all(std::size_t most, std::size_t points);

  /// Differs for searches with other candidates.
  [[nodiscard]] std::string digest() const;

 private:
  /// The work for one choice of the user's parameters. It has no work if the constraint rules
  /// that choice out.
  struct Instance {
    Parameters parameters;
    std::optional<TunableWork> work{};
    std::map<LaunchSignature, Candidate*> by_plan{};
  };

  void find_baseline();
  Instance& instance_for(GridPoint const& choices);
  Candidate* add_candidate(GridPoint const& point, Settings settings);

  Workload const& workload_;
  TuneOptions const& options_;
  std::vector<SettingAxis> axes_;
  std::vector<std::size_t> sizes_;
  std::map<GridPoint, Instance> instances_;
  std::map<GridPoint, Candidate*> by_point_;
  std::deque<Candidate> candidates_;
  LaunchPlan baseline_plan_;
  int box_rank_ = 0;
  std::string first_fault_;
};

}  // namespace berth::detail
