// The value of the properties that are one positive number.
#pragma once

#include <berth/core/integers.hpp>

namespace berth::detail {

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
