#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <unistd.h>

#include <berth/backends/host/keep_loaded.hpp>
#include <berth/backends/launch/pipeline.hpp>
#include <berth/core/support/thread_cache.hpp>
#include <berth/tools/hints/active_rules.hpp>
#include <berth/tools/hints/hints.hpp>
#include <berth/tools/hints/parse.hpp>
#include <berth/tools/hints/rule_set.hpp>
#include <berth/tools/install.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

constexpr char const* hints_variable = "BERTH_HINTS";
constexpr char const* hints_function = "set_hints";

void complain(char const* source, std::string const& text) {
  std::fprintf(stderr, "berth: %s: %s\n", source, text.c_str());
}

RuleList take_rules(char const* source, ParsedRules& parsed) {
  for (std::string const& complaint : parsed.complaints) complain(source, complaint);
  RuleList rules;
  for (Rule& rule : parsed.rules) rules.push_back(std::make_shared<CountedRule>(std::move(rule)));
  return rules;
}

void report_unmatched(char const* source, RuleList const& rules) {
  constexpr int most_listed = 20;
  constexpr std::size_t longest_quote = 300;
  int unmatched = 0;
  for (auto const& each : rules) {
    if (each->matched.load(std::memory_order_relaxed) || ++unmatched > most_listed) continue;
    complain(source, "the rule \"" + printable(each->rule.text.substr(0, longest_quote)) +
                         "\" matched no launch; BERTH_PROFILE=1 lists their names");
  }
  if (unmatched > most_listed) {
    complain(source, std::to_string(unmatched - most_listed) + " more rules matched no launch");
  }
}

class ActiveRules {
 public:
  /// It is never destroyed, so that static objects can still launch.
  static ActiveRules& get() {
    static auto& rules = *new ActiveRules;
    return rules;
  }

  /// 0 while there are no rules. Otherwise it changes whenever they do.
  [[nodiscard]] std::uint64_t generation() const {
    return generation_.load(std::memory_order_acquire);
  }

  [[nodiscard]] std::shared_ptr<RuleList const> all() {
    std::scoped_lock const lock(mutex_);
    return all_;
  }

  void replace_own(RuleList rules) {
    std::scoped_lock const lock(mutex_);
    report_unmatched(hints_function, std::exchange(own_, std::move(rules)));
    publish();
  }

 private:
  ActiveRules() {
    if (char const* const value = std::getenv(hints_variable)) {
      ParsedRules parsed = parse_hints(value);
      of_variable_ = take_rules(hints_variable, parsed);
    }
    publish();
  }

  void publish() {
    RuleList all = own_;
    all.insert(all.end(), of_variable_.begin(), of_variable_.end());
    bool const any = !all.empty();
    all_ = std::make_shared<RuleList const>(std::move(all));
    generation_.store(any ? ++changes_ : 0, std::memory_order_release);
    hooks.provide_for_all(any);
    if (!any || changes_ > 1) return;
    // If this library were unloaded, the report would come before the program's other launches.
    keep_loaded(static_cast<void const*>(&hooks));
    if (std::atexit([] { get().report_at_exit(); }) != 0) {
      complain(hints_variable, "there is no memory to report the rules that match nothing");
    }
  }

  void report_at_exit() {
    if (getpid() != process_) return;  // A child of `fork` has seen few of the launches.
    std::scoped_lock const lock(mutex_);
    report_unmatched(hints_function, own_);
    report_unmatched(hints_variable, of_variable_);
  }

  std::mutex mutex_;
  RuleList own_;
  RuleList of_variable_;
  std::shared_ptr<RuleList const> all_;
  std::uint64_t changes_ = 0;
  std::atomic<std::uint64_t> generation_ = 0;
  int process_ = getpid();
};

/// The hints for the launches of one name and operation, as a thread remembers them.
struct RememberedHints {
  KernelType const* kernel;
  void const* operation;
  bool deterministic;
  std::string label;
  std::uint64_t generation = 0;
  std::shared_ptr<MatchedHints const> matched{};
};

std::shared_ptr<MatchedHints const> hints_for(LaunchDescription const& launch,
                                              std::uint64_t generation) {
  LaunchIdentity const& identity = launch.context.identity;
  bool const deterministic = request_with(launch, {}).deterministic;
  return ThreadCache<RememberedHints>::with_entry(
      [&] { return identity.hash(); },
      [&](RememberedHints const& each) {
        return each.kernel == identity.kernel && each.operation == launch.planner.code() &&
               each.deterministic == deterministic && each.label == identity.label;
      },
      [&] {
        return RememberedHints{identity.kernel, launch.planner.code(), deterministic,
                               std::string(identity.label)};
      },
      [&](RememberedHints& each) {
        if (each.generation != generation) {
          each.matched = match_rules(*ActiveRules::get().all(), launch.context, deterministic);
          each.generation = generation;
        }
        return each.matched;
      });
}

}  // namespace

void watch_for_rules() {
  if (std::getenv(hints_variable) != nullptr) {
    ActiveRules::get();
  } else {
    hooks.provide_for_all(true);
  }
}

void provide_rules(LaunchDescription const& launch, ProvidedSettings& provided) {
  std::uint64_t const generation = ActiveRules::get().generation();
  if (generation == 0) return;
  std::shared_ptr<MatchedHints const> matched = hints_for(launch, generation);
  if (!matched) return;
  // A rule also replaces what a search chose before it was made.
  for (SettingRow const& row : setting_table) {
    if (provided.tuned.settings.empty()) break;
    if (matched->settings.has(row.setting)) provided.tuned.settings.clear(row.group);
  }
  std::vector<Hint> const* const hints = &matched->hints;
  provided.rules = std::shared_ptr<std::vector<Hint> const>(std::move(matched), hints);
}

std::string variant_for_all_launches() {
  std::shared_ptr<RuleList const> const rules = ActiveRules::get().all();
  std::string variant;
  for (auto const& each : *rules) {
    if (each->rule.glob != "*") continue;
    for (RuleHint const& hint : each->rule.hints) {
      if (hint.group == Setting::variant) variant = hint.variant;
    }
  }
  return variant;
}

}  // namespace berth::detail

std::vector<std::string> berth::set_hints(std::string_view rules) {
  detail::install_tools();
  detail::ParsedRules parsed = detail::parse_hints(rules);
  detail::ActiveRules::get().replace_own(detail::take_rules(detail::hints_function, parsed));
  return std::move(parsed.complaints);
}
