#include <algorithm>

#include <berth/policies/properties/block_size.hpp>
#include <berth/policies/properties/items_per_thread.hpp>
#include <berth/policies/properties/occupancy.hpp>
#include <berth/policies/properties/schedule.hpp>
#include <berth/policies/properties/spread_method.hpp>
#include <berth/policies/properties/thread_count.hpp>
#include <berth/policies/properties/tile_shape.hpp>
#include <berth/tools/tune/axes.hpp>

namespace berth::detail {
namespace {

template <class Visit>
void for_each_value(Settings const& knobs, Visit const& visit) {
  for (std::size_t i = 0; i < knob_count; ++i) {
    if (auto const knob = static_cast<Knob>(i); knobs.has(knob)) visit(knob, knobs[knob]);
  }
}

/// With the default where the planner's own value would stand.
SettingAxis around(SettingAxis axis, Knob knob, int planned) {
  std::erase_if(axis.values, [&](Settings const& each) { return !each.has(knob); });
  auto const place = std::ranges::find_if(
      axis.values, [&](Settings const& each) { return each[knob] >= planned; });
  axis.home = static_cast<std::size_t>(place - axis.values.begin());
  axis.values.insert(place, Settings{});
  return axis;
}

Candidates fewer_threads(int threads) {
  std::vector<ThreadCount> counts;
  if (threads >= 8) counts.emplace_back(threads * 3 / 4);
  for (int count = threads / 2; count >= 1; count /= 2) counts.emplace_back(count);
  return counts;
}

Candidates usual_box_tiles(bool on_host, int rank) {
  if (on_host && rank == 2) return {TileShape(256, 16), TileShape(64, 64), TileShape(16, 16)};
  if (on_host) return {TileShape(256, 8, 8), TileShape(32, 16, 16), TileShape(8, 8, 8)};
  if (rank == 2) return {TileShape(128, 2), TileShape(32, 8), TileShape(16, 16), TileShape(8, 32)};
  return {TileShape(64, 2, 2), TileShape(32, 4, 2), TileShape(16, 4, 4), TileShape(8, 4, 8)};
}

/// Only methods that call the functor once for each item.
std::vector<SettingAxis> scatter_axes(LaunchPlan const& plan) {
  Settings const fixed(plan.request);
  std::vector<SettingAxis> axes;
  if (plan.scatter.awake > 1 && !fixed.has(Knob::thread_count)) {
    axes.push_back(axis_of({ThreadCount(plan.scatter.awake), ThreadCount(1)}, plan.request));
  }
  if (plan.scatter.awake != 1 && !fixed.has(Knob::spread_method)) {
    std::vector methods{SpreadMethod::Atomic, SpreadMethod::Subproblem};
    if (plan.on_host()) methods.push_back(SpreadMethod::OutputDriven);
    axes.push_back(axis_of(methods, plan.request));
  }
  return axes;
}

/// Whether the knobs of `edited` hold all that a property changed in `bare`. It compares whole
/// requests, so a field that has no knob is refused, and cannot make two candidates run as one.
bool settings_cover(LaunchRequest bare, LaunchRequest edited) {
  // These say what saying nothing does.
  if (edited.spread.method == Method::automatic) edited.spread.method.reset();
  if (edited.spread.tile == std::array<int, 3>{}) edited.spread.tile.reset();
  if (edited.occupancy_percent) edited.maximize_occupancy = false;
  Settings(edited).apply(bare);
  return bare == edited;
}

}  // namespace

std::size_t SettingAxis::position(Settings const& knobs) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i != home && merged(knobs, values[i]) == knobs) return i;
  }
  return home;
}

Settings SettingAxis::moved(Settings knobs, std::size_t index) const {
  for (Settings const& value : values) {
    for_each_value(value, [&](Knob knob, std::int64_t /*value*/) { knobs.set(knob, -1); });
  }
  return merged(knobs, values.at(index));
}

Settings merged(Settings knobs, Settings const& over) {
  if (over.has(Knob::maximize_occupancy)) knobs.set(Knob::occupancy, -1);
  if (over.has(Knob::occupancy)) knobs.set(Knob::maximize_occupancy, -1);
  for_each_value(over, [&](Knob knob, std::int64_t value) { knobs.set(knob, value); });
  return knobs;
}

SettingAxis axis_of(Candidates const& candidates, LaunchRequest const& work) {
  LaunchRequest const bare{.items = work.items,
                           .teams = work.teams,
                           .team_size = work.team_size,
                           .vector_length = work.vector_length,
                           .pattern = work.pattern,
                           .value_bytes = work.value_bytes,
                           .array = work.array};
  SettingAxis axis;
  for (auto const& [name, apply] : candidates.erased()) {
    LaunchRequest request = bare;
    apply(request);
    if (request.max_block_size > 0) {
      fail(name,
           " is a candidate, but needs a kernel of its own; let a Factory put it on the policy");
    }
    if (!settings_cover(bare, request)) {
      fail(name, " is a candidate, but makes a setting that cannot be tuned; put it on the policy");
    }
    if (Settings const knobs(request); std::ranges::count(axis.values, knobs) == 0) {
      axis.values.push_back(knobs);
    }
  }
  return axis;
}

std::vector<SettingAxis> usual_axes(LaunchPlan const& plan, int box_rank) {
  LaunchRequest const& work = plan.request;
  Settings const fixed(work);
  bool const scatters = work.scatter.value_bytes > 0;
  std::vector<SettingAxis> axes;
  if (!plan.on_host() && !fixed.has(Knob::occupancy) && !fixed.has(Knob::maximize_occupancy)) {
    axes.push_back(axis_of(DesiredOccupancy<>::candidates(), work));
  }

  if (!plan.on_host() && !fixed.has(Knob::block_size) && work.team_size == 0) {
    axes.insert(axes.begin(),
                around(axis_of(BlockSize::candidates(), work), Knob::block_size, plan.block_size));
  }
  if (!plan.on_host() && !fixed.has(Knob::items_per_thread)) {
    axes.push_back(around(axis_of(ItemsPerThread::candidates(), work), Knob::items_per_thread,
                          plan.items_per_thread));
  }
  if (box_rank > 0) axes.push_back(axis_of(usual_box_tiles(plan.on_host(), box_rank), work));
  if (!fixed.has(Knob::dynamic) && plan.threads != 1) {
    axes.push_back(axis_of(Schedule::candidates(), work));
  }
  if (scatters) {
    for (SettingAxis& axis : scatter_axes(plan)) axes.insert(axes.begin(), std::move(axis));
  } else if (plan.threads > 1 && !fixed.has(Knob::thread_count)) {
    axes.push_back(axis_of(fewer_threads(plan.threads), work));
  }
  return axes;
}

std::vector<SettingAxis> online_axes(LaunchPlan const& plan, int box_rank, Learning learning) {
  std::vector<SettingAxis> axes = usual_axes(plan, box_rank);
  std::erase_if(axes, [&](SettingAxis const& axis) {
    return learning == Learning::occupancy && !axis.values.back().has(Knob::occupancy);
  });
  // GCC's OpenMP ends and starts threads whenever a team's size changes, except to one. And one
  // thread can win only where waking the others is much of the time.
  if (plan.scatter.awake == 0 && !axes.empty() &&
      axes.back().values.back().has(Knob::thread_count)) {
    axes.back() = axis_of(ThreadCount(1), plan.request);
    axes.back().below_seconds = 30e-6;
  }
  return axes;
}

LaunchSignature signature_of(LaunchPlan const& plan, Settings const& knobs, int box_rank,
                             bool spreads) {
  Settings const spread = spreads ? Settings(plan.request) : Settings();
  auto const tile = box_rank > 0 ? knobs.tile() : spread.tile();
  return {plan.grid_size,
          plan.block_size,
          plan.dynamic_shared,
          plan.delegated_occupancy.value_or(plan.carveout_percent),
          plan.items_per_thread,
          plan.threads == 1 ? 0 : plan.chunk,
          plan.threads,
          plan.team_size,
          plan.tile,
          tile[0],
          tile[1],
          tile[2],
          spreads ? spread[Knob::spread_method] : static_cast<int>(plan.scatter.method),
          spread[Knob::subproblem_size],
          plan.request.memory_cap.value_or(-1)};
}

}  // namespace berth::detail
