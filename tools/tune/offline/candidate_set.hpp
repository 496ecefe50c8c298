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

/// An index along each axis: the user's parameters, and then the knobs.
using GridPoint = std::vector<std::size_t>;

/// One candidate, and what is known of it.
struct Candidate {
  GridPoint point{};
  Settings knobs{};
  Parameters parameters{};
  Subject subject{};
  std::int64_t batch = 1;
  std::vector<double> samples{};
  bool admitted = false;  ///< Whether it has run.
  std::string fault{};    ///< Why it is invalid.
  double score = 0;       ///< Its time over that of the first leader; 0 until it has raced.
  bool finalist = false;
};

/// Makes candidates as they are asked for, so their number may be huge.
class CandidateSet {
 public:
  /// Throws Error for bad options, and if nothing can launch.
  CandidateSet(Workload const& workload, TuneOptions const& options);

  [[nodiscard]] std::vector<std::size_t> const& sizes() const { return sizes_; }
  /// The default; or if the constraint or the device rules that out, the first that can run.
  [[nodiscard]] Candidate& home() { return entrants_.front(); }
  [[nodiscard]] LaunchPlan const& home_plan() const { return home_plan_; }
  [[nodiscard]] int box_rank() const { return box_rank_; }
  [[nodiscard]] std::deque<Candidate>& entrants() { return entrants_; }

  /// Null if it cannot run. Points with the same parameters and plan have the same entrant.
  Candidate* at(GridPoint const& point);

  /// The entrant with these values, if they are among the parameters' and can run.
  Candidate* find(Settings const& knobs, std::map<std::string, std::int64_t> const& parameters);

  /// Every entrant, unless there are more than `most`, or more than `points` to look at.
  std::optional<std::vector<Candidate*>> all(std::size_t most, std::size_t points);

  /// Differs for searches with other candidates.
  [[nodiscard]] std::string digest() const;

 private:
  struct Made {
    Parameters parameters;
    std::optional<Variant> variant{};
    std::map<LaunchSignature, Candidate*> by_plan{};
  };

  void find_home();
  Made& made_for(GridPoint const& choices);
  Candidate* enter(GridPoint const& point, Settings knobs);

  Workload const& workload_;
  TuneOptions const& options_;
  std::vector<SettingAxis> axes_;
  std::vector<std::size_t> sizes_;
  std::map<GridPoint, Made> made_;
  std::map<GridPoint, Candidate*> by_point_;
  std::deque<Candidate> entrants_;
  LaunchPlan home_plan_;
  int box_rank_ = 0;
  std::string first_fault_;
};

}  // namespace berth::detail
