#include <list>
#include <mutex>
#include <unordered_map>

#include <berth/core/support/hash.hpp>
#include <berth/tools/tune/online/registry.hpp>

namespace berth::detail {
namespace {

/// What tells kernels apart. It is the same for all sizes.
std::size_t kernel_hash(TunedCall const& call) {
  LaunchRequest const& request = call.request;
  return mixed_hash(call.context.identity.hash(), reinterpret_cast<std::uintptr_t>(call.operation),
                    reinterpret_cast<std::uintptr_t>(call.context.place.facts),
                    std::int64_t{request.team_size} + request.dynamic_shared + request.value_bytes);
}

class Registry {
 public:
  std::shared_ptr<TunedKernel> find(TunedCall const& call) {
    int const size_class = size_class_of(call.items);
    std::shared_ptr<TunedKernel>
        dropped;  // It outlives the lock, since its end calls the GPU's runtime.
    std::scoped_lock const lock(mutex_);
    if (auto const found = known(call, size_class); found != by_age_.end()) {
      by_age_.splice(by_age_.end(), by_age_, found);
      return found->tuned;
    }
    if (by_age_.size() == most_tuned_kernels) dropped = drop_oldest();
    return add(call, size_class);
  }

 private:
  struct Entry {
    std::shared_ptr<TunedKernel> tuned;
    std::size_t hash;
    std::size_t kernel;
  };
  using Entries = std::list<Entry>;

  struct KernelUse {
    std::shared_ptr<LaunchCount> launches = std::make_shared<LaunchCount>();
    int size_classes = 0;
  };

  Entries::iterator known(TunedCall const& call, int size_class) {
    for (auto [each, last] = by_hash_.equal_range(call_hash(call, size_class)); each != last;
         ++each) {
      if (each->second->tuned->serves(call, size_class)) return each->second;
    }
    return by_age_.end();
  }

  std::shared_ptr<TunedKernel> add(TunedCall const& call, int size_class) {
    std::optional<Settings> suggestion;
    for (int const other : {size_class + 1, size_class - 1}) {
      auto const neighbour = known(call, other);
      if (neighbour == by_age_.end()) continue;
      if (Settings const best = neighbour->tuned->best(); best != Settings{}) suggestion = best;
    }
    Entry entry{nullptr, call_hash(call, size_class), kernel_hash(call)};
    KernelUse& kernel = kernels_[entry.kernel];
    entry.tuned = std::make_shared<TunedKernel>(call, suggestion, kernel.launches);
    by_hash_.emplace(entry.hash, by_age_.insert(by_age_.end(), entry));
    ++kernel.size_classes;
    return entry.tuned;
  }

  std::shared_ptr<TunedKernel> drop_oldest() {
    Entry oldest = std::move(by_age_.front());
    for (auto [each, last] = by_hash_.equal_range(oldest.hash); each != last; ++each) {
      if (each->second != by_age_.begin()) continue;
      by_hash_.erase(each);
      break;
    }
    by_age_.pop_front();
    if (--kernels_[oldest.kernel].size_classes <= 0) kernels_.erase(oldest.kernel);
    return std::move(oldest.tuned);
  }

  std::mutex mutex_;
  Entries by_age_;  ///< The one that was asked for last is at the end.
  std::unordered_multimap<std::size_t, Entries::iterator> by_hash_;
  std::unordered_map<std::size_t, KernelUse> kernels_;
};

}  // namespace

std::size_t call_hash(TunedCall const& call, int size_class) {
  return mixed_hash(kernel_hash(call), size_class, call.context.place.threads, call.box_rank,
                    hash_of(call.request));
}

std::shared_ptr<TunedKernel> tuned_kernel_for(TunedCall const& call) {
  static auto& registry =
      *new Registry;  // Never destroyed, so that static objects can still launch.
  return registry.find(call);
}

}  // namespace berth::detail
