// An execution space without its type.
#pragma once

#include <string_view>

#include <berth/core/device/facts.hpp>

namespace berth::detail {

class GpuLauncher;
class LaunchObserver;

/// A vendor's stream handle.
using Stream = void*;

/// Where work goes on a GPU.
struct Queue {
  int device = 0;
  Stream stream = nullptr;
};

/// What the tools that steer and time launches know of an execution space.
struct Place {
  std::string_view space = "Serial";
  int threads = 1;                     ///< 0 on a GPU.
  DeviceFacts const* facts = nullptr;  ///< Of a GPU, real or posed. They live as long as the space.
  GpuLauncher* launcher = nullptr;     ///< Of a real GPU.
  Queue queue{};
  LaunchObserver* observer = nullptr;  ///< Of a space that watches its own launches.

  [[nodiscard]] bool posed() const { return facts != nullptr && launcher == nullptr; }
};

}  // namespace berth::detail
