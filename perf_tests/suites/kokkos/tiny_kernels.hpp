// The kernels of the cases many/... They are compiled in parts, since nvcc's time grows faster than
// a file's kernels.
#pragma once

#include <string>
#include <vector>

#include <Kokkos_Core.hpp>

namespace berth::bench {

inline constexpr int tiny_kernel_items = 256;

/// The ways to launch a kernel that writes `factor * (i + 1)` to `out(first + i)`.
struct TinyKernel {
  using Launch = void (*)(std::string const& label, Kokkos::View<int*> const& out, int first);

  int factor;
  Launch plain;
  Launch tuned;
  Launch by_kokkos;
};

/// Each part adds its own as the program starts.
inline std::vector<TinyKernel>& tiny_kernels() {
  static std::vector<TinyKernel> all;
  return all;
}

}  // namespace berth::bench
