// Private copies of a target that is too large to copy whole.
//
// A thread holds a fixed number of the target's pages, which start as zeros. To make room for
// another, it adds the oldest to the target, under that page's lock. Where additions lie near each
// other, a page takes many of them before it goes.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/patterns/scatter/host.hpp>

namespace berth::detail {

/// The sizes of the pieces of memory. The locks come first, and then each thread's share.
struct PagedLayout {
  PagedLayout(ScatterRequest const& target, int held_pages)
      : bits(page_bits(static_cast<std::size_t>(target.value_bytes))),
        page_bytes(std::int64_t{target.value_bytes} << bits),
        pages(divide_up(target.size, std::int64_t{1} << bits)),
        locks(copy_spacing(pages)),
        values(round_up<std::int64_t>((held_pages + 1) * page_bytes, cache_line)),
        names(held_pages * std::int64_t{sizeof(std::uint64_t)}),
        offsets(pages * std::int64_t{sizeof(std::uint32_t)}) {}

  [[nodiscard]] std::int64_t share() const { return copy_spacing(values + names + offsets); }
  [[nodiscard]] std::int64_t total(int threads) const { return locks + threads * share(); }

  int bits;
  std::int64_t page_bytes;
  std::int64_t pages;  ///< Of the target.
  std::int64_t locks;
  std::int64_t values;
  std::int64_t names;  ///< Which page lies in each slot.
  std::int64_t offsets;
};

class PagedCopies {
 public:
  /// `memory` has the plan's temporary bytes.
  PagedCopies(HostScatter const& work, LaunchPlan const& plan, std::byte* memory);

  /// Calls `use` with a route into the worker's copy, and then adds what is left to the target.
  void with_copy(int worker, FunctionRef<void(ScatterRoute const&)> use) const;

 private:
  HostScatter const& work_;
  LaunchPlan const& plan_;
  PagedLayout layout_;
  std::byte* memory_;
};

}  // namespace berth::detail
