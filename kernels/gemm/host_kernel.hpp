// The product on the host: a team of one computes a block of C, from packed copies of the factors.
#pragma once

#include <cstdint>

#include <berth/extend.hpp>
#include <berth/kernels/gemm/product.hpp>

namespace berth::detail::gemm {

enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The widest that this processor has.
InstructionSet widest_instruction_set();

inline constexpr int max_host_depth = 512;

/// A block's column is a multiple of this, which is whole panels for every instruction set.
inline constexpr int host_row_unit_bytes = 256;
/// The columns that are summed at once.
inline constexpr int host_column_unit = 6;

std::int64_t host_scratch_bytes(int rows, int depth, int element_bytes);

template <GemmReal Real>
struct HostKernel {
  Product<Real> product;
  int rows;  ///< Of a block.
  int columns;
  int depth;  ///< The steps of k that are packed at a time.
  InstructionSet instructions = widest_instruction_set();

  [[nodiscard]] std::int64_t teams() const;
  void operator()(TeamMember const& member) const;
};

extern template struct HostKernel<float>;
extern template struct HostKernel<double>;

}  // namespace berth::detail::gemm
