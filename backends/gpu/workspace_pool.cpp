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

/// Sizes rise by a factor, so that a growing need seldom allocates: by 2, and later by up to 1.25.
std::size_t size_class(std::size_t bytes) {
  if (bytes == 0) return 0;
  return bytes > worth_freeing ? round_up(bytes, std::bit_floor(bytes) / 4) : std::bit_ceil(bytes);
}

/// Whether the workspace can serve without freeing anything.
bool fits(Workspace const& workspace, WorkspacePool::Need const& need) {
  return (workspace.bytes == 0 || need.bytes == 0 ||
          (workspace.bytes >= need.bytes && workspace.clean == need.clean)) &&
         (workspace.mailbox == nullptr || workspace.mailbox_bytes >= need.mailbox_bytes);
}

/// Freeing the device memory waits for the last kernel, which may still write to the mailbox.
void free_memory(GpuRuntime& runtime, Workspace& workspace, bool mailbox_too) {
  if (std::exchange(workspace.bytes, 0) > 0) {
    runtime.deallocate(std::exchange(workspace.memory, nullptr));
  }
  if (mailbox_too && std::exchange(workspace.mailbox_bytes, 0) > 0) {
    workspace.stamp = 0;
    runtime.deallocate_mailbox(std::exchange(workspace.mailbox, nullptr));
  }
}

}  // namespace

bool Workspace::idle() const {
  return mailbox == nullptr || std::atomic_ref(*done()).load(std::memory_order_acquire) == stamp;
}

struct WorkspacePool::Lease::Shelf {
  std::mutex mutex;
  std::vector<std::unique_ptr<Workspace>> free;
  std::size_t made = 0;  ///< `free` has room for all, so giving one back cannot fail.
};

WorkspacePool::Lease::Lease(std::shared_ptr<Shelf> shelf, std::unique_ptr<Workspace> workspace)
    : shelf_(std::move(shelf)), workspace_(std::move(workspace)) {}

WorkspacePool::Lease::~Lease() {
  if (!workspace_) return;
  std::scoped_lock const lock(shelf_->mutex);
  shelf_->free.push_back(std::move(workspace_));
}

WorkspacePool::WorkspacePool() : shelf_(std::make_shared<Lease::Shelf>()) {}

/// The smallest free workspace that is large enough; else the largest that is outgrown, for `take`
/// to enlarge; else one without device memory.
WorkspacePool::Lease WorkspacePool::find_or_add(Need const& need,
                                                std::optional<std::uint64_t> stream) {
  std::scoped_lock const lock(shelf_->mutex);
  auto& free = shelf_->free;
  auto best = free.end();
  auto outgrown = free.end();
  auto const rank = [&](Workspace const& each) {
    return std::pair(each.bytes < need.bytes, each.bytes);
  };
  auto const size = [](Workspace const& each) { return each.bytes + each.mailbox_bytes; };
  for (auto each = free.begin(); each != free.end(); ++each) {
    Workspace const& workspace = **each;
    if (workspace.stream != stream && !workspace.idle()) continue;
    if (fits(workspace, need)) {
      if (best == free.end() || rank(workspace) < rank(**best)) best = each;
    } else if (stream && workspace.clean == need.clean && size(workspace) >= worth_freeing) {
      if (outgrown == free.end() || size(workspace) > size(**outgrown)) outgrown = each;
    }
  }
  if (best == free.end() || (outgrown != free.end() && (*best)->bytes < need.bytes))
    best = outgrown;
  if (best == free.end()) {
    free.reserve(++shelf_->made);
    return {shelf_, std::make_unique<Workspace>()};
  }
  std::swap(*best, free.back());
  auto taken = std::move(free.back());
  free.pop_back();
  return {shelf_, std::move(taken)};
}

WorkspacePool::Lease WorkspacePool::take(GpuRuntime& runtime, Need const& need,
                                         std::optional<std::uint64_t> stream) {
  // Nothing is locked while the driver allocates: it may end a graph then, and with it a lease.
  Lease lease = find_or_add(need, stream);
  // It never shrinks, or two needs that take turns could free each other's memory for ever.
  std::size_t const bytes = std::max(lease->bytes, size_class(need.bytes));
  if (!fits(*lease, need)) free_memory(runtime, *lease, lease->mailbox_bytes < need.mailbox_bytes);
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
    lease->clean = need.clean;
  }
  if (lease->mailbox_bytes < need.mailbox_bytes) {
    constexpr std::size_t page = 4096;
    std::size_t const mailbox_bytes = size_class(std::max(need.mailbox_bytes, page));
    lease->mailbox = static_cast<std::byte*>(runtime.allocate_mailbox(mailbox_bytes));
    lease->mailbox_bytes = mailbox_bytes;
    std::memset(lease->mailbox, 0, Workspace::first_result);
  }
  return lease;
}

bool WorkspacePool::trim(GpuRuntime& runtime) {
  std::vector<std::byte*> freed;
  {
    std::scoped_lock const lock(shelf_->mutex);
    freed.reserve(shelf_->free.size());
    for (auto const& workspace : shelf_->free) {
      if (workspace->bytes == 0 || !workspace->idle()) continue;
      freed.push_back(std::exchange(workspace->memory, nullptr));
      workspace->bytes = 0;
    }
  }
  for (std::byte* const memory : freed) runtime.deallocate(memory);
  return !freed.empty();
}

}  // namespace berth::detail
