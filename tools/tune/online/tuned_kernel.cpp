#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/cache/tuning_cache.hpp>
#include <berth/tools/tune/online/stored_comparisons.hpp>
#include <berth/tools/tune/online/tuned_kernel.hpp>

namespace berth::detail {
namespace {

constexpr std::string_view from_cache = "its settings come from the tuning cache";

/// Two events take about this long on the host and in the stream.
constexpr double event_seconds = 5e-6;
constexpr double clock_seconds = 2e-7;

void report_broken(std::string const& label, std::exception const& error) {
  std::fprintf(stderr, "berth: '%s' stops learning: %s\n", label.c_str(), error.what());
}

bool capturing(Place const& place) {
  bool captured = false;
  if (place.launcher != nullptr) {
    place.launcher->with_runtime(place.queue.device, [&](GpuRuntime& runtime) {
      captured = !runtime.identify(place.queue.stream);
    });
  }
  return captured;
}

std::optional<LaunchSignature> identify(TunedCall const& call, Settings const& settings) {
  try {
    return signature_of(call.plan(settings), settings, call.box_rank);
  } catch (Error const&) {
    return std::nullopt;
  }
}

/// The planner gives a thread several items of a loop with few registers, which it takes to be
/// short. If they turn out long, that saves nothing, and leaves fewer blocks to even out the load.
void doubt_items_per_thread(Learner& learner, LaunchPlan const& plan, Place const& place) {
  constexpr double long_item_seconds = 50e-6;
  LaunchRequest const& request = plan.request;
  if (request.learning != Learning::all || request.pattern != Pattern::loop || request.teams ||
      request.items_per_thread > 0 || plan.items_per_thread <= 1 || place.facts == nullptr) {
    return;
  }
  int const threads = place.facts->multiprocessors * plan.resident_blocks * plan.block_size;
  learner.favour_if_slow(Settings().set(Setting::items_per_thread, 1), long_item_seconds / threads);
}

CacheKey key_for(TunedCall const& call, LaunchPlan const& plan) {
  return key_of(call.context.identity.name(), call.context.place,
                call.context.identity.kernel->code(), plan, call.box_rank,
                call.context.identity.kernel->name());
}

/// The entry under `key`, if this launch can take its settings.
std::optional<std::pair<CacheEntry, Settings>> look_up(TunedCall const& call, CacheKey const& key) {
  auto entry = find_tuning_of_kernel(key, FileAccess::later);
  if (!entry) return std::nullopt;
  auto const settings = settings_named(entry->settings);
  if (!settings || !identify(call, *settings)) return std::nullopt;
  return std::pair(std::move(*entry), *settings);
}

}  // namespace

TunerSettings stored_settings(TunedCall const& call) {
  if (auto const found = look_up(call, key_for(call, call.plan({}))))
    return {found->second, from_cache};
  return {{}, "the tuning cache has nothing for it, and nothing is learnt here"};
}

TunedKernel::TunedKernel(TunedCall const& call, std::optional<Settings> const& suggestion,
                         std::shared_ptr<LaunchCount> all_sizes)
    : label_(call.context.identity.label),
      name_(call.context.identity.name()),
      kernel_(call.context.identity.kernel),
      operation_(call.operation),
      place_(call.context.place),
      request_(call.request),
      size_class_(size_class_of(call.items)),
      box_rank_(call.box_rank),
      all_sizes_(std::move(all_sizes)),
      suggestion_(suggestion) {}

Settings TunedKernel::best() {
  std::scoped_lock const lock(mutex_);
  return learner_ ? learner_->best() : Settings{};
}

Learner& TunedKernel::learner_for(TunedCall const& call) {
  std::uint64_t const generation = cache_generation();
  std::uint64_t const tunings = tunings_stored();
  bool const fresh = !learner_ || generation != generation_;
  if (!learner_ || fresh) {
    if (learner_) *all_sizes_ = 0;
    LaunchPlan const plan = call.plan({});
    key_ = key_for(call, plan);
    learner_.emplace(online_axes(plan, box_rank_, request_.learning),
                     place_.launcher != nullptr ? event_seconds : clock_seconds,
                     learner_ ? learner_->last_ticket() : 0);
    if (auto const settings = std::exchange(suggestion_, {})) learner_->suggest(*settings);
    generation_ = generation;
    searches_stored_ = 0;
    pairs_stored_ = 0;
    resumed_.reset();
    waits_ = tuning_cache().mode == CacheMode::search;
    if (!waits_) doubt_items_per_thread(*learner_, plan, place_);
  }
  Learner& learner = *learner_;
  if (fresh && waits_) start_free_search(call, learner);
  if (!learner.is_free() && (fresh || tunings != tunings_seen_)) {
    auto const found = look_up(call, key_);
    if (found && (fresh || (found->first.search != online_search && found->first != resumed_))) {
      auto const& [entry, settings] = *found;
      learner.resume(settings, {entry.items, entry.seconds}, entry.default_seconds);
      resumed_ = entry;
      searches_stored_ = learner.searches();
    }
    tunings_seen_ = tunings;
  }
  return learner;
}

/// Goes on with the search that the cache holds, or takes its result if it has ended.
void TunedKernel::start_free_search(TunedCall const& call, Learner& learner) {
  std::array const searches{std::string(online_search)};
  auto const entry = find_tuning(key_, FileAccess::later, searches);
  learner.search_freely(entry ? comparisons_from(entry->unfinished)
                              : std::vector<TimedComparison>());
  if (!entry || !entry->unfinished.empty()) return;
  auto const settings = settings_named(entry->settings);
  if (!settings || !identify(call, *settings)) return;
  learner.resume(*settings, {entry->items, entry->seconds}, entry->default_seconds);
  resumed_ = entry;
}

TunerSettings TunedKernel::best_of(Learner const& learner) const {
  if (!learner.settled()) return {learner.best(), "it is still learning; this is the best so far"};
  if (resumed_ && resumed_->settings == named(learner.best())) return {learner.best(), from_cache};
  return {learner.best(), learner.best() == Settings{} ? "it found nothing faster than the default"
                                                       : "it has settled on these settings"};
}

TunedKernel::Advice TunedKernel::advise(TunedCall const& call, int launches) {
  std::scoped_lock const lock(mutex_);
  Learner& learner = learner_for(call);
  TunerSettings const best = best_of(learner);
  Advice advice{best, best};
  if (launches == 0 || broken_) return advice;
  try {
    // A graph keeps the settings that it was captured with, so it gets no experiment.
    if (!capturing(call.context.place)) decide(call, launches, learner, advice);
  } catch (Error const& error) {
    // The launch goes on, and reports a fault of the device's as its own.
    broken_ = true;
    report_broken(name_, error);
  }
  return advice;
}

void TunedKernel::decide(TunedCall const& call, int launches, Learner& learner, Advice& advice) {
  collect(learner);
  Learner::Decision const decision =
      learner.next(launches, *all_sizes_ += launches,
                   [&](Settings const& settings) { return identify(call, settings); });
  store(learner);
  advice.now = advice.later = best_of(learner);
  advice.skip = decision.skip;
  if (decision.ticket == 0) return;

  auto timed = std::ranges::find(timed_, 0U, &TimedLaunch::ticket);
  if (timed == timed_.end()) timed = timed_.emplace(timed_.end(), place_);
  timed->ticket = decision.ticket;
  timed->items = call.items;
  timed->stopped = false;
  advice.now.settings = decision.settings;
  advice.timed = &*timed;
}

bool TimedLaunch::begin(ObservedLaunch const& launch, std::uint64_t& /*event*/) {
  if (kernel->try_timing([&] { stopwatch.start(launch.context.place.queue.stream); })) return true;
  end(launch, 0, false);
  return false;
}

void TimedLaunch::end(ObservedLaunch const& launch, std::uint64_t /*event*/,
                      bool completed) noexcept {
  auto const owner = std::exchange(kernel, nullptr);
  auto const stop = [&] { stopwatch.stop(launch.context.place.queue.stream); };
  owner->end(*this, completed && owner->try_timing(stop));
}

bool TunedKernel::try_timing(FunctionRef<void()> mark) noexcept {
  try {
    mark();
    return true;
  } catch (std::exception const& error) {
    report_broken(name_, error);
    std::scoped_lock const lock(mutex_);
    broken_ = true;
    return false;
  }
}

void TunedKernel::end(TimedLaunch& timed, bool completed) noexcept {
  std::scoped_lock const lock(mutex_);
  timed.stopped = true;
  if (!completed) timed.items = 0;
}

void TunedKernel::collect(Learner& learner) {
  for (TimedLaunch& timed : timed_) {
    if (timed.ticket == 0 || !timed.stopped) continue;
    std::optional<double> const seconds = timed.items == 0 ? 0 : await(timed.stopwatch);
    if (seconds) learner.observe(std::exchange(timed.ticket, 0), {timed.items, *seconds});
  }
}

/// A free search waits for a time. Otherwise a program that never fences could make all of a
/// kernel's launches before the first has ended.
std::optional<double> TunedKernel::await(Stopwatch const& stopwatch) {
  std::optional<double> seconds = stopwatch.read();
  if (seconds || !waits_) return seconds;
  // The kernel may itself wait for something that this thread has yet to do.
  constexpr double patience_seconds = 10;
  double const deadline = steady_seconds() + patience_seconds;
  while (!seconds && waits_) {
    std::this_thread::yield();
    seconds = stopwatch.read();
    waits_ = seconds || steady_seconds() < deadline;
  }
  return seconds;
}

void TunedKernel::store(Learner const& learner) {
  bool const ended = std::exchange(searches_stored_, learner.searches()) != learner.searches();
  bool const advanced =
      std::exchange(pairs_stored_, learner.timed_pairs()) != learner.timed_pairs();
  if (!ended && !(advanced && learner.is_free())) return;
  auto const [settings, reference, speed_up] = learner.result();
  NamedNumbers stored = named(settings);
  // A result of `tune` that still holds keeps its time, which was measured in another way.
  bool const upheld = resumed_ && resumed_->search != online_search && resumed_->settings == stored;
  if (upheld || !(reference.seconds > 0)) return;
  keep_tuning(
      {.key = key_,
       .settings = std::move(stored),
       .search = std::string(online_search),
       .items = reference.items,
       .seconds = reference.seconds,
       .default_seconds = reference.seconds * speed_up,
       .unfinished = ended ? std::vector<StoredComparison>() : stored_form(learner.comparisons())},
      FileAccess::later);
}

}  // namespace berth::detail
