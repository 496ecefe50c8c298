// Part of <berth/extend.hpp>: arrays that a user hands to an operation, and that it reads back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <berth/tools/berth.hpp>

namespace berth::extend {

/// Throws an Error that names `what` if the space's kernels cannot reach `address`. It catches host
/// memory that is handed to a GPU; on other spaces it does nothing.
template <ExecutionSpace Space>
void check_reachable([[maybe_unused]] Space const& space, [[maybe_unused]] std::string_view what,
                     [[maybe_unused]] void const* address) {
  if constexpr (GpuExecutionSpace<Space>) {
    Space::launcher().with_runtime(space.device(), [&](detail::GpuRuntime& runtime) {
      if (runtime.reaches(address)) return;
      detail::fail("the GPU cannot reach ", what, " in host memory; use a Buffer");
    });
  }
}

/// Sets all bytes of `elements`, in the space's memory, to zero, in order with the space's
/// launches.
template <ExecutionSpace Space, class T>
  requires std::is_trivially_copyable_v<T> && (!std::is_const_v<T>)
void fill_zero(Space const& space, std::span<T> elements) {
  if (!elements.empty()) detail::Memory<Space>::zero(space, elements.data(), elements.size_bytes());
}

/// Unset host memory that the space's kernels can write; for a GPU it is pinned. The host may read
/// it after a fence, or after a reduction with a result on the host. That spares it a copy, and
/// the wait for that.
template <class T, ExecutionSpace Space>
  requires std::is_trivial_v<T>
[[nodiscard]] std::shared_ptr<T[]> make_pinned([[maybe_unused]] Space const& space,
                                               std::size_t size) {
  if constexpr (GpuExecutionSpace<Space>) {
    auto const bytes =
        detail::checked<std::size_t>("the size of a pinned array", size, 1, SIZE_MAX / sizeof(T)) *
        sizeof(T);
    return {static_cast<T*>(Space::launcher().allocate_pinned(space.queue(), bytes)),
            [space](T* memory) { Space::launcher().deallocate(space.queue(), memory, true); }};
  } else {
    return std::shared_ptr<T[]>(
        new T[detail::checked<std::size_t>("the size of a pinned array", size, 1)]);
  }
}

/// Another library's array that `as_span` takes: with <berth/kokkos.hpp>, a Kokkos View.
template <class Array>
concept ForeignArray = detail::Adapted<Array, detail::Foreign::array>;

/// The elements of a ForeignArray, or of whatever converts to a span, for a kernel on `Space`.
/// Throws an Error that names `what` if a View has gaps, or if it has several dimensions and its
/// sides, from the fastest on, do not begin with `shape`.
template <class T, ExecutionSpace Space, class Array>
  requires ForeignArray<Array> || std::convertible_to<Array&, std::span<T>>
std::span<T> as_span([[maybe_unused]] std::string_view what, Array& array,
                     [[maybe_unused]] std::span<std::int64_t const> shape = {}) {
  if constexpr (ForeignArray<Array>) {
    return detail::Adapter<std::remove_const_t<Array>>::template span<T, Space>(what, array, shape);
  } else {
    return array;
  }
}

}  // namespace berth::extend
