#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>

#include <berth/policies/properties/spread_method.hpp>
#include <berth/policies/properties/thread_count.hpp>
#include <berth/policies/properties/tile_shape.hpp>
#include <berth/tools/tune/axes.hpp>

namespace berth::detail {
namespace {

template <class Visit>
void for_each_value(Settings const& settings, Visit const& visit) {
  for (SettingRow const& row : setting_table) {
    if (settings.has(row.setting)) visit(row.setting, settings[row.setting]);
  }
}

/// With the default where the planner's own value would stand.
SettingAxis around(SettingAxis axis, Setting setting, int planned) {
  std::erase_if(axis.values, [&](Settings const& each) { return !each.has(setting); });
  auto const place = std::ranges::find_if(
      axis.values, [&](Settings const& each) { return each[setting] >= planned; });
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
  if (plan.scatter.awake > 1 && !fixed.has(Setting::thread_count)) {
    axes.push_back(axis_of({ThreadCount(plan.scatter.awake), ThreadCount(1)}, plan.request));
  }
  if (plan.scatter.awake != 1 && !fixed.has(Setting::spread_method)) {
    std::vector methods{SpreadMethod::Atomic, SpreadMethod::Subproblem};
    if (plan.on_host()) methods.push_back(SpreadMethod::OutputDriven);
    axes.push_back(axis_of(methods, plan.request));
  }
  return axes;
}

/// The groups of settings, with the safest to change first. The order is part of a search's name
/// in the tuning cache, so the table's other groups follow these.
std::vector<Setting> search_order() {
  std::vector order{Setting::block_size, Setting::occupancy, Setting::items_per_thread,
                    Setting::tile_x,     Setting::dynamic,   Setting::thread_count};
  for (SettingRow const& row : setting_table) {
    if (std::ranges::count(order, row.group) == 0) order.push_back(row.group);
  }
  return order;
}

SettingAxis axis_over(Setting setting, std::span<int const> values) {
  SettingAxis axis;
  for (int const value : values) {
    LaunchRequest request;
    row_of(setting).field.set(request, value);
    axis.values.emplace_back(request);
  }
  return axis;
}

/// Whether it is a user's own kernel, and its policy leaves no room for the setting.
bool fixed_by_grid_policy(Setting setting, LaunchRequest const& work) {
  if (!work.own.block) return false;
  if (setting == Setting::block_size) return !work.own.reshapes || work.deterministic;
  if (setting == Setting::items_per_thread) return !work.own.strides || work.deterministic;
  return setting == Setting::dynamic;
}

/// The table's candidates, or those that depend on the launch. It has only the default if the
/// setting cannot change this launch.
SettingAxis usual_axis(SettingRow const& row, LaunchPlan const& plan, int box_rank) {
  LaunchRequest const& work = plan.request;
  bool const other_side = row.planned_by == (plan.on_host() ? PlannedBy::gpu : PlannedBy::host);
  if (other_side || (row.changes_order && work.deterministic) ||
      fixed_by_grid_policy(row.setting, work))
    return {};
  SettingAxis listed =
      axis_over(row.setting, std::span(row.candidates.values).first(row.candidates.size));
  switch (row.setting) {
    case Setting::block_size:
      return work.team_size > 0 ? SettingAxis{} : around(listed, row.setting, plan.block_size);
    case Setting::items_per_thread: return around(listed, row.setting, plan.items_per_thread);
    case Setting::dynamic: return plan.threads == 1 ? SettingAxis{} : listed;
    case Setting::tile_x:
      return box_rank > 0 ? axis_of(usual_box_tiles(plan.on_host(), box_rank), work) : listed;
    case Setting::thread_count:
      return work.scatter.value_bytes > 0 ? listed : axis_of(fewer_threads(plan.threads), work);
    case Setting::variant: {
      if (work.last_variant_delegates) {
        if (work.variants == 0 || !Settings(work).empty()) return {};
        return axis_over(row.setting, std::array{work.variants});
      }
      std::vector<int> numbers(static_cast<std::size_t>(work.variants));
      std::iota(numbers.begin(), numbers.end(), 1);
      return axis_over(row.setting, numbers);
    }
    default: return listed;
  }
}

/// Whether the settings of `edited` hold all that a property changed in `bare`. It compares whole
/// requests, so a field that has no row in the table is refused, and cannot make two candidates run
/// as one.
bool settings_cover(LaunchRequest bare, LaunchRequest edited) {
  // These say what saying nothing does.
  if (edited.spread.method == Method::automatic) edited.spread.method.reset();
  if (edited.spread.tile == std::array<int, 3>{}) edited.spread.tile.reset();
  if (edited.occupancy_percent) edited.maximize_occupancy = false;
  Settings(edited).apply(bare);
  return bare == edited;
}

}  // namespace

std::size_t SettingAxis::position(Settings const& settings) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i != home && merged(settings, values[i]) == settings) return i;
  }
  return home;
}

Settings SettingAxis::moved(Settings settings, std::size_t index) const {
  for (Settings const& value : values) {
    for_each_value(value,
                   [&](Setting setting, std::int64_t /*value*/) { settings.set(setting, unset); });
  }
  return merged(settings, values.at(index));
}

Settings merged(Settings settings, Settings const& over) {
  if (over.has(Setting::maximize_occupancy) || over.has(Setting::occupancy)) {
    settings.clear(Setting::occupancy);
  }
  for_each_value(over, [&](Setting setting, std::int64_t value) { settings.set(setting, value); });
  return settings;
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
    if (Settings const settings(request); std::ranges::count(axis.values, settings) == 0) {
      axis.values.push_back(settings);
    }
  }
  return axis;
}

std::vector<SettingAxis> usual_axes(LaunchPlan const& plan, int box_rank) {
  LaunchRequest const& work = plan.request;
  std::vector<SettingAxis> axes;
  for (Setting const setting : search_order()) {
    if (makes(work, setting)) continue;
    SettingAxis axis = usual_axis(row_of(setting), plan, box_rank);
    if (axis.values.size() > 1) axes.push_back(std::move(axis));
  }
  if (work.scatter.value_bytes > 0) {
    for (SettingAxis& axis : scatter_axes(plan)) axes.insert(axes.begin(), std::move(axis));
  }
  return axes;
}

std::vector<SettingAxis> online_axes(LaunchPlan const& plan, int box_rank, Learning learning) {
  std::vector<SettingAxis> axes = usual_axes(plan, box_rank);
  std::erase_if(axes, [&](SettingAxis const& axis) {
    Settings const& some = axis.values.back();
    if (learning == Learning::occupancy) return !some.has(Setting::occupancy);
    return learning == Learning::all_but_threads &&
           (some.has(Setting::thread_count) || some.has(Setting::dynamic));
  });
  // GCC's OpenMP ends and starts threads whenever a team's size changes, except to one. And one
  // thread can win only where waking the others is much of the time.
  for (SettingAxis& axis : axes) {
    if (plan.scatter.awake > 0 || !axis.values.back().has(Setting::thread_count)) continue;
    axis = axis_of(ThreadCount(1), plan.request);
    axis.below_seconds = 30e-6;
  }
  // The time of a short kernel with at most a block for each multiprocessor is that of launching
  // it, which no setting changes. And timing it costs as much as several launches.
  if (plan.grid_size > 0 && plan.grid_size <= plan.multiprocessors) {
    for (SettingAxis& axis : axes) axis.above_seconds = 10e-6;
  }
  return axes;
}

LaunchSignature signature_of(LaunchPlan const& plan, Settings const& settings, int box_rank,
                             bool settled) {
  Settings const own = settled ? Settings(plan.request) : Settings();
  Settings const& tile = box_rank > 0 ? settings : own;
  // A provisional plan does not say what will run, so such plans differ by what they were asked.
  bool const open = plan.scatter.provisional;
  Method const method =
      open ? plan.request.spread.method.value_or(Method::automatic) : plan.scatter.method;
  return {plan.grid_size,
          plan.block_size,
          plan.dynamic_shared,
          plan.delegated_occupancy.value_or(plan.carveout_percent),
          plan.items_per_thread,
          plan.threads == 1 && !open ? 0 : plan.chunk,
          open ? plan.request.thread_count : plan.threads,
          plan.team_size,
          plan.tile,
          tile[Setting::tile_x],
          tile[Setting::tile_y],
          tile[Setting::tile_z],
          settled ? own[Setting::spread_method] : static_cast<int>(method),
          own[Setting::subproblem_size],
          plan.request.memory_cap.value_or(-1),
          static_cast<std::int64_t>(std::hash<std::string_view>{}(plan.variant))};
}

}  // namespace berth::detail
