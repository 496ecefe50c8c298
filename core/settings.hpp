// The table of settings: all that a property, a run-time hint or a tuner can ask of a launch.
// Comparing, printing, storing, parsing and tuning read it. See docs/adding-a-property.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <berth/core/request_fields.hpp>

namespace berth::detail {

/// The rows of `setting_table`, in order.
enum class Setting : std::uint8_t {
  variant,
  spread_method,
  tile_x,
  tile_y,
  tile_z,
  subproblem_size,
  occupancy,
  maximize_occupancy,
  block_size,
  items_per_thread,
  thread_count,
  dynamic,
  chunk,
  memory_cap,
  max_block_size,
  min_blocks,
  deterministic,
  overlap,
  search_method,
  additions_per_item,
  none  ///< It has no row, and stays the last.
};

inline constexpr auto setting_count = static_cast<std::size_t>(Setting::none);

/// Which planners must give an outcome for a setting.
enum class PlannedBy : std::uint8_t {
  gpu,
  host,
  both,
  operation  ///< Neither. Only the operations that have a use for it do.
};

/// The usual values for tuning, in order, so that neighbours run alike.
struct CandidateValues {
  std::array<int, 8> values{};
  std::size_t size = 0;
};

template <class... Values>
constexpr CandidateValues candidate_values(Values... values) {
  return {{values...}, sizeof...(Values)};
}

struct SettingRow {
  Setting setting;
  /// Settings that are made together, such as a tile's sides, are a group with one outcome. This is
  /// the group's first. A row that names none is its own.
  Setting group = Setting::none;
  std::string_view name;      ///< In the tuning cache and in run-time hints. It can never change.
  std::string_view property;  ///< What reports call it.
  RequestField field;
  PlannedBy planned_by;
  std::int64_t least = 1;
  std::int64_t most = std::numeric_limits<int>::max();
  std::span<std::string_view const> value_names{};  ///< From the value 0 on.
  std::string_view joiner{};  ///< Reports put it between the group's value so far and this one.
  CandidateValues candidates{};
  /// Whether it can change between two launches of one kernel. Only then can it be tuned or stored.
  bool run_time = true;
  /// Whether the bits of a Deterministic result may depend on it.
  bool changes_order = false;
};

using SettingTable = std::array<SettingRow, setting_count>;

constexpr SettingTable with_all_groups(SettingTable table) {
  for (SettingRow& row : table) {
    if (row.group == Setting::none) row.group = row.setting;
  }
  return table;
}

inline constexpr std::array<std::string_view, 2> schedule_names{"Static", "Dynamic"};

// clang-format off
inline constexpr SettingTable setting_table = with_all_groups({{
    {.setting = Setting::variant, .name = "variant", .property = "Variant",
     .field = field_of<PlainField<&LaunchRequest::variant>>, .planned_by = PlannedBy::operation,
     .changes_order = true},
    {.setting = Setting::spread_method, .name = "spread_method", .property = "SpreadMethod",
     .field = field_of<SpreadMethodField>, .planned_by = PlannedBy::operation,
     .most = static_cast<int>(Method::block_gather), .value_names = method_names},
    {.setting = Setting::tile_x, .name = "tile_x", .property = "TileShape",
     .field = field_of<TileField<0>>, .planned_by = PlannedBy::operation, .least = 0,
     .changes_order = true},
    {.setting = Setting::tile_y, .group = Setting::tile_x, .name = "tile_y", .property = "TileShape",
     .field = field_of<TileField<1>>, .planned_by = PlannedBy::operation, .least = 0,
     .joiner = "x"},
    {.setting = Setting::tile_z, .group = Setting::tile_x, .name = "tile_z", .property = "TileShape",
     .field = field_of<TileField<2>>, .planned_by = PlannedBy::operation, .least = 0,
     .joiner = "x"},
    {.setting = Setting::subproblem_size, .name = "subproblem_size", .property = "SubproblemSize",
     .field = field_of<SubproblemField>, .planned_by = PlannedBy::operation, .changes_order = true},
    {.setting = Setting::occupancy, .name = "occupancy", .property = "DesiredOccupancy",
     .field = field_of<OccupancyField>, .planned_by = PlannedBy::gpu, .least = 0, .most = 100,
     .candidates = candidate_values(75, 63, 50, 38, 25, 13)},
    {.setting = Setting::maximize_occupancy, .group = Setting::occupancy,
     .name = "maximize_occupancy", .property = "MaximizeOccupancy",
     .field = field_of<MaximizeField>, .planned_by = PlannedBy::gpu, .most = 1},
    {.setting = Setting::block_size, .name = "block_size", .property = "BlockSize",
     .field = field_of<PlainField<&LaunchRequest::block_size>>, .planned_by = PlannedBy::gpu,
     .candidates = candidate_values(64, 128, 256, 512, 1024)},
    {.setting = Setting::items_per_thread, .name = "items_per_thread", .property = "ItemsPerThread",
     .field = field_of<PlainField<&LaunchRequest::items_per_thread>>, .planned_by = PlannedBy::gpu,
     .candidates = candidate_values(1, 2, 4, 8, 16)},
    {.setting = Setting::thread_count, .name = "thread_count", .property = "ThreadCount",
     .field = field_of<PlainField<&LaunchRequest::thread_count>>, .planned_by = PlannedBy::host},
    {.setting = Setting::dynamic, .name = "dynamic", .property = "Schedule",
     .field = field_of<DynamicField>, .planned_by = PlannedBy::both, .least = 0, .most = 1,
     .value_names = schedule_names, .candidates = candidate_values(0, 1)},
    {.setting = Setting::chunk, .group = Setting::dynamic, .name = "chunk", .property = "Schedule",
     .field = field_of<ChunkField>, .planned_by = PlannedBy::both, .least = 0, .joiner = " "},
    {.setting = Setting::memory_cap, .name = "memory_cap", .property = "MemoryCap",
     .field = field_of<MemoryCapField>, .planned_by = PlannedBy::operation, .least = 0,
     .most = std::numeric_limits<std::int64_t>::max()},
    {.setting = Setting::max_block_size, .name = "max_block_size", .property = "LaunchBounds",
     .field = field_of<PlainField<&LaunchRequest::max_block_size>>, .planned_by = PlannedBy::gpu,
     .run_time = false},
    {.setting = Setting::min_blocks, .group = Setting::max_block_size, .name = "min_blocks",
     .property = "LaunchBounds", .field = field_of<PlainField<&LaunchRequest::min_blocks>>,
     .planned_by = PlannedBy::gpu, .run_time = false},
    {.setting = Setting::deterministic, .name = "deterministic", .property = "Deterministic",
     .field = field_of<DeterministicField>, .planned_by = PlannedBy::both,
     .most = 2, .run_time = false},
    // It has no candidates, since the events that time a launch keep it from overlapping.
    {.setting = Setting::overlap, .name = "overlap", .property = "Overlap",
     .field = field_of<OverlapField>, .planned_by = PlannedBy::gpu, .least = 0, .most = 1},
    {.setting = Setting::search_method, .name = "search_method", .property = "SearchMethod",
     .field = field_of<SearchMethodField>, .planned_by = PlannedBy::operation,
     .most = static_cast<int>(SearchStructure::bvh), .value_names = search_method_names,
     .changes_order = true},
    // It describes the work, so it is not for a rule or a tuner to choose.
    {.setting = Setting::additions_per_item, .name = "additions_per_item",
     .property = "AdditionsPerItem", .field = field_of<PlainField<&LaunchRequest::additions_per_item>>,
     .planned_by = PlannedBy::operation, .run_time = false},
}});
// clang-format on

constexpr SettingRow const& row_of(Setting setting) {
  return setting_table[static_cast<std::size_t>(setting)];
}

/// Whether the request makes any setting of the group.
bool makes(LaunchRequest const& request, Setting group);

/// Whether the two agree in every setting of the group.
bool same(Setting group, LaunchRequest const& a, LaunchRequest const& b);

/// Whether an operation passes the setting on to its parts. It does so with those that every launch
/// understands, but not with the launch bounds, which need a kernel of their own.
constexpr bool passed_to_parts(SettingRow const& row) {
  return row.planned_by != PlannedBy::operation && row.group != Setting::max_block_size;
}

/// Gives `to` the settings of `from` that are passed to parts.
void copy_launch_settings(LaunchRequest const& from, LaunchRequest& to);

/// Of the settings and the work, but not of the number of items.
std::size_t hash_of(LaunchRequest const& request);

/// A value for some of the run-time settings. Since a property does nothing but edit a request,
/// this stands for any properties, a user's too, and can be stored.
class Settings {
 public:
  constexpr Settings() = default;

  /// Those that `request` makes.
  explicit Settings(LaunchRequest const& request);

  [[nodiscard]] constexpr bool has(Setting setting) const { return (made_ & bit(setting)) != 0; }
  [[nodiscard]] constexpr bool empty() const { return made_ == 0; }

  /// `unset` if it has no value.
  constexpr std::int64_t operator[](Setting setting) const {
    return has(setting) ? values_[static_cast<std::size_t>(setting)] : unset;
  }

  /// A negative value leaves the setting without one.
  constexpr Settings& set(Setting setting, std::int64_t value) {
    made_ = value < 0 ? made_ & ~bit(setting) : made_ | bit(setting);
    values_[static_cast<std::size_t>(setting)] = value < 0 ? 0 : value;
    return *this;
  }

  /// Leaves every setting of the group without a value.
  Settings& clear(Setting group);

  void apply(LaunchRequest& request) const {
    if (!empty()) apply_each(request);
  }

  friend constexpr bool operator==(Settings const&, Settings const&) = default;

 private:
  static_assert(setting_count <= 32);

  static constexpr std::uint32_t bit(Setting setting) {
    return std::uint32_t{1} << static_cast<unsigned>(setting);
  }

  void apply_each(LaunchRequest& request) const;

  std::uint32_t made_ = 0;
  std::array<std::int64_t, setting_count> values_{};
};

}  // namespace berth::detail
