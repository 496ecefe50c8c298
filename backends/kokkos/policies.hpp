// Turns Kokkos's policies into Berth's. The result keeps the original in its execution space.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <berth/backends/kokkos/counterpart.hpp>
#include <berth/backends/kokkos/internals/teams.hpp>
#include <berth/backends/kokkos/internals/version.hpp>
#include <berth/backends/launch/place.hpp>
#include <berth/core/properties/adapter.hpp>
#include <berth/policies/md_range_policy.hpp>
#include <berth/policies/properties/launch_bounds.hpp>
#include <berth/policies/properties/occupancy.hpp>
#include <berth/policies/properties/schedule.hpp>
#include <berth/policies/range_policy.hpp>

namespace berth::detail::kokkos {

struct Dispatch;

/// How a policy has come to Berth.
enum class Via : std::uint8_t {
  policy,       ///< The program passed it to one of Berth's calls.
  count,        ///< It passed a count, before the functor could name an execution space.
  interception  ///< It passed it to Kokkos, and so expects no more and no less than Kokkos does.
};

/// The execution space of an adopted policy.
template <class Original, Via how = Via::policy>
struct Origin {
  static constexpr Via via = how;
  using dispatch = Dispatch;
  using instance_type = typename Original::execution_space;

  static constexpr bool is_gpu = !OnHost<instance_type>;
  static std::string_view name() { return instance_type::name(); }
  void fence() const { original.space().fence(); }

  static int device_count()
    requires KnownGpu<instance_type>
  {
    return decltype(GpuCounterpart<instance_type>::of(original.space()))::device_count();
  }

  [[nodiscard]] Place place() const {
    if constexpr (KnownGpu<instance_type>) {
      return place_of(GpuCounterpart<instance_type>::of(original.space()));
    } else {
      return {name(), is_gpu ? 1 : original.space().concurrency()};
    }
  }

  Original original;
};

template <Policy P>
inline constexpr bool is_intercepted = P::execution_space::via == Via::interception;

/// The domain of work that Berth can only count.
struct Counted {
  LaunchRequest work;

  [[nodiscard]] LaunchRequest request() const { return work; }
};

/// Kokkos's TeamPolicy, with properties. `Domain` is a ForeignLeague where Berth can make its
/// members, and else Counted.
template <class Space, class Tag, class Properties, class Member, class Domain>
class Teams : public PolicyBase<Space, Tag, Domain, Properties> {
 public:
  using member_type = Member;

  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = Teams<OtherSpace, OtherTag, OtherProperties, Member, Domain>;

  template <class Functor, class... More>
  static constexpr bool accepts = CallableWith<Functor, Tag, Member const&, More...>;

  using PolicyBase<Space, Tag, Domain, Properties>::PolicyBase;

  [[nodiscard]] int league_size() const { return this->space().original.league_size(); }
  [[nodiscard]] int team_size() const { return this->space().original.team_size(); }
};

template <class P>
concept OfGpuTeams = is_foreign_league<std::remove_cvref_t<decltype(std::declval<P>().domain())>>;

/// Any other policy of Kokkos's that was intercepted. Berth only sees that it is launched.
template <class Space, class Tag, class Properties>
class Opaque : public PolicyBase<Space, Tag, Counted, Properties> {
 public:
  using opaque = void;

  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = Opaque<OtherSpace, OtherTag, OtherProperties>;

  using PolicyBase<Space, Tag, Counted, Properties>::PolicyBase;
};

template <class Original>
auto with_occupancy(auto const& set, [[maybe_unused]] Original const& original) {
  if constexpr (requires { original.impl_get_desired_occupancy(); }) {
    auto const hint = original.impl_get_desired_occupancy();
    DesiredOccupancy<> occupancy(hint.value());
    if constexpr (requires { hint.should_tune(); }) {
      if (hint.should_tune()) occupancy = DesiredOccupancy<>(AUTO);
    }
    return with_entry(set, Held<DesiredOccupancy<>, false>{occupancy});
  } else {
    return set;
  }
}

/// Kokkos's launch bounds as Berth's; void if there are none.
template <class Bounds>
struct BoundsOf {
  using type = void;
};

template <unsigned Threads, unsigned Blocks>
  requires(Threads > 0)
struct BoundsOf<Kokkos::LaunchBounds<Threads, Blocks>> {
  using type = LaunchBounds<static_cast<int>(std::min(Threads, 1024U)), static_cast<int>(Blocks)>;
};

template <class Original>
auto with_bounds(auto const& set) {
  using Bounds = typename BoundsOf<typename Original::launch_bounds>::type;
  if constexpr (std::is_void_v<Bounds>) {
    return set;
  } else {
    return with_entry(set, Held<Bounds, false>{});
  }
}

template <class Original>
concept IsDynamic = std::is_same_v<typename Original::schedule_type::type, Kokkos::Dynamic>;

/// The chunk that Kokkos picks by itself is meant for host threads.
template <class Original>
Dynamic dynamic_of([[maybe_unused]] Original const& original) {
  if constexpr (requires { original.chunk_size(); }) {
    auto const chunk = original.chunk_size();
    if constexpr (!OnHost<typename Original::execution_space> && requires { original.begin(); }) {
      if (chunk == Original(original.space(), original.begin(), original.end()).chunk_size()) {
        return {};
      }
    } else if constexpr (!OnHost<typename Original::execution_space>) {
      if (chunk == Original(original.space(), 1, 1).chunk_size()) return {};
    }
    if (chunk > 0 && std::in_range<int>(chunk)) return Dynamic(chunk);
  }
  return {};
}

/// The traits of a policy that are properties to Berth.
template <Via via, class Original>
auto properties_of(Original const& original) {
  auto const set = with_occupancy(with_bounds<Original>(PropertySet<>{}), original);
  // On a GPU Kokkos passes over the schedule, so programs ask for one that would not pay there.
  if constexpr (IsDynamic<Original> &&
                (via != Via::interception || OnHost<typename Original::execution_space>)) {
    return with_entry(set, Held<Schedule, false>{Schedule(dynamic_of(original))});
  } else {
    return set;
  }
}

template <Via via, class Original>
using PropertiesOf = decltype(properties_of<via>(std::declval<Original const&>()));

template <Via via, class Original>
auto adopt(Original const& original) {
  return Opaque<Origin<Original, via>, typename Original::work_tag, PropertySet<>>({original}, {});
}

template <Via via, class... Traits>
  requires Integer<typename Kokkos::RangePolicy<Traits...>::index_type>
auto adopt(Kokkos::RangePolicy<Traits...> const& original) {
  using Original = Kokkos::RangePolicy<Traits...>;
  using Index = typename Original::index_type;
  auto const range = Interval<Index>::between(original.begin(), original.end());
  return RangePolicy<Origin<Original, via>, typename Original::work_tag, Index,
                     PropertiesOf<via, Original>>({original}, range, properties_of<via>(original));
}

constexpr Iterate order_of(Kokkos::Iterate order) {
  return order == Kokkos::Iterate::Left ? Iterate::Left : Iterate::Right;
}

template <std::size_t N>
Coordinates<N> coordinates_of(auto const& point) {
  Coordinates<N> coordinates;
  std::copy_n(point.data(), N, coordinates.begin());
  return coordinates;
}

/// A tile that Kokkos made up is left out, so that Berth and its tuner can choose.
template <std::size_t N, class Original>
Coordinates<N> tile_of(Original const& box) {
  if (box.m_tune_tile_size) {
    Original const untiled(box.space(), box.m_lower, box.m_upper);
    if (std::equal(box.m_tile.data(), box.m_tile.data() + N, untiled.m_tile.data())) return {};
  }
  return coordinates_of<N>(box.m_tile);
}

/// Not all of Kokkos's constructors refuse a box that is inside out, or beyond its index type.
template <class Original>
bool has_valid_bounds(Original const& box) {
  using Index = typename Original::index_type;
  return std::equal(box.m_lower.data(), box.m_lower.data() + Original::rank, box.m_upper.data(),
                    [](auto lower, auto upper) {
                      return lower <= upper && std::in_range<Index>(lower) &&
                             std::in_range<Index>(upper);
                    });
}

/// A box's bounds and tile can be read only from its data members.
template <Via via, class... Traits>
  requires(via != Via::interception || BERTH_KOKKOS_CHECKED != 0)
auto adopt(Kokkos::MDRangePolicy<Traits...> const& original) {
  using Original = Kokkos::MDRangePolicy<Traits...>;
  using Index = typename Original::index_type;
  using Order = Rank<Original::rank, order_of(Original::outer_direction),
                     order_of(Original::inner_direction)>;
  constexpr auto rank = static_cast<std::size_t>(Original::rank);
  // An intercepted box with other bounds is left to Kokkos, and is empty here.
  auto box =
      via == Via::interception && !has_valid_bounds(original)
          ? Box<Order, Index>({}, {}, {})
          : Box<Order, Index>(coordinates_of<rank>(original.m_lower),
                              coordinates_of<rank>(original.m_upper), tile_of<rank>(original));
  box.foreign = true;
  return MDRangePolicy<Origin<Original, via>, Order, typename Original::work_tag, Index,
                       PropertiesOf<via, Original>>({original}, box, properties_of<via>(original));
}

template <class Original>
auto domain_of_teams(Original const& original) {
  if constexpr (BERTH_KOKKOS_CHECKED != 0 && KnownGpu<typename Original::execution_space>) {
    return league_of(original);
  } else {
    Counted league;
    league.work.items = original.league_size();
    league.work.teams = true;
    league.work.team_size = std::max(original.team_size(), 0);
    return league;
  }
}

template <Via via, class... Traits>
auto adopt(Kokkos::TeamPolicy<Traits...> const& original) {
  using Original = Kokkos::TeamPolicy<Traits...>;
  auto const league = domain_of_teams(original);
  return Teams<Origin<Original, via>, typename Original::work_tag, PropertiesOf<via, Original>,
               typename Original::member_type, std::remove_const_t<decltype(league)>>(
      {original}, league, properties_of<via>(original));
}

// These only find the policy that a type is, or is derived from.
template <class... Traits>
Kokkos::RangePolicy<Traits...> base_policy(Kokkos::RangePolicy<Traits...> const*);
template <class... Traits>
Kokkos::MDRangePolicy<Traits...> base_policy(Kokkos::MDRangePolicy<Traits...> const*);
template <class... Traits>
Kokkos::TeamPolicy<Traits...> base_policy(Kokkos::TeamPolicy<Traits...> const*);

template <class T>
concept KokkosPolicy = requires(T const* policy) { kokkos::base_policy(policy); };

/// Where Kokkos runs a functor that comes with a count.
template <class Functor>
auto* space_of_functor() {
  if constexpr (requires { typename Functor::execution_space; }) {
    return static_cast<typename Functor::execution_space*>(nullptr);
  } else if constexpr (requires { typename Functor::device_type::execution_space; }) {
    return static_cast<typename Functor::device_type::execution_space*>(nullptr);
  } else {
    return static_cast<Kokkos::DefaultExecutionSpace*>(nullptr);
  }
}

/// Kokkos takes whatever converts to a `size_t`.
template <class T>
concept AnyCount = !KokkosPolicy<T> && std::is_convertible_v<T const&, std::size_t>;

/// The range that a count stands for.
template <class Functor, AnyCount Count>
auto range_for(Count const& count) {
  using Range = Kokkos::RangePolicy<std::remove_pointer_t<decltype(space_of_functor<Functor>())>>;
  using Index = typename Range::index_type;
  constexpr std::string_view what = "the number of items";
  if constexpr (Integer<Count>) {
    return Range(Index{0}, checked<Index>(what, count, 0));
  } else {
    if constexpr (std::is_floating_point_v<Count>) {
      bool const fits = count > -1 && count < 0x1p63F;
      if (!fits) fail(what, " must be from 0 to 2^63, but is ", std::to_string(count));
    }
    return Range(Index{0}, checked<Index>(what, static_cast<std::ptrdiff_t>(count), 0));
  }
}

}  // namespace berth::detail::kokkos

namespace berth::detail {

template <kokkos::KokkosPolicy Original>
struct Adapter<Original> {
  static constexpr Foreign kind = Foreign::policy;

  static auto adopt(Original const& original) {
    decltype(kokkos::base_policy(&original)) const& base = original;
    return kokkos::adopt<kokkos::Via::policy>(base);
  }
};

template <kokkos::AnyCount Count>
struct Adapter<Count> {
  static constexpr Foreign kind = Foreign::count;

  /// `Functor` is void if it is not known yet.
  template <class Functor>
  static auto adopt(Count const& count) {
    constexpr auto via = std::is_void_v<Functor> ? kokkos::Via::count : kokkos::Via::policy;
    return kokkos::adopt<via>(kokkos::range_for<Functor>(count));
  }
};

}  // namespace berth::detail
