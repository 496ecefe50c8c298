#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include <berth/tools/tune/offline/search.hpp>

namespace berth::detail {
namespace {

using CandidateList = std::vector<Candidate*>;

// Shares of the budget. The rest is for the duel with the default.
constexpr double heats_deadline = 0.65;
constexpr double final_deadline = 0.8;

/// Up to this many candidates all race.
constexpr std::size_t few = 48;
constexpr std::size_t heat_size = 8;
constexpr std::size_t most_in_exhaustive = 100'000;

class Search {
 public:
  Search(CandidateSet& field, Elimination& referee, Progress& progress)
      : field_(field), referee_(referee), progress_(progress) {}

  SearchResult run(bool exhaustive) {
    auto const all = exhaustive ? field_.all(most_in_exhaustive, 100 * most_in_exhaustive)
                                : field_.all(few, 100 * few);
    if (exhaustive && !all) {
      fail("an exhaustive search takes at most ", most_in_exhaustive, " candidates");
    }
    start();
    if (all) {
      heats(*all, exhaustive ? Elimination::Stage::exhaustive : Elimination::Stage::heat);
    } else {
      climb();
    }
    Candidate* const winner = final_race();
    return {field_.home().fault.empty() ? &field_.home() : winner, winner, cut_short_};
  }

 private:
  /// The default if it is valid. Else it looks along the default's axes, among those that were
  /// listed, and at random.
  Candidate& first_valid() {
    constexpr int random_tries = 200;
    leader_ = &field_.home();
    if (referee_.admit(*leader_, true)) return *leader_;
    CandidateList others;
    for (std::size_t axis = 0; axis < field_.sizes().size(); ++axis) {
      std::ranges::copy(line(axis), std::back_inserter(others));
    }
    for (Candidate& each : field_.entrants()) others.push_back(&each);
    for (int i = 0; i < random_tries; ++i) others.push_back(field_.at(anywhere()));
    for (Candidate* const each : others) {
      if (each != nullptr && !referee_.past(1) && referee_.admit(*each, true)) return *each;
    }
    fail("no candidate that was tried is valid; the default is not, because ", leader_->fault);
  }

  GridPoint anywhere() {
    GridPoint point = field_.sizes();
    for (std::size_t& index : point) index = random_.below(index);
    return point;
  }

  void start() {
    leader_ = &first_valid();
    leader_->score = 1;
    show("warming up");
    referee_.pilot(*leader_);
  }

  void show(std::string_view stage) {
    progress_.show(stage, tried_, 1 / leader_->score, referee_.sampler().elapsed());
  }

  static bool is_new(Candidate const* entrant) {
    return entrant != nullptr && entrant->score == 0 && entrant->fault.empty();
  }

  /// Races the new ones among `entrants`, a few at a time, beside the leader.
  void heats(CandidateList const& entrants, Elimination::Stage stage = Elimination::Stage::heat) {
    CandidateList heat;
    for (Candidate* const entrant : entrants) {
      if (!is_new(entrant) || std::ranges::count(heat, entrant) > 0) continue;
      cut_short_ = cut_short_ || referee_.past(heats_deadline);
      if (cut_short_) break;
      if (referee_.admit(*entrant)) heat.push_back(entrant);
      if (heat.size() == heat_size) race(std::exchange(heat, {}), stage);
    }
    if (!heat.empty()) race(heat, stage);
  }

  void race(CandidateList heat, Elimination::Stage stage) {
    heat.insert(heat.begin(), leader_);
    double const base = leader_->score;
    // The lead changes hands only for a gain, so that the search does not wander among ties.
    double best = 1 - tie_share / 2;
    for (Standing const& each : referee_.race(heat, stage, heats_deadline)) {
      if (each.entrant->score == 0) ++tried_;
      each.entrant->score = base * each.ratio;
      if (each.ratio < best) {
        best = each.ratio;
        leader_ = each.entrant;
      }
    }
    cut_short_ = cut_short_ || referee_.past(heats_deadline);
    show("searching");
  }

  void climb() {
    while (!cut_short_) {
      // Lines through a leader that only just took over would hold little news.
      for (double score = HUGE_VAL;
           leader_->score < score * (1 - referee_.margin()) && !cut_short_;) {
        score = leader_->score;
        for (std::size_t axis = 0; axis < field_.sizes().size(); ++axis) heats(line(axis));
      }
      double const score = leader_->score;
      heats(jumps());
      if (leader_->score > score * (1 - tie_share)) break;
    }
  }

  CandidateList line(std::size_t axis) {
    CandidateList entrants;
    GridPoint point = leader_->point;
    for (point[axis] = 0; point[axis] < field_.sizes()[axis]; ++point[axis]) {
      entrants.push_back(nearest_to(point, axis));
    }
    return entrants;
  }

  /// The entrant at `point`. If there is none, one that differs along a single axis, but not
  /// `kept`.
  Candidate* nearest_to(GridPoint const& point, std::size_t kept) {
    if (Candidate* const entrant = field_.at(point)) return entrant;
    std::size_t const longest = std::ranges::max(field_.sizes());
    for (std::size_t distance = 1; distance < longest; ++distance) {
      for (std::size_t axis = 0; axis < point.size(); ++axis) {
        for (std::size_t const index : {point[axis] - distance, point[axis] + distance}) {
          if (axis == kept || index >= field_.sizes()[axis]) continue;
          GridPoint other = point;
          other[axis] = index;
          if (Candidate* const entrant = field_.at(other)) return entrant;
        }
      }
    }
    return nullptr;
  }

  /// Points off the leader's lines, where settings may gain together that do not alone: mostly
  /// crosses of the leaders so far, and some from anywhere.
  CandidateList jumps() {
    constexpr std::size_t crosses = 6;
    constexpr int most_tries = 200;
    CandidateList const parents = ranked(2 * heat_size, HUGE_VAL);
    CandidateList entrants;
    for (int tries = 0; tries < most_tries && entrants.size() < heat_size; ++tries) {
      bool const cross = entrants.size() < crosses && tries < most_tries / 2;
      GridPoint point = cross ? leader_->point : anywhere();
      for (int parent = 0; cross && parent < 2; ++parent) {
        GridPoint const& other = parents[random_.below(random_.below(parents.size()) + 1)]->point;
        for (std::size_t axis = 0; axis < point.size(); ++axis) {
          if (other[axis] != leader_->point[axis] && random_.below(4) > 0)
            point[axis] = other[axis];
        }
      }
      Candidate* const entrant = field_.at(point);
      if (is_new(entrant) && std::ranges::count(entrants, entrant) == 0)
        entrants.push_back(entrant);
    }
    return entrants;
  }

  /// The best so far, the leader first.
  CandidateList ranked(std::size_t most, double worst_score) {
    CandidateList entrants;
    for (Candidate& each : field_.entrants()) {
      if (each.score > 0 && each.score <= worst_score && &each != leader_)
        entrants.push_back(&each);
    }
    std::ranges::sort(entrants, {},
                      [](Candidate const* each) { return std::tie(each->score, each->point); });
    entrants.insert(entrants.begin(), leader_);
    entrants.resize(std::min(entrants.size(), most));
    return entrants;
  }

  Candidate* final_race() {
    double const margin = referee_.margin();
    CandidateList const finalists =
        ranked(margin > 3 * tie_share ? heat_size : heat_size / 2, leader_->score * (1 + margin));
    if (finalists.size() < 2 || referee_.past(final_deadline)) return leader_;
    show("final");
    auto const standings = referee_.race(finalists, Elimination::Stage::final, final_deadline);
    for (Standing const& each : standings) each.entrant->finalist = true;
    return std::ranges::min_element(
               standings, {}, [](Standing const& each) { return std::pair(each.out, each.ratio); })
        ->entrant;
  }

  CandidateSet& field_;
  Elimination& referee_;
  Progress& progress_;
  Candidate* leader_ = nullptr;
  Random random_;
  int tried_ = 1;
  bool cut_short_ = false;
};

}  // namespace

SearchResult search(CandidateSet& field, Elimination& referee, Progress& progress,
                    bool exhaustive) {
  return Search(field, referee, progress).run(exhaustive);
}

}  // namespace berth::detail
