// The profile of the whole process: it begins as BERTH_PROFILE says, and is written at exit.
#pragma once

namespace berth::detail {
class GpuLauncher;
}  // namespace berth::detail

namespace berth::detail::profile {

class Recorder;

/// Null while the profiler is off. The first call reads the environment.
Recorder* active_recorder();

/// For tests and benchmarks: later launches go to `recorder`, or nowhere if that is null. Returns
/// where they went before.
Recorder* exchange_recorder(Recorder* recorder);

/// Call it once the launcher's runtime is up: the times are then read before that shuts down.
void collect_gpu_times_at_exit(GpuLauncher const* launcher);

/// Lets the next launch reach the profiler, unless that is known to be off.
void install_observer();

}  // namespace berth::detail::profile
