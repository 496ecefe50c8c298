#include <algorithm>
#include <cstddef>

#include <berth/core/properties/resolve.hpp>

namespace berth::detail {
namespace {

constexpr std::string_view blocks_a_requirement =
    "it would keep a required property from being met";
constexpr std::string_view repeats_the_functor =
    "it would have the functor called more often for each item";

bool is_rule(Hint const& hint) {
  return !hint.rule.empty();
}

Outcome outcome_of(Hint const& hint, SettingOutcome const& outcome,
                   Setting setting = Setting::none) {
  return {hint.name, outcome.status, hint.required, setting, outcome.reason, hint.rule};
}

Outcome const* refusal(LaunchPlan const& plan) {
  auto const* const found = std::ranges::find_if(plan.outcomes, [](Outcome const& outcome) {
    return outcome.required && outcome.status != Status::honoured;
  });
  return found == plan.outcomes.end() ? nullptr : found;
}

class Resolver {
 public:
  Resolver(LaunchRequest const& work, LaunchHints const& hints, TunerSettings const& tuned,
           Planner planner)
      : work_(work), hints_(hints), tuned_(tuned), planner_(planner) {}

  LaunchPlan resolve() {
    LaunchPlan plan = plan_kept();
    if (plan.scatter.passes > 1 && !hints_.rules.empty()) plan = limit_passes();
    if (refusal(plan) != nullptr && !tuned_.settings.empty()) {
      tuned_ =
          TunerSettings{.status = "its settings would keep a required property from being met"};
      plan = plan_kept();
    }
    if (refusal(plan) != nullptr) plan = meet_requirements();
    return plan;
  }

 private:
  LaunchPlan limit_passes() {
    leave_out(is_rule, repeats_the_functor);
    LaunchPlan const without = plan_kept();
    most_passes_ = std::max<std::int64_t>(without.scatter.passes, 1);
    return take_back(without, repeats_the_functor,
                     [&](LaunchPlan const& with) { return few_passes(with); });
  }

  LaunchPlan meet_requirements() {
    leave_out([](Hint const& hint) { return !hint.required; }, blocks_a_requirement);
    LaunchPlan const without = plan_kept();
    if (Outcome const* const refused = refusal(without)) {
      fail("require(", refused->property, ") cannot be met on ", without.device, ": ",
           refused->reason);
    }
    return take_back(without, blocks_a_requirement, [&](LaunchPlan const& with) {
      return refusal(with) == nullptr && few_passes(with);
    });
  }

  [[nodiscard]] bool few_passes(LaunchPlan const& plan) const {
    return most_passes_ == 0 || plan.scatter.passes <= most_passes_;
  }

  void leave_out(bool (*which)(Hint const&), std::string_view why) {
    for (std::size_t i = 0; i < hints_.size(); ++i) {
      if (which(hints_[i]) && kept(i)) left_out_.at(i) = why.data();
    }
  }

  /// Of the hints that were left out for this reason, takes back each that does no harm.
  LaunchPlan take_back(LaunchPlan plan, std::string_view why,
                       FunctionRef<bool(LaunchPlan const&)> harmless) {
    for (std::size_t i = 0; i < hints_.size(); ++i) {
      if (left_out_.at(i) != why.data()) continue;
      left_out_.at(i) = nullptr;
      if (LaunchPlan const with = plan_kept(); harmless(with)) {
        plan = with;
      } else {
        left_out_.at(i) = why.data();
      }
    }
    return plan;
  }

  [[nodiscard]] bool kept(std::size_t hint) const { return left_out_.at(hint) == nullptr; }

  [[nodiscard]] LaunchPlan plan_kept() const {
    LaunchRequest const request =
        apply_hints(work_, hints_, tuned_, [&](std::size_t hint) { return kept(hint); });
    LaunchPlan plan = planner_(request);
    Outcomes outcomes;
    for (std::size_t i = 0; i < hints_.size(); ++i) {
      outcomes.push_back(kept(i) ? judge(hints_[i], request, plan.outcomes)
                                 : outcome_of(hints_[i], {Status::ignored, left_out_.at(i)}));
    }
    plan.outcomes.clear();
    for (Outcome const& outcome : outcomes) plan.outcomes.push_back(outcome);
    return plan;
  }

  [[nodiscard]] LaunchRequest alone(Hint const& hint) const {
    LaunchRequest request = work_;
    hint.apply(request);
    return request;
  }

  /// A hint fares as the worst of the settings that it makes. Applying it alone shows which those
  /// are, so that a user's own property needs to declare nothing.
  [[nodiscard]] Outcome judge(Hint const& hint, LaunchRequest const& request,
                              Outcomes const& of_settings) const {
    if (!hint.applies) return outcome_of(hint, {Status::ignored, hint.scope});
    LaunchRequest const own = alone(hint);
    bool const learns = own.learning != Learning::none;
    Outcome worst = outcome_of(hint, {Status::honoured, "applied to the request"});
    for (Outcome const& each : of_settings) {
      if (same(each.setting, own, work_)) continue;
      SettingOutcome const outcome =
          same(each.setting, own, request)
              ? SettingOutcome{each.status, each.reason}
              : SettingOutcome{Status::ignored, overridden(hint, each.setting, request)};
      if (outcome.status >= worst.status) worst = outcome_of(hint, outcome, each.setting);
    }
    if (learns && !tuned_.status.empty()) worst.reason = tuned_.status;
    if (is_rule(hint) && !learns && worst.setting == Setting::none) {
      return outcome_of(hint, {Status::ignored, "this launch has no such setting"});
    }
    return worst;
  }

  /// Why the request has another value than the hint gave it.
  [[nodiscard]] std::string_view overridden(Hint const& hint, Setting group,
                                            LaunchRequest const& request) const {
    if (is_rule(hint)) return "a required property makes the same setting";
    bool const by_rule = std::ranges::any_of(
        hints_.rules, [&](Hint const& rule) { return same(group, alone(rule), request); });
    return by_rule ? "a rule replaces it" : "another property makes the same setting";
  }

  LaunchRequest const& work_;
  LaunchHints hints_;
  TunerSettings tuned_;
  Planner planner_;
  std::array<char const*, max_outcomes> left_out_{};  ///< For each hint the reason, or null.
  std::int64_t most_passes_ = 0;                      ///< 0 for no limit.
};

}  // namespace

LaunchPlan resolve(LaunchRequest const& work, LaunchHints const& hints, TunerSettings const& tuned,
                   Planner planner) {
  return Resolver(work, hints, tuned, planner).resolve();
}

void fail_in_launch(std::string_view name, Error const& error) {
  if (name.empty()) throw error;
  fail("launch '", name, "': ", error.what());
}

}  // namespace berth::detail
