// The hook through which a launch gets learnt settings. The tuner, in tools/online, fills it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include <berth/backends/launch/place.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/policies/properties/tuned.hpp>

namespace berth::detail {

/// One call of a front door, without its types.
struct LaunchCall {
  std::string_view label;
  void const* code;  ///< The same for all calls with these types of policy and functor.
  Place place;
  std::int64_t items;
  /// With the policy's own properties. It has no items, and a scatter's target is rounded down to a
  /// power of two, so that launches whose sizes vary learn together.
  LaunchRequest const& request;
  int box_rank;  ///< Of a box that may be tiled; else 0.
  FunctionRef<LaunchPlan(Settings const&)> plan;
};

struct TimedLaunch;

/// The settings for one call. Now and then it also times the launch.
class Guidance {
 public:
  /// Without `launches`, it only looks.
  Guidance(LaunchCall const& call, bool launches);
  Guidance(Guidance const&) = delete;
  Guidance& operator=(Guidance const&) = delete;
  ~Guidance() {
    if (timed_ != nullptr) end_timing(false);
  }

  [[nodiscard]] Guide const& guide() const { return guide_; }

  void launched() {
    if (timed_ != nullptr) end_timing(true);
  }

 private:
  void end_timing(bool launched) noexcept;

  Guide guide_;
  TimedLaunch* timed_ = nullptr;
};

/// A policy whose launch takes a tuner's settings. It is not derived from the policy, since
/// nvcc 13.0 crashes on a class that is derived from some.
template <Policy P>
struct Guided {
  using execution_space = typename P::execution_space;
  using work_tag = typename P::work_tag;
  using property_set = typename P::property_set;

  template <class Functor, class... More>
  static constexpr bool accepts = P::template accepts<Functor, More...>;

  P policy;
  Guide const* guide;  ///< May be null.

  [[nodiscard]] decltype(auto) space() const { return policy.space(); }
  [[nodiscard]] decltype(auto) domain() const { return policy.domain(); }
  [[nodiscard]] decltype(auto) properties() const { return policy.properties(); }
  [[nodiscard]] auto begin() const
    requires requires(P const& range) { range.begin(); }
  {
    return policy.begin();
  }
};

template <class P>
concept OfBox = requires(P const& policy) { policy.domain().tiled(); };

/// A scatter has other things to learn.
template <class P>
concept MayTile = OfBox<P> && !requires { typename P::scattering; };

/// The rank of a box that has no tile of its own; else 0.
template <Policy P>
constexpr int untiled_rank([[maybe_unused]] P const& policy) {
  if constexpr (MayTile<P>) return policy.domain().tiled() ? 0 : P::rank;
  return 0;
}

/// The rank of a box that a tuner may tile; else 0. A tile changes the order of a reduction, so it
/// is 0 if any property makes the request deterministic, whatever that property's type is.
template <Policy P>
int box_rank([[maybe_unused]] P const& policy, [[maybe_unused]] PatternFacts const& facts) {
  if constexpr (MayTile<P>) {
    LaunchRequest request = work_of(policy, facts);
    for (Hint const& hint : own_hints(policy)) {
      hint.apply(hint.property, request);
      if (request.deterministic) return 0;
    }
  }
  return untiled_rank(policy);
}

/// Whether the policy holds a result of `tune`, whose tile its box must take.
template <class P>
concept TiledByTuning =
    MayTile<P> && P::property_set::template has<Tuned> &&
    requires(P const& policy) { policy.properties().template get<Tuned>().knobs(); };

template <class Entry, class Target>
concept Learns = AppliesTo<typename Entry::property, Target> &&
                 requires(Entry const& entry) { entry.value.learning(); };

template <class Target, class... Entries>
constexpr Learning learning_of([[maybe_unused]] PropertySet<Entries...> const& set) {
  [[maybe_unused]] auto const of = []<class Entry>([[maybe_unused]] Entry const& entry) {
    if constexpr (Learns<Entry, Target>) return entry.value.learning();
    return Learning::none;
  };
  return std::max({Learning::none, of(static_cast<Entries const&>(set))...});
}

template <class Target, class Set>
inline constexpr bool any_learns = false;

template <class Target, class... Entries>
inline constexpr bool any_learns<Target, PropertySet<Entries...>> =
    (Learns<Entries, Target> || ...);

/// Whether a front door must go through `with_guidance`.
template <class P>
concept NeedsGuidance =
    !IsGuided<P> && (any_learns<P, typename P::property_set> || TiledByTuning<P>);

/// The box takes the tuner's tile only if `tiled_rank`, which is its `box_rank`, is not 0.
template <Policy P>
Guided<P> guided(P const& policy, Guide const* guide, [[maybe_unused]] int tiled_rank) {
  if constexpr (MayTile<P>) {
    Settings knobs;
    if constexpr (TiledByTuning<P>) knobs = policy.properties().template get<Tuned>().knobs();
    if (guide != nullptr && guide->knobs.has(Knob::tile_x)) knobs = guide->knobs;
    if (knobs.has(Knob::tile_x) && tiled_rank > 0) {
      return {P(policy.space(), policy.domain().with_tile(knobs.tile()), policy.properties()),
              guide};
    }
  }
  return {policy, guide};
}

/// Its address stands for the types. It is no constant, which a linker could fold with another.
template <class... Types>
inline char code_tag = 0;

/// Calls `act` with the policy as a tuner wants it launched. `plan` plans such a policy.
template <class Functor, Policy P, class Plan, class Act>
void with_guidance(std::string_view label, P const& policy, PatternFacts const& facts,
                   bool launches, Plan const& plan, Act const& act) {
  int const rank = box_rank(policy, facts);
  if (learning_of<P>(policy.properties()) == Learning::none) {
    act(guided(policy, nullptr, rank));
    return;
  }
  auto const plan_with = [&](Settings const& knobs) {
    Guide const guide{knobs};
    return plan(guided(policy, &guide, rank));
  };
  LaunchRequest request = request_of(policy, facts);
  request.scatter.size =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(request.scatter.size)));
  LaunchCall const call{label,
                        &code_tag<P, Functor>,
                        place_of(policy.space()),
                        std::exchange(request.items, 0),
                        request,
                        rank,
                        plan_with};
  Guidance guidance(call, launches);
  act(guided(policy, &guidance.guide(), rank));
  guidance.launched();
}

}  // namespace berth::detail
