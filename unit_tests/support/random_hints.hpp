#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string_view>

#include <berth/berth.hpp>

namespace berth::test {

/// A seeded mix of all run-time hints. It is one type, so all mixes share a compiled kernel.
/// Seed 0 asks for nothing.
struct RandomHints {
  using category = RandomHints;
  static constexpr std::string_view name = "RandomHints";

  unsigned seed;
  bool may_be_deterministic = true;

  void apply(LaunchRequest& request) const {
    if (seed == 0) return;
    std::mt19937 random(seed);
    auto const pick = [&](std::initializer_list<int> values) {
      return values.begin()[random() % values.size()];
    };
    if (int const percent = pick({-1, -1, 0, 10, 33, 50, 100}); percent >= 0) {
      request.occupancy_percent = percent;
    }
    request.block_size = pick({0, 0, 0, 1, 7, 31, 32, 33, 45, 96, 100, 224, 700, 1024});
    request.items_per_thread = pick({0, 0, 0, 1, 2, 3, 8, 13, 32, 1000});
    if (pick({0, 0, 1}) == 1) request.schedule = ScheduleKind::dynamic;
    request.chunk = pick({0, 0, 1, 77, 5000});
    request.thread_count = pick({0, 0, 1, 2, 3, 5});
    if (pick({0, 0, 0, 1}) == 1 && may_be_deterministic) request.deterministic = true;
  }
};

/// Scattered bits for an item, the same on the host and on a GPU.
BERTH_INLINE_FUNCTION std::uint32_t noise(std::int64_t item, std::uint32_t salt = 0) {
  auto bits = (static_cast<std::uint32_t>(item) + salt * 40'503U + 1) * 2'654'435'761U;
  bits = (bits ^ (bits >> 15)) * 2'246'822'519U;
  return bits ^ (bits >> 13);
}

/// A seeded size up to `most`. Small ones are as likely as large ones.
inline int random_size(unsigned seed, int most) {
  return static_cast<int>(noise(seed, 1) % static_cast<unsigned>(most)) >> noise(seed, 2) % 8;
}

}  // namespace berth::test
