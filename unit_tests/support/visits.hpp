// Counts how often each item of a launch is run.
#pragma once

#include <algorithm>
#include <cstdint>

#include <gtest/gtest.h>

#include <berth/berth.hpp>

namespace berth::test {

struct Tally {
  int* counts;
  std::uint64_t size;

  /// An item that does not exist is counted in a further place.
  BERTH_FUNCTION void operator()(std::integral auto item) const {
    auto const place = static_cast<std::uint64_t>(item);
    atomic_add(counts + (place < size ? place : size), 1);
  }
};

template <class Space>
class Visits {
 public:
  Visits(Space const& space, std::int64_t items) : counts_(space, items + 1) {}

  [[nodiscard]] Tally tally() { return {counts_.data(), counts_.size() - 1}; }

  [[nodiscard]] ::testing::AssertionResult each(int times = 1) const {
    auto const counts = counts_.to_host();
    if (counts.back() != 0) {
      return ::testing::AssertionFailure() << counts.back() << " items lay outside";
    }
    auto const wrong = std::ranges::find_if(counts, [&](int count) { return count != times; });
    if (wrong >= counts.end() - 1) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure()
           << "item " << wrong - counts.begin() << " ran " << *wrong << " times";
  }

 private:
  Buffer<int, Space> counts_;
};

}  // namespace berth::test
