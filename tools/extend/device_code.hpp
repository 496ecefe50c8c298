// Part of <berth/extend.hpp>: calls to users' code, errors in kernels, and vendors' libraries.
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

#include <berth/backends/gpu/index_fault.hpp>
#include <berth/tools/berth.hpp>

/// Goes before a loop in a kernel. An array stays in registers only if all loops over it unroll.
#define BERTH_UNROLL BERTH_DETAIL_UNROLLED
/// Goes before a loop that a GPU's compiler must not unroll. Neither macro acts on the host.
#define BERTH_NO_UNROLL BERTH_DETAIL_ROLLED

namespace berth::extend {

/// `Caller<Space>::invoke<Result = void>(functor, arguments...)` calls a user's functor from a
/// kernel on `Space`. For a GPU, a host-only functor is then a compile error, where nvcc would drop
/// a plain call in silence. `Caller<>::invoke(functor, arguments...)` is for code that does not
/// know its space; it returns nothing, and nvcc only warns.
template <class Space = void>
  requires std::is_void_v<Space> || ExecutionSpace<Space>
using Caller =
    std::conditional_t<std::is_void_v<Space>, detail::NestedCaller, detail::CallerOn<Space>>;

/// A kernel holds one by value, and calls `raise(index, size)` for an index outside `[0, size)`.
/// That call returns, so the kernel must then skip the access.
using detail::IndexAlarm;

/// Calls `launch(alarm)`, which launches kernels on `space`. If they raise the alarm, an Error such
/// as "launch 'LABEL': NOUN 7 is out of range: ..." follows: from this call on the host, and from
/// the stream's next fence or copy on a GPU.
template <ExecutionSpace Space, std::invocable<IndexAlarm const&> Launch>
void with_index_alarm([[maybe_unused]] Space const& space, std::string_view label,
                      std::string_view noun, Launch const& launch) {
  if constexpr (GpuExecutionSpace<Space>) {
    launch(Space::launcher().alarm(space.queue(), label, noun));
  } else {
    detail::IndexFault fault{};
    launch(IndexAlarm{.fault = &fault, .subject = 1});
    if (fault.subject == 0) return;
    try {
      detail::fail_out_of_range(noun, fault.index, fault.size);
    } catch (Error const& error) {
      detail::fail_in_launch(label, error);
    }
  }
}

/// Calls `work()` while the space's device is current, as a library such as CUB needs.
template <GpuExecutionSpace Space, std::invocable Work>
void with_device(Space const& space, Work const& work) {
  Space::launcher().with_runtime(space.device(), [&](detail::GpuRuntime& /*runtime*/) { work(); });
}

}  // namespace berth::extend
