// Atomic operations for host and GPU code. As in Kokkos, they take a pointer and are relaxed.
#pragma once

#include <atomic>
#include <concepts>
#include <cstring>
#include <type_traits>

#include <berth/core/support/floating_point.hpp>
#include <berth/core/support/portability.hpp>

namespace berth {

/// Integers and floating-point numbers of 4 or 8 bytes.
template <class T>
concept AtomicValue =
    std::is_arithmetic_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
concept AtomicInteger = AtomicValue<T> && std::integral<T>;

namespace detail {

/// The unsigned type of T's size that the GPU's atomics take.
template <class T>
using AtomicWord = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

template <class T>
BERTH_INLINE_FUNCTION AtomicWord<T>* word_at(T* address) {
  return reinterpret_cast<AtomicWord<T>*>(address);
}

}  // namespace detail

template <AtomicValue T>
BERTH_INLINE_FUNCTION T atomic_load(T const* address) {
#if BERTH_ON_DEVICE
  return *static_cast<T const volatile*>(address);
#else
  return std::atomic_ref(*const_cast<T*>(address)).load(std::memory_order_relaxed);
#endif
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION void atomic_store(T* address, std::type_identity_t<T> value) {
#if BERTH_ON_DEVICE
  *static_cast<T volatile*>(address) = value;
#else
  std::atomic_ref(*address).store(value, std::memory_order_relaxed);
#endif
}

// All that follow, but for those that return void, return the value from before.

template <AtomicValue T>
BERTH_INLINE_FUNCTION T atomic_exchange(T* address, std::type_identity_t<T> value) {
#if BERTH_ON_DEVICE
  using detail::same_bits;
  return same_bits<T>(
      atomicExch(detail::word_at(address), same_bits<detail::AtomicWord<T>>(value)));
#else
  return std::atomic_ref(*address).exchange(value, std::memory_order_relaxed);
#endif
}

/// Stores `desired` if the bits at `address` are those of `expected`.
template <AtomicValue T>
BERTH_INLINE_FUNCTION T atomic_compare_exchange(T* address, std::type_identity_t<T> expected,
                                                std::type_identity_t<T> desired) {
#if BERTH_ON_DEVICE
  using detail::same_bits;
  using Word = detail::AtomicWord<T>;
  return same_bits<T>(
      atomicCAS(detail::word_at(address), same_bits<Word>(expected), same_bits<Word>(desired)));
#else
  std::atomic_ref(*address).compare_exchange_strong(expected, desired, std::memory_order_relaxed);
  return expected;
#endif
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION T atomic_fetch_add(T* address, std::type_identity_t<T> value) {
#if BERTH_ON_DEVICE
  if constexpr (std::floating_point<T>) {
    return atomicAdd(address, value);
  } else {
    return static_cast<T>(
        atomicAdd(detail::word_at(address), static_cast<detail::AtomicWord<T>>(value)));
  }
#else
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
#endif
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION T atomic_fetch_sub(T* address, std::type_identity_t<T> value) {
  if constexpr (std::floating_point<T>) {
    return atomic_fetch_add(address, -value);
  } else {
    return atomic_fetch_add(address,
                            static_cast<T>(0U - static_cast<detail::AtomicWord<T>>(value)));
  }
}

template <AtomicInteger T>
BERTH_INLINE_FUNCTION T atomic_fetch_and(T* address, std::type_identity_t<T> value) {
#if BERTH_ON_DEVICE
  return static_cast<T>(
      atomicAnd(detail::word_at(address), static_cast<detail::AtomicWord<T>>(value)));
#else
  return std::atomic_ref(*address).fetch_and(value, std::memory_order_relaxed);
#endif
}

template <AtomicInteger T>
BERTH_INLINE_FUNCTION T atomic_fetch_or(T* address, std::type_identity_t<T> value) {
#if BERTH_ON_DEVICE
  return static_cast<T>(
      atomicOr(detail::word_at(address), static_cast<detail::AtomicWord<T>>(value)));
#else
  return std::atomic_ref(*address).fetch_or(value, std::memory_order_relaxed);
#endif
}

template <AtomicInteger T>
BERTH_INLINE_FUNCTION T atomic_fetch_xor(T* address, std::type_identity_t<T> value) {
#if BERTH_ON_DEVICE
  return static_cast<T>(
      atomicXor(detail::word_at(address), static_cast<detail::AtomicWord<T>>(value)));
#else
  return std::atomic_ref(*address).fetch_xor(value, std::memory_order_relaxed);
#endif
}

namespace detail {

template <bool Maximum, class T>
BERTH_INLINE_FUNCTION T atomic_fetch_extreme(T* address, T value) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::integral<T>) {
    using Word =
        std::conditional_t<std::is_signed_v<T>, std::make_signed_t<AtomicWord<T>>, AtomicWord<T>>;
    auto* const word = reinterpret_cast<Word*>(address);
    return Maximum ? atomicMax(word, Word{value}) : atomicMin(word, Word{value});
  } else
#elif BERTH_ON_DEVICE && defined(__AMDGCN__)  // HIP 5 has no atomicMax for signed words of 64 bits.
  if constexpr (std::integral<T>) {
    constexpr int scope = __HIP_MEMORY_SCOPE_AGENT;
    return Maximum ? __hip_atomic_fetch_max(address, value, __ATOMIC_RELAXED, scope)
                   : __hip_atomic_fetch_min(address, value, __ATOMIC_RELAXED, scope);
  } else
#endif
  {
    T seen = atomic_load(address);
    while (Maximum ? seen < value : value < seen) {
      T const before = atomic_compare_exchange(address, seen, value);
      if (same_bits<AtomicWord<T>>(before) == same_bits<AtomicWord<T>>(seen)) break;
      seen = before;
    }
    return seen;
  }
}

}  // namespace detail

template <AtomicValue T>
BERTH_INLINE_FUNCTION T atomic_fetch_min(T* address, std::type_identity_t<T> value) {
  return detail::atomic_fetch_extreme<false>(address, value);
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION T atomic_fetch_max(T* address, std::type_identity_t<T> value) {
  return detail::atomic_fetch_extreme<true>(address, value);
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION void atomic_add(T* address, std::type_identity_t<T> value) {
  atomic_fetch_add(address, value);
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION void atomic_sub(T* address, std::type_identity_t<T> value) {
  atomic_fetch_sub(address, value);
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION void atomic_min(T* address, std::type_identity_t<T> value) {
  atomic_fetch_min(address, value);
}

template <AtomicValue T>
BERTH_INLINE_FUNCTION void atomic_max(T* address, std::type_identity_t<T> value) {
  atomic_fetch_max(address, value);
}

/// Orders this thread's memory accesses, as all threads of its execution space see them.
BERTH_INLINE_FUNCTION void memory_fence() {
#if BERTH_ON_DEVICE
  __threadfence();
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

}  // namespace berth
