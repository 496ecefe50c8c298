// Finds the learning state of a launch. Most launches get no further than their thread's own cache.

#include <bit>
#include <memory>
#include <utility>

#include <berth/backends/launch/pipeline.hpp>
#include <berth/core/support/thread_cache.hpp>
#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/online/online.hpp>
#include <berth/tools/tune/online/registry.hpp>

namespace berth::detail {
namespace {

/// What a thread may use for some launches without asking their TunedKernel.
struct Memo {
  std::shared_ptr<TunedKernel> kernel{};  ///< It serves this thread even if the registry drops it.
  std::uint64_t epoch = 0;
  int skip = 0;
  int skipped = 0;
  TunerSettings tuned{};
};

template <class Use>
auto with_memo(TunedCall const& call, Use const& use) {
  int const size_class = size_class_of(call.items);
  return ThreadCache<Memo, most_tuned_kernels>::with_entry(
      [&] { return call_hash(call, size_class); },
      [&](Memo const& memo) { return memo.kernel->serves(call, size_class); },
      [&] { return Memo{tuned_kernel_for(call)}; }, use);
}

void advise(TunedCall const& call, bool launches, ProvidedSettings& provided) {
  std::uint64_t const epoch = cache_generation() + tunings_stored();
  int skipped = 0;
  std::shared_ptr<TunedKernel> const to_ask = with_memo(call, [&](Memo& memo) {
    skipped = memo.skipped;
    if (!launches || memo.skipped >= memo.skip || memo.epoch != epoch) return memo.kernel;
    ++memo.skipped;
    provided.tuned = memo.tuned;
    return std::shared_ptr<TunedKernel>();
  });
  if (to_ask == nullptr) return;

  TunedKernel::Advice const advice = to_ask->advise(call, launches ? skipped + 1 : 0);
  if (launches) {
    with_memo(call, [&](Memo& memo) { memo = Memo{to_ask, epoch, advice.skip, 0, advice.later}; });
  }
  provided.tuned = advice.now;
  provided.timer = advice.timed;
  if (advice.timed != nullptr) advice.timed->kernel = to_ask;
}

}  // namespace

void provide_learnt_settings(LaunchDescription const& launch, bool launches,
                             ProvidedSettings& provided) {
  LaunchRequest request = request_with(launch, provided);
  if (request.learning == Learning::none) return;
  if (request.items == 0) {
    provided.tuned.status = "an empty launch has nothing to learn";
    return;
  }
  request.scatter.size =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(request.scatter.size)));
  auto const plan = [&](Settings const& settings) {
    return plan_with(launch, {provided.rules, {settings}}, Purpose::run);
  };
  // A tile changes the order in which values are combined.
  TunedCall const call{launch.context,
                       launch.planner.code(),
                       std::exchange(request.items, 0),
                       request,
                       request.deterministic ? 0 : launch.box_rank,
                       plan};
  if (call.context.place.posed()) {
    provided.tuned = stored_settings(call);
  } else {
    advise(call, launches, provided);
  }
}

}  // namespace berth::detail
