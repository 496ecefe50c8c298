// The blocking is that of Goto and van de Geijn, "Anatomy of high-performance matrix
// multiplication" (2008): the left block stays in L2, six columns in L1, and the sums in registers.
#include <algorithm>
#include <cstdint>
#include <cstring>

#include <berth/kernels/gemm/host_kernel.hpp>

namespace berth::detail::gemm {
namespace {

constexpr int cache_line_bytes = 64;
constexpr int width = host_column_unit;
/// The right factor is packed in groups of this many columns.
constexpr int group = 8 * width;
/// From one packed column to the next. The excess keeps them in different sets of the cache.
constexpr std::int64_t column_pitch = max_host_depth + 16;

/// A piece of C of at most `width` columns, and the packed factors for it.
template <class Real>
struct Patch {
  Real const* left;
  Real const* right;
  Real* c;
  std::int64_t ldc;
  int rows;
  int columns;
  int depth;
  Real alpha;
  Real beta;
};

template <class Real>
[[gnu::always_inline]] inline void prefetch_c(Patch<Real> const& patch) {
  for (int j = 0; j < patch.columns; ++j) {
    for (int i = 0; i < patch.rows; i += cache_line_bytes / int{sizeof(Real)}) {
      __builtin_prefetch(patch.c + j * patch.ldc + i, 1);
    }
  }
}

template <class Real>
[[gnu::always_inline]] inline void write_edge(Patch<Real> const& patch, Real const* sums,
                                              std::int64_t pitch) {
  Real const beta = patch.beta;
  for (int j = 0; j < patch.columns; ++j) {
    Real* const c = patch.c + j * patch.ldc;
    for (int i = 0; i < patch.rows; ++i) c[i] = sums[j * pitch + i] + (beta == 0 ? 0 : beta * c[i]);
  }
}

/// Adds up a patch of at most `Used` vectors of rows, from a panel that has `Vectors` a step.
template <class Real, int Bytes, int Vectors, int Used>
[[gnu::always_inline]] inline void multiply_patch(Patch<Real> const& patch) {
  using Vector [[gnu::vector_size(Bytes), gnu::aligned(sizeof(Real)), gnu::may_alias]] = Real;
  constexpr std::int64_t lanes = Bytes / sizeof(Real);
  prefetch_c(patch);
  Vector sums[width][Used] = {};
  auto const* left = reinterpret_cast<Vector const*>(patch.left);
  Real const* const end = patch.right + patch.depth;
#pragma GCC unroll 2
  for (Real const* right = patch.right; right != end; ++right, left += Vectors) {
    Vector rows[Used];
#pragma GCC unroll 4
    for (int i = 0; i < Used; ++i) rows[i] = left[i];
#pragma GCC unroll 6
    for (int j = 0; j < width; ++j) {
#pragma GCC unroll 4
      for (int i = 0; i < Used; ++i) sums[j][i] += rows[i] * right[j * column_pitch];
    }
  }

  // At an edge of C, the sums go through a whole patch on the stack.
  bool const whole = patch.rows == Used * lanes && patch.columns == width;
  Real spare[lanes * Used * width];
  Real* const to = whole ? patch.c : spare;
  std::int64_t const pitch = whole ? patch.ldc : Used * lanes;
  Real const alpha = patch.alpha;
  Real const beta = patch.beta;
#pragma GCC unroll 6
  for (int j = 0; j < width; ++j) {
    auto* const column = reinterpret_cast<Vector*>(to + j * pitch);
#pragma GCC unroll 4
    for (int i = 0; i < Used; ++i) sums[j][i] *= alpha;
    if (whole && beta != 0) {
#pragma GCC unroll 4
      for (int i = 0; i < Used; ++i) sums[j][i] += beta * column[i];
    }
#pragma GCC unroll 4
    for (int i = 0; i < Used; ++i) column[i] = sums[j][i];
  }
  if (!whole) write_edge(patch, spare, pitch);
}

/// `to[j * to_pitch + i] = from[i * from_pitch + j]`, for `i < height` and `j < length`.
template <class Real>
void transpose(Real* to, std::int64_t to_pitch, Real const* from, std::int64_t from_pitch,
               int height, int length) {
  using Vector [[gnu::vector_size(16), gnu::aligned(sizeof(Real)), gnu::may_alias]] = Real;
  constexpr int side = 16 / sizeof(Real);
  int const whole_height = height / side * side;
  int const whole_length = length / side * side;
  for (int i = 0; i < whole_height; i += side) {
    for (int j = 0; j < whole_length; j += side) {
      Vector in[side];
      for (int r = 0; r < side; ++r) {
        in[r] = *reinterpret_cast<Vector const*>(from + (i + r) * from_pitch + j);
      }
      for (int r = 0; r < side; ++r) {
        auto* const out = reinterpret_cast<Vector*>(to + (j + r) * to_pitch + i);
        if constexpr (side == 2) {
          *out = Vector{in[0][r], in[1][r]};
        } else {
          *out = Vector{in[0][r], in[1][r], in[2][r], in[3][r]};
        }
      }
    }
  }
  for (int i = 0; i < height; ++i) {
    for (int j = i < whole_height ? whole_length : 0; j < length; ++j) {
      to[j * to_pitch + i] = from[i * from_pitch + j];
    }
  }
}

/// Some lines of a factor, for some steps of k.
template <class Real>
struct Part {
  Part(Factor<Real> const& factor, std::int64_t line, int line_count, std::int64_t step,
       int step_count)
      : data(factor.data +
             (factor.along_k ? line * factor.leading + step : step * factor.leading + line)),
        leading(factor.leading),
        lines(line_count),
        steps(step_count),
        along_k(factor.along_k) {}

  Real const* data;
  std::int64_t leading;
  int lines;
  int steps;
  bool along_k;
};

/// Into panels of `Height` rows, in which a step's rows lie together. Zeros fill the last panel.
template <std::int64_t Height, class Real>
[[gnu::always_inline]] inline void pack_left(Real* to, Part<Real> const& part) {
  std::int64_t const whole = part.lines / Height * Height;
  std::int64_t const steps = part.steps;
  if (whole < part.lines) std::fill_n(to + whole * steps, Height * steps, Real{0});
  if (part.along_k) {
    for (std::int64_t row = 0; row < part.lines; row += Height) {
      transpose(to + row * steps, Height, part.data + row * part.leading, part.leading,
                static_cast<int>(std::min(Height, part.lines - row)), part.steps);
    }
    return;
  }
  for (std::int64_t step = 0; step < steps; ++step) {
    Real const* const from = part.data + step * part.leading;
    Real const* const ahead = step + 4 < steps ? from + 4 * part.leading : from;
    for (int row = 0; row < part.lines; row += cache_line_bytes / int{sizeof(Real)}) {
      __builtin_prefetch(ahead + row);
    }
    for (std::int64_t row = 0; row < whole; row += Height) {
      std::memcpy(to + row * steps + step * Height, from + row, Height * sizeof(Real));
    }
    if (whole < part.lines) {
      std::copy(from + whole, from + part.lines, to + whole * steps + step * Height);
    }
  }
}

/// Into columns that are `column_pitch` apart. Zeros fill the last `width` of them.
template <class Real>
void pack_right(Real* to, Part<Real> const& part) {
  if (part.along_k) {
    for (int j = 0; j < part.lines; ++j) {
      std::copy_n(part.data + j * part.leading, part.steps, to + j * column_pitch);
    }
  } else {
    transpose(to, column_pitch, part.data, part.leading, part.steps, part.lines);
  }
  for (int j = part.lines; j % width != 0; ++j) {
    std::fill_n(to + j * column_pitch, part.steps, Real{0});
  }
}

template <class Real>
struct Block {
  Product<Real> const& product;
  std::int64_t row;
  std::int64_t column;
  int rows;
  int columns;
  int depth;
  Real* left;   ///< Scratch.
  Real* right;  ///< Scratch.

  [[nodiscard]] Real* c(std::int64_t j) const {
    return product.c + (column + j) * product.ldc + row;
  }
};

/// `Set::patch<Real, Used>` is `multiply_patch` for its instructions.
template <class Set, class Real>
[[gnu::always_inline]] inline void multiply_block(Block<Real> const& block) {
  constexpr int height = Set::vectors * Set::bytes / sizeof(Real);
  Product<Real> const& product = block.product;
  for (std::int64_t step = 0; step < product.k; step += block.depth) {
    auto const steps = static_cast<int>(std::min<std::int64_t>(block.depth, product.k - step));
    pack_left<height>(block.left, Part(product.left, block.row, block.rows, step, steps));
    for (std::int64_t j = 0; j < block.columns; j += width) {
      auto const columns = static_cast<int>(block.columns - j);
      if (j % group == 0) {
        pack_right(block.right,
                   Part(product.right, block.column + j, std::min(columns, group), step, steps));
      }
      for (int i = 0; i < block.rows; i += height) {
        Patch<Real> const patch{.left = block.left + std::int64_t{i} * steps,
                                .right = block.right + j % group * column_pitch,
                                .c = block.c(j) + i,
                                .ldc = product.ldc,
                                .rows = std::min(block.rows - i, height),
                                .columns = std::min(columns, width),
                                .depth = steps,
                                .alpha = product.alpha,
                                .beta = step == 0 ? product.beta : 1};
        if (patch.rows > height / 2) {
          Set::template patch<Real, Set::vectors>(patch);
        } else {
          Set::template patch<Real, Set::vectors / 2>(patch);
        }
      }
    }
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and an attribute
#define BERTH_GEMM_INSTRUCTIONS(Name, vector_bytes, vectors_down, attributes)  \
  struct Name {                                                                \
    static constexpr int bytes = vector_bytes;                                 \
    static constexpr int vectors = vectors_down;                               \
    template <class Real, int Used>                                            \
    attributes [[gnu::noinline]] static void patch(Patch<Real> const& patch) { \
      multiply_patch<Real, bytes, vectors, Used>(patch);                       \
    }                                                                          \
    template <class Real>                                                      \
    attributes static void multiply(Block<Real> const& block) {                \
      multiply_block<Name>(block);                                             \
    }                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

BERTH_GEMM_INSTRUCTIONS(Baseline, 16, 2, );
#if defined(__x86_64__)
BERTH_GEMM_INSTRUCTIONS(Avx2, 32, 2, [[gnu::target("avx2,fma")]]);
BERTH_GEMM_INSTRUCTIONS(Avx512, 64, 4, [[gnu::target("avx512f,fma")]]);
#else
using Avx2 = Baseline;
using Avx512 = Baseline;
#endif
#undef BERTH_GEMM_INSTRUCTIONS

template <class Real>
void scale_block(Block<Real> const& block) {
  Real const beta = block.product.beta;
  for (int j = 0; j < block.columns; ++j) {
    Real* const c = block.c(j);
    for (int i = 0; i < block.rows; ++i) c[i] = beta == 0 ? 0 : beta * c[i];
  }
}

}  // namespace

InstructionSet widest_instruction_set() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("fma")) return InstructionSet::baseline;
  if (__builtin_cpu_supports("avx512f")) return InstructionSet::avx512;
  if (__builtin_cpu_supports("avx2")) return InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

std::int64_t host_scratch_bytes(int rows, int depth, int element_bytes) {
  return (std::int64_t{rows} * depth + group * column_pitch) * element_bytes + cache_line_bytes;
}

template <GemmReal Real>
std::int64_t HostKernel<Real>::teams() const {
  return std::int64_t{extend::divide_up(product.left.lines, rows)} *
         extend::divide_up(product.right.lines, columns);
}

template <GemmReal Real>
void HostKernel<Real>::operator()(TeamMember const& member) const {
  auto* const scratch =
      static_cast<Real*>(member.team_shmem().get_shmem_aligned(0, cache_line_bytes));
  int const down = extend::divide_up(product.left.lines, rows);
  int const row = member.league_rank() % down * rows;
  int const column = member.league_rank() / down * columns;
  Block<Real> const block{.product = product,
                          .row = row,
                          .column = column,
                          .rows = std::min(rows, product.left.lines - row),
                          .columns = std::min(columns, product.right.lines - column),
                          .depth = depth,
                          .left = scratch,
                          .right = scratch + std::int64_t{rows} * depth};
  if (product.k == 0) {
    scale_block(block);
  } else if (instructions == InstructionSet::avx512) {
    Avx512::multiply(block);
  } else if (instructions == InstructionSet::avx2) {
    Avx2::multiply(block);
  } else {
    Baseline::multiply(block);
  }
}

template struct HostKernel<float>;
template struct HostKernel<double>;

}  // namespace berth::detail::gemm
