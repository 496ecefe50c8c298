#pragma once

#include <cstdint>

#include <berth/policies/interval.hpp>
#include <berth/policies/policy_base.hpp>

namespace berth {

/// The indices from `begin` up to, but without, `end`. The functor is called as `f(i)`.
template <class Space = DefaultSpace, class Tag = void, Integer Index = std::int64_t,
          class Properties = detail::PropertySet<>>
class RangePolicy : public detail::PolicyBase<Space, Tag, detail::Interval<Index>, Properties> {
  using Base = detail::PolicyBase<Space, Tag, detail::Interval<Index>, Properties>;

 public:
  using index_type = Index;
  using member_type = Index;

  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = RangePolicy<OtherSpace, OtherTag, Index, OtherProperties>;

  /// Whether the functor takes an item, and then `More`.
  template <class Functor, class... More>
  static constexpr bool accepts = detail::CallableWith<Functor, Tag, Index const&, More...>;

  using Base::Base;

  template <detail::WouldChange<Properties> Other>
  RangePolicy(Other const&,
              detail::misuse::this_conversion_would_lose_a_property_so_use_auto = {}) = delete;

  /// Throws Error if a bound does not fit `Index`, or if `end` is before `begin`.
  template <Integer Begin, Integer End>
  constexpr RangePolicy(Space const& space, Begin begin, End end)
      : Base(space, detail::Interval<Index>::between(begin, end)) {}

  template <Integer Begin, Integer End>
  constexpr RangePolicy(Begin begin, End end) : RangePolicy(Space{}, begin, end) {}

  [[nodiscard]] constexpr Index begin() const { return this->domain().begin; }
  [[nodiscard]] constexpr Index end() const { return this->domain().end(); }
};

template <ExecutionSpace Space, Integer Begin, Integer End>
RangePolicy(Space const&, Begin, End) -> RangePolicy<Space, void, detail::IndexFor<Begin, End>>;

template <Integer Begin, Integer End>
RangePolicy(Begin, End) -> RangePolicy<DefaultSpace, void, detail::IndexFor<Begin, End>>;

}  // namespace berth
