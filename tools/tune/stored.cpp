#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <limits>

#include <berth/policies/properties/spread_method.hpp>
#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/stored.hpp>

namespace berth::detail {
namespace {

struct KnobSpelling {
  std::string_view stored;  ///< Part of the cache's format.
  std::int64_t least;
  std::int64_t most = std::numeric_limits<int>::max();
};

constexpr std::array<KnobSpelling, knob_count> spellings{
    {{"occupancy", 0, 100},
     {"maximize_occupancy", 1, 1},
     {"block_size", 1},
     {"items_per_thread", 1},
     {"dynamic", 0, 1},
     {"chunk", 0},
     {"thread_count", 1},
     {"spread_method", 1, spread_methods.size()},
     {"tile_x", 0},
     {"tile_y", 0},
     {"tile_z", 0},
     {"subproblem_size", 1},
     {"memory_cap", 0, std::numeric_limits<std::int64_t>::max()}}};
static_assert(!spellings.back().stored.empty(), "each Knob needs a name in the cache");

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
  if (work.learning == Learning::occupancy) append(text, "occupancy alone");
  add("box", box_rank);
  add("tile cells", work.favoured_block_size);
  add("team", work.team_size);
  add("vector", work.vector_length, 1);
  add("scratch", work.dynamic_shared);
  add("scratch each", work.shared_per_member);
  add("value", work.value_bytes);
  if (work.scatter.value_bytes > 0) {
    add("scatter", work.scatter.value_bytes);
    add("target class", size_class_of(work.scatter.size), -1);
    if (work.memory_cap) append(text, "memory cap " + as_text(*work.memory_cap));
  }
  add("bounds", work.max_block_size);
  add("least blocks", work.min_blocks);
  // The memory cap is written above, as stored keys have it.
  for (auto const& [name, value] : named(Settings(work).set(Knob::memory_cap, -1)))
    add(name, value, -1);
  return text;
}

}  // namespace

CacheKey key_of(std::string_view label, Place const& place, void const* code,
                LaunchPlan const& plan, int box_rank, std::string_view more) {
  CacheKey key{.device = device_of(place),
               .driver = driver_of(place),
               .label = std::string(label),
               .kernel = "host",
               .work = work_text(plan.request, box_rank),
               .size_class = size_class_of(plan.request.items),
               .version = tuning_version(code)};
  append(key.work, more);
  if (!plan.on_host()) {
    key.kernel = as_text(plan.kernel.registers) + " registers, " +
                 as_text(plan.kernel.static_shared) + " bytes shared";
  }
  return key;
}

NamedNumbers named(Settings const& knobs) {
  NamedNumbers numbers;
  for (std::size_t i = 0; i < knob_count; ++i) {
    auto const knob = static_cast<Knob>(i);
    if (knobs.has(knob)) numbers.emplace(spellings.at(i).stored, knobs[knob]);
  }
  return numbers;
}

std::optional<Settings> settings_named(NamedNumbers const& numbers) {
  Settings knobs;
  for (auto const& [name, value] : numbers) {
    auto const* const found = std::ranges::find(spellings, name, &KnobSpelling::stored);
    if (found == spellings.end() || value < found->least || value > found->most)
      return std::nullopt;
    knobs.set(static_cast<Knob>(found - spellings.begin()), value);
  }
  return knobs;
}

std::string describe(Settings const& knobs, Parameters const& parameters) {
  std::string text;
  auto const add = [&](Knob knob, std::string_view property) {
    if (knobs.has(knob)) append(text, as_text(property) + " " + as_text(knobs[knob]));
  };
  if (knobs.has(Knob::spread_method)) {
    append(text, to_string(SpreadMethod(static_cast<Method>(knobs[Knob::spread_method]))));
  }
  if (knobs.has(Knob::tile_x)) {
    add(Knob::tile_x, "TileShape");
    for (Knob const side : {Knob::tile_y, Knob::tile_z}) {
      if (knobs[side] > 0) text += "x" + as_text(knobs[side]);
    }
  }
  add(Knob::subproblem_size, "SubproblemSize");
  add(Knob::occupancy, "DesiredOccupancy");
  if (knobs.has(Knob::maximize_occupancy)) append(text, "MaximizeOccupancy");
  add(Knob::block_size, "BlockSize");
  add(Knob::items_per_thread, "ItemsPerThread");
  add(Knob::thread_count, "ThreadCount");
  if (knobs.has(Knob::dynamic)) {
    append(text, knobs[Knob::dynamic] > 0 ? "Dynamic" : "Static");
    if (knobs[Knob::chunk] > 0) text += " " + as_text(knobs[Knob::chunk]);
  } else {
    add(Knob::chunk, "chunk");
  }
  add(Knob::memory_cap, "MemoryCap");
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
