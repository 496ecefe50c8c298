// From the user's parameters to a functor.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <variant>

#include <berth/core/error.hpp>
#include <berth/core/properties/adapter.hpp>
#include <berth/tools/tune/options.hpp>

namespace berth {
namespace detail {

template <class Made, class Use>
void unpack(Made const& made, Use const& use) {
  if constexpr (requires { typename std::variant_size<Made>::type; }) {
    std::visit([&](auto const& each) { detail::unpack(each, use); }, made);
  } else if constexpr (requires { requires AnyPolicy<typename Made::first_type>; }) {
    use(made.first, made.second);
  } else {
    use(made);
  }
}

template <std::size_t Index, class Result, auto First, auto... Rest, class Make>
Result pick_constant(std::int64_t value, Make const& make) {
  if (value == static_cast<std::int64_t>(First)) {
    return Result(std::in_place_index<Index>,
                  make(std::integral_constant<decltype(First), First>{}));
  }
  if constexpr (sizeof...(Rest) > 0) {
    return pick_constant<Index + 1, Result, Rest...>(value, make);
  } else {
    fail("with_constant was given ", value, ", which is not among its constants");
  }
}

}  // namespace detail

/// Stands in a functor's place in `tune`. `make(parameters)` returns a functor, a `std::pair` of a
/// policy and a functor, or a `std::variant` of these.
template <std::invocable<Parameters const&> Make>
class Factory {
 public:
  explicit Factory(Make make) : make_(std::move(make)) {}

  /// Calls `use(functor)`, or `use(policy, functor)`, with what it makes of `parameters`.
  template <class Use>
  void operator()(Parameters const& parameters, Use const& use) const {
    detail::unpack(make_(parameters), use);
  }

 private:
  Make make_;
};

/// Turns a run-time value into a compile-time one: returns a `std::variant` that holds
/// `make(std::integral_constant<..., value>{})`. Throws Error if `value` is not among `Constants`.
template <std::integral auto... Constants, class Make>
  requires(sizeof...(Constants) > 0 &&
           (std::invocable<Make const&, std::integral_constant<decltype(Constants), Constants>> &&
            ...))
[[nodiscard]] auto with_constant(std::int64_t value, Make const& make) {
  using Result = std::variant<
      std::invoke_result_t<Make const&, std::integral_constant<decltype(Constants), Constants>>...>;
  return detail::pick_constant<0, Result, Constants...>(value, make);
}

}  // namespace berth
