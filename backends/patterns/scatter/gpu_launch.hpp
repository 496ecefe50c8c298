// Queues the kernels of a planned scatter.
#pragma once

#include <string_view>

#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/patterns/scatter/route.hpp>

namespace berth::detail {

struct GpuScatter {
  std::string_view label;
  Queue queue;
  Kernel kernel;
  void const* functor;
  void const* loop;
  ScatterRoute& route;  ///< Lies within `loop`.
};

/// The route of atomic additions. Throws Error if the GPU cannot reach `target`.
ScatterRoute route_on_gpu(GpuLauncher const& launcher, Queue queue, std::string_view name,
                          void* target, std::uint64_t size);

/// Throws Error if the GPU cannot reach `target`.
void scatter_on_gpu(GpuScatter const& work, LaunchPlan plan, void* target);

}  // namespace berth::detail
