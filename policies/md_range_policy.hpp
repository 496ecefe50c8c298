#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <berth/policies/box.hpp>
#include <berth/policies/policy_base.hpp>

namespace berth {
namespace detail {

template <class T, std::size_t>
using Repeat = T;

template <class Functor, class Tag, class Index, class... More, std::size_t... Dimensions>
constexpr bool takes_indices(std::index_sequence<Dimensions...> /*dimensions*/) {
  return CallableWith<Functor, Tag, Repeat<Index const&, Dimensions>..., More...>;
}

template <std::size_t N>
using Tile = std::type_identity_t<Coordinates<N>>;

}  // namespace detail

/// The cells of a box of 2 to 6 dimensions. The functor is called as `f(i, j, ...)`.
template <class Space = DefaultSpace, class BoxRank = Rank<2>, class Tag = void,
          Integer Index = std::int64_t, class Properties = detail::PropertySet<>>
class MDRangePolicy
    : public detail::PolicyBase<Space, Tag, detail::Box<BoxRank, Index>, Properties> {
  using Box = detail::Box<BoxRank, Index>;
  using Base = detail::PolicyBase<Space, Tag, Box, Properties>;
  using Coordinates = detail::Coordinates<Box::rank>;

 public:
  using index_type = Index;
  static constexpr int rank = BoxRank::rank;

  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = MDRangePolicy<OtherSpace, BoxRank, OtherTag, Index, OtherProperties>;

  template <class Functor, class... More>
  static constexpr bool accepts =
      detail::takes_indices<Functor, Tag, Index, More...>(std::make_index_sequence<Box::rank>{});

  using Base::Base;

  template <detail::WouldChange<Properties> Other>
  MDRangePolicy(Other const&,
                detail::misuse::this_conversion_would_lose_a_property_so_use_auto = {}) = delete;

  /// Bounds and tile are braced lists or arrays. The cells of a tile run together; a side of 0
  /// spans the box. Throws Error if a bound does not fit `Index`, or an upper is below its lower.
  constexpr MDRangePolicy(Space const& space, Coordinates const& lower, Coordinates const& upper,
                          Coordinates const& tile = {})
      : Base(space, Box(lower, upper, tile)) {}

  constexpr MDRangePolicy(Coordinates const& lower, Coordinates const& upper,
                          Coordinates const& tile = {})
      : MDRangePolicy(Space{}, lower, upper, tile) {}
};

// The rank is the length of the bounds. The index has their type, or int64_t if they differ.

template <ExecutionSpace Space, Integer Lower, Integer Upper, std::size_t N>
MDRangePolicy(Space const&, Lower const (&)[N], Upper const (&)[N], detail::Tile<N> = {})
    -> MDRangePolicy<Space, Rank<N>, void, detail::IndexFor<Lower, Upper>>;

template <ExecutionSpace Space, Integer Lower, Integer Upper, std::size_t N>
MDRangePolicy(Space const&, std::array<Lower, N>, std::array<Upper, N>, detail::Tile<N> = {})
    -> MDRangePolicy<Space, Rank<N>, void, detail::IndexFor<Lower, Upper>>;

template <ExecutionSpace Space, Integer Lower, Integer Upper, std::size_t N>
MDRangePolicy(Space const&, Lower const (&)[N], std::array<Upper, N>, detail::Tile<N> = {})
    -> MDRangePolicy<Space, Rank<N>, void, detail::IndexFor<Lower, Upper>>;

template <ExecutionSpace Space, Integer Lower, Integer Upper, std::size_t N>
MDRangePolicy(Space const&, std::array<Lower, N>, Upper const (&)[N], detail::Tile<N> = {})
    -> MDRangePolicy<Space, Rank<N>, void, detail::IndexFor<Lower, Upper>>;

template <ExecutionSpace Space, std::size_t N>
MDRangePolicy(Space const&, detail::AnyInteger const (&)[N], detail::AnyInteger const (&)[N],
              detail::Tile<N> = {}) -> MDRangePolicy<Space, Rank<N>>;

template <Integer Lower, Integer Upper, std::size_t N>
MDRangePolicy(Lower const (&)[N], Upper const (&)[N], detail::Tile<N> = {})
    -> MDRangePolicy<DefaultSpace, Rank<N>, void, detail::IndexFor<Lower, Upper>>;

template <Integer Lower, Integer Upper, std::size_t N>
MDRangePolicy(std::array<Lower, N>, std::array<Upper, N>, detail::Tile<N> = {})
    -> MDRangePolicy<DefaultSpace, Rank<N>, void, detail::IndexFor<Lower, Upper>>;

template <std::size_t N>
MDRangePolicy(detail::AnyInteger const (&)[N], detail::AnyInteger const (&)[N],
              detail::Tile<N> = {}) -> MDRangePolicy<DefaultSpace, Rank<N>>;

}  // namespace berth
