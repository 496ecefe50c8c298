#include <algorithm>
#include <array>
#include <string>

#include <berth/core/support/glob.hpp>
#include <berth/core/support/intern.hpp>
#include <berth/tools/hints/rule_set.hpp>

namespace berth::detail {
namespace {

/// The profile shows kernels that share a label as "LABEL [KERNEL]", and a rule may name one so.
bool names(std::string_view glob, LaunchIdentity const& identity) {
  if (glob_matches(glob, identity.name())) return true;
  return glob.ends_with(']') && !identity.label.empty() &&
         glob_matches(glob, name_with_kernel(identity.label, identity.kernel->name()));
}

/// What a Hint of a rule does to a request.
struct Edit {
  Settings settings{};
  Learning learning = Learning::none;

  static void apply(void const* erased, LaunchRequest& request) {
    Edit const& edit = *static_cast<Edit const*>(erased);
    edit.settings.apply(request);
    request.learning = std::max(request.learning, edit.learning);
  }
};

/// Fills in `edit`. Returns why the launch must not take the hint, or nothing.
std::string_view fit(RuleHint const& hint, LaunchContext const& launch, bool deterministic,
                     Edit& edit) {
  OperationTraits const& traits = launch.traits;
  if (hint.tuned) {
    // Code that was written for another library may lean on the numbers of its threads.
    bool const own_threads = launch.foreign_instance && launch.place.facts == nullptr;
    edit.learning = own_threads ? Learning::all_but_threads : Learning::all;
    return traits.tunes_online ? ""
                               : "it cannot learn as it runs, and a rule starts no offline search";
  }
  edit.settings = hint.settings;
  if (hint.group == Setting::variant) {
    auto const found = std::ranges::find(traits.variants, hint.variant);
    if (found == traits.variants.end()) return "this launch has no such variant";
    edit.settings.set(Setting::variant, found - traits.variants.begin() + 1);
  }
  return deterministic && row_of(hint.group).changes_order
             ? "it could change the bits of a Deterministic result"
             : "";
}

struct Winner {
  Rule const* rule = nullptr;
  RuleHint const* hint = nullptr;
};

}  // namespace

std::shared_ptr<MatchedHints const> match_rules(RuleList const& rules, LaunchContext const& launch,
                                                bool deterministic) {
  std::array<Winner, setting_count + 1> winners{};  // By group. That of `tuned` is `none`.
  for (auto const& each : rules) {
    if (!names(each->rule.glob, launch.identity)) continue;
    each->matched.store(true, std::memory_order_relaxed);
    for (RuleHint const& hint : each->rule.hints) {
      winners.at(static_cast<std::size_t>(hint.group)) = Winner{&each->rule, &hint};
    }
  }
  auto const count = std::ranges::count_if(winners, [](Winner won) { return won.rule != nullptr; });
  if (count == 0) return nullptr;

  struct WithEdits : MatchedHints {
    std::vector<Edit> edits;
  };
  auto const matched = std::make_shared<WithEdits>();
  matched->edits.reserve(static_cast<std::size_t>(count));  // The hints point into it.
  LaunchRequest all;
  for (auto const& [rule, hint] : winners) {
    if (rule == nullptr) continue;
    Edit& edit = matched->edits.emplace_back();
    std::string_view const obstacle = fit(*hint, launch, deterministic, edit);
    // Plans refer to these texts, and may outlive the rules.
    matched->hints.push_back({intern_label(hint->text), false, obstacle.empty(), obstacle, &edit,
                              &Edit::apply, intern_label(rule->text)});
    matched->hints.back().apply(all);
  }
  matched->settings = Settings(all);
  return matched;
}

}  // namespace berth::detail
