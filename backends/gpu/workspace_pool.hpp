// The temporary memory of reductions, scans and teams on one device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <berth/backends/gpu/runtime.hpp>

namespace berth::detail {

/// What a kernel finds zeroed in its workspace, and leaves so: only the Counters at its start,
/// those of a TeamWorkspace too, or all of it.
enum class Zeroed : std::uint8_t { counters, team_counters, all };

/// Device memory for one launch at a time, and pinned host memory that its kernel can write.
struct Workspace {
  /// The pinned memory begins with the completion flag, which holds the stamp of the last kernel
  /// that ended. Results follow at this offset.
  static constexpr std::size_t first_result = 256;

  std::byte* memory = nullptr;
  std::size_t bytes = 0;
  Zeroed zeroed = Zeroed::counters;
  std::byte* pinned = nullptr;
  std::size_t pinned_bytes = 0;
  std::uint64_t stamp = 0;   ///< The sequence number of the last kernel launched with it.
  std::uint64_t stream = 0;  ///< The ID of that kernel's stream.

  [[nodiscard]] std::uint64_t* done() const { return reinterpret_cast<std::uint64_t*>(pinned); }
  [[nodiscard]] bool idle() const;
};

/// Launches that can overlap must not share a workspace. The stream of a workspace's last launch
/// can reuse it at once, and any other stream when that launch has set the completion flag. So the
/// pool grows with the launches in flight, not with the number of streams, and it needs neither
/// events nor the handle of a stream that may have been destroyed.
class WorkspacePool {
 public:
  struct Need {
    std::size_t bytes = 0;
    Zeroed zeroed = Zeroed::counters;
    std::size_t pinned_bytes = 0;
  };

  /// Returns the workspace to the pool when it is destroyed. That may be on any thread, and after
  /// the pool itself is gone.
  class Lease {
   public:
    Lease(Lease&&) = default;
    Lease& operator=(Lease&&) = delete;
    ~Lease();

    Workspace* operator->() const { return workspace_.get(); }
    Workspace& operator*() const { return *workspace_; }

   private:
    friend WorkspacePool;
    struct FreeList;

    Lease(std::shared_ptr<FreeList> free_list, std::unique_ptr<Workspace> workspace);

    std::shared_ptr<FreeList> free_list_;
    std::unique_ptr<Workspace> workspace_;
  };

  WorkspacePool();

  // The pool's device must be current for these.

  /// `stream` is none for a captured launch, which can be replayed on any. Throws Error if memory
  /// runs out, even after `trim`.
  Lease take(GpuRuntime& runtime, Need const& need, std::optional<std::uint64_t> stream);

  /// Frees the idle workspaces. Returns whether there were any.
  bool trim(GpuRuntime& runtime);

 private:
  Lease find_or_add(Need const& need, std::optional<std::uint64_t> stream);

  std::shared_ptr<Lease::FreeList> free_list_;
};

}  // namespace berth::detail
