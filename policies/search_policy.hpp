#pragma once

#include <concepts>
#include <optional>

#include <berth/policies/policy_base.hpp>

namespace berth {

/// What an index is mostly for. It guides the choice of the structure, and rules out no search.
struct SearchUse {
  double radius = 0;  ///< Searches within about this radius; 0 for none.
  int nearest = 0;    ///< Searches for so many nearest points; 0 for none.
};

/// One period of an axis, from `lower` up to, but without, `upper`.
struct Period {
  double lower = 0;
  double upper = 0;
};

/// Space that repeats along each axis that has a period. The other axes are open.
struct PeriodicBox {
  std::optional<Period> x{};
  std::optional<Period> y{};
  std::optional<Period> z{};
};

/// Space without periods.
struct OpenBox {};

template <class T>
concept SearchBoundary = std::same_as<T, OpenBox> || std::same_as<T, PeriodicBox>;

namespace detail {

/// The domain of a search policy.
template <class Boundary>
struct SearchDomain {
  SearchUse use;
  Boundary box;

  [[nodiscard]] static LaunchRequest request() { return {}; }
};

}  // namespace detail

/// What `build_index`, of <berth/neighbors.hpp>, builds for: `SearchPolicy(space, {.radius = r})`,
/// with a PeriodicBox as a third argument if there is one.
template <class Space, SearchBoundary Boundary = OpenBox, class Properties = detail::PropertySet<>>
class SearchPolicy
    : public detail::PolicyBase<Space, void, detail::SearchDomain<Boundary>, Properties> {
  using Base = detail::PolicyBase<Space, void, detail::SearchDomain<Boundary>, Properties>;

 public:
  using searching = void;

  template <class OtherSpace, std::same_as<void> NoTag, class OtherProperties>
  using rebind = SearchPolicy<OtherSpace, Boundary, OtherProperties>;

  template <class Functor, class... More>
  static constexpr bool accepts = false;

  template <detail::WouldChange<Properties> Other>
  SearchPolicy(Other const&,
               detail::misuse::this_conversion_would_lose_a_property_so_use_auto = {}) = delete;

  template <detail::SameProperties<Properties> Other>
  SearchPolicy(SearchPolicy<Space, Boundary, Other> const& other) : Base(other) {}

  explicit SearchPolicy(Space const& space, SearchUse const& use = {}, Boundary const& box = {})
      : Base(space, {use, box}) {}

  /// On Berth's counterpart of a Kokkos execution space instance.
  template <detail::Adapted<detail::Foreign::space> Instance>
  explicit SearchPolicy(Instance const& instance, SearchUse const& use = {},
                        Boundary const& box = {})
      : SearchPolicy(detail::Adapter<Instance>::adopt(instance), use, box) {}

  /// For `prefer` and `require`. It is a template so that no list in braces converts to a domain.
  template <std::same_as<detail::SearchDomain<Boundary>> Domain>
  SearchPolicy(Space const& space, Domain const& domain, Properties const& properties)
      : Base(space, domain, properties) {}

  [[nodiscard]] SearchUse const& use() const { return this->domain().use; }
  [[nodiscard]] Boundary const& box() const { return this->domain().box; }
};

template <ExecutionSpace Space, SearchBoundary Boundary = OpenBox>
SearchPolicy(Space const&, SearchUse const& = {}, Boundary const& = {})
    -> SearchPolicy<Space, Boundary>;

template <detail::Adapted<detail::Foreign::space> Instance, SearchBoundary Boundary = OpenBox>
SearchPolicy(Instance const& instance, SearchUse const& = {}, Boundary const& = {})
    -> SearchPolicy<decltype(detail::Adapter<Instance>::adopt(instance)), Boundary>;

}  // namespace berth
