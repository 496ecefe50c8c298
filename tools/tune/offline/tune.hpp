// The front doors of the offline tuner.
#pragma once

#include <memory>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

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

/// The result will replace an earlier one on the policy, so the search must do without that.
template <Policy P>
auto untuned(P const& policy) {
  if constexpr (P::property_set::template has<Tuned>) {
    return prefer(policy, Tuning{});
  } else {
    return policy;
  }
}

/// It keeps copies of the policy and the functor, and refers to the label and the results.
template <Pattern pattern, Policy P, class Functor, class... Results>
Variant variant_of(std::string_view label, P const& policy,
                   std::shared_ptr<Functor const> const& functor, Results&... results) {
  auto const go = [label, open = untuned(policy), functor, &results...](auto const& door,
                                                                        Settings const& knobs) {
    Guide const guide{knobs};
    return door(label, guided(open, &guide, untiled_rank(open)), *functor, results...);
  };
  using Explainer =
      std::conditional_t<pattern == Pattern::loop, Explain, PatternDoor<pattern, Action::explain>>;
  using Runner =
      std::conditional_t<pattern == Pattern::loop, ParallelFor, PatternDoor<pattern, Action::run>>;
  return {.plan = [go](Settings const& knobs) { return go(Explainer{}, knobs); },
          .run = [go](Settings const& knobs) { go(Runner{}, knobs); },
          .box_rank = untiled_rank(policy)};
}

/// Turns what a Factory makes into a Variant.
template <Pattern pattern, Policy P, class... Results>
struct VariantMaker {
  std::string_view label;
  P const& policy;
  std::tuple<Results&...> results;
  Variant& variant;

  template <class Functor>
  void operator()(Functor const& functor) const {
    (*this)(policy, functor);
  }

  template <AnyPolicy Own, class Functor>
  void operator()(Own const& own, Functor const& functor) const {
    static_assert(
        SameSpace<typename AsPolicy<Own>::execution_space, typename P::execution_space>,
        "berth: a Factory's policy must be on the execution space of the one given to tune");
    variant = std::apply(
        [&](Results&... each) {
          return variant_of<pattern>(label, as_policy(own),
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
struct TuneDoor {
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
        Variant variant;
        functor(parameters,
                VariantMaker<pattern, Own, Results...>{label, policy, {results...}, variant});
        return variant;
      } else {
        // It owns nothing, so a functor need not be copyable.
        std::shared_ptr<Functor const> const borrowed(std::shared_ptr<void>(),
                                                      std::addressof(functor));
        return variant_of<pattern>(label, policy, borrowed, results...);
      }
    };
    return tune_workload(label, {place_of(policy.space()), make, &code_tag<P, Functor>}, options);
  }
};

}  // namespace detail

/// `tune([label,] policy, functor [, options])` runs the functor many times, and returns the
/// fastest settings, which `prefer` accepts. It keeps the default unless another is clearly faster.
/// With a label, the result goes into the tuning cache, and a later call only checks it.
inline constexpr detail::TuneDoor<Pattern::loop> tune{};

/// As `tune`, with the arguments of `parallel_reduce`, and then the options.
inline constexpr detail::TuneDoor<Pattern::reduce> tune_reduce{};

/// As `tune`, with the arguments of `parallel_scan`, and then the options.
inline constexpr detail::TuneDoor<Pattern::scan> tune_scan{};

}  // namespace berth
