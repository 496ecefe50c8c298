// DesiredOccupancy and MaximizeOccupancy, which replace each other.
#pragma once

#include <algorithm>
#include <limits>
#include <string_view>

#include <berth/core/request.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/policies/auto.hpp>
#include <berth/policies/properties/count.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {
namespace detail {

struct OccupancyCategory;

inline constexpr int run_time_percent = std::numeric_limits<int>::min();

}  // namespace detail

/// Resident warps as a percent of a multiprocessor's maximum: `DesiredOccupancy{25}`, or
/// `DesiredOccupancy<25>{}`, which is checked at compile time and takes no room.
/// `DesiredOccupancy{AUTO}` learns the percent, as `Tuned` learns all settings.
template <int Percent = detail::run_time_percent>
class DesiredOccupancy;

template <>
class DesiredOccupancy<> : public detail::ForGpus {
 public:
  using category = detail::OccupancyCategory;
  static constexpr std::string_view name = "DesiredOccupancy";

  constexpr DesiredOccupancy() = default;

  /// Throws Error unless `percent` is from 0 to 100.
  constexpr explicit DesiredOccupancy(Integer auto percent)
      : percent_(detail::checked("DesiredOccupancy, in percent,", percent, 0, 100)) {}

  constexpr explicit DesiredOccupancy(Auto /*tag*/) : percent_(learnt) {}

  template <std::floating_point Real>
  explicit DesiredOccupancy(Real /*fraction*/) {
    static_assert(Integer<Real>, "berth: DesiredOccupancy takes a whole percent, such as 25");
  }

  template <int Percent>
  constexpr DesiredOccupancy(DesiredOccupancy<Percent> /*fixed*/) : percent_(Percent) {}

  [[nodiscard]] constexpr bool is_auto() const { return percent_ == learnt; }
  /// 100 for AUTO, which starts there.
  [[nodiscard]] constexpr int value() const { return is_auto() ? 100 : percent_; }

  static constexpr auto candidates() {
    return detail::candidates_of<detail::Setting::occupancy>(
        [](int value) { return DesiredOccupancy(value); });
  }

  constexpr void apply(LaunchRequest& request) const {
    request.occupancy_percent = is_auto() ? std::optional<int>() : std::optional(percent_);
    request.maximize_occupancy = false;
    if (is_auto()) request.learning = std::max(request.learning, detail::Learning::occupancy);
  }

 private:
  static constexpr int learnt = -1;

  int percent_ = 100;
};

template <int Percent>
class DesiredOccupancy : public detail::ForGpus {
  static_assert(Percent >= 0 && Percent <= 100, "berth: DesiredOccupancy must be from 0 to 100");

 public:
  using category = detail::OccupancyCategory;
  static constexpr std::string_view name = DesiredOccupancy<>::name;

  static constexpr int value() { return Percent; }
  static constexpr void apply(LaunchRequest& request) {
    DesiredOccupancy<>(Percent).apply(request);
  }
};

template <class Number>
  requires std::is_arithmetic_v<Number>
DesiredOccupancy(Number) -> DesiredOccupancy<>;

DesiredOccupancy(Auto) -> DesiredOccupancy<>;

/// As many resident warps as the kernel can have, which is also what no hint gives.
struct MaximizeOccupancy : detail::ForGpus {
  using category = detail::OccupancyCategory;
  static constexpr std::string_view name = "MaximizeOccupancy";

  static constexpr void apply(LaunchRequest& request) {
    request.occupancy_percent = std::optional<int>();
    request.maximize_occupancy = true;
  }
};

}  // namespace berth
