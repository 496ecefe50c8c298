// Calls to a user's callback, in the forms that it may have.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <berth/kernels/neighbors/distance.hpp>

namespace berth {

/// A callback may return it. `stop` ends the search around one query.
enum class SearchControl : std::uint8_t { proceed, stop };

/// Takes a query's number and a point's index; and, if it likes, the distance and the displacement
/// from the query to the point.
template <class Callback, class Real>
concept NeighborCallback =
    std::invocable<Callback, int, int> || std::invocable<Callback, int, int, Real, Point<Real>>;

namespace detail::neighbors {

/// A point that a search has found.
template <class Real>
struct Neighbor {
  int index;
  int position;  ///< In the index's order.
  Real squared_distance;
  Point<Real> displacement;
};

/// False if the callback asks to stop. Any other type of result is ignored.
template <class Caller, class Callback, class... Arguments>
BERTH_INLINE_FUNCTION bool proceeds_after(Callback const& callback, Arguments... arguments) {
  using Result = std::invoke_result_t<Callback const&, Arguments&...>;
  if constexpr (!std::same_as<Result, SearchControl>) {
    Caller::invoke(callback, arguments...);
    return true;
  } else if constexpr (std::same_as<Caller, extend::Caller<>>) {
    return callback(arguments...) == SearchControl::proceed;
  } else {
    return Caller::template invoke<SearchControl>(callback, arguments...) == SearchControl::proceed;
  }
}

/// Calls `callback(query..., index)`, or with the distance and the displacement too.
template <class Caller, class Callback, class Real, std::same_as<int>... Query>
BERTH_INLINE_FUNCTION bool tell(Callback const& callback, Neighbor<Real> const& found,
                                Query... query) {
  if constexpr (std::invocable<Callback const&, Query&..., int&>) {
    return proceeds_after<Caller>(callback, query..., found.index);
  } else {
    return proceeds_after<Caller>(callback, query..., found.index,
                                  reported_distance(found.squared_distance), found.displacement);
  }
}

}  // namespace detail::neighbors
}  // namespace berth
