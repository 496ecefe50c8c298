// How the tiles of a scan get their prefixes: from a tree of totals in global memory.
//
// Each tile publishes its total as a leaf. The tile that publishes the last node of a group of 32
// also publishes the group's total, one level up. A tile's prefix is the join, over all levels, of
// the nodes that precede its own or its ancestor's in their group. Unlike decoupled look-back, this
// has no chain of waiting tiles, and joins in an order that does not depend on timing.
#pragma once

#include <cstdint>
#include <cstring>

#include <berth/backends/gpu/collectives.hpp>
#include <berth/backends/gpu/combining.hpp>
#include <berth/core/support/atomics.hpp>

namespace berth::detail {

/// A value in temporary memory. Each 64-bit word holds four bytes of it and a ready flag, so a
/// reader needs no memory fence, whatever the value's size. All words are 0 between launches.
template <class T>
struct ScanNode {
  static constexpr int count = ScanLayout{sizeof(T)}.words();
  static constexpr std::uint64_t ready_flag = std::uint64_t{1} << 32;

  std::uint64_t words[count];

  __device__ __forceinline__ void publish(T const& value) {
    std::uint32_t pieces[count]{};
    memcpy(pieces, static_cast<void const*>(&value), sizeof(T));
    for (int i = 0; i < count; ++i) Warp::publish(words + i, ready_flag | pieces[i]);
  }

  __device__ __forceinline__ void await(T& value) const {
    std::uint32_t pieces[count];
    for (std::uint64_t ready = 0; ready == 0;) {
      ready = ready_flag;
      for (int i = 0; i < count; ++i) {
        std::uint64_t const word = Warp::observe(words + i);
        ready &= word;
        pieces[i] = static_cast<std::uint32_t>(word);
      }
    }
    memcpy(static_cast<void*>(&value), pieces, sizeof(T));
  }
};

/// One tile's view of the tree. The levels are stored one after another, and above the leaves only
/// complete groups have a node.
template <class Reduction>
struct ScanTree {
  using Element = typename Reduction::Element;
  static constexpr unsigned bits = 5;
  static_assert(scan_fan_in == 1 << bits);

  Reduction const& reduction;
  Combining const& combining;
  unsigned tile;

  /// The levels that have nodes before the tile's own.
  [[nodiscard]] __device__ __forceinline__ unsigned levels() const {
    return (32 - static_cast<unsigned>(__clz(static_cast<int>(tile))) + bits - 1) / bits;
  }

  /// How many nodes of its group come before the tile's own.
  [[nodiscard]] __device__ __forceinline__ unsigned position(unsigned level) const {
    return (tile >> bits * level) % scan_fan_in;
  }

  [[nodiscard]] __device__ __forceinline__ ScanNode<Element>* own_node(unsigned level) const {
    unsigned index = tile >> bits * level;
#pragma unroll 1
    for (unsigned below = 0; below < level; ++below) index += combining.partials >> bits * below;
    return reinterpret_cast<ScanNode<Element>*>(combining.memory) + index;
  }

  /// Publishes the tile's total, and that of each group which the tile ends. A warp calls it.
  __device__ __forceinline__ void publish(Element total, unsigned lanes) const {
#pragma unroll 1
    for (unsigned level = 0;; ++level) {
      if (this_lane() == 0) own_node(level)->publish(total);
      if (position(level) != scan_fan_in - 1) return;
      total = reduction.joined(siblings(level, lanes), total);
    }
  }

  /// Waits for the nodes of its group before the tile's own, and joins them. A warp calls it.
  [[nodiscard]] __device__ __forceinline__ Element siblings(unsigned level, unsigned lanes) const {
    unsigned const count = position(level);
    auto const* const group = own_node(level) - count;
    Element sum = reduction.identity();
#pragma unroll 1
    for (unsigned first = 0; first < count; first += lanes) {
      Element value = reduction.identity();
      if (first + this_lane() < count) group[first + this_lane()].await(value);
      sum = reduction.joined(sum, reduce_warp(reduction, value, lanes));
    }
    return sum;
  }
};

}  // namespace berth::detail
