#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include <berth/backends/gpu/workspace_pool.hpp>
#include <berth/core/support/integers.hpp>

namespace berth::detail {
namespace {

/// Freeing waits for the whole device, so a workspace below this size stays when it is outgrown.
constexpr std::size_t worth_freeing = std::size_t{1} << 20;

/// Rounds up, so that a growing need seldom allocates: to a power of two, or for large sizes by at
/// most a quarter.
std::size_t size_class(std::size_t bytes) {
  if (bytes == 0) return 0;
  return bytes > worth_freeing ? round_up(bytes, std::bit_floor(bytes) / 4) : std::bit_ceil(bytes);
}

/// Whether the workspace can serve without freeing anything.
bool fits(Workspace const& workspace, WorkspacePool::Need const& need) {
  return (workspace.bytes == 0 || need.bytes == 0 ||
          (workspace.bytes >= need.bytes && workspace.zeroed == need.zeroed)) &&
         (workspace.pinned == nullptr || workspace.pinned_bytes >= need.pinned_bytes);
}

/// Device memory is freed first: that waits for the last kernel, which may still write to the
/// pinned memory.
void free_memory(GpuRuntime& runtime, Workspace& workspace, bool pinned_too) {
  if (std::exchange(workspace.bytes, 0) > 0) {
    runtime.deallocate(std::exchange(workspace.memory, nullptr));
  }
  if (pinned_too && std::exchange(workspace.pinned_bytes, 0) > 0) {
    workspace.stamp = 0;
    runtime.deallocate_pinned(std::exchange(workspace.pinned, nullptr));
  }
}

}  // namespace

bool Workspace::idle() const {
  return pinned == nullptr || std::atomic_ref(*done()).load(std::memory_order_acquire) == stamp;
}

struct WorkspacePool::Lease::FreeList {
  std::mutex mutex;
  std::vector<std::unique_ptr<Workspace>> free;
  std::size_t made = 0;  ///< `free` has room for all, so giving one back cannot fail.
};

WorkspacePool::Lease::Lease(std::shared_ptr<FreeList> free_list,
                            std::unique_ptr<Workspace> workspace)
    : free_list_(std::move(free_list)), workspace_(std::move(workspace)) {}

WorkspacePool::Lease::~Lease() {
  if (!workspace_) return;
  std::scoped_lock const lock(free_list_->mutex);
  free_list_->free.push_back(std::move(workspace_));
}

WorkspacePool::WorkspacePool() : free_list_(std::make_shared<Lease::FreeList>()) {}

/// The smallest free workspace that is large enough; else the largest that is outgrown, for `take`
/// to enlarge; else one without device memory.
WorkspacePool::Lease WorkspacePool::find_or_add(Need const& need,
                                                std::optional<std::uint64_t> stream) {
  std::scoped_lock const lock(free_list_->mutex);
  auto& free = free_list_->free;
  auto best = free.end();
  auto outgrown = free.end();
  auto const rank = [&](Workspace const& each) {
    return std::pair(each.bytes < need.bytes, each.bytes);
  };
  auto const size = [](Workspace const& each) { return each.bytes + each.pinned_bytes; };
  for (auto each = free.begin(); each != free.end(); ++each) {
    Workspace const& workspace = **each;
    if (workspace.stream != stream && !workspace.idle()) continue;
    if (fits(workspace, need)) {
      if (best == free.end() || rank(workspace) < rank(**best)) best = each;
    } else if (stream && workspace.zeroed == need.zeroed && size(workspace) >= worth_freeing) {
      if (outgrown == free.end() || size(workspace) > size(**outgrown)) outgrown = each;
    }
  }
  if (best == free.end() || (outgrown != free.end() && (*best)->bytes < need.bytes))
    best = outgrown;
  if (best == free.end()) {
    free.reserve(++free_list_->made);
    return {free_list_, std::make_unique<Workspace>()};
  }
  std::swap(*best, free.back());
  auto taken = std::move(free.back());
  free.pop_back();
  return {free_list_, std::move(taken)};
}

WorkspacePool::Lease WorkspacePool::take(GpuRuntime& runtime, Need const& need,
                                         std::optional<std::uint64_t> stream) {
  // No lock is held while the driver allocates: it may destroy a graph then, whose callback returns
  // a lease and takes the lock.
  Lease lease = find_or_add(need, stream);
  // A workspace never shrinks, or two alternating needs could reallocate at every launch.
  std::size_t const bytes = std::max(lease->bytes, size_class(need.bytes));
  if (!fits(*lease, need)) free_memory(runtime, *lease, lease->pinned_bytes < need.pinned_bytes);
  if (lease->bytes < bytes) {
    void* memory = nullptr;
    try {
      memory = runtime.allocate_zeroed_now(bytes);
    } catch (Error const&) {
      if (!stream || !trim(runtime)) throw;
      memory = runtime.allocate_zeroed_now(bytes);
    }
    lease->memory = static_cast<std::byte*>(memory);
    lease->bytes = bytes;
    lease->zeroed = need.zeroed;
  }
  if (lease->pinned_bytes < need.pinned_bytes) {
    constexpr std::size_t page = 4096;
    std::size_t const pinned_bytes = size_class(std::max(need.pinned_bytes, page));
    lease->pinned = static_cast<std::byte*>(runtime.allocate_pinned(pinned_bytes));
    lease->pinned_bytes = pinned_bytes;
    std::memset(lease->pinned, 0, Workspace::first_result);
  }
  return lease;
}

bool WorkspacePool::trim(GpuRuntime& runtime) {
  std::vector<std::byte*> freed;
  {
    std::scoped_lock const lock(free_list_->mutex);
    freed.reserve(free_list_->free.size());
    for (auto const& workspace : free_list_->free) {
      if (workspace->bytes == 0 || !workspace->idle()) continue;
      freed.push_back(std::exchange(workspace->memory, nullptr));
      workspace->bytes = 0;
    }
  }
  for (std::byte* const memory : freed) runtime.deallocate(memory);
  return !freed.empty();
}

}  // namespace berth::detail
