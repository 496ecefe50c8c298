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

/// The best setting so far meets one neighbour after another, in pairs of launches. An account
/// bounds what that costs: each launch pays in a small share of its time, and part of any gain, and
/// no pair starts while the account is overdrawn.
class Learner {
 public:
  /// None if the launch cannot take these knobs.
  using Identify = FunctionRef<std::optional<LaunchSignature>(Settings const&)>;

  struct Turn {
    Settings knobs{};
    std::uint64_t ticket = 0;  ///< If not 0, the launch is timed, and this goes to `observe`.
    int skip = 0;              ///< So many further launches can take `best()` without asking.
  };

  /// `timing_seconds` is what timing one launch costs. Tickets start after `last_ticket`.
  Learner(std::vector<SettingAxis> axes, double timing_seconds, std::uint64_t last_ticket = 0);

  /// Settles on a stored choice, and watches that it takes the stored time.
  void resume(Settings const& knobs, Reading const& stored, double default_seconds);
  /// Makes this the next setting to try.
  void suggest(Settings const& knobs) { suggestion_ = knobs; }
  /// Times the first launch. If it takes more than so long for each item, `knobs` become the best
  /// setting at once, and must prove themselves against the default later.
  void favour_if_slow(Settings const& knobs, double item_seconds) {
    opening_ = Opening{knobs, item_seconds};
  }

  /// `launches` counts this one, and those that did not ask. `all_sizes` counts all launches
  /// of this kernel so far, those that other learners have too.
  Turn next(int launches, std::int64_t all_sizes, Identify identify);
  /// A time of 0 means that there is none.
  void observe(std::uint64_t ticket, Reading const& reading);

  [[nodiscard]] Settings const& best() const { return best_; }
  [[nodiscard]] bool settled() const { return settled_; }
  /// Of `best()`, once it is settled.
  [[nodiscard]] Reading const& reference() const { return reference_; }
  /// The default's time over that of `best()`.
  [[nodiscard]] double speed_up() const { return speed_up_; }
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

  struct Opening {
    Settings knobs;
    double item_seconds;
    std::uint64_t ticket = 0;
  };

  /// The best setting's launch, then the challenger's.
  struct Pair {
    std::array<std::uint64_t, 2> tickets{};
    std::array<Reading, 2> readings{};
  };

  struct Contest {
    Settings challenger{};
    std::optional<Move> onward{};  ///< The step beyond the challenger.
    LaunchSignature signature{};
    bool confirms = false;  ///< Whether the best setting must prove itself against the default.
    std::vector<Pair> pairs{};
    std::vector<double> ratios{};     ///< The challenger's time over the best setting's.
    std::vector<Reading> readings{};  ///< The challenger's.
    /// Its fastest launch over the best setting's. Unlike one pair's ratio, this holds where some
    /// launches are held up, or have more work than others.
    double slowdown = HUGE_VAL;
    double charged = 0;
  };

  Turn issue(Pair& pair, std::size_t side);
  Turn explore(Identify identify);
  Turn watch();
  Turn wait(double needed);
  [[nodiscard]] double income() const;
  bool take_move(Identify identify);
  void open_contest(Identify identify);
  bool challenge(Settings const& knobs, std::optional<Move> const& onward, Identify identify);
  void score(Pair const& pair);
  void judge();
  void judge_default();
  void check(Reading const& reading);
  void list_moves();
  void restart();

  std::vector<SettingAxis> axes_;
  double timing_seconds_;
  std::uint64_t last_ticket_;
  Random random_;

  Settings best_;
  History history_;
  double speed_up_ = 1;
  bool confirmed_ = true;
  bool noisy_ = false;
  bool any_ran_ = false;
  double account_ = 0;  ///< In launches of the best setting.
  double deposit_ = 0;  ///< What a setting that has never run needs in the account.
  std::int64_t launches_ = 0;
  int waits_ = 0;

  std::deque<Move> moves_;
  std::optional<Settings> suggestion_;
  std::optional<Opening> opening_;
  std::map<LaunchSignature, bool> met_;  ///< Whether each did no harm.
  int contests_left_ = 0;
  bool confirm_first_ = false;
  bool contested_ = false;  ///< Whether `contest_` is under way.
  Contest contest_;

  bool settled_ = false;
  int searches_ = 0;
  Reading reference_;
  std::uint64_t watched_ = 0;  ///< The ticket of the launch that is being checked.
  int watches_ = 0;
  int strikes_ = 0;  ///< Successive checks that were slower; negative if faster.
};

}  // namespace berth::detail
