// The allocation cache, over a heap that only keeps books.

#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include <berth/tools/intercept/allocations/cache.hpp>
#include <berth/tools/intercept/allocations/limit.hpp>

#include "support/hints.hpp"

namespace berth::test {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20;

/// As a real heap does, it gives out the lowest free address again.
struct FakeHeap final : detail::DeviceHeap {
  static constexpr int out_of_memory = 2;
  static constexpr int invalid_value = 1;

  struct Allocation {
    std::size_t bytes;
    std::uint64_t id;
  };

  int allocate(void** address, std::size_t bytes) override {
    if (fault != 0) return error = fault;
    if (bytes > capacity - used()) return error = out_of_memory;
    *address = &*std::ranges::find_if(addresses, [&](char& each) { return !live.contains(&each); });
    live[*address] = Allocation{bytes, ++made};
    large_allocations += bytes > 1 ? 1 : 0;
    return 0;
  }

  int deallocate(void* address) override {
    ++waits;
    if (fault != 0) return error = fault;
    return address == nullptr || live.erase(address) == 1 ? 0 : error = invalid_value;
  }

  void forget_error() override { error = fault; }
  std::uint64_t context() override { return current; }

  std::optional<std::uint64_t> identify(void* address) override {
    return live.contains(address) ? std::optional(live.at(address).id) : std::nullopt;
  }

  [[nodiscard]] std::size_t used() const {
    std::size_t sum = 0;
    for (auto const& each : live) sum += each.second.bytes;
    return sum;
  }

  std::vector<char> addresses = std::vector<char>(1000);
  std::map<void*, Allocation> live;
  std::size_t capacity = 100 * mib;
  std::uint64_t current = 1;
  std::uint64_t made = 0;
  int large_allocations = 0;
  int waits = 0;
  int error = 0;
  int fault = 0;
};

class AllocationCache : public ::testing::Test {
 protected:
  static inline std::size_t limit = 0;

  AllocationCache() { limit = 16 * mib; }

  void* allocate(std::size_t bytes) {
    void* address = nullptr;
    EXPECT_EQ(cache_.allocate(&address, bytes), 0);
    return address;
  }

  void deallocate(void* address) { EXPECT_EQ(cache_.deallocate(address), 0); }

  /// Leaves a block of this size in the cache.
  void* kept(std::size_t bytes) {
    void* const address = allocate(bytes);
    deallocate(address);
    return address;
  }

  FakeHeap heap_;
  detail::AllocationCache cache_{heap_, [] { return limit; }};
};

TEST_F(AllocationCache, ATemporaryOfEachStepIsAllocatedOnceButEachFreeWaits) {
  for (int step = 0; step < 10; ++step) kept(8 * mib);
  EXPECT_EQ(heap_.large_allocations, 1);
  EXPECT_EQ(heap_.waits, 10);
}

TEST_F(AllocationCache, ABlockServesSizesThatWasteAtMostAnEighth) {
  void* const block = kept(9 * mib);
  EXPECT_NE(allocate(9 * mib + 1), block);
  EXPECT_NE(allocate(8 * mib - 1), block);
  EXPECT_EQ(allocate(8 * mib), block);
}

TEST_F(AllocationCache, SmallAndHugeBlocksGoStraightBack) {
  kept(detail::AllocationCache::least_bytes - 1);
  kept(limit + 1);
  deallocate(nullptr);
  EXPECT_EQ(heap_.used(), 0U);
}

TEST_F(AllocationCache, TheOldestBlocksMakeRoom) {
  void* const oldest = kept(4 * mib);
  void* const newer = kept(6 * mib);
  kept(8 * mib);
  EXPECT_FALSE(heap_.live.contains(oldest));
  EXPECT_TRUE(heap_.live.contains(newer));

  limit = 0;
  kept(mib);
  EXPECT_LT(heap_.used(), mib);
}

TEST_F(AllocationCache, GivesWayWhenMemoryRunsOutAndLeavesNoError) {
  kept(16 * mib);
  allocate(90 * mib);
  EXPECT_EQ(heap_.error, 0);

  void* address = nullptr;
  EXPECT_EQ(cache_.allocate(&address, 90 * mib), FakeHeap::out_of_memory);
  EXPECT_EQ(heap_.error, FakeHeap::out_of_memory);
}

TEST_F(AllocationCache, ABlockCanBeFreedOnAFullDevice) {
  deallocate(allocate(heap_.capacity = 8 * mib));
  EXPECT_EQ(heap_.used(), 0U);
  EXPECT_EQ(heap_.error, 0);
}

TEST_F(AllocationCache, ContextsDoNotShareBlocks) {
  void* const of_first = kept(2 * mib);
  heap_.current = 2;
  void* const of_second = allocate(2 * mib);
  EXPECT_NE(of_second, of_first);
  heap_.current = 1;
  deallocate(of_second);
  EXPECT_FALSE(heap_.live.contains(of_second));
}

TEST_F(AllocationCache, AnAddressThatHasANewOwnerIsNeitherReusedNorFreed) {
  for (bool const reuses : {true, false}) {
    void* const old = kept(2 * mib);
    heap_.live.at(old) = FakeHeap::Allocation{1, ++heap_.made};  // As after a reset of the device.
    if (reuses) {
      EXPECT_NE(allocate(2 * mib), old);
    } else {
      kept(limit);
    }
    EXPECT_EQ(heap_.live.at(old).bytes, 1U);
  }
}

TEST_F(AllocationCache, ABlockThatOtherCodeFreedAndReplacedIsNotKept) {
  void* const address = allocate(2 * mib);
  heap_.live.at(address) = FakeHeap::Allocation{1, ++heap_.made};
  deallocate(address);
  EXPECT_FALSE(heap_.live.contains(address));
}

TEST_F(AllocationCache, AFreeReportsAFaultOfTheDevice) {
  void* const address = allocate(2 * mib);
  heap_.fault = 700;
  EXPECT_EQ(cache_.deallocate(address), 700);
  EXPECT_EQ(heap_.error, 700);
}

TEST_F(AllocationCache, RandomUseSharesNoBlockAndStaysWithinTheLimit) {
  std::mt19937 random(7);
  heap_.capacity = 1000 * mib;
  std::vector<void*> slots(8);
  for (int turn = 0; turn < 2000; ++turn) {
    void*& slot = slots[random() % slots.size()];
    deallocate(std::exchange(slot, nullptr));
    std::size_t const bytes = 2 + random() % (4 * mib);
    void* const address = allocate(bytes);
    ASSERT_THAT(slots, ::testing::Not(::testing::Contains(address)));
    ASSERT_GE(heap_.live.at(slot = address).bytes, bytes);
    std::size_t in_use = 0;
    for (void* const each : slots) in_use += each != nullptr ? heap_.live.at(each).bytes : 0;
    ASSERT_LE(heap_.used(), in_use + limit + 1);
  }
  EXPECT_LT(heap_.large_allocations, 1500);
}

TEST(AllocationCacheLimit, IsInMebibytes) {
  using detail::parse_allocation_cache_limit;
  EXPECT_EQ(parse_allocation_cache_limit("0"), 0U);
  EXPECT_EQ(parse_allocation_cache_limit(" 8192\r"), 8192 * mib);
  EXPECT_EQ(parse_allocation_cache_limit(""), 256 * mib);
  for (char const* const bad : {"-1", "1G", "0.5", "off", "4294967296"}) {
    EXPECT_EQ(parse_allocation_cache_limit(bad), std::nullopt) << bad;
  }
}

TEST(AllocationCacheLimit, IsZeroWhileKokkosMakesAllLaunches) {
  auto const with = [](char const* rules) {
    ScopedHints const hints(rules);
    return detail::allocation_cache_limit();
  };
  EXPECT_EQ(with("kokkos"), 0U);
  EXPECT_EQ(with("*: kokkos; one: variant=berth"), 0U);
  EXPECT_EQ(with("one: kokkos"), with(""));
  EXPECT_EQ(with("kokkos; variant=berth"), with(""));
}

}  // namespace
}  // namespace berth::test
