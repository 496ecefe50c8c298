// A stable sort of indices by 63-bit keys: CUB's on a GPU, a radix sort over policies on the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <berth/berth.hpp>

#if BERTH_HAS_CUDA && defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>
#endif

namespace berth::detail {

/// Indices with their keys. Sorting may swap the buffers for others.
template <class Space>
struct Keyed {
  Buffer<std::uint64_t, Space> keys;
  Buffer<int, Space> indices;

  Keyed(Space const& space, std::size_t size)
      : keys(space, size, Uninitialized{}), indices(space, size, Uninitialized{}) {}
};

inline constexpr int key_bits = 63;

template <class Space>
  requires(!GpuExecutionSpace<Space>)
void sort_by_key(Space const& space, Keyed<Space>& items) {
  constexpr int digit_bits = 9;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  constexpr std::size_t piece_size = 1 << 15;
  std::size_t const size = items.keys.size();
  std::size_t const pieces = (size + piece_size - 1) / piece_size;
  Keyed<Space> other(space, size);
  std::vector<std::size_t> places(pieces * digits);

  for (int shift = 0; shift < key_bits; shift += digit_bits) {
    auto const keys = items.keys.span();
    // Calls `visit(i, place)` for each item, with the counter of its piece and digit.
    auto const for_each_item = [&](char const* label, auto const& visit) {
      parallel_for(label, RangePolicy(space, std::size_t{0}, pieces), [&](std::size_t piece) {
        std::size_t* const counters = places.data() + piece * digits;
        std::size_t const end = std::min(size, (piece + 1) * piece_size);
        for (std::size_t i = piece * piece_size; i < end; ++i) {
          visit(i, counters[(keys[i] >> shift) % digits]);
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
    for_each_item("berth::sort::move", [&](std::size_t i, std::size_t& place) {
      other.keys.data()[place] = keys[i];
      other.indices.data()[place++] = items.indices.data()[i];
    });
    std::swap(items, other);
  }
}

#if BERTH_HAS_CUDA && defined(__CUDACC__)

template <std::same_as<Cuda> Space>
void sort_by_key(Space const& space, Keyed<Space>& items) {
  auto const check = [](cudaError_t result) {
    if (result != cudaSuccess) {
      throw Error(std::string("sorting on the GPU failed: ") + cudaGetErrorString(result));
    }
  };
  Keyed<Space> other(space, items.keys.size());
  cub::DoubleBuffer keys(items.keys.data(), other.keys.data());
  cub::DoubleBuffer indices(items.indices.data(), other.indices.data());
  std::size_t bytes = 0;
  auto const sort = [&](void* storage) {  // With a null pointer, CUB only sets `bytes`.
    int before = 0;
    check(cudaGetDevice(&before));
    check(cudaSetDevice(space.device()));
    cudaError_t const result = cub::DeviceRadixSort::SortPairs(storage, bytes, keys, indices,
                                                               static_cast<int>(items.keys.size()),
                                                               0, key_bits, space.stream());
    check(cudaSetDevice(before));
    check(result);
  };
  sort(nullptr);
  Buffer<std::byte, Space> storage(space, bytes, Uninitialized{});
  sort(storage.data());
  space.fence();
  if (keys.Current() != items.keys.data()) std::swap(items, other);
}

#endif

}  // namespace berth::detail
