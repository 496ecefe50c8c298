// From a policy to a plan: applies the properties, reports on each, and enforces `require`.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include <berth/core/plan.hpp>
#include <berth/core/properties/concepts.hpp>
#include <berth/core/properties/property_set.hpp>
#include <berth/core/settings.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

/// A property without its type.
struct Hint {
  std::string_view name;
  bool required;
  bool applies;
  std::string_view scope;  ///< The reason to give if it does not apply.
  void const* property;
  void (*apply)(void const* property, LaunchRequest& request);
};

using Planner = FunctionRef<LaunchPlan(LaunchRequest const&)>;

/// A tuner's settings for one launch.
struct Guide {
  Settings knobs{};
  std::string_view status{};  ///< The reason in the outcome of a property that learns.
};

template <class P>
concept IsGuided = requires(P const& policy) { policy.guide->knobs; };

/// Plans `work` with `hints`, and gives the plan one outcome for each. Preferences give way where
/// they keep a requirement from being met. Throws Error if one still is not.
LaunchPlan resolve(LaunchRequest const& work, std::span<Hint const> hints, Planner planner);

/// The same with the settings of `guide`, if there is one. They override preferences, and all give
/// way where they keep a requirement from being met.
LaunchPlan resolve(LaunchRequest const& work, std::span<Hint const> hints, Planner planner,
                   Guide const* guide);

/// Throws `error` again with the launch's label in front.
[[noreturn]] void fail_in_launch(std::string_view label, Error const& error);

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

template <class Target, class... Entries>
constexpr auto hints_of([[maybe_unused]] PropertySet<Entries...> const& set) {
  static_assert(sizeof...(Entries) <= max_properties,
                "berth: a policy holds at most 16 properties");
  return std::array<Hint, sizeof...(Entries)>{erase<Target>(static_cast<Entries const&>(set))...};
}

/// Whether anyone will read a plan's outcomes. A plain launch does not, and saves working them out.
enum class Purpose : bool { run, report };

/// What a pattern adds to the request of a policy. The default is a plain loop's.
struct PatternFacts {
  Pattern pattern = Pattern::loop;
  int value_bytes = 0;
  bool array = false;
  ScatterRequest scatter{};
};

/// The request without the policy's properties.
template <Policy P>
constexpr LaunchRequest work_of(P const& policy, PatternFacts const& facts) {
  LaunchRequest request = policy.domain().request();
  request.pattern = facts.pattern;
  request.value_bytes = facts.value_bytes;
  request.array = facts.array;
  request.scatter = facts.scatter;
  return request;
}

template <Policy P>
constexpr Guide const* guide_of([[maybe_unused]] P const& policy) {
  if constexpr (IsGuided<P>) return policy.guide;
  return nullptr;
}

/// A property applies or not by the type of the user's own policy.
template <Policy P>
constexpr auto own_hints(P const& policy) {
  if constexpr (IsGuided<P>) {
    return own_hints(policy.policy);
  } else {
    return hints_of<P>(policy.properties());
  }
}

/// The request with every property applied, and none judged.
template <Policy P>
LaunchRequest request_of(P const& policy, PatternFacts const& facts) {
  LaunchRequest request = work_of(policy, facts);
  for (Hint const& hint : own_hints(policy)) hint.apply(hint.property, request);
  if (Guide const* const guide = guide_of(policy)) guide->knobs.apply(request);
  return request;
}

/// The one way from a policy to its plan, for every pattern and back end.
template <Purpose purpose, Policy P>
LaunchPlan plan_policy(std::string_view label, P const& policy, PatternFacts const& facts,
                       Planner planner) {
  try {
    if constexpr (purpose == Purpose::report || P::property_set::any_required) {
      return resolve(work_of(policy, facts), own_hints(policy), planner, guide_of(policy));
    } else {
      return planner(request_of(policy, facts));
    }
  } catch (Error const& error) {
    fail_in_launch(label, error);
  }
}

}  // namespace berth::detail
