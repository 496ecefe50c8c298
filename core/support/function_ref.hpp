// Hands a callable to compiled code without allocating.
#pragma once

#include <type_traits>
#include <utility>

namespace berth::detail {

template <class Signature>
class FunctionRef;

/// Refers to a callable, which must outlive it.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::is_same_v<Callable, FunctionRef>)
  FunctionRef(Callable const& callable)
      : callable_(&callable), call_([](void const* erased, Arguments... arguments) -> Result {
          return (*static_cast<Callable const*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

  /// The same for all callables of one type.
  [[nodiscard]] void const* code() const { return reinterpret_cast<void const*>(call_); }

 private:
  void const* callable_;
  Result (*call_)(void const*, Arguments...);
};

}  // namespace berth::detail
