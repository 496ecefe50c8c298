// `tune`, `tune_reduce` and `tune_scan`: the entry points of the offline tuner.
#pragma once

#include <memory>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <berth/backends/patterns/for/parallel_for.hpp>
#include <berth/backends/patterns/reduce/parallel_reduce.hpp>
#include <berth/backends/patterns/scan/parallel_scan.hpp>
#include <berth/tools/tune/offline/factory.hpp>
#include <berth/tools/tune/offline/workload.hpp>

namespace berth {
namespace detail {

template <class T>
inline constexpr bool is_factory = false;

template <class Make>
inline constexpr bool is_factory<Factory<Make>> = true;

/// The policy with settings to try. The result will replace an earlier Tuning on the policy, so the
/// search must do without that.
template <Policy P>
auto on_trial(P const& policy, Settings const& settings) {
  TunerSettings const trial{.settings = settings, .trial = true};
  if constexpr (P::property_set::template has<Tuned>) {
    return with_tuner_settings(prefer(policy, Tuning{}), trial);
  } else {
    return with_tuner_settings(policy, trial);
  }
}

/// It keeps copies of the policy and the functor, and refers to the label and the results.
template <Pattern pattern, Policy P, class Functor, class... Results>
TunableWork tunable_call(std::string_view label, P const& policy,
                         std::shared_ptr<Functor const> const& functor, Results&... results) {
  auto const call = [label, policy, functor, &results...](auto const& entry_point,
                                                          Settings const& settings) {
    return entry_point(label, on_trial(policy, settings), *functor, results...);
  };
  using Explainer = EntryPoint<pattern, Action::explain>;
  using Launcher = EntryPoint<pattern, Action::run>;
  return {.plan = [call](Settings const& settings) { return call(Explainer{}, settings); },
          .run = [call](Settings const& settings) { call(Launcher{}, settings); },
          .box_rank = untiled_rank(policy)};
}

/// Turns what a Factory makes into a TunableWork.
template <Pattern pattern, Policy P, class... Results>
struct WorkMaker {
  std::string_view label;
  P const& policy;
  std::tuple<Results&...> results;
  TunableWork& tunable;

  template <class Functor>
  void operator()(Functor const& functor) const {
    (*this)(policy, functor);
  }

  template <AnyPolicy Own, class Functor>
  void operator()(Own const& own, Functor const& functor) const {
    static_assert(
        SameSpace<typename AsPolicy<Own>::execution_space, typename P::execution_space>,
        "berth: a Factory's policy must be on the execution space of the one given to tune");
    tunable = std::apply(
        [&](Results&... each) {
          return tunable_call<pattern>(label, as_policy(own),
                                       std::make_shared<Functor const>(functor), each...);
        },
        results);
  }
};

/// Whether these are results alone, or several results and then options.
template <class... Rest>
inline constexpr bool of_results =
    sizeof...(Rest) > 2 ||
    (sizeof...(Rest) > 0 && (!std::is_same_v<std::remove_cvref_t<Rest>, TuneOptions> && ...));

template <Pattern pattern>
struct TuneEntryPoint {
  /// `rest` is the results of a reduction or a scan, and then TuneOptions, if there are any.
  template <AnyWork P, class Functor, class... Rest>
    requires(pattern != Pattern::loop && of_results<Rest...>)
  [[nodiscard]] Tuning operator()(std::string_view label, P const& policy, Functor const& functor,
                                  Rest&&... rest) const {
    using Last =
        std::tuple_element_t<sizeof...(Rest), std::tuple<void*, std::remove_cvref_t<Rest>...>>;
    if constexpr (std::is_same_v<Last, TuneOptions>) {
      return options_last(label, policy, functor, std::tie(rest...),
                          std::make_index_sequence<sizeof...(Rest) - 1>{});
    } else {
      return search(label, policy, functor, {}, rest...);
    }
  }

  template <AnyWork P, class Functor, class... Rest>
    requires(pattern != Pattern::loop && of_results<Rest...>)
  [[nodiscard]] Tuning operator()(P const& policy, Functor const& functor, Rest&&... rest) const {
    return (*this)(std::string_view{}, policy, functor, std::forward<Rest>(rest)...);
  }

  // These let the options be a braced list.

  template <AnyWork P, class Functor>
  [[nodiscard]] Tuning operator()(std::string_view label, P const& policy, Functor const& functor,
                                  TuneOptions const& options = {}) const {
    return search(label, policy, functor, options);
  }

  template <AnyWork P, class Functor, class Result>
    requires(pattern != Pattern::loop)
  [[nodiscard]] Tuning operator()(std::string_view label, P const& policy, Functor const& functor,
                                  Result&& result, TuneOptions const& options) const {
    return search(label, policy, functor, options, result);
  }

  template <AnyWork P, class Functor>
  [[nodiscard]] Tuning operator()(P const& policy, Functor const& functor,
                                  TuneOptions const& options = {}) const {
    return search({}, policy, functor, options);
  }

  template <AnyWork P, class Functor, class Result>
    requires(pattern != Pattern::loop)
  [[nodiscard]] Tuning operator()(P const& policy, Functor const& functor, Result&& result,
                                  TuneOptions const& options) const {
    return search({}, policy, functor, options, result);
  }

 private:
  template <AnyWork P, class Functor, class Rest, std::size_t... I>
  static Tuning options_last(std::string_view label, P const& policy, Functor const& functor,
                             Rest const& rest, std::index_sequence<I...> /*results*/) {
    return search(label, policy, functor, std::get<sizeof...(I)>(rest), std::get<I>(rest)...);
  }

  template <AnyWork P, class Functor, class... Results>
  static Tuning search(std::string_view label, P const& work, Functor const& functor,
                       TuneOptions const& options, Results&... results) {
    if (!is_factory<Functor> && !options.parameters.empty()) {
      fail("tune '", label, "': parameters reach a functor only through a berth::Factory");
    }
    using Own = AsPolicy<P, Functor>;
    Own const& policy = as_policy<Functor>(work);
    auto const make = [&]([[maybe_unused]] Parameters const& parameters) {
      if constexpr (is_factory<Functor>) {
        TunableWork tunable;
        functor(parameters,
                WorkMaker<pattern, Own, Results...>{label, policy, {results...}, tunable});
        return tunable;
      } else {
        // It owns nothing, so a functor need not be copyable.
        std::shared_ptr<Functor const> const borrowed(std::shared_ptr<void>(),
                                                      std::addressof(functor));
        return tunable_call<pattern>(label, policy, borrowed, results...);
      }
    };
    return tune_workload(label, {place_of(policy.space()), make, &KernelTypeOf<Functor>::value},
                         options);
  }
};

}  // namespace detail

/// `tune([label,] policy, functor [, options])` runs the functor many times, and returns the
/// fastest settings, which `prefer` accepts. It keeps the default unless another is clearly faster.
/// The result goes into the tuning cache, and a later call only checks it; without a label, only
/// if the cache has a file.
inline constexpr detail::TuneEntryPoint<Pattern::loop> tune{};

/// As `tune`, with the arguments of `parallel_reduce`, and then the options.
inline constexpr detail::TuneEntryPoint<Pattern::reduce> tune_reduce{};

/// As `tune`, with the arguments of `parallel_scan`, and then the options.
inline constexpr detail::TuneEntryPoint<Pattern::scan> tune_scan{};

}  // namespace berth
