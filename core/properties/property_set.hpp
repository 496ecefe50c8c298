// The flat set of properties that a policy holds, keyed by category.
#pragma once

#include <cstddef>
#include <type_traits>

#include <berth/core/properties/concepts.hpp>

namespace berth::detail {

/// One property, and whether it was required or only preferred.
template <Property P, bool Required>
struct Held {
  using property = P;
  using category = typename P::category;
  static constexpr bool required = Required;

  P value;
};

/// Only an empty property may overlap its neighbours. With that attribute on one that ends in
/// padding, nvcc 12.4 fails with an internal error.
template <Property P, bool Required>
  requires std::is_empty_v<P>
struct Held<P, Required> {
  using property = P;
  using category = typename P::category;
  static constexpr bool required = Required;

  [[no_unique_address]] P value;
};

template <class Category, class... Entries>
struct FindEntry {
  using type = void;
};

template <class Category, class First, class... Rest>
struct FindEntry<Category, First, Rest...>
    : std::conditional_t<std::is_same_v<Category, typename First::category>,
                         std::type_identity<First>, FindEntry<Category, Rest...>> {};

/// Empty unless a property has a run-time value.
template <class... Entries>
struct PropertySet : Entries... {
  static constexpr std::size_t size = sizeof...(Entries);
  static constexpr bool any_required = (Entries::required || ...);

  template <class Target>
  static constexpr bool any_applies_to = (AppliesTo<typename Entries::property, Target> || ...);

  /// The `Held` of a category, or void.
  template <class Category>
  using Entry = typename FindEntry<Category, Entries...>::type;

  template <class Category>
  static constexpr bool has = !std::is_void_v<Entry<Category>>;

  template <class Category>
  static constexpr bool is_required =
      ((std::is_same_v<Category, typename Entries::category> && Entries::required) || ...);

  template <class Category>
    requires has<Category>
  [[nodiscard]] constexpr auto const& get() const {
    return static_cast<Entry<Category> const&>(*this).value;
  }
};

template <class... Entries>
constexpr PropertySet<Entries...> make_set(Entries const&... entries) {
  return {entries...};
}

template <class Category, class... Kept>
constexpr auto without(PropertySet<Kept...> const& kept) {
  return kept;
}

/// `kept`, and those of the further entries that are of another category.
template <class Category, class... Kept, class First, class... Rest>
constexpr auto without(PropertySet<Kept...> const& kept, [[maybe_unused]] First const& first,
                       Rest const&... rest) {
  if constexpr (std::is_same_v<Category, typename First::category>) {
    return detail::without<Category>(kept, rest...);
  } else {
    return detail::without<Category>(make_set(static_cast<Kept const&>(kept)..., first), rest...);
  }
}

/// The set with `added` in place of the entry of its category, or else at the end.
/// A preference leaves a requirement in place.
template <class... Entries, class Added>
constexpr auto with_entry(PropertySet<Entries...> const& set, Added const& added) {
  using Set = PropertySet<Entries...>;
  using Category = typename Added::category;
  if constexpr (!Set::template has<Category>) {
    return make_set(static_cast<Entries const&>(set)..., added);
  } else if constexpr (Set::template is_required<Category> && !Added::required) {
    return set;
  } else if constexpr (requires { typename Added::property::overrides_earlier; }) {
    return with_entry(detail::without<Category>(make_set(), static_cast<Entries const&>(set)...),
                      added);
  } else {
    auto const pick = [&]<class Old>(Old const& old) {
      if constexpr (std::is_same_v<typename Old::category, Category>) {
        return added;
      } else {
        return old;
      }
    };
    return make_set(pick(static_cast<Entries const&>(set))...);
  }
}

template <class To, class From>
concept EntryConverts =
    From::template has<typename To::category> &&
    From::template is_required<typename To::category> == To::required &&
    std::is_convertible_v<typename From::template Entry<typename To::category>::property,
                          typename To::property>;

/// Converts between sets that hold the same properties, in any order.
template <class To, class From>
struct SetConversion;

template <class... To, class From>
struct SetConversion<PropertySet<To...>, From> {
  static constexpr bool lossless = sizeof...(To) == From::size && (EntryConverts<To, From> && ...);

  static constexpr PropertySet<To...> convert([[maybe_unused]] From const& from) {
    return {To{from.template get<typename To::category>()}...};
  }
};

template <class From, class To>
concept SameProperties = SetConversion<To, From>::lossless;

}  // namespace berth::detail
