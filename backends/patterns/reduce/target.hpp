#pragma once

#include <cstddef>

namespace berth::detail {

/// Where one result goes. The address is null if nobody wants it.
struct Target {
  void* address = nullptr;
  std::size_t bytes = 0;
  /// Whether a GPU writes it in place even if it is in host memory, so that the host need not wait.
  bool in_place = false;
};

/// The most results of one launch.
inline constexpr std::size_t max_results = 32;

}  // namespace berth::detail
