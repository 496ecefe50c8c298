// A hash table for each thread, so that a launch can look things up without a lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace berth::detail {

/// Holds what can be made again. A lookup costs the same however many entries there are. It
/// starts afresh when it has `most_entries`. A thread's first use reserves the room for those, so
/// no later one allocates; the system gives it pages only as they fill.
template <class Entry, std::size_t most_entries = 16'384>
class ThreadCache {
 public:
  /// Returns `use(entry)` for this thread's entry that `matches(entry)` accepts. If there is none,
  /// `make()` gives it. `hash()` must agree with `matches`, and `use` must not use this cache.
  template <class Hash, class Matches, class Make, class Use>
  static auto with_entry(Hash const& hash, Matches const& matches, Make const& make,
                         Use const& use) {
    if (ThreadCache* const cache = of_this_thread()) return use(cache->find(hash, matches, make));
    Entry passing = make();
    return use(passing);
  }

 private:
  static constexpr std::size_t first_slots = 256;

  struct Hashed {
    std::uint32_t hash;
    Entry entry;
  };

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entry = 0;  ///< Counted from 1; 0 in a free slot.
  };

  /// It has no destructor, so a launch can read it however late in its thread's life it comes.
  struct Access {
    ThreadCache* cache = nullptr;
    bool destroyed = false;
  };

  ThreadCache() {
    entries_.reserve(most_entries);
    slots_.reserve(2 * most_entries);
    slots_.resize(first_slots);
  }

  /// Null in a destructor that runs after this thread's cache is gone.
  static ThreadCache* of_this_thread() {
    constinit thread_local Access access{};
    struct Owner {
      ThreadCache cache;

      ~Owner() { access = Access{nullptr, true}; }
    };
    if (access.cache == nullptr && !access.destroyed) {
      thread_local Owner owner;
      access.cache = &owner.cache;
    }
    return access.cache;
  }

  template <class Hash, class Matches, class Make>
  Entry& find(Hash const& hash, Matches const& matches, Make const& make) {
    // A loop that makes the same launch again and again need not even hash.
    if (last_ != nullptr && matches(*last_)) return *last_;
    auto const wanted = static_cast<std::uint32_t>(hash());
    for (std::size_t i = wanted; slot(i).entry != 0; ++i) {
      Entry& entry = entries_[slot(i).entry - 1].entry;
      if (slot(i).hash == wanted && matches(entry)) return *(last_ = &entry);
    }
    return add(wanted, make());
  }

  [[gnu::noinline]] Entry& add(std::uint32_t hash, Entry&& entry) {
    last_ = nullptr;
    if (entries_.size() == most_entries) {
      entries_.clear();
      slots_.assign(first_slots, Slot{});
    } else if (2 * entries_.size() == slots_.size()) {
      slots_.assign(2 * slots_.size(), Slot{});
      for (std::size_t i = 0; i < entries_.size(); ++i) place(i);
    }
    entries_.push_back({hash, std::move(entry)});
    place(entries_.size() - 1);
    return *(last_ = &entries_.back().entry);
  }

  Slot& slot(std::size_t index) { return slots_[index & (slots_.size() - 1)]; }

  void place(std::size_t entry) {
    std::uint32_t const hash = entries_[entry].hash;
    std::size_t i = hash;
    while (slot(i).entry != 0) ++i;
    slot(i) = Slot{hash, static_cast<std::uint32_t>(entry + 1)};
  }

  std::vector<Slot> slots_;  ///< At least half are free, and their number is a power of two.
  std::vector<Hashed> entries_;
  Entry* last_ = nullptr;
};

}  // namespace berth::detail
