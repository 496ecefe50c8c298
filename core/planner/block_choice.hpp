// The planner's first step: the block size, and how many such blocks shall be resident.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>

#include <berth/core/device/residency.hpp>
#include <berth/core/plan.hpp>
#include <berth/core/planner/outcomes.hpp>
#include <berth/core/planner/pattern_memory.hpp>
#include <berth/core/request.hpp>

namespace berth::detail {

/// One block size, and what the occupancy rule makes of it.
struct BlockOption {
  int size = 0;
  int shared = 0;   ///< The dynamic shared memory that the kernel itself needs.
  int most = 0;     ///< The resident blocks that the kernel can have; 0 if it cannot launch.
  int rounded = 0;  ///< The blocks that the request is worth, before clamping.

  [[nodiscard]] constexpr int blocks() const { return std::min(std::max(rounded, 1), most); }
  [[nodiscard]] constexpr bool clamped() const { return blocks() != rounded; }
};

/// With few items, smaller blocks reach more multiprocessors, which counts where items are long.
/// Reductions and scans pay for each block, so theirs stay larger.
constexpr int block_limit_for_items(DeviceFacts const& device, LaunchRequest const& request) {
  if (!request.foreign || request.teams || wants_occupancy(request) || request.deterministic ||
      request.favoured_block_size > 0) {
    return unlimited;
  }
  auto const fewer_than = [&](std::int64_t each) {
    return request.items < each * device.multiprocessors;
  };
  if (request.pattern != Pattern::loop) return fewer_than(512) ? 256 : unlimited;
  if (fewer_than(128)) return 64;
  return fewer_than(256) ? 128 : unlimited;
}

/// Whether it is a scan whose input is too long for the L2 cache.
constexpr bool is_long_scan(LaunchRequest const& request) {
  return request.pattern == Pattern::scan && request.value_bytes > 0 &&
         request.items >= (std::int64_t{32} << 20) / request.value_bytes;
}

/// Requests that differ only in their items, and have the same class, get the same block.
constexpr std::int64_t class_of_items(DeviceFacts const& device, LaunchRequest const& request) {
  return 2 * std::int64_t{block_limit_for_items(device, request)} + (is_long_scan(request) ? 1 : 0);
}

/// Chooses the block size of one launch. Warps are counted in hundredths, so percents are exact.
class BlockChooser {
 public:
  /// A free choice lands this near the request, or the kernel's maximum.
  static constexpr int tolerance = 200;

  constexpr BlockChooser(DeviceFacts const& device, KernelFacts const& kernel,
                         LaunchRequest const& request)
      : device_(device),
        kernel_(kernel),
        request_(request),
        pattern_(pattern_shared(device, kernel, request)) {}

  /// Throws if the team or its scratch memory cannot launch. Hints never make it throw.
  [[nodiscard]] constexpr BlockOption choose() const {
    check_launchable();
    if (request_.team_size > 0) return option(smallest());
    if (request_.block_size > 0) {
      int const size = std::min(request_.block_size, largest());
      return option(std::max(size - size % request_.vector_length, smallest()));
    }
    return choose_freely();
  }

  [[nodiscard]] constexpr SettingOutcome block_size_outcome(BlockOption const& chosen) const {
    if (chosen.size == request_.block_size) return {Status::honoured, "blocks have that size"};
    if (request_.team_size > 0) return {Status::ignored, "the team size fixes the block size"};
    if (request_.block_size < chosen.size && !request_.teams) {
      return {Status::clamped, pattern_.lanes == device_.warp_size
                                   ? "Deterministic needs a whole warp"
                                   : "Deterministic fixes the block size"};
    }
    if (request_.block_size <= largest()) {
      return {Status::clamped, "a block holds a whole number of vectors"};
    }
    if (largest() == largest_by_scratch()) {
      return {Status::clamped, "a larger team's scratch memory would not fit"};
    }
    if (largest() == largest_by_pattern() && largest() < device_.max_block_size) {
      return {Status::clamped, "a larger block's values would not fit in memory"};
    }
    if (largest() == device_.max_block_size) {
      return {Status::clamped, "the device allows no larger block"};
    }
    if (largest() == request_.max_block_size) {
      return {Status::clamped, "the launch bounds allow no larger block"};
    }
    return {Status::clamped, "the kernel's registers allow no larger block"};
  }

  /// How far `chosen` falls short of the request; negative if it lands above.
  [[nodiscard]] constexpr int shortfall(BlockOption const& chosen) const {
    return asked() - resident(chosen);
  }

 private:
  [[nodiscard]] constexpr int asked() const {
    return request_.occupancy_percent.value_or(100) * device_.max_warps;
  }

  [[nodiscard]] constexpr int resident(BlockOption const& block) const {
    return 100 * block.blocks() * warps_in(device_, block.size);
  }

  [[nodiscard]] constexpr int room_for_scratch() const { return shared_room(device_, kernel_); }

  [[nodiscard]] constexpr int smallest() const { return smallest_block(request_, pattern_.lanes); }

  [[nodiscard]] constexpr int largest_by_scratch() const {
    if (request_.shared_per_member == 0) return unlimited;
    int const members = (room_for_scratch() - request_.dynamic_shared) / request_.shared_per_member;
    return std::min(members, max_team_size + 1) * request_.vector_length;
  }

  [[nodiscard]] constexpr int largest_by_pattern() const {
    if (pattern_.lanes < device_.warp_size || pattern_.bytes(2) > room_for_scratch()) {
      return pattern_.lanes;
    }
    int warps = device_.max_warps;
    if (pattern_.per_warp > 0) warps = (room_for_scratch() - pattern_.fixed) / pattern_.per_warp;
    return std::min(warps, device_.max_warps) * device_.warp_size;
  }

  [[nodiscard]] constexpr int largest() const {
    return std::min(
        {largest_block(device_, kernel_), largest_by_scratch(), largest_by_pattern(),
         bounds_apply(request_, device_.warp_size) ? request_.max_block_size : unlimited});
  }

  constexpr void check_launchable() const {
    if (device_.warp_size % request_.vector_length != 0) {
      fail("the vector length must be a power of two up to ", device_.warp_size, " on ",
           device_.name, ", but is ", request_.vector_length);
    }
    auto const scratch = scratch_bytes(request_, std::max(request_.team_size, 1));
    if (scratch > room_for_scratch()) {
      fail(scratch, " bytes of scratch (dynamic shared) memory per block exceed the maximum of ",
           room_for_scratch(), " on ", device_.name);
    }
    if (pattern_.bytes(1) > room_for_scratch()) {
      fail("the values of this launch need ", pattern_.bytes(1), " bytes of shared memory, but ",
           "the kernel leaves ", room_for_scratch(), " on ", device_.name);
    }
    if (smallest() > largest_block(device_, kernel_)) {
      fail("a team of ", smallest(), " threads (team size times vector length) ", "exceeds the ",
           largest_block(device_, kernel_), " that this kernel, with ", kernel_.registers,
           " registers a thread, can have on ", device_.name);
    }
  }

  [[nodiscard]] constexpr BlockOption option(int size) const {
    auto shared = static_cast<int>(scratch_bytes(request_, size / request_.vector_length));
    if (request_.teams && takes_tickets(device_, kernel_, request_)) {
      shared = std::max(shared, ticket_bytes);
    }
    shared = std::max(shared, pattern_.bytes(warps_in(device_, size)));
    int const most = residency(device_, kernel_, size, shared);
    int const block = 100 * warps_in(device_, size);
    int const rounded = request_.occupancy_percent ? (2 * asked() + block) / (2 * block) : most;
    return {.size = size, .shared = shared, .most = most, .rounded = rounded};
  }

  /// The distance from the request that is worth accepting to avoid this size. Blocks of 128 or
  /// 256 threads load the four schedulers evenly; small ones are slow to dispatch, and large ones
  /// hold their place until their slowest warp ends.
  [[nodiscard]] constexpr int handicap(int size) const {
    int const threads = round_up(size, device_.warp_size);
    if (size == request_.favoured_block_size && threads > device_.warp_size) return -tolerance;
    // Reductions and scans pay for each block's partial result, but need another block to work
    // while one is at a barrier.
    if (request_.pattern != Pattern::loop && !request_.teams) {
      return 10 * std::max(threads - 512, 512 - threads) / 32;
    }
    switch (threads) {
      // Few blocks of a heavy kernel are resident, and each waits for its slowest warp.
      case 256: return request_.foreign && kernel_.registers > 64 ? 10 : 0;
      case 128: return 5;
      case 512: return 30;
      case 64: return 60;
      case 1024: return 100;
      case 32: return 110;
      default: return threads % (4 * device_.warp_size) == 0 ? 70 : 120;
    }
  }

  [[nodiscard]] constexpr BlockOption choose_freely() const {
    int const last = largest();
    if (int const size = block_limit_for_items(device_, request_); size <= last)
      return option(size);
    int const step = std::min(device_.warp_size, last - last % request_.vector_length);
    int maximum = 0;
    for (int size = step; size <= last; size += step) {
      maximum = std::max(maximum, 100 * option(size).most * warps_in(device_, size));
    }
    int const goal = std::min(asked(), maximum);
    auto const rank = [&](BlockOption const& block) {
      int const distance = std::max(resident(block) - goal, goal - resident(block));
      // A clamp that another size avoids would make `require` refuse a request that can be met.
      bool const needless_clamp = block.clamped() && asked() <= maximum;
      return std::tuple(distance > tolerance, needless_clamp, distance + handicap(block.size));
    };
    BlockOption best = option(step);
    for (int size = 2 * step; size <= last; size += step) {
      if (auto const block = option(size); rank(block) < rank(best)) best = block;
    }
    return is_long_scan(request_) ? leaving_l1(best) : best;
  }

  /// A scan's tiles can leave less L1 cache than its prefetches fill. A few warps less are then
  /// faster, if that frees some.
  [[nodiscard]] constexpr BlockOption leaving_l1(BlockOption const& fullest) const {
    auto const leaves_enough = [&](BlockOption const& block) {
      int const shared = own_shared(device_, kernel_, block.shared) + device_.reserved_shared;
      int const carveout = carveout_holding(device_, std::int64_t{block.most} * shared);
      return device_.l1_and_shared - carveout >= 48 * 1024;
    };
    if (wants_occupancy(request_) || request_.deterministic || !has_carveout(device_.vendor) ||
        ScanLayout{request_.value_bytes}.batch() == 1 || leaves_enough(fullest)) {
      return fullest;
    }
    for (int size = 512; size >= 256; size -= device_.warp_size) {
      if (size > largest()) continue;
      BlockOption const block = option(size);
      if (leaves_enough(block) && 6 * resident(block) >= 5 * resident(fullest)) return block;
    }
    return fullest;
  }

  DeviceFacts const& device_;
  KernelFacts const& kernel_;
  LaunchRequest const& request_;
  PatternShared pattern_;
};

constexpr SettingOutcome gpu_outcome(About<Setting::max_block_size> /*group*/,
                                     DeviceFacts const& device, LaunchPlan const& plan) {
  LaunchRequest const& request = plan.request;
  if (!bounds_apply(request, device.warp_size)) {
    return {Status::ignored, request.teams ? "the team is larger than the bounds"
                                           : "Deterministic needs a whole warp"};
  }
  int const warps = warps_in(device, request.max_block_size);
  if (request.min_blocks > std::min(block_slots(device, warps), device.max_warps / warps)) {
    return {Status::clamped, "a multiprocessor cannot hold that many blocks of that size"};
  }
  return {Status::honoured, "the kernel is compiled for them"};
}

}  // namespace berth::detail
