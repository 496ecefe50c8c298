// `prefer`, `require` and `query`: how properties get onto a policy, and back off it.
#pragma once

#include <optional>
#include <type_traits>

#include <berth/core/properties/adapter.hpp>
#include <berth/core/properties/concepts.hpp>
#include <berth/core/properties/property_set.hpp>

namespace berth {

// A wrong call picks a deleted overload that has one of these as a parameter. The compiler then
// prints a few lines with the mistake spelled out, and the call stays detectable by `requires`.
namespace detail::misuse {
struct the_first_argument_must_be_a_policy {};
struct the_second_argument_must_be_a_property {};
struct this_property_cannot_be_required_here_so_use_prefer {};
struct this_conversion_would_lose_a_property_so_use_auto {};
}  // namespace detail::misuse

namespace detail {

template <class Space, class Tag, Policy P, class Properties>
constexpr auto rebind(P const& policy, Space const& space, Properties const& properties) {
  return typename P::template rebind<Space, Tag, Properties>(space, policy.domain(), properties);
}

template <bool Required, Policy Target, Property P>
constexpr auto attach(Target const& policy, P const& property) {
  return rebind<typename Target::execution_space, typename Target::work_tag>(
      policy, policy.space(), with_entry(policy.properties(), Held<P, Required>{property}));
}

template <class P, class Target>
concept Requirable = AppliesTo<P, Target> || (Property<P> && P::template may_apply_to<Target>);

struct WrongArguments {
  template <class Target, class P>
    requires(!AnyWork<Target>)
  void operator()(Target const&, P const&,
                  misuse::the_first_argument_must_be_a_policy = {}) const = delete;

  template <AnyWork Target, class P>
    requires(!Property<P>)
  void operator()(Target const&, P const&,
                  misuse::the_second_argument_must_be_a_property = {}) const = delete;
};

template <bool Required>
struct Attach : WrongArguments {
  using WrongArguments::operator();

  template <AnyWork Target, Property P, Property... More>
    requires(!Required ||
             (Requirable<P, AsPolicy<Target>> && ... && Requirable<More, AsPolicy<Target>>))
  [[nodiscard]] constexpr auto operator()(Target const& policy, P const& property,
                                          More const&... more) const {
    if constexpr (sizeof...(More) == 0) {
      return attach<Required>(as_policy(policy), property);
    } else {
      return (*this)(attach<Required>(as_policy(policy), property), more...);
    }
  }

  template <AnyWork Target, Property P>
    requires(Required && !Requirable<P, AsPolicy<Target>>)
  void operator()(Target const&, P const&,
                  misuse::this_property_cannot_be_required_here_so_use_prefer = {}) const = delete;
};

struct Query : WrongArguments {
  using WrongArguments::operator();

  template <AnyWork Target, Property P>
  [[nodiscard]] constexpr std::optional<P> operator()(Target const& policy,
                                                      P const& /*kind*/) const {
    using Set = std::remove_cvref_t<decltype(as_policy(policy).properties())>;
    using Category = typename P::category;
    if constexpr (EntryConverts<Held<P, Set::template is_required<Category>>, Set>) {
      return P(as_policy(policy).properties().template get<Category>());
    } else {
      return std::nullopt;
    }
  }
};

}  // namespace detail

/// `prefer(policy, properties...)` returns the policy with hints. A launch may clamp or ignore a
/// hint, and its plan says why. A hint replaces an earlier one of its category, but no requirement.
inline constexpr detail::Attach<false> prefer{};

/// `require(policy, properties...)` returns the policy with requirements. One that cannot be met is
/// a compile error where the types decide it; otherwise the launch throws Error and runs nothing.
inline constexpr detail::Attach<true> require{};

/// `query(policy, BlockSize{})` returns the policy's property of that type as a `std::optional`.
/// Only the type of the second argument matters.
inline constexpr detail::Query query{};

/// The same work and properties with another work tag.
template <class Tag, detail::AnyPolicy P>
[[nodiscard]] constexpr auto with_tag(P const& policy) {
  auto const& own = detail::as_policy(policy);
  return detail::rebind<typename detail::AsPolicy<P>::execution_space, Tag>(own, own.space(),
                                                                            own.properties());
}

/// The same work and properties on another execution space.
template <detail::AnyPolicy P, ExecutionSpace Space>
[[nodiscard]] constexpr auto with_space(P const& policy, Space const& space) {
  auto const& own = detail::as_policy(policy);
  return detail::rebind<Space, typename P::work_tag>(own, space, own.properties());
}

}  // namespace berth
