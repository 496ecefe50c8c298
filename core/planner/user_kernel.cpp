#include <algorithm>
#include <cstdlib>
#include <tuple>

#include <berth/core/planner/user_kernel.hpp>

namespace berth::detail {
namespace {

/// A limit that a shape exceeds.
struct Excess {
  std::string_view what;
  std::int64_t value;
  std::int64_t limit;
  std::string_view set_by = "the device allows";
};

constexpr std::string_view threads_in_a_block = "the number of threads in a block";

/// The limits that hold for every kernel. The block must have a thread.
std::optional<Excess> excess_of_sides(DeviceFacts const& device, KernelShape const& shape) {
  constexpr int deepest_nvidia_block = 64;
  constexpr std::int64_t tallest_nvidia_grid = 65'535;
  bool const nvidia = device.vendor == GpuVendor::nvidia;
  Dim3 const& grid = shape.grid;
  Dim3 const& block = shape.block;
  if (volume(block) > device.max_block_size) {
    return Excess{threads_in_a_block, volume(block), device.max_block_size};
  }
  if (nvidia && block.z > deepest_nvidia_block) {
    return Excess{"the block's z", block.z, deepest_nvidia_block};
  }
  auto const widest = largest_grid(device, static_cast<int>(block.x));
  auto const tallest = [&](unsigned threads) {
    return nvidia ? tallest_nvidia_grid : largest_grid(device, static_cast<int>(threads));
  };
  if (grid.x > widest) return Excess{"the grid's x", grid.x, widest};
  if (grid.y > tallest(block.y)) return Excess{"the grid's y", grid.y, tallest(block.y)};
  if (grid.z > tallest(block.z)) return Excess{"the grid's z", grid.z, tallest(block.z)};
  return std::nullopt;
}

/// For a shape that cannot launch.
Excess excess_of(DeviceFacts const& device, KernelFacts const& kernel, KernelShape const& shape) {
  if (auto const excess = excess_of_sides(device, shape)) return *excess;
  if (int const largest = largest_block(device, kernel); volume(shape.block) > largest) {
    return {threads_in_a_block, volume(shape.block), largest,
            largest == warp_limit(device, kernel) * device.warp_size
                ? "the kernel's registers allow"
                : "the kernel's launch bounds allow"};
  }
  return {
      "the dynamic shared memory in bytes", shape.shared_bytes, shared_room(device, kernel),
      kernel.static_shared > 0 ? "the kernel's static shared memory leaves" : "the device allows"};
}

class UserKernelPlanner {
 public:
  UserKernelPlanner(DeviceFacts const& device, KernelFacts const& kernel,
                    LaunchRequest const& request, KernelShapes const& shapes,
                    FunctionRef<Residency(BlockRequest const&)> residency)
      : device_(device),
        kernel_(kernel),
        request_(request),
        shapes_(shapes),
        residency_(residency) {}

  [[nodiscard]] LaunchPlan plan() const {
    auto const [shape, residency] = choose();
    LaunchPlan plan;
    fill_plan(device_, kernel_, request_, residency, plan);
    plan.items_per_thread = strides() ? std::max(request_.items_per_thread, 1) : 1;
    plan.block = shape.block;
    plan.grid = shape.grid;
    if (plan.items_per_thread > 1) {
      plan.grid.x = divide_up(plan.grid.x, static_cast<unsigned>(plan.items_per_thread));
    }
    if (volume(plan.grid) < wave(plan)) plan.limit = Limit::too_few_items;
    if (plan.capped_grid) {
      plan.grid.x = static_cast<unsigned>(
          std::min<std::int64_t>(plan.grid.x, wave(plan) / rows_of(shape.grid)));
    }
    plan.grid_size = volume(plan.grid);
    report_settings<PlannedBy::gpu>(
        plan, [&, occupancy = residency.occupancy]<Setting group>(About<group> about) {
          if constexpr (group == Setting::occupancy) {
            return occupancy;
          } else {
            return outcome(about, plan);
          }
        });
    return plan;
  }

 private:
  struct Option {
    KernelShape shape;
    Residency residency;
  };

  static std::int64_t rows_of(Dim3 const& grid) {
    return std::max<std::int64_t>(std::int64_t{grid.y} * grid.z, 1);
  }

  // Another grid or block could change the order in which the kernel combines values.
  [[nodiscard]] bool strides() const { return request_.own.strides && !request_.deterministic; }
  [[nodiscard]] bool reshapes() const { return shapes_.for_threads && !request_.deterministic; }

  /// It has no blocks if the shape cannot launch.
  [[nodiscard]] Residency residency_of(KernelShape const& shape) const {
    if (volume(shape.block) == 0 || excess_of_sides(device_, shape)) return {};
    // Only x is cut, so with more rows than multiprocessors no grid may give the count of blocks.
    return residency_({static_cast<int>(volume(shape.block)), shape.shared_bytes,
                       request_.occupancy_percent,
                       strides() && rows_of(shape.grid) <= device_.multiprocessors});
  }

  /// None if the policy has no such shape that can launch, so that no hint makes a launch fail.
  [[nodiscard]] std::optional<Option> option_for(int threads) const {
    if (!shapes_.for_threads) return std::nullopt;
    try {
      KernelShape const shape = (*shapes_.for_threads)(threads);
      bool const lacks_work = volume(shape.grid) == 0 && volume(shapes_.usual.grid) > 0;
      Option const option{shape, residency_of(shape)};
      return lacks_work || option.residency.blocks == 0 ? std::nullopt : std::optional(option);
    } catch (Error const&) {
      return std::nullopt;
    }
  }

  /// For the most whole warps, up to `threads`, that can launch.
  [[nodiscard]] std::optional<Option> largest_option(std::int64_t threads) const {
    auto const most = static_cast<int>(std::min<std::int64_t>(threads, device_.max_block_size));
    for (int warps = std::max(most / device_.warp_size, 1); warps > 0; --warps) {
      if (auto const found = option_for(warps * device_.warp_size)) return found;
    }
    return std::nullopt;
  }

  /// In place of a usual shape that cannot launch.
  [[nodiscard]] Option smaller_option() const {
    KernelShape const& usual = shapes_.usual;
    if (volume(usual.block) == 0) {
      fail("a block needs a thread, but is ", usual.block.x, " x ", usual.block.y, " x ",
           usual.block.z);
    }
    if (auto const smaller = largest_option(volume(usual.block))) return *smaller;
    Excess const excess = excess_of(device_, kernel_, usual);
    fail(excess.what, " is ", excess.value, ", but ", excess.set_by, " at most ", excess.limit,
         " on ", device_.name);
  }

  /// It changes its result in place, since copies of it would be much of the cost of a launch.
  [[nodiscard]] Option choose() const {
    Option chosen{shapes_.usual, residency_of(shapes_.usual)};
    if (chosen.residency.blocks == 0) chosen = smaller_option();
    if (reshapes() && request_.block_size != chosen.residency.block_size) {
      if (request_.block_size > 0) {
        chosen = largest_option(request_.block_size).value_or(chosen);
      } else if (wants_occupancy(request_)) {
        chosen = nearest_to_occupancy(chosen);
      }
    }
    return chosen;
  }

  /// Of the blocks that meet the request about equally well, the most like the user's own.
  [[nodiscard]] Option nearest_to_occupancy(Option const& usual) const {
    int const asked = request_.occupancy_percent.value_or(100) * device_.max_warps;
    auto const rank = [&](Option const& each) {
      Residency const& residency = each.residency;
      int const distance =
          std::abs(100 * residency.blocks * warps_in(device_, residency.block_size) - asked);
      return std::tuple(std::max(distance, BlockChooser::tolerance),
                        residency.occupancy.status != Status::honoured,
                        std::abs(residency.block_size - usual.residency.block_size));
    };
    Option best = usual;
    if (rank(best) == std::tuple(BlockChooser::tolerance, false, 0)) return best;
    for (int threads = device_.warp_size; threads <= device_.max_block_size; threads *= 2) {
      auto const other = option_for(threads);
      if (other && rank(*other) < rank(best)) best = *other;
    }
    return best;
  }

  [[nodiscard]] SettingOutcome outcome(About<Setting::block_size> /*group*/,
                                       LaunchPlan const& plan) const {
    if (plan.block_size == request_.block_size) return {Status::honoured, "blocks have that size"};
    if (!shapes_.for_threads) return {Status::ignored, "the GridPolicy fixes the block"};
    if (!reshapes()) return {Status::ignored, "Deterministic fixes the block"};
    return {Status::clamped, "this is the policy's nearest shape that can launch"};
  }

  [[nodiscard]] SettingOutcome outcome(About<Setting::items_per_thread> /*group*/,
                                       LaunchPlan const& plan) const {
    if (plan.items_per_thread == request_.items_per_thread) {
      return {Status::honoured, "the grid's x is divided by that"};
    }
    return {Status::ignored, request_.own.strides
                                 ? "Deterministic fixes the grid"
                                 : "the GridPolicy does not say that the kernel strides"};
  }

  static SettingOutcome outcome(About<Setting::dynamic> /*group*/, LaunchPlan const& /*plan*/) {
    return {Status::ignored, "the kernel shares out its work itself"};
  }

  static SettingOutcome outcome(About<Setting::max_block_size> /*group*/,
                                LaunchPlan const& /*plan*/) {
    return {Status::ignored, "the kernel is compiled already; give it __launch_bounds__"};
  }

  static SettingOutcome outcome(About<Setting::deterministic> /*group*/,
                                LaunchPlan const& /*plan*/) {
    return {Status::ignored, "the grid and the block stay, but the kernel orders its own values"};
  }

  static SettingOutcome outcome(About<Setting::overlap> /*group*/, LaunchPlan const& plan) {
    if (plan.request.overlap == true) {
      return {Status::ignored, "only Berth's own kernels wait for the previous one"};
    }
    return {Status::honoured, "it starts after the previous kernel has ended"};
  }

  DeviceFacts const& device_;
  KernelFacts const& kernel_;
  LaunchRequest const& request_;
  KernelShapes const& shapes_;
  FunctionRef<Residency(BlockRequest const&)> residency_;
};

}  // namespace

Residency choose_user_residency(DeviceFacts const& device, KernelFacts const& kernel,
                                BlockRequest const& block) {
  int const most = resident_blocks(device, kernel, {block.threads, block.shared_bytes});
  if (most == 0) return {};
  Residency const wanted = choose_residency(device, kernel,
                                            {.block_size = block.threads,
                                             .dynamic_shared = block.shared_bytes,
                                             .occupancy_percent = block.occupancy_percent});
  if (!wanted.held_by_grid || block.can_cap_grid) return wanted;

  // The search ends, since the most blocks that fit need nothing to hold them.
  for (int distance = 1;; ++distance) {
    for (int const blocks : {wanted.blocks + distance, wanted.blocks - distance}) {
      if (blocks < 1) continue;
      Residency near = wanted;
      near.blocks = blocks;
      near.held_by_grid = false;
      if (!hold_by_padding(device, kernel, near) && blocks < most) continue;
      if (blocks == most) {
        near.limit = hardware_limit(device, kernel, {.size = near.block_size, .most = most});
      }
      near.occupancy = SettingOutcome{Status::clamped,
                                      "only a capped grid could give that, and the grid is fixed"};
      return near;
    }
  }
}

LaunchPlan plan_user_kernel(DeviceFacts const& device, KernelFacts const& kernel,
                            LaunchRequest const& request, KernelShapes const& shapes,
                            FunctionRef<Residency(BlockRequest const&)> residency) {
  validate(request);
  return UserKernelPlanner(device, kernel, request, shapes, residency).plan();
}

}  // namespace berth::detail
