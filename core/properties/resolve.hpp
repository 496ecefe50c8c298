// From properties to a plan: applies them, reports on each, and enforces `require`.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include <berth/core/plan.hpp>
#include <berth/core/properties/concepts.hpp>
#include <berth/core/properties/property_set.hpp>
#include <berth/core/settings.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

/// A property without its type, or a hint of a run-time rule.
struct Hint {
  std::string_view name;
  bool required;
  bool applies;
  std::string_view scope;  ///< The reason to give if it does not apply.
  void const* property;
  void (*edit)(void const* property, LaunchRequest& request);
  std::string_view rule{};  ///< The text of its rule, which lasts; empty for a property.

  void apply(LaunchRequest& request) const {
    if (applies) edit(property, request);
  }
};

/// Gives an outcome for each setting of the request, not yet for each property.
using Planner = FunctionRef<LaunchPlan(LaunchRequest const&)>;

/// A tuner's settings for one launch. The provider gives them, or they are on the policy as a
/// property, which has no outcome of its own.
struct TunerSettings {
  using category = TunerSettings;
  using overrides_earlier = void;
  static constexpr std::string_view name = "Tuning";

  Settings settings{};
  std::string_view status{};  ///< The reason in the outcome of a property that learns.
  bool trial = false;  ///< Whether the offline tuner is trying them, so nothing may be added.

  void apply(LaunchRequest& request) const {
    settings.apply(request);
    if (trial) request.learning = Learning::none;
  }
};

/// The hints of one launch, numbered like its outcomes.
struct LaunchHints {
  std::span<Hint const> properties;
  std::span<Hint const> rules;  ///< None is required.

  [[nodiscard]] std::size_t size() const { return properties.size() + rules.size(); }
  Hint const& operator[](std::size_t index) const {
    return index < properties.size() ? properties[index] : rules[index - properties.size()];
  }
};

/// Returns `work` with the hints whose numbers `takes` accepts. Where two make the same setting,
/// the later wins: the preferences, the rules, the requirements, and last the tuner's settings.
template <class Takes>
LaunchRequest apply_hints(LaunchRequest const& work, LaunchHints const& hints,
                          TunerSettings const& tuned, Takes const& takes) {
  LaunchRequest request = work;
  for (std::size_t i = 0; i < hints.size(); ++i) {
    if (!hints[i].required && takes(i)) hints[i].apply(request);
  }
  for (std::size_t i = 0; i < hints.properties.size(); ++i) {
    if (hints[i].required && takes(i)) hints[i].apply(request);
  }
  tuned.apply(request);
  return request;
}

/// Plans `work` with `hints`, and gives the plan one outcome for each. The tuner's settings
/// override the preferences. Both give way where they keep a requirement from being met, and a
/// rule also where it would have the functor called more often. Throws Error if a requirement
/// still is not met.
LaunchPlan resolve(LaunchRequest const& work, LaunchHints const& hints, TunerSettings const& tuned,
                   Planner planner);

/// Throws `error` again with the launch's name in front.
[[noreturn]] void fail_in_launch(std::string_view name, Error const& error);

template <class Target, class P, bool Required>
constexpr Hint erase(Held<P, Required> const& entry) {
  std::string_view scope = "it does not apply to this policy or execution space";
  if constexpr (requires { P::scope; }) scope = P::scope;
  return {P::name,
          Required,
          AppliesTo<P, Target>,
          scope,
          &entry.value,
          []([[maybe_unused]] void const* property, [[maybe_unused]] LaunchRequest& request) {
            if constexpr (AppliesTo<P, Target>) static_cast<P const*>(property)->apply(request);
          }};
}

/// A property applies or not by the type `Target`, which is that of a policy.
template <class Target, class... Entries>
constexpr auto hints_of([[maybe_unused]] PropertySet<Entries...> const& set) {
  constexpr bool tuned = PropertySet<Entries...>::template has<TunerSettings>;
  static_assert(sizeof...(Entries) <= max_properties + (tuned ? 1 : 0),
                "berth: a policy holds at most 16 properties");
  return std::array<Hint, sizeof...(Entries)>{erase<Target>(static_cast<Entries const&>(set))...};
}

/// Applies the properties in order. Unlike with Hints, the compiler sees what they do.
template <class Target, class... Entries>
constexpr void apply_properties([[maybe_unused]] PropertySet<Entries...> const& set,
                                [[maybe_unused]] LaunchRequest& request) {
  [[maybe_unused]] auto const apply = [&]<class Entry>([[maybe_unused]] Entry const& entry) {
    if constexpr (AppliesTo<typename Entry::property, Target>) entry.value.apply(request);
  };
  (apply(static_cast<Entries const&>(set)), ...);
}

}  // namespace berth::detail
