// Turns Kokkos's policies into Berth's. The result keeps the original in its execution space.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <berth/backends/kokkos/counterpart.hpp>
#include <berth/backends/launch/place.hpp>
#include <berth/core/properties/adapter.hpp>
#include <berth/policies/md_range_policy.hpp>
#include <berth/policies/properties/launch_bounds.hpp>
#include <berth/policies/properties/occupancy.hpp>
#include <berth/policies/properties/schedule.hpp>
#include <berth/policies/range_policy.hpp>

namespace berth::detail::kokkos {

struct Dispatch;

/// The execution space of an adopted policy.
template <class Original>
struct Origin {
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

/// The domain of work that Berth can only count.
struct Counted {
  LaunchRequest work;

  [[nodiscard]] LaunchRequest request() const { return work; }
};

/// Kokkos's TeamPolicy, with properties. Only Kokkos can make its members.
template <class Space, class Tag, class Properties>
class Teams : public PolicyBase<Space, Tag, Counted, Properties> {
 public:
  using member_type = typename decltype(Space::original)::member_type;

  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = Teams<OtherSpace, OtherTag, OtherProperties>;

  using PolicyBase<Space, Tag, Counted, Properties>::PolicyBase;

  [[nodiscard]] int league_size() const { return this->space().original.league_size(); }
  [[nodiscard]] int team_size() const { return this->space().original.team_size(); }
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
    }
    if (chunk > 0 && std::in_range<int>(chunk)) return Dynamic(chunk);
  }
  return {};
}

/// The traits of a policy that are properties to Berth.
template <class Original>
auto properties_of(Original const& original) {
  auto const set = with_occupancy(with_bounds<Original>(PropertySet<>{}), original);
  if constexpr (IsDynamic<Original>) {
    return with_entry(set, Held<Schedule, false>{Schedule(dynamic_of(original))});
  } else {
    return set;
  }
}

template <class Original>
using PropertiesOf = decltype(properties_of(std::declval<Original const&>()));

template <class... Traits>
auto adopt(Kokkos::RangePolicy<Traits...> const& original) {
  using Original = Kokkos::RangePolicy<Traits...>;
  using Index = typename Original::index_type;
  return RangePolicy<Origin<Original>, typename Original::work_tag, Index, PropertiesOf<Original>>(
      Origin<Original>{original}, Interval<Index>::between(original.begin(), original.end()),
      properties_of(original));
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

template <class... Traits>
auto adopt(Kokkos::MDRangePolicy<Traits...> const& original) {
  using Original = Kokkos::MDRangePolicy<Traits...>;
  using Index = typename Original::index_type;
  using Order = Rank<Original::rank, order_of(Original::outer_direction),
                     order_of(Original::inner_direction)>;
  constexpr auto rank = static_cast<std::size_t>(Original::rank);
  return MDRangePolicy<Origin<Original>, Order, typename Original::work_tag, Index,
                       PropertiesOf<Original>>(
      Origin<Original>{original},
      Box<Order, Index>(coordinates_of<rank>(original.m_lower),
                        coordinates_of<rank>(original.m_upper), tile_of<rank>(original)),
      properties_of(original));
}

template <class... Traits>
auto adopt(Kokkos::TeamPolicy<Traits...> const& original) {
  using Original = Kokkos::TeamPolicy<Traits...>;
  Counted league;
  league.work.items = original.league_size();
  league.work.teams = true;
  league.work.team_size = std::max(original.team_size(), 0);
  return Teams<Origin<Original>, typename Original::work_tag, PropertiesOf<Original>>(
      Origin<Original>{original}, league, properties_of(original));
}

// These only tell a policy by its base.
template <class... Traits>
void is_policy(Kokkos::RangePolicy<Traits...> const*);
template <class... Traits>
void is_policy(Kokkos::MDRangePolicy<Traits...> const*);
template <class... Traits>
void is_policy(Kokkos::TeamPolicy<Traits...> const*);

template <class T>
concept KokkosPolicy = requires(T const* policy) { kokkos::is_policy(policy); };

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

}  // namespace berth::detail::kokkos

namespace berth::detail {

template <kokkos::KokkosPolicy Original>
struct Adapter<Original> {
  static constexpr Foreign kind = Foreign::policy;

  static auto adopt(Original const& original) { return kokkos::adopt(original); }
};

template <Integer Count>
struct Adapter<Count> {
  static constexpr Foreign kind = Foreign::count;

  template <class Functor>
  static auto adopt(Count count) {
    using Range =
        Kokkos::RangePolicy<std::remove_pointer_t<decltype(kokkos::space_of_functor<Functor>())>>;
    using Index = typename Range::index_type;
    return kokkos::adopt(Range(Index{0}, checked<Index>("the number of items", count, 0)));
  }
};

}  // namespace berth::detail
