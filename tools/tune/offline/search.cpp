#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include <berth/tools/tune/offline/search.hpp>

namespace berth::detail {
namespace {

using CandidateList = std::vector<Candidate*>;

// Shares of the budget. The rest is for comparing the winner with the default.
constexpr double screening_deadline = 0.65;
constexpr double final_deadline = 0.8;

/// Up to this many candidates, all are measured.
constexpr std::size_t few = 48;
constexpr std::size_t group_size = 8;
constexpr std::size_t most_in_exhaustive = 100'000;

class Search {
 public:
  Search(CandidateSet& set, Elimination& elimination, Progress& progress)
      : set_(set), elimination_(elimination), progress_(progress) {}

  SearchResult run(bool exhaustive) {
    auto const all = exhaustive ? set_.all(most_in_exhaustive, 100 * most_in_exhaustive)
                                : set_.all(few, 100 * few);
    if (exhaustive && !all) {
      fail("an exhaustive search takes at most ", most_in_exhaustive, " candidates");
    }
    start();
    if (all) {
      screen(*all, exhaustive ? Elimination::Stage::exhaustive : Elimination::Stage::screening);
    } else {
      coordinate_search();
    }
    Candidate* const winner = compare_finalists();
    return {set_.baseline().fault.empty() ? &set_.baseline() : winner, winner, cut_short_};
  }

 private:
  /// The default if it is valid. Else it looks along the default's axes, among those that were
  /// listed, and at random.
  Candidate& first_valid() {
    constexpr int random_tries = 200;
    leader_ = &set_.baseline();
    if (elimination_.validate(*leader_, true)) return *leader_;
    CandidateList others;
    for (std::size_t axis = 0; axis < set_.sizes().size(); ++axis) {
      std::ranges::copy(line(axis), std::back_inserter(others));
    }
    for (Candidate& each : set_.candidates()) others.push_back(&each);
    for (int i = 0; i < random_tries; ++i) others.push_back(set_.at(random_point()));
    for (Candidate* const each : others) {
      if (each != nullptr && !elimination_.past(1) && elimination_.validate(*each, true))
        return *each;
    }
    fail("no candidate that was tried is valid; the default is not, because ", leader_->fault);
  }

  GridPoint random_point() {
    GridPoint point = set_.sizes();
    for (std::size_t& index : point) index = random_.below(index);
    return point;
  }

  void start() {
    leader_ = &first_valid();
    leader_->score = 1;
    show("warming up");
    elimination_.calibrate(*leader_);
  }

  void show(std::string_view stage) {
    progress_.show(stage, tried_, 1 / leader_->score, elimination_.sampler().elapsed());
  }

  static bool is_new(Candidate const* candidate) {
    return candidate != nullptr && candidate->score == 0 && candidate->fault.empty();
  }

  /// Compares those of `candidates` that are not yet measured with the leader, a group at a time.
  void screen(CandidateList const& candidates,
              Elimination::Stage stage = Elimination::Stage::screening) {
    CandidateList group;
    for (Candidate* const candidate : candidates) {
      if (!is_new(candidate) || std::ranges::count(group, candidate) > 0) continue;
      cut_short_ = cut_short_ || elimination_.past(screening_deadline);
      if (cut_short_) break;
      if (elimination_.validate(*candidate)) group.push_back(candidate);
      if (group.size() == group_size) screen_group(std::exchange(group, {}), stage);
    }
    if (!group.empty()) screen_group(group, stage);
  }

  void screen_group(CandidateList group, Elimination::Stage stage) {
    group.insert(group.begin(), leader_);
    double const base = leader_->score;
    // The leader changes only for a real gain, so that the search does not wander among ties.
    double best = 1 - tie_share / 2;
    for (CandidateResult const& each : elimination_.compare(group, stage, screening_deadline)) {
      if (each.candidate->score == 0) ++tried_;
      each.candidate->score = base * each.ratio;
      if (each.ratio < best) {
        best = each.ratio;
        leader_ = each.candidate;
      }
    }
    cut_short_ = cut_short_ || elimination_.past(screening_deadline);
    show("searching");
  }

  void coordinate_search() {
    while (!cut_short_) {
      // The axes are searched again only after a gain beyond the noise; a smaller one would hardly
      // change their results.
      for (double score = HUGE_VAL;
           leader_->score < score * (1 - elimination_.margin()) && !cut_short_;) {
        score = leader_->score;
        for (std::size_t axis = 0; axis < set_.sizes().size(); ++axis) screen(line(axis));
      }
      double const score = leader_->score;
      screen(off_axis_candidates());
      if (leader_->score > score * (1 - tie_share)) break;
    }
  }

  /// The candidates that differ from the leader along `axis`.
  CandidateList line(std::size_t axis) {
    CandidateList candidates;
    GridPoint point = leader_->point;
    for (point[axis] = 0; point[axis] < set_.sizes()[axis]; ++point[axis]) {
      candidates.push_back(nearest_to(point, axis));
    }
    return candidates;
  }

  /// The candidate at `point`. If there is none, one that differs along a single axis, but not
  /// `kept`.
  Candidate* nearest_to(GridPoint const& point, std::size_t kept) {
    if (Candidate* const candidate = set_.at(point)) return candidate;
    std::size_t const longest = std::ranges::max(set_.sizes());
    for (std::size_t distance = 1; distance < longest; ++distance) {
      for (std::size_t axis = 0; axis < point.size(); ++axis) {
        for (std::size_t const index : {point[axis] - distance, point[axis] + distance}) {
          if (axis == kept || index >= set_.sizes()[axis]) continue;
          GridPoint other = point;
          other[axis] = index;
          if (Candidate* const candidate = set_.at(other)) return candidate;
        }
      }
    }
    return nullptr;
  }

  /// Candidates that differ from the leader along several axes, since settings may gain together
  /// that do not alone. Most are crossovers of the best so far, and the rest are random.
  CandidateList off_axis_candidates() {
    constexpr std::size_t crossovers = 6;
    constexpr int most_tries = 200;
    CandidateList const parents = ranked(2 * group_size, HUGE_VAL);
    CandidateList candidates;
    for (int tries = 0; tries < most_tries && candidates.size() < group_size; ++tries) {
      bool const cross = candidates.size() < crossovers && tries < most_tries / 2;
      GridPoint point = cross ? leader_->point : random_point();
      for (int parent = 0; cross && parent < 2; ++parent) {
        GridPoint const& other = parents[random_.below(random_.below(parents.size()) + 1)]->point;
        for (std::size_t axis = 0; axis < point.size(); ++axis) {
          if (other[axis] != leader_->point[axis] && random_.below(4) > 0)
            point[axis] = other[axis];
        }
      }
      Candidate* const candidate = set_.at(point);
      if (is_new(candidate) && std::ranges::count(candidates, candidate) == 0)
        candidates.push_back(candidate);
    }
    return candidates;
  }

  /// The best so far, the leader first.
  CandidateList ranked(std::size_t most, double worst_score) {
    CandidateList candidates;
    for (Candidate& each : set_.candidates()) {
      if (each.score > 0 && each.score <= worst_score && &each != leader_)
        candidates.push_back(&each);
    }
    std::ranges::sort(candidates, {},
                      [](Candidate const* each) { return std::tie(each->score, each->point); });
    candidates.insert(candidates.begin(), leader_);
    candidates.resize(std::min(candidates.size(), most));
    return candidates;
  }

  Candidate* compare_finalists() {
    double const margin = elimination_.margin();
    CandidateList const finalists =
        ranked(margin > 3 * tie_share ? group_size : group_size / 2, leader_->score * (1 + margin));
    if (finalists.size() < 2 || elimination_.past(final_deadline)) return leader_;
    show("final");
    auto const results = elimination_.compare(finalists, Elimination::Stage::final, final_deadline);
    for (CandidateResult const& each : results) each.candidate->finalist = true;
    return std::ranges::min_element(
               results, {},
               [](CandidateResult const& each) { return std::pair(each.dropped, each.ratio); })
        ->candidate;
  }

  CandidateSet& set_;
  Elimination& elimination_;
  Progress& progress_;
  Candidate* leader_ = nullptr;
  Random random_;
  int tried_ = 1;
  bool cut_short_ = false;
};

}  // namespace

SearchResult search(CandidateSet& set, Elimination& elimination, Progress& progress,
                    bool exhaustive) {
  return Search(set, elimination, progress).run(exhaustive);
}

}  // namespace berth::detail
