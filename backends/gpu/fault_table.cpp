#include <algorithm>
#include <memory>
#include <span>

#include <berth/backends/gpu/fault_table.hpp>
#include <berth/core/error.hpp>

namespace berth::detail {
namespace {

/// A captured launch can be replayed on any stream, so any stream's fence reports its fault.
constexpr std::uint64_t any_stream = ~std::uint64_t{0};

bool is_raised(IndexFault const& fault) {
  return atomic_load(&fault.subject) != 0;
}

}  // namespace

IndexAlarm FaultTable::alarm(GpuRuntime& runtime, Stream stream, char const* subject) {
  std::uint64_t const number = runtime.identify(stream).value_or(any_stream);
  std::scoped_lock const lock(mutex_);
  if (slots_ == nullptr) {
    slots_ = static_cast<IndexFault*>(runtime.allocate_pinned(slot_count * sizeof(IndexFault)));
    std::uninitialized_value_construct_n(slots_, slot_count);
    // A graph keeps its slot for as long as it lives, so that one never changes hands.
    owners_[0] = any_stream;
    used_ = 1;
  }
  return {slots_ + slot_of(number), reinterpret_cast<std::uintptr_t>(subject), number};
}

std::size_t FaultTable::slot_of(std::uint64_t stream) {
  std::span const owners(owners_.data(), used_.load());
  auto slot = static_cast<std::size_t>(std::ranges::find(owners, stream) - owners.begin());
  if (slot == slot_count) {
    for (std::size_t tries = 0; tries < slot_count; ++tries) {
      slot = 1 + oldest_++ % (slot_count - 1);
      if (!is_raised(slots_[slot])) break;
    }
  } else if (slot == owners.size()) {
    ++used_;
  }
  owners_.at(slot) = stream;
  return slot;
}

void FaultTable::throw_if_raised(GpuRuntime& runtime, Stream stream) {
  std::size_t const used = used_;
  if (used == 0) return;
  std::span const slots(slots_, used);
  if (std::ranges::none_of(slots, is_raised)) return;

  std::uint64_t const own = runtime.identify(stream).value_or(any_stream);
  for (IndexFault& fault : slots) {
    std::uint64_t const cause = atomic_load(&fault.stream);
    if (cause != own && cause != any_stream) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a kernel can write only a number atomically
    if (auto const* subject = reinterpret_cast<char const*>(atomic_exchange(&fault.subject, 0))) {
      fail_out_of_range(subject, fault.index, fault.size);
    }
  }
}

}  // namespace berth::detail
