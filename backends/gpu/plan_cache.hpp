// Remembers the searched part of recent plans.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <berth/core/planner/planner.hpp>

namespace berth::detail {

/// A table of fixed size, so it never allocates; each thread has its own, so it needs no lock.
/// An entry that was pushed out costs only the planner's arithmetic to make again.
class PlanCache {
 public:
  struct Key {
    std::uint64_t launcher = 0;
    void const* kernel = nullptr;
    int device = 0;
    LaunchRequest request{.vector_length = 0};  ///< Without its items. All zero in an unused entry.

    friend bool operator==(Key const&, Key const&) = default;
  };

  struct Value {
    KernelFacts kernel{.registers = 0};
    Residency residence{.carveout_percent = 0};
  };

  template <class Make>
  Value const& find_or_make(Key const& key, Make const& make) {
    Set& set = sets_[hash(key) % sets_.size()];
    for (Entry const& entry : set.entries) {
      if (entry.key == key) return entry.value;
    }
    Value const value = make();
    Entry& oldest = set.entries[set.made++ % set.entries.size()];
    oldest = {key, value};
    return oldest.value;
  }

 private:
  struct Entry {
    Key key;
    Value value;
  };

  struct Set {
    std::array<Entry, 4> entries{};
    std::size_t made = 0;
  };

  static std::size_t hash(Key const& key) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    auto mixed = std::uint64_t{reinterpret_cast<std::uintptr_t>(key.kernel)};
    LaunchRequest const& request = key.request;
    for (int const part : {key.device, request.occupancy_percent.value_or(-1), request.block_size,
                           request.dynamic_shared, request.team_size}) {
      mixed = (mixed + static_cast<std::uint32_t>(part)) * golden_ratio;
    }
    return static_cast<std::size_t>(mixed >> 48);
  }

  std::array<Set, 32> sets_{};
};

}  // namespace berth::detail
