// The side of a front door that takes another library's policies.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include <berth/core/properties/adapter.hpp>

namespace berth::detail {

enum class Action : std::uint8_t { run, explain, measure };

template <class P, class Functor>
concept ForGpu = GpuExecutionSpace<typename AsPolicy<P, Functor>::execution_space>;

template <class Door, Pattern ItsPattern, Action ItsAction>
struct ForeignDoor {
  static constexpr Pattern door_pattern = ItsPattern;
  static constexpr Action door_action = ItsAction;

  template <ForeignWork P, class Functor, class... Results>
    requires((ItsPattern != Pattern::loop || sizeof...(Results) == 0) &&
             (ItsAction != Action::measure || ForGpu<P, Functor>))
  auto operator()(std::string_view label, P const& work, Functor const& functor,
                  Results&&... results) const {
    using Gate = typename AsPolicy<P, Functor>::execution_space::gate;
    return Gate::template enter<Door>(label, as_policy<Functor>(work), functor,
                                      std::forward<Results>(results)...);
  }

  template <ForeignWork P, class Functor, class... Results>
    requires((ItsPattern != Pattern::loop || sizeof...(Results) == 0) &&
             (ItsAction != Action::measure || ForGpu<P, Functor>))
  auto operator()(P const& work, Functor const& functor, Results&&... results) const {
    return (*this)(std::string_view{}, work, functor, std::forward<Results>(results)...);
  }
};

}  // namespace berth::detail
