#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include <berth/backends/gpu/workspace_pool.hpp>
#include <berth/core/integers.hpp>

namespace berth::detail {
namespace {

/// Freeing would wait for the whole device, so outgrown workspaces stay. Doubling keeps them few.
std::size_t size_class(std::size_t bytes) {
  constexpr std::size_t large = std::size_t{16} << 20;
  return bytes > large ? round_up(bytes, large) : std::bit_ceil(bytes);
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

/// The smallest free workspace that is large enough; else one without device memory.
WorkspacePool::Lease WorkspacePool::find_or_add(Need const& need,
                                                std::optional<std::uint64_t> stream) {
  std::scoped_lock const lock(shelf_->mutex);
  auto& free = shelf_->free;
  auto best = free.end();
  auto const rank = [&](Workspace const& each) {
    return std::pair(each.bytes < need.bytes, each.bytes);
  };
  for (auto each = free.begin(); each != free.end(); ++each) {
    Workspace const& workspace = **each;
    bool const fits = workspace.bytes == 0 || need.bytes == 0 ||
                      (workspace.bytes >= need.bytes && workspace.clean == need.clean);
    bool const mail_fits =
        workspace.mailbox == nullptr || workspace.mailbox_bytes >= need.mailbox_bytes;
    if (fits && mail_fits && (best == free.end() || rank(workspace) < rank(**best)) &&
        (workspace.stream == stream || workspace.idle())) {
      best = each;
    }
  }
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
  if (lease->bytes < need.bytes) {
    std::size_t const bytes = size_class(need.bytes);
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
    std::size_t const bytes = size_class(std::max(need.mailbox_bytes, page));
    lease->mailbox = static_cast<std::byte*>(runtime.allocate_mailbox(bytes));
    lease->mailbox_bytes = bytes;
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
