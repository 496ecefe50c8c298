// Where the values of a scatter go that its thread does not add into a copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <berth/backends/gpu/index_fault.hpp>

namespace berth::detail {

// Not inline: GCC would make it a unique symbol, which keeps `dlclose` from unloading a plugin.
constexpr std::string_view target_index = "the target's index";

/// What a host thread has yet to add, with one bucket for each part of the target.
class ScatterLog {
 public:
  struct Bucket {
    std::byte* next;
    std::byte* end;
  };

  /// Adds the bucket's entries to the target, once it is this thread's turn, and empties it.
  virtual void drain(std::size_t part) = 0;

  Bucket* buckets = nullptr;
  int stripe_bits = 0;  ///< The parts take turns at runs of so many elements.
  std::size_t last_part = 0;

 protected:
  ~ScatterLog() = default;
};

template <class T>
struct LogEntry {
  std::uint64_t index;
  T value;
};

enum class Way : std::uint8_t {
  atomic,
  elsewhere,  ///< Another block adds them.
  // The steps of a Deterministic scatter on a GPU. The last two run no item.
  find_scales,
  add_digits,
  round_sums,
  signal_done
};

/// The whole numbers in which a GPU sums one floating-point number, whatever the order.
inline constexpr int sum_digits = 3;
inline constexpr std::int64_t exact_sum_bytes = sum_digits * sizeof(std::int64_t) + sizeof(int);

struct ScatterRoute {
  void* target = nullptr;
  std::uint64_t size = 0;
  Way way = Way::atomic;
  bool repeated = false;

  // On the host.
  ScatterLog* log = nullptr;
  std::string_view const* label = nullptr;

  // On a GPU. A block's copy holds a part, each element of it in several replicas.
  IndexAlarm alarm{};
  unsigned parts = 1;
  unsigned part_size = 0;
  unsigned replica_bits = 0;
  unsigned copy_offset = 0;

  // The elements that a pass of a Deterministic scatter sums, and its memory.
  std::uint64_t window = 0;
  std::uint64_t window_size = 0;
  std::int64_t* digits = nullptr;
  int* scales = nullptr;
  std::uint64_t* done = nullptr;
  std::uint64_t stamp = 0;

  [[noreturn]] void refuse(std::uint64_t index) const;
};

}  // namespace berth::detail
