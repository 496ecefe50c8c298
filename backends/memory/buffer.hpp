#pragma once

#include <cstddef>
#include <limits>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <berth/config.hpp>
#include <berth/core/properties/concepts.hpp>
#include <berth/core/support/integers.hpp>

namespace berth {
namespace detail {

/// Every space aligns its allocations to this.
inline constexpr std::size_t buffer_alignment = 256;

/// Specialised by each execution space, with `allocate`, `deallocate`, `zero` and `copy`.
template <class Space>
struct Memory;

}  // namespace detail

/// Asks a Buffer to leave its elements unset.
struct Uninitialized {};

/// An array in the memory of an execution space. Functors capture its `data()` or `span()`.
/// Its operations are ordered with the space's launches, and copies are complete when they return.
template <class T, ExecutionSpace Space = DefaultSpace>
  requires std::is_trivially_copyable_v<T> && (alignof(T) <= detail::buffer_alignment)
class Buffer {
  using Memory = detail::Memory<Space>;

 public:
  using value_type = T;

  Buffer() = default;

  Buffer(Space const& space, Integer auto size, Uninitialized /*tag*/)
      : space_(space),
        size_(detail::checked<std::size_t>("the size of a Buffer", size, 0, max_size)),
        data_(size_ == 0 ? nullptr : static_cast<T*>(Memory::allocate(space, size_bytes()))) {}

  /// `size` elements whose bytes are all zero.
  Buffer(Space const& space, Integer auto size) : Buffer(space, size, Uninitialized{}) { zero(); }

  explicit Buffer(Integer auto size) : Buffer(Space{}, size) {}

  /// A copy of elements on the host.
  Buffer(Space const& space, std::span<T const> host)
      : Buffer(space, host.size(), Uninitialized{}) {
    copy_from(host);
  }

  Buffer(Buffer const&) = delete;
  Buffer& operator=(Buffer const&) = delete;

  Buffer(Buffer&& other) noexcept
      : space_(other.space_),  // NOLINT(performance-move-constructor-init): both keep a space
        size_(std::exchange(other.size_, 0)),
        data_(std::exchange(other.data_, nullptr)) {}

  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(space_, other.space_);
    std::swap(size_, other.size_);
    std::swap(data_, other.data_);
    return *this;
  }

  /// On a GPU, this waits for launches that may still use the memory.
  ~Buffer() {
    if (data_ != nullptr) Memory::deallocate(space_, data_);
  }

  [[nodiscard]] Space const& space() const { return space_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t size_bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] T const* data() const { return data_; }
  [[nodiscard]] std::span<T> span() { return {data_, size_}; }
  [[nodiscard]] std::span<T const> span() const { return {data_, size_}; }

  void zero() {
    if (size_ > 0) Memory::zero(space_, data_, size_bytes());
  }

  /// Throws Error unless the sizes are equal.
  void copy_from(std::span<T const> host) { copy(data_, host.data(), host.size()); }

  /// Throws Error unless the sizes are equal.
  void copy_to(std::span<T> host) const { copy(host.data(), data_, host.size()); }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> host(size_);
    copy_to(host);
    return host;
  }

 private:
  static constexpr std::size_t max_size = std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T);

  void copy(T* to, T const* from, std::size_t host_size) const {
    if (host_size != size_) {
      detail::fail("cannot copy between a Buffer of ", size_, " elements and ", host_size,
                   " elements on the host");
    }
    if (size_ > 0) Memory::copy(space_, to, from, size_bytes());
  }

  [[no_unique_address]] Space space_;
  std::size_t size_ = 0;
  T* data_ = nullptr;
};

template <ExecutionSpace Space, std::ranges::contiguous_range Host>
Buffer(Space const&, Host const&) -> Buffer<std::ranges::range_value_t<Host>, Space>;

}  // namespace berth
