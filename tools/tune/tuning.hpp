// The result of `tune`.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <berth/core/settings.hpp>
#include <berth/policies/properties/tuned.hpp>
#include <berth/tools/tune/options.hpp>

namespace berth {

enum class TrialStatus : std::uint8_t {
  chosen,
  finalist,  ///< Measured again, beside the other leaders.
  dropped,
  invalid  ///< It failed `validate`, or its launch threw.
};

/// What became of one candidate that ran.
struct Trial {
  std::string settings{};  ///< Such as "BlockSize 128, unroll 4", or "default".
  Parameters parameters{};
  TrialStatus status = TrialStatus::dropped;
  double seconds = 0;  ///< The median of its samples; 0 if it is invalid.
  int samples = 0;
  std::string reason{};  ///< Why it is invalid.
};

struct TuningReport {
  std::string label{};
  std::string settings = "default";
  Parameters parameters{};
  bool is_default = true;
  bool from_cache = false;
  std::string reason{};  ///< For the choice.
  /// Both come from samples that had no part in picking the leader. For a result from the cache,
  /// `timing` is the check that was just made, and `default_timing` has only the stored median.
  Timing timing{};
  Timing default_timing{};
  double stored_seconds = 0;    ///< What a result from the cache took when it was tuned.
  std::vector<Trial> trials{};  ///< The fastest first.
  std::vector<std::string> warnings{};
  double seconds_spent = 0;
};

/// A property that makes the settings which `tune` chose. It replaces `Tuned`, and an earlier one.
class Tuning {
 public:
  using category = Tuned;
  using overrides_earlier = void;  ///< So it goes last in a policy, also when it replaces.
  static constexpr std::string_view name = "Tuning";

  /// It makes no setting.
  Tuning() = default;

  [[nodiscard]] TuningReport const& report() const;
  [[nodiscard]] Parameters const& parameters() const { return report().parameters; }
  [[nodiscard]] Timing const& timing() const { return report().timing; }

  void apply(LaunchRequest& request) const { settings_.apply(request); }

  // For the tuner; the type is not public.
  Tuning(detail::Settings const& settings, TuningReport report);
  [[nodiscard]] detail::Settings const& settings() const { return settings_; }

 private:
  detail::Settings settings_;
  std::shared_ptr<TuningReport const> report_;
};

std::string_view to_string(TrialStatus status);
std::ostream& operator<<(std::ostream& out, TrialStatus status);
/// Prints the choice, its warnings, the leading trials, and all invalid ones.
std::ostream& operator<<(std::ostream& out, Tuning const& tuning);

}  // namespace berth
