// The value of the properties that are one positive number.
#pragma once

#include <array>
#include <cstddef>

#include <berth/core/settings.hpp>
#include <berth/core/support/integers.hpp>

namespace berth::detail {

/// The candidates that the table of settings has, each as `make(value)`.
template <Setting setting, class Make>
constexpr auto candidates_of(Make const& make) {
  constexpr CandidateValues usual = row_of(setting).candidates;
  std::array<decltype(make(1)), usual.size> properties{};
  for (std::size_t i = 0; i < usual.size; ++i) properties[i] = make(usual.values[i]);
  return properties;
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
