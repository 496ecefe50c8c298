#include <algorithm>
#include <atomic>
#include <fstream>

#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/stored.hpp>

namespace berth::detail {
namespace {

/// In a key, it parts a kernel's facts from its name.
constexpr std::string_view before_kernel_name = "; ";

constinit std::atomic<std::uint64_t> stored_so_far = 0;

void append(std::string& list, std::string_view item) {
  if (item.empty()) return;
  if (!list.empty()) list += ", ";
  list += item;
}

/// The first processor's model, as Linux tells it on x86, Arm and POWER.
std::string processor_model() {
  std::ifstream file("/proc/cpuinfo");
  std::string model;
  for (std::string line; std::getline(file, line) && !line.empty();) {
    auto const colon = line.find(": ");
    if (colon == std::string::npos) continue;
    for (char const* field : {"model name", "cpu\t", "CPU implementer", "CPU part"}) {
      if (line.starts_with(field)) append(model, line.substr(colon + 2));
    }
  }
  return model.empty() ? "unknown processor" : model;
}

std::string device_of(Place const& place) {
  if (place.facts == nullptr) {
    static std::string const& model = *new std::string(processor_model());
    return model + ", " + as_text(place.space) + ", " + as_text(place.threads) +
           (place.threads == 1 ? " thread" : " threads");
  }
  return as_text(place.facts->name) + ", " + as_text(place.facts->multiprocessors) +
         " multiprocessors";
}

std::string driver_of(Place const& place) {
  std::string driver = "none";
  if (place.launcher != nullptr) {
    place.launcher->with_runtime(place.queue.device,
                                 [&](GpuRuntime& runtime) { driver = runtime.driver(); });
  }
  return driver;
}

std::string work_text(LaunchRequest const& work, int box_rank) {
  std::string text(to_string(work.pattern));
  auto const add = [&](std::string_view name, std::int64_t value, int usual = 0) {
    if (value != usual) append(text, as_text(name) + " " + as_text(value));
  };
  if (work.teams) append(text, "teams");
  if (work.array) append(text, "array");
  if (work.deterministic) append(text, "deterministic");
  if (work.deterministic && work.any_order) append(text, "any order");
  if (work.learning == Learning::occupancy) append(text, "occupancy alone");
  if (work.learning == Learning::all_but_threads) append(text, "fixed threads");
  if (auto const& block = work.own.block) {
    append(text, "block " + as_text(block->x) + "x" + as_text(block->y) + "x" + as_text(block->z));
  }
  if (work.own.strides) append(text, "grid stride");
  if (work.own.reshapes) append(text, "any block");
  add("variants", work.variants);
  add("box", box_rank);
  add("tile cells", work.favoured_block_size);
  add("team", work.team_size);
  add("vector", work.vector_length, 1);
  add("scratch", work.dynamic_shared);
  add("scratch each", work.shared_per_member);
  add("level 1", work.level1_per_team);
  add("level 1 each", work.level1_per_member);
  add("value", work.value_bytes);
  if (work.scatter.value_bytes > 0) {
    add("scatter", work.scatter.value_bytes);
    add("target class", size_class_of(work.scatter.size), -1);
    if (work.memory_cap) append(text, "memory cap " + as_text(*work.memory_cap));
    add("additions", work.additions_per_item);
  }
  add("bounds", work.max_block_size);
  add("least blocks", work.min_blocks);
  // The memory cap is written above, as stored keys have it.
  for (auto const& [name, value] : named(Settings(work).set(Setting::memory_cap, -1)))
    add(name, value, -1);
  return text;
}

}  // namespace

CacheKey key_of(std::string_view name, Place const& place, void const* code, LaunchPlan const& plan,
                int box_rank, std::string_view kernel_name, std::string_view more) {
  CacheKey key{.device = device_of(place),
               .driver = driver_of(place),
               .label = std::string(name),
               .kernel = "host",
               .work = work_text(plan.request, box_rank),
               .size_class = size_class_of(plan.request.items),
               .version = tuning_version(code)};
  append(key.work, more);
  if (!plan.on_host()) {
    key.kernel = as_text(plan.kernel.registers) + " registers, " +
                 as_text(plan.kernel.static_shared) + " bytes shared";
  }
  key.kernel.append(before_kernel_name).append(kernel_name);
  return key;
}

std::optional<CacheEntry> find_tuning_of_kernel(CacheKey const& key, FileAccess access,
                                                std::span<std::string const> searches) {
  if (auto entry = find_tuning(key, access, searches)) return entry;
  CacheKey unnamed = key;
  unnamed.kernel.erase(unnamed.kernel.find(before_kernel_name));
  return find_tuning(unnamed, FileAccess::later, searches);
}

NamedNumbers named(Settings const& settings) {
  NamedNumbers numbers;
  for (SettingRow const& row : setting_table) {
    if (settings.has(row.setting)) numbers.emplace(row.name, settings[row.setting]);
  }
  return numbers;
}

std::optional<Settings> settings_named(NamedNumbers const& numbers) {
  Settings settings;
  for (auto const& [name, value] : numbers) {
    auto const* const row = std::ranges::find(setting_table, name, &SettingRow::name);
    if (row == setting_table.end() || !row->run_time || value < row->least || value > row->most) {
      return std::nullopt;
    }
    settings.set(row->setting, value);
  }
  return settings;
}

// A digest of these texts names a search in the tuning cache, so they cannot change.
std::string describe(Settings const& settings, Parameters const& parameters) {
  std::string text;
  for (SettingRow const& row : setting_table) {
    if (!settings.has(row.setting)) continue;
    std::int64_t const value = settings[row.setting];
    if (!row.joiner.empty() && !settings.has(row.group)) {
      append(text, as_text(row.name) + " " + as_text(value));
    } else if (!row.joiner.empty()) {
      if (value > 0) text += as_text(row.joiner) + as_text(value);
    } else if (!row.value_names.empty()) {
      append(text, row.value_names[static_cast<std::size_t>(value)]);
    } else {
      append(text, as_text(row.property) + (row.least < row.most ? " " + as_text(value) : ""));
    }
  }
  for (auto const& [name, value] : parameters) append(text, name + " " + as_text(value));
  return text.empty() ? "default" : text;
}

int deviation(Reading const& then, Reading const& now, double slack) {
  constexpr double tolerance = 1.2;
  double const growth = static_cast<double>(std::max<std::int64_t>(now.items, 1)) /
                        static_cast<double>(std::max<std::int64_t>(then.items, 1));
  if (now.seconds > then.seconds * std::max(growth, 1.0) * tolerance + slack) return 1;
  return now.seconds < then.seconds * std::min(growth, 1.0) / tolerance - slack ? -1 : 0;
}

std::uint64_t tunings_stored() {
  return stored_so_far.load(std::memory_order_acquire);
}

void count_stored_tuning() {
  stored_so_far.fetch_add(1, std::memory_order_release);
}

}  // namespace berth::detail
