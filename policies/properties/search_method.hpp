#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// The structure that a search index keeps its points in. It changes no search's result.
class SearchMethod : public detail::ForSearching {
 public:
  using category = SearchMethod;
  static constexpr std::string_view name = "SearchMethod";

  static SearchMethod const Auto;      ///< Chosen at each build, for the points. The default.
  static SearchMethod const CellList;  ///< A grid of cells as large as the radius.
  static SearchMethod const Bvh;       ///< A bounding volume hierarchy.
  static SearchMethod const Measure;   ///< The faster, as timed for a build and the stated search.

  constexpr SearchMethod() = default;

  constexpr void apply(LaunchRequest& request) const {
    if (structure_ == detail::SearchStructure::measure) {
      request.learning = detail::Learning::all;
    } else {
      request.search_method = structure_;
    }
  }

  friend constexpr bool operator==(SearchMethod a, SearchMethod b) {
    return a.structure_ == b.structure_;
  }

  // To and from the value in a request, whose type has no public name.
  constexpr explicit SearchMethod(detail::SearchStructure structure) : structure_(structure) {}
  [[nodiscard]] constexpr detail::SearchStructure value() const { return structure_; }

 private:
  detail::SearchStructure structure_ = detail::SearchStructure::automatic;
};

inline constexpr SearchMethod SearchMethod::Auto{detail::SearchStructure::automatic};
inline constexpr SearchMethod SearchMethod::CellList{detail::SearchStructure::cell_list};
inline constexpr SearchMethod SearchMethod::Bvh{detail::SearchStructure::bvh};
inline constexpr SearchMethod SearchMethod::Measure{detail::SearchStructure::measure};

/// All methods but Auto and Measure.
inline constexpr std::array search_methods{SearchMethod::CellList, SearchMethod::Bvh};

constexpr std::string_view to_string(SearchMethod method) {
  return detail::search_method_names.at(static_cast<std::size_t>(method.value()));
}

}  // namespace berth
