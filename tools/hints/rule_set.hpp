// Finds the hints that a list of rules gives a launch.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>
#include <vector>

#include <berth/core/launch_description.hpp>
#include <berth/tools/hints/rule.hpp>

namespace berth::detail {

/// A rule, and whether any launch has had its name.
struct CountedRule {
  explicit CountedRule(Rule its_rule) : rule(std::move(its_rule)) {}

  Rule const rule;
  std::atomic<bool> matched = false;
};

/// A later rule wins.
using RuleList = std::vector<std::shared_ptr<CountedRule>>;

/// What the rules give all launches of one name and operation.
struct MatchedHints {
  std::vector<Hint> hints;  ///< One for each group of settings, and one for `tuned`.
  Settings settings;        ///< All that those of them make which apply.
};

/// Null if no rule matches. A hint that the launch must not take is among them, but does not apply.
std::shared_ptr<MatchedHints const> match_rules(RuleList const& rules, LaunchContext const& launch,
                                                bool deterministic);

}  // namespace berth::detail
