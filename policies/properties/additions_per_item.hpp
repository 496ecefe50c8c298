#pragma once

#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/count.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// About how often a scatter's functor calls `add` for one item, or for one whole team. The planner
/// chooses by it. The sums are right whatever it says.
struct AdditionsPerItem : detail::Count<AdditionsPerItem>, detail::ForScattering {
  using Count::Count;
  static constexpr std::string_view name = "AdditionsPerItem";
  static constexpr std::string_view scope = "it applies to scatters only";

  constexpr void apply(LaunchRequest& request) const { request.additions_per_item = value(); }
};

}  // namespace berth
