// Part of <berth/extend.hpp>: a policy of one's own, which takes `prefer`, `require` and `query`.
#pragma once

#include <berth/policies/policy_base.hpp>

namespace berth::extend {

/// The properties of a policy to which none has been added.
using NoProperties = detail::PropertySet<>;

/// The base of a policy for an operation that takes no functor. It has `space()`, `domain()`, and a
/// constructor from those two. `Domain` describes the work, and has `LaunchRequest request()
/// const`. The derived class inherits the constructors, and declares
///
///     template <class OtherSpace, class OtherTag, class OtherProperties>
///     using rebind = MyPolicy<OtherSpace, OtherProperties>;
template <class Space, class Domain, class Properties>
class PolicyBase : public detail::PolicyBase<Space, void, Domain, Properties> {
  using Base = detail::PolicyBase<Space, void, Domain, Properties>;

 public:
  /// No functor suits it, so `parallel_for` refuses it.
  template <class Functor, class... More>
  static constexpr bool accepts = false;

  using Base::Base;

  template <detail::WouldChange<Properties> Other>
  PolicyBase(Other const&,
             detail::misuse::this_conversion_would_lose_a_property_so_use_auto = {}) = delete;
};

}  // namespace berth::extend
