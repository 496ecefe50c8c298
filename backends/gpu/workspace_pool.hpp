// The temporary memory of reductions and scans on one device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <berth/backends/gpu/runtime.hpp>

namespace berth::detail {

/// Device memory for one launch at a time, and a mailbox in host memory that its kernel can write.
struct Workspace {
  /// A mailbox begins with the stamp of the last kernel that ended. Results follow at this offset.
  static constexpr std::size_t first_result = 256;

  std::byte* memory = nullptr;
  std::size_t bytes = 0;
  bool clean = false;  ///< Whether all its users leave all of it zero, and not only the counters.
  std::byte* mailbox = nullptr;
  std::size_t mailbox_bytes = 0;
  std::uint64_t stamp = 0;   ///< Of the last kernel that was launched with it.
  std::uint64_t stream = 0;  ///< That kernel's.

  [[nodiscard]] std::uint64_t* done() const { return reinterpret_cast<std::uint64_t*>(mailbox); }
  [[nodiscard]] bool idle() const;
};

/// Launches that can overlap must not share a workspace. One is free for the stream of its last
/// launch at once, and for any other when that launch has left its stamp. So the pool grows with
/// the launches that are under way at one time, not with the streams there have ever been, and it
/// needs neither events nor the handle of a stream that may be gone.
class WorkspacePool {
 public:
  struct Need {
    std::size_t bytes = 0;
    bool clean = false;
    std::size_t mailbox_bytes = 0;
  };

  /// Gives the workspace back when it goes, on any thread, even after the pool.
  class Lease {
   public:
    Lease(Lease&&) = default;
    Lease& operator=(Lease&&) = delete;
    ~Lease();

    Workspace* operator->() const { return workspace_.get(); }
    Workspace& operator*() const { return *workspace_; }

   private:
    friend WorkspacePool;
    struct Shelf;

    Lease(std::shared_ptr<Shelf> shelf, std::unique_ptr<Workspace> workspace);

    std::shared_ptr<Shelf> shelf_;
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

  std::shared_ptr<Lease::Shelf> shelf_;
};

}  // namespace berth::detail
