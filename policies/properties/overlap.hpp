#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// Whether a GPU may set a launch up while the stream's previous kernel ends. No item runs before
/// that has ended. Without this property, a launch overlaps wherever it can.
class Overlap : public detail::ForGpus {
 public:
  using category = Overlap;
  static constexpr std::string_view name = "Overlap";

  constexpr explicit Overlap(bool wanted = true) : wanted_(wanted) {}

  [[nodiscard]] constexpr bool value() const { return wanted_; }
  constexpr void apply(LaunchRequest& request) const { request.overlap = wanted_; }

 private:
  bool wanted_;
};

}  // namespace berth
