// CUB's device-wide sum and scan, with all their memory allocated beforehand.
#pragma once

#include <cstddef>
#include <string>

#include <berth/berth.hpp>

namespace berth::bench {

std::string cub_version();

/// Defined for int, float and double.
template <class T>
class CubPatterns {
 public:
  CubPatterns(Cuda const& space, T const* in, int items);
  CubPatterns(CubPatterns const&) = delete;
  CubPatterns& operator=(CubPatterns const&) = delete;
  ~CubPatterns();

  void sum(T* on_device);
  /// The quickest way there: CUB writes to pinned memory, and the host waits for the stream.
  T sum_to_host();
  void scan(T* out, bool inclusive);

 private:
  T const* in_;
  int items_;
  Buffer<std::byte, Cuda> storage_;
  T* pinned_ = nullptr;
};

}  // namespace berth::bench
