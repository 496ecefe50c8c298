// Learns the best settings of one launch from the program's own calls. Pure arithmetic.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include <berth/core/support/function_ref.hpp>
#include <berth/tools/measure/random.hpp>
#include <berth/tools/tune/axes.hpp>
#include <berth/tools/tune/online/history.hpp>

namespace berth::detail {

/// The timed launches with which a search compared two settings.
struct TimedComparison {
  Settings best{};
  Settings challenger{};
  std::vector<std::array<Reading, 2>> pairs{};  ///< The best setting's launch, then the other's.
};

/// A local search: it compares the best setting so far with one neighbour after another, the
/// challenger, in pairs of timed launches. A budget bounds the time lost to that. Each launch adds
/// a small share of its time to the budget, and part of any gain so far; slow challengers and
/// timing use it up, and exploring pauses while it is negative. A free search has no budget.
class Learner {
 public:
  /// None if the launch cannot take these settings.
  using Identify = FunctionRef<std::optional<LaunchSignature>(Settings const&)>;

  /// What the next launch is to do.
  struct Decision {
    Settings settings{};
    std::uint64_t ticket = 0;  ///< If not 0, the launch is timed, and this goes to `observe`.
    int skip = 0;              ///< So many further launches can take `best()` without asking.
  };

  /// What a search has shown so far.
  struct Result {
    Settings settings{};
    Reading reading{};    ///< Their usual time. It is 0 if none is known.
    double speed_up = 1;  ///< The default's time over that.
  };

  /// `timing_seconds` is what timing one launch costs. Tickets start after `last_ticket`.
  Learner(std::vector<SettingAxis> axes, double timing_seconds, std::uint64_t last_ticket = 0);

  /// Settles on a stored choice, and keeps checking that it takes the stored time.
  void resume(Settings const& settings, Reading const& stored, double default_seconds);
  /// Makes this the next setting to try.
  void suggest(Settings const& settings) { suggestion_ = settings; }
  /// Times the first launch. If it takes more than `item_seconds` for each item, `settings` become
  /// the best at once, and are compared with the default later.
  void favour_if_slow(Settings const& settings, double item_seconds) {
    first_launch_ = FirstLaunchCheck{settings, item_seconds};
  }

  /// Makes this a free search: it uses every launch, tries every value of each axis, and checks
  /// nothing once it has settled. `earlier` are the `comparisons()` of a run that ended before the
  /// search did. Their launches count again, so the search goes on where that run left it.
  void search_freely(std::vector<TimedComparison> earlier);

  /// `launches` counts this one, and those that did not ask. `all_sizes` counts all launches
  /// of this kernel so far, those that other learners have too.
  Decision next(int launches, std::int64_t all_sizes, Identify identify);
  /// A time of 0 means that there is none.
  void observe(std::uint64_t ticket, Reading const& reading);

  [[nodiscard]] Settings const& best() const { return best_; }
  [[nodiscard]] bool settled() const { return settled_; }
  /// Before it has settled, this is the default unless `best()` has clearly beaten that.
  [[nodiscard]] Result result() const;
  [[nodiscard]] bool is_free() const { return free_; }
  /// All that a free search has made, in this run and earlier ones.
  [[nodiscard]] std::vector<TimedComparison> const& comparisons() const { return comparisons_; }
  /// The pairs of launches that this run has timed.
  [[nodiscard]] std::int64_t timed_pairs() const { return timed_pairs_; }
  /// How often a search has ended.
  [[nodiscard]] int searches() const { return searches_; }
  [[nodiscard]] std::uint64_t last_ticket() const { return last_ticket_; }

 private:
  /// One step along an axis.
  struct Move {
    Settings from;
    std::size_t axis;
    int direction;
  };

  struct FirstLaunchCheck {
    Settings settings;
    double item_seconds;
    std::uint64_t ticket = 0;
  };

  /// The best setting's launch, then the challenger's.
  struct Pair {
    std::array<std::uint64_t, 2> tickets{};
    std::array<Reading, 2> readings{};
  };

  struct Comparison {
    Settings challenger{};
    std::optional<Move> onward{};  ///< The step beyond the challenger.
    LaunchSignature signature{};
    bool confirms = false;  ///< Whether the challenger is the default, as a last check of the best.
    std::vector<Pair> pairs{};
    std::vector<double> ratios{};     ///< The challenger's time over the best setting's.
    std::vector<Reading> readings{};  ///< The challenger's.
    /// Its fastest launch over the best setting's. Unlike one pair's ratio, this holds where
    /// some launches are held up, or have more work than others.
    double slowdown = HUGE_VAL;
    double charged = 0;  ///< What it has taken from the budget so far.
  };

  Decision time_launch(Pair& pair, std::size_t side);
  Decision explore(Identify identify);
  Decision monitor();
  Decision wait(double needed);
  [[nodiscard]] double refill_rate() const;
  bool take_move(Identify identify);
  void start_comparison(Identify identify);
  bool try_challenger(Settings const& settings, std::optional<Move> const& onward,
                      Identify identify);
  void replay_earlier_pairs();
  void record_pair(std::array<Reading, 2> const& readings);
  void adopt_challenger();
  [[nodiscard]] bool needs_more_pairs() const;
  [[nodiscard]] bool challenger_has_lost(Estimate const& ratio) const;
  void decide();
  void decide_against_default();
  void check(Reading const& reading);
  void list_moves(std::size_t first_axis = 0);
  void restart();

  std::vector<SettingAxis> axes_;
  double timing_seconds_;
  std::uint64_t last_ticket_;
  Random random_;

  Settings best_;
  History history_;
  double speed_up_ = 1;
  bool confirmed_ = true;
  bool beats_default_ = false;  ///< Whether `best_`, or a setting that it beat, clearly did so.
  bool noisy_ = false;
  bool any_ran_ = false;
  double budget_ = 0;   ///< In launches of the best setting.
  double reserve_ = 0;  ///< The budget needed to try a setting that has never run.
  std::int64_t launches_ = 0;
  int waits_ = 0;

  std::deque<Move> moves_;
  std::optional<Settings> suggestion_;
  std::optional<FirstLaunchCheck> first_launch_;
  std::map<LaunchSignature, bool> tried_;  ///< For each, whether it was about as fast as the best.
  int comparisons_left_ = 0;
  bool confirm_first_ = false;
  bool comparing_ = false;  ///< Whether `comparison_` is under way.
  Comparison comparison_;

  bool free_ = false;
  std::vector<TimedComparison> earlier_;
  std::vector<TimedComparison> comparisons_;
  std::size_t kept_pairs_ = 0;  ///< In `comparisons_`.
  std::int64_t timed_pairs_ = 0;

  bool settled_ = false;
  int searches_ = 0;
  Reading reference_;
  std::uint64_t check_ticket_ = 0;  ///< The ticket of the launch that is being checked.
  int checks_ = 0;
  int deviations_ = 0;  ///< Successive checks that were slower; negative if faster.
};

}  // namespace berth::detail
