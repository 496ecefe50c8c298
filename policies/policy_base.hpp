// What all policies share: an execution space, a domain of work, a work tag and properties.
#pragma once

#include <type_traits>

#include <berth/config.hpp>
#include <berth/core/properties/prefer.hpp>
#include <berth/core/support/portability.hpp>
#include <berth/policies/callers.hpp>

namespace berth::detail {

template <class Space, class Tag, class Domain, class Properties>
class PolicyBase {
  static_assert(ExecutionSpace<Space>,
                "berth: a policy's first template argument must be an execution space of this "
                "build, such as berth::Serial");
  static_assert(std::is_void_v<Tag> || std::is_empty_v<Tag>,
                "berth: a work tag must be an empty class");

 public:
  using execution_space = Space;
  using work_tag = Tag;
  using property_set = Properties;

  constexpr PolicyBase(Space const& space, Domain const& domain, Properties const& properties = {})
      : space_(space), domain_(domain), properties_(properties) {}

  /// From a policy with the same properties in any order, and with any work tag.
  template <class OtherTag, SameProperties<Properties> Other>
  constexpr PolicyBase(PolicyBase<Space, OtherTag, Domain, Other> const& other)
      : PolicyBase(other.space(), other.domain(),
                   SetConversion<Properties, Other>::convert(other.properties())) {}

  [[nodiscard]] constexpr Space const& space() const { return space_; }

  // For back ends; their types are not public.
  [[nodiscard]] constexpr Domain const& domain() const { return domain_; }
  [[nodiscard]] constexpr Properties const& properties() const { return properties_; }

 protected:
  constexpr Domain& edit_domain() { return domain_; }

 private:
  [[no_unique_address]] Space space_;
  Domain domain_;
  [[no_unique_address]] Properties properties_;
};

/// Whether a policy with `Properties` could not hold what `From` holds.
template <class From, class Properties>
concept WouldChange = Policy<From> && !SameProperties<typename From::property_set, Properties>;

template <class Functor, class Tag, class... Arguments>
concept CallableWith =
    (std::is_void_v<Tag> && std::is_invocable_v<Functor const&, Arguments...>) ||
    (!std::is_void_v<Tag> && std::is_invocable_v<Functor const&, Tag, Arguments...>);

}  // namespace berth::detail
