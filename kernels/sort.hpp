// A stable sort of indices by unsigned keys: CUB's or rocPRIM's on a GPU, and a radix sort over
// policies on the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <future>
#include <span>
#include <utility>

#include <berth/extend.hpp>
#include <berth/kernels/reserve.hpp>

#if defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>
#elif defined(__HIP__)
#include <cstring>  // rocPRIM 5 needs it first.

#include <rocprim/device/device_radix_sort.hpp>
#endif

namespace berth::detail::radix_sort {

template <class Key>
struct Pairs {
  Key* keys;
  int* indices;
};

/// Sorts by the keys' lowest `bits`. The two arrays of pairs take turns, and may be swapped.
template <class Key>
struct Sorting {
  Pairs<Key> items;
  Pairs<Key> spare;
  std::size_t size;
  int bits;
  /// Whether the storage only grows, so that later sorts of no more items allocate nothing.
  /// Otherwise it follows the need up and down.
  bool keeps_storage = false;

  template <class Space>
  void size_storage(Buffer<std::byte, Space>& storage, std::size_t bytes) const {
    constexpr std::size_t room_for_more_bits = 1 << 15;
    if (!keeps_storage) {
      buffers::reserve(storage, bytes);
    } else if (storage.size() < bytes) {
      buffers::reserve(storage, bytes + room_for_more_bits);
    }
  }
};

template <class Space, class Key, class Storage>
void sort_on_host(Space const& space, Sorting<Key>& sorting, Storage& storage,
                  ThreadCount threads) {
  constexpr int digit_bits = 9;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  constexpr std::size_t piece_size = 1 << 15;
  std::size_t const size = sorting.size;
  std::size_t const pieces = (size + piece_size - 1) / piece_size;
  sorting.size_storage(storage, pieces * digits * sizeof(std::size_t));
  std::span const places(reinterpret_cast<std::size_t*>(storage.data()), pieces * digits);

  for (int shift = 0; shift < sorting.bits; shift += digit_bits) {
    Pairs<Key> const from = sorting.items;
    Pairs<Key> const to = sorting.spare;
    // Calls `visit(i, place)` for each item, with the counter of its piece and digit.
    auto const for_each_item = [&](char const* label, auto const& visit) {
      auto const all = prefer(RangePolicy(space, std::size_t{0}, pieces), threads);
      parallel_for(label, all, [&](std::size_t piece) {
        std::size_t* const counters = places.data() + piece * digits;
        std::size_t const end = std::min(size, (piece + 1) * piece_size);
        for (std::size_t i = piece * piece_size; i < end; ++i) {
          visit(i, counters[(from.keys[i] >> shift) % digits]);
        }
      });
    };

    std::ranges::fill(places, 0);
    for_each_item("berth::sort::count", [](std::size_t /*i*/, std::size_t& place) { ++place; });
    std::size_t total = 0;
    for (std::size_t digit = 0; digit < digits; ++digit) {
      for (std::size_t piece = 0; piece < pieces; ++piece) {
        total += std::exchange(places[piece * digits + digit], total);
      }
    }
    for_each_item("berth::sort::move", [=](std::size_t i, std::size_t& place) {
      to.keys[place] = from.keys[i];
      to.indices[place++] = from.indices[i];
    });
    std::swap(sorting.items, sorting.spare);
  }
}

/// `storage` is resized to what the sort needs, and must live until the space has done it.
template <class Space, class Key>
  requires(!Space::is_gpu)
void sort_by_key(Space const& space, Sorting<Key>& sorting, Buffer<std::byte, Space>& storage,
                 ThreadCount threads = {}) {
  sort_on_host(space, sorting, storage, threads);
}

/// A GPU sorts with its vendor's library, so there is no launch of Berth's to plan.
template <class Key>
void sort_by_key(Recording const& /*space*/, Sorting<Key>& sorting,
                 Buffer<std::byte, Recording>& storage, ThreadCount /*threads*/ = {}) {
  sort_on_host(Serial{}, sorting, storage, {});
}

#if BERTH_GPU_COMPILER

// With null `memory`, `sort_on_gpu` only sets `bytes`. It returns where the sorted keys will be.
// A failure is cleared from the runtime, or the user's next check would report it again.
//
// These functions are hidden, since each shared object may have a runtime of its own.

#if defined(__CUDACC__)

[[gnu::visibility("hidden")]] inline bool gpu_error_is_pending() {
  return cudaPeekAtLastError() != cudaSuccess;
}

[[gnu::visibility("hidden")]] inline void set_device(int device) {
  if (cudaError_t const result = cudaSetDevice(device); result != cudaSuccess) {
    extend::fail("cudaSetDevice failed: ", cudaGetErrorString(result));
  }
}

template <class Key>
[[gnu::visibility("hidden")]] Key* sort_on_gpu(void* memory, std::size_t& bytes,
                                               Sorting<Key> const& sorting, cudaStream_t stream) {
  cub::DoubleBuffer keys(sorting.items.keys, sorting.spare.keys);
  cub::DoubleBuffer indices(sorting.items.indices, sorting.spare.indices);
  cudaError_t const result = cub::DeviceRadixSort::SortPairs(
      memory, bytes, keys, indices, static_cast<int>(sorting.size), 0, sorting.bits, stream);
  if (result == cudaSuccess) return keys.Current();
  static_cast<void>(cudaGetLastError());
  extend::fail("sorting on the GPU failed: ", cudaGetErrorString(result));
}

#else

[[gnu::visibility("hidden")]] inline bool gpu_error_is_pending() {
  return hipPeekAtLastError() != hipSuccess;
}

[[gnu::visibility("hidden")]] inline void set_device(int device) {
  if (hipError_t const result = hipSetDevice(device); result != hipSuccess) {
    extend::fail("hipSetDevice failed: ", hipGetErrorString(result));
  }
}

template <class Key>
[[gnu::visibility("hidden")]] Key* sort_on_gpu(void* memory, std::size_t& bytes,
                                               Sorting<Key> const& sorting, hipStream_t stream) {
  rocprim::double_buffer<Key> keys(sorting.items.keys, sorting.spare.keys);
  rocprim::double_buffer<int> indices(sorting.items.indices, sorting.spare.indices);
  hipError_t const result =
      rocprim::radix_sort_pairs(memory, bytes, keys, indices, static_cast<unsigned>(sorting.size),
                                0, static_cast<unsigned>(sorting.bits), stream);
  if (result == hipSuccess) return keys.current();
  static_cast<void>(hipGetLastError());
  extend::fail("sorting on the GPU failed: ", hipGetErrorString(result));
}

#endif

/// It may wait for the stream, so it cannot be captured in a graph.
template <GpuExecutionSpace Space, class Key>
[[gnu::visibility("hidden")]] void sort_by_key(Space const& space, Sorting<Key>& sorting,
                                               Buffer<std::byte, Space>& storage,
                                               ThreadCount /*threads*/ = {}) {
  if (sorting.size == 0 || sorting.bits == 0) {
    sorting.size_storage(storage, 0);
    return;
  }
  auto const sort = [&] {
    std::size_t bytes = 0;
    sort_on_gpu(nullptr, bytes, sorting, space.stream());
    sorting.size_storage(storage, bytes);
    if (sort_on_gpu(storage.data(), bytes, sorting, space.stream()) != sorting.items.keys) {
      std::swap(sorting.items, sorting.spare);
    }
  };
  extend::with_device(space, [&] {
    if (!gpu_error_is_pending()) {
      sort();
      return;
    }
    // CUB and rocPRIM would take the user's pending error for their own, and clear it. The runtime
    // keeps one for each host thread, so a new thread sorts. Both threads wait for the stream,
    // because the handle of the per-thread default stream means another stream in each.
    space.fence();
    std::async(std::launch::async, [&] {
      set_device(space.device());
      sort();
      space.fence();
    }).get();
  });
}

#endif

}  // namespace berth::detail::radix_sort
