#pragma once

#include <string_view>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/core/properties/concepts.hpp>

namespace berth::detail {

/// An execution space without its type, for the tools that time its launches.
struct Place {
  std::string_view space = "Serial";
  int threads = 1;                     ///< 0 on a GPU.
  DeviceFacts const* facts = nullptr;  ///< Of a GPU, real or posed. They live as long as the space.
  GpuLauncher* launcher = nullptr;     ///< Of a real GPU.
  Queue queue{};

  [[nodiscard]] bool posed() const { return facts != nullptr && launcher == nullptr; }
};

template <ExecutionSpace Space>
Place place_of(Space const& space) {
  if constexpr (requires { typename Space::gate; }) {
    return space.place();
  } else if constexpr (requires { Space::launcher(); }) {
    return {Space::name(), 0, &space.facts(), &Space::launcher(), space.queue()};
  } else if constexpr (Space::is_gpu) {
    return {Space::name(), 0, &space.facts()};
  } else {
    return {Space::name(), space.concurrency()};
  }
}

}  // namespace berth::detail
