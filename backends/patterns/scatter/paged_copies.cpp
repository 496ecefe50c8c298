#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>

#include <berth/backends/host/waiting.hpp>
#include <berth/backends/patterns/scatter/paged_copies.hpp>

namespace berth::detail {
namespace {

using PageLock = std::atomic<bool>;
static_assert(sizeof(PageLock) == 1);

/// Its slots are a ring, in which each new page takes the place of the oldest.
class PageRing final : public PagedCopy {
 public:
  PageRing(HostScatter const& work, LaunchPlan const& plan, PagedLayout const& layout,
           PageLock* locks, std::byte* memory)
      : work_(work),
        layout_(layout),
        size_(plan.request.scatter.size),
        slots_(plan.scatter.pages),
        locks_(locks),
        first_slot_(memory + layout.page_bytes),
        names_(reinterpret_cast<std::int64_t*>(memory + layout.values)) {
    // With the slots one element on, no page that is held has the offset 0.
    values = first_slot_ - plan.request.scatter.value_bytes;
    offsets = reinterpret_cast<std::uint32_t*>(memory + layout.values + layout.names);
    std::fill_n(offsets, layout.pages, 0);
  }

  std::uint32_t hold(std::uint64_t page) override {
    std::int64_t const slot = next_;
    next_ = slot + 1 < slots_ ? slot + 1 : 0;
    if (used_ < slots_) {
      ++used_;
    } else {
      write_back(slot);
    }
    std::memset(first_slot_ + slot * layout_.page_bytes, 0,
                static_cast<std::size_t>(layout_.page_bytes));
    names_[slot] = static_cast<std::int64_t>(page);
    offsets[page] =
        static_cast<std::uint32_t>(((static_cast<std::uint64_t>(slot) - page) << layout_.bits) + 1);
    return offsets[page];
  }

  void write_all_back() {
    for (std::int64_t slot = 0; slot < used_; ++slot) write_back(slot);
  }

 private:
  [[nodiscard]] std::byte* in_target(std::int64_t page) const {
    return static_cast<std::byte*>(work_.target) + page * layout_.page_bytes;
  }

  /// The order in which pages go is known, so none has to wait for memory.
  void prefetch_after(std::int64_t slot) const {
    constexpr std::int64_t ahead = 4;
    std::int64_t const later = slot + ahead < used_ ? slot + ahead : slot + ahead - used_;
    if (later >= used_) return;
    std::int64_t const page = names_[later];
    __builtin_prefetch(locks_ + page, 1);
    __builtin_prefetch(offsets + page, 1);
    if (page + 1 == layout_.pages) return;
    for (std::int64_t at = 0; at <= layout_.page_bytes; at += cache_line) {
      __builtin_prefetch(in_target(page) + std::min(at, layout_.page_bytes - 1), 1);
    }
  }

  void write_back(std::int64_t slot) {
    prefetch_after(slot);
    std::int64_t const page = names_[slot];
    std::byte const* const held = first_slot_ + slot * layout_.page_bytes;
    PageLock& lock = locks_[page];
    while (lock.exchange(true, std::memory_order_acquire)) {
      wait_until([&] { return !lock.load(std::memory_order_relaxed); });
    }
    if (page + 1 < layout_.pages) {
      work_.add_page(in_target(page), held);
    } else {
      work_.add_row(in_target(page), held, size_ - (page << layout_.bits));
    }
    lock.store(false, std::memory_order_release);
    offsets[page] = 0;
  }

  HostScatter const& work_;
  PagedLayout layout_;
  std::int64_t size_;
  std::int64_t slots_;
  PageLock* locks_;
  std::byte* first_slot_;
  std::int64_t* names_;
  std::int64_t used_ = 0;
  std::int64_t next_ = 0;
};

}  // namespace

PagedCopies::PagedCopies(HostScatter const& work, LaunchPlan const& plan, std::byte* memory)
    : work_(work), plan_(plan), layout_(plan.request.scatter, plan.scatter.pages), memory_(memory) {
  std::uninitialized_value_construct_n(reinterpret_cast<PageLock*>(memory), layout_.pages);
}

void PagedCopies::with_copy(int worker, FunctionRef<void(ScatterRoute const&)> use) const {
  PageRing ring(work_, plan_, layout_, reinterpret_cast<PageLock*>(memory_),
                memory_ + layout_.total(worker));
  ScatterRoute route = work_.route(plan_);
  route.pages = &ring;
  use(route);
  ring.write_all_back();
}

}  // namespace berth::detail
