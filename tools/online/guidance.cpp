// Finds the Site of a launch. Most launches get no further than their thread's own table.

#include <array>
#include <memory>
#include <mutex>
#include <unordered_map>

#include <berth/tools/cache/store.hpp>
#include <berth/tools/online/site.hpp>

namespace berth::detail {
namespace {

/// A program that makes up labels as it goes must not fill the memory.
constexpr std::size_t most_sites = 16'384;

struct Memo {
  Site* site = nullptr;
  std::uint64_t epoch = 0;
  Guide guide{};
  int skip = 0;
  int skipped = 0;
};

/// Of all that tells sites apart but the size class.
std::size_t family_hash(LaunchCall const& call) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  std::uint64_t mixed = std::hash<std::string_view>{}(call.label);
  LaunchRequest const& request = call.request;
  for (std::uint64_t const part :
       {std::uint64_t{reinterpret_cast<std::uintptr_t>(call.code)},
        std::uint64_t{reinterpret_cast<std::uintptr_t>(call.place.facts)},
        static_cast<std::uint64_t>(request.team_size + request.dynamic_shared +
                                   request.value_bytes)}) {
    mixed = (mixed ^ part) * golden_ratio;
  }
  return static_cast<std::size_t>(mixed >> 32);
}

class Registry {
 public:
  /// Null if there are too many.
  Site* find(LaunchCall const& call, std::size_t family, int size_class) {
    std::scoped_lock const lock(mutex_);
    if (Site* const site = known(call, family, size_class)) return site;
    if (sites_.size() >= most_sites) return nullptr;
    std::optional<Knobs> suggestion;
    for (int const other : {size_class + 1, size_class - 1}) {
      Site* const site = known(call, family, other);
      if (site != nullptr && site->best() != Knobs{}) suggestion = site->best();
    }
    return sites_.emplace(family, std::make_unique<Site>(call, suggestion, launches_[family]))
        ->second.get();
  }

 private:
  [[nodiscard]] Site* known(LaunchCall const& call, std::size_t family, int size_class) const {
    auto const [first, last] = sites_.equal_range(family);
    for (auto each = first; each != last; ++each) {
      if (each->second->serves(call, size_class)) return each->second.get();
    }
    return nullptr;
  }

  std::mutex mutex_;
  std::unordered_multimap<std::size_t, std::unique_ptr<Site>> sites_;
  std::unordered_map<std::size_t, std::atomic<std::int64_t>> launches_;
};

Registry& registry() {
  static auto& all = *new Registry;  // Never destroyed, so that static objects can still launch.
  return all;
}

/// Four memos to a set, so that a few launches which hash alike do not push each other out.
Memo* memo_for(LaunchCall const& call) {
  struct Set {
    std::array<Memo, 4> memos{};
    std::size_t filled = 0;
  };
  constinit thread_local std::array<Set, 32> sets{};

  // A loop that makes the same launch again and again need not even hash.
  constinit thread_local Memo* last = nullptr;

  int const size_class = size_class_of(call.items);
  if (last != nullptr && last->site->serves(call, size_class)) return last;
  std::size_t const family = family_hash(call);
  Set& set = sets[(family + static_cast<std::size_t>(size_class)) % sets.size()];
  for (Memo& memo : set.memos) {
    if (memo.site != nullptr && memo.site->serves(call, size_class)) return last = &memo;
  }
  Site* const site = registry().find(call, family, size_class);
  if (site == nullptr) return nullptr;
  return last = &(set.memos[set.filled++ % set.memos.size()] = Memo{site});
}

}  // namespace

Guidance::Guidance(LaunchCall const& call, bool launches) {
  if (call.items == 0) {
    guide_.status = "an empty launch has nothing to learn";
    return;
  }
  if (call.place.posed()) {
    guide_ = stored_guide(call);
    return;
  }
  Memo* const memo = memo_for(call);
  if (memo == nullptr) {
    guide_.status = "too many different launches are being learnt";
    return;
  }
  std::uint64_t const epoch = cache_generation() + tunings_stored();
  if (launches && memo->skipped < memo->skip && memo->epoch == epoch) {
    ++memo->skipped;
    guide_ = memo->guide;
    return;
  }
  Site::Advice const advice = memo->site->advise(call, launches ? memo->skipped + 1 : 0);
  if (launches) *memo = Memo{memo->site, epoch, advice.later, advice.skip};
  guide_ = advice.now;
  timed_ = advice.timed;
}

void Guidance::end_timing(bool launched) noexcept {
  TimedLaunch& timed = *std::exchange(timed_, nullptr);
  timed.site.end(timed, launched);
}

}  // namespace berth::detail
