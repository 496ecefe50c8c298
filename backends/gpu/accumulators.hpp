// One thread's running value in a reduction: in its registers, or for an array, in memory.
// After a join, the first thread of the warp or block has the result.
#pragma once

#include <cstddef>
#include <type_traits>

#include <berth/backends/gpu/collectives.hpp>
#include <berth/backends/gpu/combining.hpp>

namespace berth::detail {

template <class Reduction, class Block>
class InRegisters {
  using Element = typename Reduction::Element;

 public:
  __device__ __forceinline__ InRegisters(Reduction const& reduction, Combining const& /*combining*/)
      : reduction_(reduction), value_(reduction.identity()) {}

  __device__ __forceinline__ Element* get() { return &value_; }
  __device__ __forceinline__ void store(Element* to) const { *to = value_; }

  __device__ __forceinline__ void join_warp(unsigned lanes) {
    value_ = reduce_warp<Block>(reduction_, value_, lanes);
  }

  /// It overwrites shared memory, so call it only while no team is using its scratch memory.
  __device__ __forceinline__ void join_block() {
    value_ = reduce_block<Block>(reduction_, value_, false);
  }

 private:
  Reduction const& reduction_;
  Element value_;
};

template <class Reduction, class Block>
class InMemory {
  using Element = typename Reduction::Element;

 public:
  /// Each thread's array lies in shared memory, or else in temporary memory after the partial
  /// results.
  __device__ __forceinline__ InMemory(Reduction const& reduction, Combining const& combining)
      : reduction_(reduction) {
    bool const in_shared = combining.arrays_in_shared;
    std::size_t const before =
        in_shared ? 0 : combining.partials + std::size_t{blockIdx.x} * Block::size();
    value_ = (in_shared ? shared_values<Element>() : reinterpret_cast<Element*>(combining.memory)) +
             (before + Block::thread()) * reduction.stride();
    reduction.init(value_);
  }

  __device__ __forceinline__ Element* get() { return value_; }

  __device__ __forceinline__ void store(Element* to) const {
    for (std::size_t i = 0; i < reduction_.count(); ++i) to[i] = value_[i];
  }

  __device__ __forceinline__ void join_warp(unsigned lanes) {
    join_tree(this_lane<Block>(), lanes, [] { Warp::synchronize(); });
  }

  __device__ __forceinline__ void join_block() {
    join_tree(Block::thread(), Block::size(), [] { __syncthreads(); });
  }

 private:
  template <class Barrier>
  __device__ __forceinline__ void join_tree(unsigned rank, unsigned size, Barrier const& barrier) {
    barrier();
    for (unsigned distance = 1; distance < size; distance *= 2) {
      if ((rank & (2 * distance - 1)) == 0 && rank + distance < size) {
        reduction_.join(value_, value_ + distance * reduction_.stride());
      }
      barrier();
    }
  }

  Reduction const& reduction_;
  Element* value_ = nullptr;
};

template <class Reduction, class Block>
using Accumulator = std::conditional_t<Reduction::is_array, InMemory<Reduction, Block>,
                                       InRegisters<Reduction, Block>>;

}  // namespace berth::detail
