// The operation of `parallel_reduce` and of `parallel_scan`, which both combine values.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/launch/entry_point.hpp>
#include <berth/backends/patterns/pattern_operation.hpp>
#include <berth/backends/patterns/reduce/make_reduction.hpp>
#include <berth/backends/patterns/reduce/nested.hpp>

namespace berth::detail {

/// Whether a result can be reached from a launch on `Space`, as far as its type tells.
template <class Space, class Result>
constexpr bool within_reach() {
  if constexpr (requires(Result& result) { result.space(); }) {
    using Home = std::remove_cvref_t<decltype(std::declval<Result&>().space())>;
    return !GpuExecutionSpace<Home> || std::is_same_v<Home, Space>;
  } else {
    return true;
  }
}

/// Whether the functor changes only a copy of the value. A generic one cannot be asked.
template <Policy P, class Reduction, class... After>
constexpr bool changes_a_copy() {
  using Functor = typename Reduction::functor_type;
  if constexpr (!Reduction::is_array && requires { &Functor::operator(); }) {
    return Reduction::template copies<P, After...>;
  } else {
    return false;
  }
}

/// Callers go on only if this is true, so a mistake gives one message and no errors after it.
template <Pattern pattern, Policy P, class Functor, class Reduction, class... Results>
constexpr bool check_pattern() {
  if constexpr (std::is_same_v<Reduction, NoReduction> || !check_compiler<P>()) {
    return false;
  } else if constexpr (!(within_reach<typename P::execution_space, Results>() && ...)) {
    static_assert(!Policy<P>, "berth: this launch cannot write to a Buffer on that GPU");
    return false;
  } else if constexpr (alignof(typename Reduction::Element) > max_value_alignment) {
    static_assert(!Policy<P>, "berth: a value's alignment must be at most 256 bytes");
    return false;
  } else if constexpr (pattern == Pattern::reduce) {
    constexpr bool callable = signature_hidden<Functor> ||
                              (Reduction::template fits<P> && !changes_a_copy<P, Reduction>());
    static_assert(callable,
                  "berth: a reduction's functor needs a const operator() that takes the policy's "
                  "work tag, if it has one, its indices or its team member, and a reference of "
                  "each result's own type");
    return callable;
  } else if constexpr (!requires(P const& policy) { policy.begin(); }) {
    static_assert(!Policy<P>, "berth: parallel_scan takes a RangePolicy");
    return false;
  } else {
    constexpr bool callable =
        !Reduction::is_array &&
        (signature_hidden<Functor> ||
         (Reduction::template fits<P, bool> && !changes_a_copy<P, Reduction, bool>()));
    static_assert(callable,
                  "berth: a scan's functor needs a const operator() that takes the policy's work "
                  "tag, if it has one, the index, a reference of the total's own type, and a bool");
    return callable;
  }
}

/// It refers to the policy, the functor and the results.
template <Pattern pattern, Policy P, class Reduction>
class CombiningOperation : public PatternOperation<P> {
  using Space = typename P::execution_space;

 public:
  using kernel_type = typename Reduction::functor_type;

  CombiningOperation(P const& policy, Reduction const& reduction, std::string_view label)
      : PatternOperation<P>(policy, combining_kernel(label)), reduction_(reduction) {}

  void describe(LaunchRequest& work) const {
    work.pattern = pattern;
    work.value_bytes = static_cast<int>(reduction_.stride() * sizeof(typename Reduction::Element));
    work.array = Reduction::is_array;
    if constexpr (Reduction::is_array) work.array_has_join = Reduction::own_join;
  }

  /// For the only result, if it is in memory that both the host and the GPU reach.
  void write_result_in_place() { reduction_.targets[0].in_place = true; }

  void run(LaunchPlan const& plan) const {
    Backend<Space>::template run_combining<pattern>(this->space(), this->kernel(), plan,
                                                    this->domain(plan.request), reduction_);
  }

  [[nodiscard]] MeasuredOccupancy probe(LaunchPlan const& plan) const {
    return Backend<Space>::template probe_combining<pattern>(
        this->space(), this->kernel(), plan, this->domain(plan.request), reduction_);
  }

 private:
  static Kernel combining_kernel([[maybe_unused]] std::string_view label) {
    if constexpr (Space::is_gpu) {
      return Backend<Space>::template combining_kernel<pattern, P, Reduction>(label);
    } else {
      return {};
    }
  }

  Reduction reduction_;
};

template <Pattern pattern>
  requires(pattern != Pattern::loop)
struct OperationFor<pattern> {
  template <Policy P, class Functor, class... Results>
  static auto make([[maybe_unused]] std::string_view label, [[maybe_unused]] P const& policy,
                   Functor const& functor, Results&&... results) {
    auto const reduction = [&] {
      return make_reduction<P>(functor, std::forward<Results>(results)...);
    };
    using Reduction = decltype(reduction());
    if constexpr (check_pattern<pattern, P, Functor, Reduction, Results...>()) {
      LaunchIdentity const identity{label, &KernelTypeOf<Functor, typename P::work_tag>::value};
      return CombiningOperation<pattern, P, Reduction>(policy, naming_errors(identity, reduction),
                                                       label);
    } else {
      return NoOperation{};
    }
  }
};

/// `parallel_reduce` or `parallel_scan`, also inside a team.
template <Pattern pattern>
struct ParallelCombine : EntryPoint<pattern, Action::run> {
  using EntryPoint<pattern, Action::run>::operator();

  template <Integer Index, Level level, class Functor, ValueResult... Results>
    requires(sizeof...(Results) > 0 || pattern == Pattern::scan)
  BERTH_INLINE_FUNCTION void operator()(NestedRange<Index, level> const& range,
                                        Functor const& functor, Results&&... results) const {
    if constexpr (pattern == Pattern::reduce) {
      nested_reduce(range, make_nested_reduction(functor, results...));
    } else if constexpr (sizeof...(Results) > 0) {
      nested_scan(range, make_nested_reduction(functor, results...));
    } else {
      DeclaredValue<void, Functor> total{};
      nested_scan(range, make_nested_reduction(functor, total));
    }
  }
};

}  // namespace berth::detail
