// A stable sort of indices by unsigned keys: CUB's on a GPU, a radix sort over policies on the
// host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <berth/berth.hpp>
#include <berth/kernels/gpu_calls.hpp>

#if BERTH_HAS_CUDA && defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>
#endif

namespace berth::detail {

/// Makes `buffer` hold at least `size` elements, whose values are then unset.
template <class T, class Space>
void reserve(Buffer<T, Space>& buffer, Integer auto size) {
  if (std::cmp_less(buffer.size(), size)) buffer = {buffer.space(), size, Uninitialized{}};
}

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
};

/// `storage` grows to what the sort needs, and must live until the space has done it.
template <class Space, class Key>
  requires(!GpuExecutionSpace<Space>)
void sort_by_key(Space const& space, Sorting<Key>& sorting, Buffer<std::byte, Space>& /*storage*/,
                 ThreadCount threads = {}) {
  constexpr int digit_bits = 9;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  constexpr std::size_t piece_size = 1 << 15;
  std::size_t const size = sorting.size;
  std::size_t const pieces = (size + piece_size - 1) / piece_size;
  std::vector<std::size_t> places(pieces * digits);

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

#if BERTH_HAS_CUDA && defined(__CUDACC__)

template <std::same_as<Cuda> Space, class Key>
void sort_by_key(Space const& space, Sorting<Key>& sorting, Buffer<std::byte, Space>& storage,
                 ThreadCount /*threads*/ = {}) {
  if (sorting.size == 0 || sorting.bits == 0) return;
  cub::DoubleBuffer keys(sorting.items.keys, sorting.spare.keys);
  cub::DoubleBuffer indices(sorting.items.indices, sorting.spare.indices);
  std::size_t bytes = 0;
  auto const sort = [&](void* memory) {  // With a null pointer, CUB only sets `bytes`.
    call_on_device(space, "sorting on the GPU", [&] {
      return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, indices,
                                             static_cast<int>(sorting.size), 0, sorting.bits,
                                             space.stream());
    });
  };
  sort(nullptr);
  reserve(storage, bytes);
  sort(storage.data());
  if (keys.Current() != sorting.items.keys) std::swap(sorting.items, sorting.spare);
}

#endif

}  // namespace berth::detail
