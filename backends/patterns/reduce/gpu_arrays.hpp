// The private arrays of a reduction's threads, which many threads set and join together.
#pragma once

#include <cstddef>
#include <cstdint>

#include <berth/backends/gpu/grid_stages.hpp>

namespace berth::detail {

/// `size` arrays, one after another, in shared or in global memory.
///
/// They are joined in a binary tree, with the result in the first. A sum goes element by element,
/// so each thread takes one element, through several levels of the tree at a time. The functor's
/// own `init` and `join` take whole arrays, so there a thread has a whole array, or a pair.
template <class Reduction>
struct PrivateArrays {
  using Element = typename Reduction::Element;

  /// The arrays that one step of a join makes one of.
  static constexpr unsigned fan_in = Reduction::own_join || sizeof(Element) > 8 ? 2 : 8;

  Reduction const& reduction;
  Element* first;
  std::uint64_t size;

  __device__ __forceinline__ Element* operator[](std::uint64_t index) const {
    return first + index * reduction.stride();
  }

  [[nodiscard]] __device__ __forceinline__ std::uint64_t init_steps() const {
    return Reduction::own_init ? size : size * reduction.stride();
  }

  __device__ __forceinline__ void init(Share const& share) const {
#pragma unroll 1
    for (std::uint64_t step = share.thread; step < init_steps(); step += share.threads) {
      if constexpr (Reduction::own_init) {
        reduction.init((*this)[step]);
      } else {
        reduction.init_element(first[step]);
      }
    }
  }

  /// Of a join that leaves one array in every `width`.
  [[nodiscard]] __device__ __forceinline__ std::uint64_t join_steps(std::uint64_t width) const {
    return (size + width - 1) / width * steps_per_array();
  }

  /// In each run of `width` arrays, joins every `spacing`th to the first. Those are at most
  /// `fan_in`.
  __device__ __forceinline__ void join(std::uint64_t spacing, std::uint64_t width,
                                       Share const& share) const {
    std::uint64_t const steps = join_steps(width);
#pragma unroll 1
    for (std::uint64_t step = share.thread; step < steps; step += share.threads) {
      std::uint64_t const array = step / steps_per_array() * width;
      std::uint64_t const run = size - array < width ? size - array : width;
      if constexpr (!Reduction::own_join) {
        join_elements((*this)[array] + step % steps_per_array(), spacing, run);
      } else if (spacing < run) {
        reduction.join((*this)[array], (*this)[array + spacing]);
      }
    }
  }

  /// A block joins each run of `run` arrays to its first, from every `spacing`th one. Unless it is
  /// all the arrays, `run` is a power of two. It ends with a barrier, if there is anything to join.
  template <class Block>
  __device__ __forceinline__ void join_in_block(std::uint64_t spacing, std::uint64_t run) const {
#pragma unroll 1
    for (; spacing < run; spacing *= fan_in) {
      join(spacing, spacing * fan_in < run ? spacing * fan_in : run,
           {Block::thread(), Block::size()});
      __syncthreads();
    }
  }

  /// A block sets every `step`th of these arrays from every `their_step`th of `others`.
  template <class Block>
  __device__ __forceinline__ void copy_in_block(std::uint64_t step, PrivateArrays const& others,
                                                std::uint64_t their_step, unsigned arrays) const {
    auto const count = static_cast<unsigned>(reduction.count());
#pragma unroll 4
    for (unsigned i = Block::thread(); i < arrays * count; i += Block::size()) {
      (*this)[i / count * step][i % count] = others[i / count * their_step][i % count];
    }
  }

  /// Those from the `index`th on.
  [[nodiscard]] __device__ __forceinline__ PrivateArrays from(std::uint64_t index) const {
    return {reduction, (*this)[index], size - index};
  }

 private:
  [[nodiscard]] __device__ __forceinline__ std::uint64_t steps_per_array() const {
    return Reduction::own_join ? 1 : reduction.count();
  }

  __device__ __forceinline__ void join_elements(Element* into, std::uint64_t spacing,
                                                std::uint64_t run) const {
    std::uint64_t const distance = spacing * reduction.stride();
    if constexpr (fan_in == 2) {
      if (spacing < run) reduction.join_element(*into, into[distance]);
    } else {
      Element values[fan_in]{};
#pragma unroll
      for (unsigned i = 0; i < fan_in; ++i) {
        if (i * spacing < run) values[i] = into[i * distance];
      }
#pragma unroll
      for (unsigned half = 1; half < fan_in; half *= 2) {
#pragma unroll
        for (unsigned i = half; i < fan_in; i += 2 * half) {
          if (i * spacing < run) reduction.join_element(values[i - half], values[i]);
        }
      }
      *into = values[0];
    }
  }
};

}  // namespace berth::detail
