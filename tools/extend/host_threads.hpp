// Part of <berth/extend.hpp>: for host kernels that share out their work themselves.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/host/arena.hpp>
#include <berth/backends/host/work_sharing.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/backends/patterns/scatter/host.hpp>
#include <berth/backends/patterns/scatter/planner.hpp>

namespace berth::extend {

/// `run_workers(plan, work)` calls `work(worker)` for each worker below `plan.threads`, in
/// parallel, and rethrows the first exception when all have returned. One thread may make several
/// of the calls, so a worker must not wait for another.
using detail::run_workers;

/// The indices from `first` up to, but without, `last`.
using IndexRange = detail::ItemRun;

/// `even_share(items, part, parts)` is one of `parts` ranges that cover `[0, items)` in order, and
/// whose sizes differ by at most 1.
using detail::even_share;

/// While one lives on the launching thread, the profile counts the time as the launch's merge cost.
using detail::Merging;

/// `host_caches()` has the bytes of a core's `first` and `second` data cache, and of the shared
/// `last`. Where the system does not tell them, they are 32 KiB, 1 MiB and 32 MiB.
using detail::host_caches;

/// Borrows host memory that the calling thread keeps from one launch to the next. A thread keeps
/// one allocation for each type `Use`; a second workspace that lives at the same time gets its own.
template <class Use>
class HostWorkspace {
 public:
  /// Unset memory, aligned as a Buffer is, and valid until the next call or this object's end.
  /// Throws Error if `bytes` is negative, or if there is not enough.
  std::byte* reserve(std::int64_t bytes) {
    return arena_->reserve(detail::checked<std::int64_t>("the size of a workspace", bytes, 0));
  }

 private:
  struct Arena : detail::HostArena {};

  detail::Recycled<Arena> arena_;
};

}  // namespace berth::extend
