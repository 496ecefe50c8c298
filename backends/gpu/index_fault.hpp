// How a kernel tells the host of an index that is out of range.
#pragma once

#include <cstdint>

#include <berth/core/support/atomics.hpp>

namespace berth::detail {

/// Lies in host memory that kernels can write.
struct IndexFault {
  std::int64_t index;
  std::int64_t size;
  std::uint64_t stream;
  std::uint64_t subject;  ///< The address of a C string that lasts; 0 while nothing is wrong.
};

/// Held by a kernel. The next fence of its stream, or copy, throws Error for what it raises.
struct IndexAlarm {
  IndexFault* fault = nullptr;
  std::uint64_t subject = 0;
  std::uint64_t stream = 0;

  BERTH_INLINE_FUNCTION void raise(std::int64_t index, std::int64_t size) const {
    atomic_store(&fault->index, index);
    atomic_store(&fault->size, size);
    atomic_store(&fault->stream, stream);
    atomic_store(&fault->subject, subject);
  }
};

}  // namespace berth::detail
