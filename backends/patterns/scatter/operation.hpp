// What leads from a policy to the plan of a scatter, or of a histogram.
#pragma once

#include <string_view>
#include <type_traits>

#include <berth/backends/guidance.hpp>
#include <berth/backends/launch/entry_point.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/backends/patterns/scatter/planner.hpp>
#include <berth/backends/patterns/scatter/values.hpp>
#include <berth/backends/recording/recording.hpp>
#include <berth/core/hooks.hpp>

namespace berth::detail {

/// The policy of a launch that scatters, so that the properties for those apply.
template <Policy P>
struct Scattering {
  using execution_space = typename P::execution_space;
  using work_tag = typename P::work_tag;
  using property_set = typename P::property_set;
  using scattering = void;

  P const& policy;

  [[nodiscard]] decltype(auto) space() const { return policy.space(); }
  [[nodiscard]] decltype(auto) domain() const { return policy.domain(); }
  [[nodiscard]] decltype(auto) properties() const { return policy.properties(); }
};

template <ScatterValue T>
PatternFacts scatter_facts(std::size_t size) {
  PatternFacts facts;
  facts.scatter = ScatterRequest{static_cast<std::int64_t>(size), int{sizeof(T)}, Numbers<T>::count,
                                 Numbers<T>::rounds};
  return facts;
}

/// Takes a launch through the tuner, the planner and the profiler. `Code` tells it from others.
template <class Code, Policy P>
class ScatterLaunch {
  using Space = typename P::execution_space;

 public:
  ScatterLaunch(std::string_view label, P const& policy, PatternFacts const& facts, Planner planner)
      : label_(label), policy_{policy}, facts_(facts), planner_(planner) {}

  [[nodiscard]] LaunchPlan explain() const {
    LaunchPlan planned;
    guide(false, [&](auto const& chosen) { planned = plan<Purpose::report>(chosen); });
    planned.label = intern_label(label_);
    return planned;
  }

  void run(FunctionRef<void(LaunchPlan const&)> launch) const {
    Observed const observed(Pattern::loop, label_, GpuExecutionSpace<Space>);
    guide(true, [&](auto const& chosen) {
      auto const report = [&] { return plan<Purpose::report>(chosen); };
      Profiled const profiled(label_, policy_.space(), report);
      if constexpr (std::is_same_v<Space, Recording>) {
        launch(Backend<Space>::keep(label_, policy_.space(), report()));
      } else {
        launch(plan<Purpose::run>(chosen));
      }
    });
  }

 private:
  template <Purpose purpose>
  [[nodiscard]] LaunchPlan plan(Policy auto const& chosen) const {
    return plan_policy<purpose>(label_, chosen, facts_, planner_);
  }

  template <class Act>
  void guide([[maybe_unused]] bool launches, Act const& act) const {
    if constexpr (NeedsGuidance<Scattering<P>>) {
      with_guidance<Code>(
          label_, policy_, facts_, launches,
          [&](auto const& each) { return plan<Purpose::run>(each); }, act);
    } else {
      act(policy_);
    }
  }

  std::string_view label_;
  Scattering<P> policy_;
  PatternFacts facts_;
  Planner planner_;
};

}  // namespace berth::detail
