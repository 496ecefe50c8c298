// Where the values of a scatter go that its thread does not add into a copy.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <berth/backends/gpu/index_fault.hpp>

namespace berth::detail {

// Not inline: GCC would make it a unique symbol, which keeps `dlclose` from unloading a plugin.
constexpr std::string_view target_index = "the target's index";

/// A number of `bits` bits. The keys of a grid's rows differ by powers of two, and still get
/// different ones.
constexpr std::size_t hash_to_bits(std::uint64_t key, int bits) {
  return (key * 0x9e3779b97f4a7c15U) >> 1 >> (63 - bits);
}

/// A page of the target has 2 to this power of elements. A longer one would bring more that a
/// thread does not add to, and a shorter one would need a larger table.
constexpr int page_bits(std::size_t value_bytes) {
  return std::countr_zero(std::bit_floor(std::size_t{512} / value_bytes));
}

template <class T>
inline constexpr int page_bits_of = page_bits(sizeof(T));

/// What a host thread has yet to add, with one bucket for each part of the target.
class ScatterLog {
 public:
  struct Bucket {
    std::byte* next;
    std::byte* end;
  };

  /// Gives a full bucket room again.
  virtual void make_room(std::size_t part) = 0;

  Bucket* buckets = nullptr;
  int stripe_bits = 0;  ///< The parts are dealt runs of 2 to this power of elements.
  int part_bits = 0;

 protected:
  ~ScatterLog() = default;
};

/// A host thread's private copy of those pages of the target that it has lately added to.
class PagedCopy {
 public:
  /// Makes room for the page, and returns its offset.
  virtual std::uint32_t hold(std::uint64_t page) = 0;

  /// For each page, what to add to an element's index, modulo 2^32, for its place in `values`. It
  /// is 0 for a page that is not held.
  std::uint32_t* offsets = nullptr;
  void* values = nullptr;

 protected:
  ~PagedCopy() = default;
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
/// The 32-bit words of such a sum in a block's shared memory. The first pass needs only one.
inline constexpr int held_sum_words = sum_digits + 2;
inline constexpr int held_sum_bytes = held_sum_words * int{sizeof(int)};

/// Throws the Error for an index that is not in the target.
[[noreturn]] void refuse_index(std::string_view launch, std::int64_t index, std::int64_t size);

struct ScatterRoute {
  void* target = nullptr;
  std::uint64_t size = 0;
  Way way = Way::atomic;
  bool repeated = false;

  // On the host.
  PagedCopy* pages = nullptr;
  ScatterLog* log = nullptr;
  std::string_view const* label = nullptr;

  // On a GPU. A block's copy holds a part, each element of it in several replicas.
  IndexAlarm alarm{};
  unsigned parts = 1;
  unsigned part_size = 0;
  unsigned replica_bits = 0;
  unsigned replica_bytes = 0;  ///< From one replica to the next.
  unsigned element_bytes = 0;  ///< Of all replicas of an element.
  unsigned copy_offset = 0;

  // The elements that a pass of a Deterministic scatter sums, and its memory.
  std::uint64_t window = 0;
  std::uint64_t window_size = 0;
  std::int64_t* digits = nullptr;
  int* scales = nullptr;
  std::uint64_t* done = nullptr;
  std::uint64_t stamp = 0;
  unsigned held_sums = 0;  ///< The window's first numbers, which each block sums in shared memory.

  /// On the host. It throws Error, unless there is an alarm to raise.
  [[gnu::cold]] void refuse(std::uint64_t index) const;
};

}  // namespace berth::detail
