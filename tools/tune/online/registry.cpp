#include <list>
#include <mutex>
#include <unordered_map>

#include <berth/tools/tune/online/registry.hpp>

namespace berth::detail {
namespace {

/// A polynomial in the numbers. The powers are constants, so no product waits for another.
template <class... Numbers>
std::size_t mixed_hash(Numbers... numbers) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  std::uint64_t power = 1;
  std::uint64_t hash = 0;
  ((hash += static_cast<std::uint64_t>(numbers) * (power *= golden_ratio)), ...);
  return static_cast<std::size_t>(hash ^ (hash >> 32));
}

/// Of all that `Site::serves` compares. Sites that differed only in a field that is left out would
/// be searched one by one, so the bindings name every field: a new one does not compile.
std::size_t site_hash(LaunchCall const& call, int size_class) {
  auto const& [items, block_size, dynamic_shared, occupancy, maximize, items_per_thread, schedule,
               chunk, thread_count, max_block_size, min_blocks, favoured_block_size, teams,
               team_size, vector_length, shared_per_member, collectives, pattern, value_bytes,
               array, deterministic, spread, learning, scatter, memory_cap] = call.request;
  auto const& [method, tile, subproblem_size] = spread;
  auto const& [target_size, target_value_bytes, members, rounds] = scatter;
  auto const [x, y, z] = tile.value_or(std::array<int, 3>{});
  return mixed_hash(kernel_hash(call), size_class, call.place.threads, call.box_rank, items,
                    block_size, dynamic_shared, occupancy.value_or(-1), maximize, items_per_thread,
                    schedule, chunk, thread_count, max_block_size, min_blocks, favoured_block_size,
                    teams, team_size, vector_length, shared_per_member, collectives, pattern,
                    value_bytes, array, deterministic, method.value_or(Method::automatic), x, y, z,
                    subproblem_size, learning, target_size, target_value_bytes, members, rounds,
                    memory_cap.value_or(-1));
}

class Registry {
 public:
  std::shared_ptr<Site> find(LaunchCall const& call) {
    int const size_class = size_class_of(call.items);
    std::shared_ptr<Site> dropped;  // It outlives the lock, since its end calls the GPU's runtime.
    std::scoped_lock const lock(mutex_);
    if (auto const found = known(call, size_class); found != by_age_.end()) {
      by_age_.splice(by_age_.end(), by_age_, found);
      return found->site;
    }
    if (by_age_.size() == most_sites) dropped = drop_oldest();
    return add(call, size_class);
  }

 private:
  struct Entry {
    std::shared_ptr<Site> site;
    std::size_t hash;
    std::size_t kernel;
  };
  using Entries = std::list<Entry>;

  struct KernelUse {
    std::shared_ptr<LaunchCount> launches = std::make_shared<LaunchCount>();
    int sites = 0;
  };

  Entries::iterator known(LaunchCall const& call, int size_class) {
    for (auto [each, last] = by_hash_.equal_range(site_hash(call, size_class)); each != last;
         ++each) {
      if (each->second->site->serves(call, size_class)) return each->second;
    }
    return by_age_.end();
  }

  std::shared_ptr<Site> add(LaunchCall const& call, int size_class) {
    std::optional<Settings> suggestion;
    for (int const other : {size_class + 1, size_class - 1}) {
      auto const neighbour = known(call, other);
      if (neighbour == by_age_.end()) continue;
      if (Settings const best = neighbour->site->best(); best != Settings{}) suggestion = best;
    }
    Entry entry{nullptr, site_hash(call, size_class), kernel_hash(call)};
    KernelUse& kernel = kernels_[entry.kernel];
    entry.site = std::make_shared<Site>(call, suggestion, kernel.launches);
    by_hash_.emplace(entry.hash, by_age_.insert(by_age_.end(), entry));
    ++kernel.sites;
    return entry.site;
  }

  std::shared_ptr<Site> drop_oldest() {
    Entry oldest = std::move(by_age_.front());
    for (auto [each, last] = by_hash_.equal_range(oldest.hash); each != last; ++each) {
      if (each->second != by_age_.begin()) continue;
      by_hash_.erase(each);
      break;
    }
    by_age_.pop_front();
    if (--kernels_[oldest.kernel].sites <= 0) kernels_.erase(oldest.kernel);
    return std::move(oldest.site);
  }

  std::mutex mutex_;
  Entries by_age_;  ///< The one that was asked for last is at the end.
  std::unordered_multimap<std::size_t, Entries::iterator> by_hash_;
  std::unordered_map<std::size_t, KernelUse> kernels_;
};

}  // namespace

std::size_t kernel_hash(LaunchCall const& call) {
  LaunchRequest const& request = call.request;
  return mixed_hash(std::hash<std::string_view>{}(call.label),
                    reinterpret_cast<std::uintptr_t>(call.code),
                    reinterpret_cast<std::uintptr_t>(call.place.facts),
                    std::int64_t{request.team_size} + request.dynamic_shared + request.value_bytes);
}

std::shared_ptr<Site> site_for(LaunchCall const& call) {
  static auto& registry =
      *new Registry;  // Never destroyed, so that static objects can still launch.
  return registry.find(call);
}

}  // namespace berth::detail
