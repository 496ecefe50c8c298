// `berth::measure`: the public entry point of the measurement engine.
#pragma once

#include <concepts>

#include <berth/tools/measure/sampler.hpp>

namespace berth {
namespace detail {

struct Measure {
  template <ExecutionSpace Space, std::invocable Work>
  [[nodiscard]] Timing operator()(Space const& space, Work&& work,
                                  MeasureOptions const& options = {}) const {
    Subject const subject{.run = [&work] { static_cast<void>(work()); }};
    return Sampler(place_of(space), options).measure({&subject, 1}).front();
  }
};

}  // namespace detail

/// `measure(space, work [, options])` times a callable that launches on `space`, as `tune` and
/// berth-bench do. It calls `work` many times, and waits for it.
inline constexpr detail::Measure measure{};

}  // namespace berth
