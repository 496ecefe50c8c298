#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include <berth/backends/launch/operation.hpp>
#include <berth/backends/launch/pipeline.hpp>
#include <berth/core/planner/outcomes.hpp>
#include <berth/core/support/intern.hpp>

namespace berth::detail {
namespace {

/// The composite launch that this thread is running, or null.
constinit thread_local LaunchContext const* current_whole = nullptr;

// The provider.

/// The only call of the provider. It is not asked while the offline tuner tries settings out.
void provide(LaunchDescription const& launch, Occasion occasion, ProvidedSettings& provided) {
  if (launch.tuned != nullptr) provided.tuned = *launch.tuned;
  SettingsProvider* const provider = hooks.provider();
  if (provider != nullptr && !provided.tuned.trial) provider->provide(launch, occasion, provided);
}

// The plan.

LaunchHints hints_with(LaunchDescription const& launch, ProvidedSettings const& provided) {
  return {.properties = launch.properties,
          .rules = provided.rules ? *provided.rules : std::span<Hint const>()};
}

void report_variant(OperationTraits const& traits, LaunchPlan& plan) {
  std::string_view const asked = asked_variant(traits, plan.request);
  if (asked.empty()) return;
  bool const named = std::ranges::count(traits.variants, plan.variant) > 0;
  report(plan, Setting::variant,
         asked == (named ? plan.variant : traits.variants.front())
             ? SettingOutcome{Status::honoured, "that variant runs"}
             : SettingOutcome{Status::ignored, "that variant cannot run this launch"});
}

/// Gives each property and each hint of a rule its outcome, and checks the requirements.
LaunchPlan resolve_all(LaunchDescription const& launch, ProvidedSettings const& provided) {
  auto const planner = [&](LaunchRequest const& request) {
    LaunchPlan plan = launch.planner(request);
    report_variant(launch.context.traits, plan);
    return plan;
  };
  return resolve(launch.work, hints_with(launch, provided), provided.tuned, planner);
}

LaunchPlan plan_unnamed(LaunchDescription const& launch, ProvidedSettings const& provided,
                        Purpose purpose) {
  // A rule must not add to a scatter's passes, which only `resolve` sees to.
  bool const checks = std::ranges::any_of(launch.properties, &Hint::required) ||
                      (provided.rules && launch.context.traits.scatters);
  if (checks || purpose == Purpose::report) return resolve_all(launch, provided);
  return launch.planner(request_with(launch, provided));
}

// The observer.

/// The only calls of an observer: `begin` as it is made, and `end` as it is destroyed.
class Observation {
 public:
  Observation(LaunchObserver* observer, ObservedLaunch const& launch) : launch_(launch) {
    if (observer != nullptr && observer->begin(launch, event_)) {
      observer_ = observer;
      exceptions_ = std::uncaught_exceptions();
    }
  }
  Observation(Observation const&) = delete;
  Observation& operator=(Observation const&) = delete;
  ~Observation() {
    if (observer_ != nullptr) {
      observer_->end(launch_, event_, std::uncaught_exceptions() == exceptions_);
    }
  }

 private:
  ObservedLaunch const& launch_;
  LaunchObserver* observer_ = nullptr;
  std::uint64_t event_ = 0;
  int exceptions_ = 0;
};

/// While it lives, the launches of this thread are parts of the launch, if that is composite.
class PartsScope {
 public:
  explicit PartsScope(LaunchContext const& context) : composite_(context.traits.composite) {
    if (composite_) outer_ = std::exchange(current_whole, &context);
  }
  PartsScope(PartsScope const&) = delete;
  PartsScope& operator=(PartsScope const&) = delete;
  ~PartsScope() {
    if (composite_) current_whole = outer_;
  }

 private:
  bool composite_;
  LaunchContext const* outer_ = nullptr;
};

template <class Run>
void observe(ObservedLaunch const& launch, LaunchObserver* timer, Run const& run) {
  Observation const by_space(launch.context.place.observer, launch);
  Observation const by_foreign_tools(hooks.observer(ObserverSlot::foreign_tools), launch);
  Observation const by_profiler(hooks.observer(ObserverSlot::profiler), launch);
  Observation const by_tuner(timer, launch);
  PartsScope const parts(launch.context);
  run();
}

}  // namespace

LaunchRequest request_with(LaunchDescription const& launch, ProvidedSettings const& provided) {
  return apply_hints(launch.work, hints_with(launch, provided), provided.tuned,
                     [](std::size_t /*index*/) { return true; });
}

LaunchPlan plan_with(LaunchDescription const& launch, ProvidedSettings const& provided,
                     Purpose purpose) {
  LaunchPlan plan = naming_errors(launch.context.identity,
                                  [&] { return plan_unnamed(launch, provided, purpose); });
  name_plan(launch.context.identity, purpose, plan);
  return plan;
}

void run_pipeline(LaunchDescription const& launch, Runner run) {
  ProvidedSettings provided;
  provide(launch, current_whole != nullptr ? Occasion::part : Occasion::launch, provided);

  auto const report = [&] { return plan_with(launch, provided, Purpose::report); };
  ObservedLaunch observed{launch.context, current_whole, nullptr, report};
  LaunchPlan const plan = [&] {
    try {
      return plan_with(launch, provided, Purpose::run);
    } catch (...) {
      // The observers learn of a launch that was refused, too.
      observe(observed, provided.timer, [] { throw; });
      throw;
    }
  }();

  observed.plan = &plan;
  observe(observed, provided.timer, [&] { run(plan); });
}

LaunchPlan explain_pipeline(LaunchDescription const& launch) {
  ProvidedSettings provided;
  provide(launch, Occasion::explain, provided);
  LaunchPlan plan = plan_with(launch, provided, Purpose::report);
  plan.label = intern_label(plan.label);
  return plan;
}

void run_planned(LaunchContext const& context, LaunchPlan const& plan, Runner run) {
  auto const report = [&] { return plan; };
  observe({context, current_whole, &plan, report}, nullptr, [&] { run(plan); });
}

}  // namespace berth::detail
