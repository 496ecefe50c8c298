// The value of the properties that are one positive number.
#pragma once

#include <array>

#include <berth/core/support/integers.hpp>

namespace berth::detail {

/// A property's usual candidates for tuning, in order, so that neighbours run alike.
template <class P, class... Values>
constexpr std::array<P, sizeof...(Values)> candidates_of(Values... values) {
  return {P(values)...};
}

template <class Derived>
class Count {
 public:
  using category = Derived;

  /// Leaves the choice to Berth; its value is 0.
  constexpr Count() = default;

  /// Throws Error unless `count` is positive.
  constexpr explicit Count(Integer auto count) : count_(checked(Derived::name, count, 1)) {}

  [[nodiscard]] constexpr int value() const { return count_; }

 private:
  int count_ = 0;
};

}  // namespace berth::detail
