// What the functor of `parallel_scatter` adds its values through.
#pragma once

#include <cstdint>
#include <new>

#include <berth/backends/patterns/scatter/exact_sum.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/policies/policy_base.hpp>

namespace berth {

/// It is one type for all methods and execution spaces, so one lambda serves them all.
template <ScatterValue T>
class Scatter {
 public:
  using value_type = T;

  /// Adds `value` to the target's element `index`. An index out of range writes nothing. On the
  /// host it throws Error; on a GPU the next `fence`, or copy of a Buffer, does.
  BERTH_INLINE_FUNCTION void add(Integer auto index, T const& value) const {
    auto const at = static_cast<std::uint64_t>(index);
#if BERTH_ON_DEVICE
    if (at - first_ < copy_size_) {
      auto const offset = static_cast<unsigned>(at - first_) * route_->element_bytes;
      detail::add_atomically(reinterpret_cast<T*>(reinterpret_cast<char*>(copy_) + offset), value);
    } else if (at >= route_->size) {
      route_->alarm.raise(static_cast<std::int64_t>(at), size());
    } else if (route_->way == detail::Way::atomic) {
      detail::add_atomically(static_cast<T*>(route_->target) + at, value);
    } else if constexpr (detail::Numbers<T>::rounds) {
      detail::sum_exactly(*route_, reinterpret_cast<unsigned*>(copy_), at, value);
    }
#else
    if (at < copy_size_) [[likely]] {
      detail::add_plainly(copy_ + at, value);
    } else if (at >= route_->size) {
      route_->refuse(at);
    } else if (detail::PagedCopy* const pages = route_->pages) {
      std::uint64_t const page = at >> detail::page_bits_of<T>;
      std::uint32_t offset = pages->offsets[page];
      if (offset == 0) [[unlikely]] {
        offset = pages->hold(page);
      }
      detail::add_plainly(static_cast<T*>(pages->values) + static_cast<std::uint32_t>(at + offset),
                          value);
    } else if (detail::ScatterLog* const log = route_->log) {
      std::size_t const part = detail::hash_to_bits(at >> log->stripe_bits, log->part_bits);
      auto& bucket = log->buckets[part];
      new (bucket.next) detail::LogEntry<T>{at, value};
      bucket.next += sizeof(detail::LogEntry<T>);
      if (bucket.next == bucket.end) log->make_room(part);
    } else {
      detail::add_atomically(static_cast<T*>(route_->target) + at, value);
    }
#endif
  }

  /// The elements of the target.
  [[nodiscard]] BERTH_FUNCTION std::int64_t size() const {
    return static_cast<std::int64_t>(route_->size);
  }

  /// On a GPU, OutputDriven, BlockGather and Deterministic may call the functor several times for
  /// an item. It must add the same each time. This is false in exactly one of those calls.
  [[nodiscard]] BERTH_FUNCTION bool repeated() const { return route_->repeated || first_ > 0; }

  // For back ends. `copy` takes the elements from `first` on; in an exact sum's passes it takes
  // none, and points to the words of ExactSum.
  BERTH_FUNCTION Scatter(detail::ScatterRoute const& route, T* copy, std::uint64_t first,
                         std::uint64_t copy_size)
      : route_(&route), copy_(copy), first_(first), copy_size_(copy_size) {}

 private:
  detail::ScatterRoute const* route_;
  T* copy_;
  std::uint64_t first_;
  std::uint64_t copy_size_;
};

namespace detail {

/// Makes a loop's functor of a scatter's. `Held` is the functor, or a reference to it.
template <class Caller, class Tag, class Held, class T>
struct WithScatter {
  Held functor;
  Scatter<T> scatter;

  template <class... Item>
  BERTH_INLINE_FUNCTION void operator()(Item const&... item) const {
    call<Caller, Tag>(functor, item..., scatter);
  }
};

}  // namespace detail
}  // namespace berth
