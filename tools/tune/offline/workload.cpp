#include <algorithm>
#include <array>
#include <cmath>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/cache/tuning_cache.hpp>
#include <berth/tools/tune/offline/search.hpp>
#include <berth/tools/tune/offline/workload.hpp>
#include <berth/tools/tune/stored.hpp>

namespace berth::detail {
namespace {

/// One call of `tune`.
class Job {
 public:
  Job(std::string_view label, Workload const& workload, TuneOptions const& options)
      : workload_(workload),
        options_(options),
        set_(workload, options),
        elimination_(workload.place, options),
        report_{.label = std::string(label)} {}

  Tuning run() {
    CacheKey const key = make_key();
    Candidate const* chosen = nullptr;
    // Without a file, a call that has no label searches each time.
    bool const cached = !report_.label.empty() || !tuning_cache().path.empty();
    if (cached && !options_.retune && !options_.exhaustive) {
      // Older files do not name the conditions. Only the check tells whether their entry fits.
      std::array const searches{search_name(conditions(), false), search_name(conditions(), true),
                                search_name({}, false), search_name({}, true)};
      if (auto const entry = find_tuning_of_kernel(key, FileAccess::now, searches))
        chosen = check(*entry);
    }
    if (chosen == nullptr) {
      chosen = &choose();
      store(key, *chosen);
    }
    list_trials(*chosen);
    report_.settings = describe(chosen->settings, chosen->parameters);
    report_.parameters = chosen->parameters;
    report_.is_default = chosen == &set_.baseline();
    report_.seconds_spent = elimination_.sampler().elapsed();
    return {chosen->settings, std::move(report_)};
  }

 private:
  [[nodiscard]] std::int64_t items() const { return set_.baseline_plan().request.items; }

  [[nodiscard]] CacheKey make_key() const {
    std::string more = workload_.description;
    auto const add = [&](std::string const& part) { more += (more.empty() ? "" : ", ") + part; };
    for (Parameter const& parameter : options_.parameters) add("parameter " + parameter.name);
    LaunchPlan plan = set_.baseline_plan();
    plan.request.learning = Learning::none;
    return key_of(report_.label.empty() ? plan.kernel_name() : report_.label, workload_.place,
                  workload_.code, plan, set_.box_rank(), plan.kernel_name(), more);
  }

  /// The options, beside the state of the caches, that change what a sample measures. The others
  /// change only how many samples there are, and a cached result is validated anew.
  [[nodiscard]] std::string conditions() const {
    MeasureOptions const& measure = options_.measure;
    std::string text = options_.reset && options_.reset_each_run ? ", reset" : ", no reset";
    if (measure.batch_seconds != MeasureOptions{}.batch_seconds) {
      text += ", batches of " + as_duration(measure.batch_seconds);
    }
    return measure.clock ? text + ", own clock" : text;
  }

  /// A search that was cut short stands only for those with the same budget.
  [[nodiscard]] std::string search_name(std::string const& timed_how, bool cut_short) const {
    return set_.digest() + (options_.measure.cache == CacheState::cold ? ", cold" : "") +
           timed_how + (cut_short ? ", " + as_duration(options_.measure.budget_seconds) : "");
  }

  /// The candidate that `entry` names, if it is still valid and takes the time that it took then.
  Candidate* check(CacheEntry const& entry) {
    constexpr std::size_t least_samples = 6;
    constexpr std::size_t most_samples = 15;
    auto const settings = settings_named(entry.settings);
    if (!settings) return nullptr;
    Candidate* const candidate = set_.find(*settings, entry.parameters);
    if (candidate == nullptr || !elimination_.validate(*candidate, true)) return nullptr;

    Sampler& sampler = elimination_.sampler();
    sampler.warm_up(candidate->subject, candidate->batch);
    std::vector<double>& samples = candidate->samples;
    bool agrees = false;
    do {
      samples.push_back(sampler.sample(candidate->subject, candidate->batch));
      agrees = deviation({entry.items, entry.seconds}, {items(), median_of(samples)}) == 0;
    } while (samples.size() < (agrees ? least_samples : most_samples) && !elimination_.past(0.2));
    if (!agrees) {
      report_.warnings.push_back("stale: the cached tuning took " + as_duration(entry.seconds) +
                                 ", but now " + as_duration(median_of(samples)) +
                                 ", so it was redone");
      return nullptr;
    }
    report_.from_cache = true;
    report_.stored_seconds = entry.seconds;
    report_.reason = "it is in the tuning cache, and takes the time that it took then";
    report_.timing = summarise(samples, candidate->batch);
    report_.default_timing =
        Timing{entry.default_seconds, entry.default_seconds, entry.default_seconds};
    return candidate;
  }

  Candidate& choose() {
    Progress progress(options_.progress ? Progress::terminal() : nullptr, report_.label);
    auto const [incumbent, leader, cut_short] =
        search(set_, elimination_, progress, options_.exhaustive);
    cut_short_ = cut_short;
    Candidate* chosen = incumbent;
    if (leader == incumbent) {
      report_.timing = elimination_.sampler().measure({&incumbent->subject, 1}).front();
      incumbent->samples.insert(incumbent->samples.end(), report_.timing.samples.begin(),
                                report_.timing.samples.end());
      bool const valid = incumbent == &set_.baseline();
      if (valid) report_.default_timing = report_.timing;
      report_.reason = valid ? "no candidate is faster" : "the default is invalid";
    } else {
      PairedComparison const pair = elimination_.compare_pair(*incumbent, *leader);
      cut_short_ = cut_short_ || !pair.decided;
      leader->finalist = incumbent->finalist = true;
      if (pair.won) chosen = leader;
      report_.timing = pair.won ? pair.challenger : pair.incumbent;
      report_.default_timing = pair.incumbent;
      report_.reason = pair.won ? "it is clearly faster than the default"
                                : "the leader cannot be told from the default";
    }

    warn(diagnose(incumbent->samples));
    warn(diagnose(leader->samples));
    if (cut_short_) warn({"budget: the time ran out, so a faster setting may have been missed"});
    warn(report_.timing.warnings);
    return *chosen;
  }

  /// Keeps one warning of each kind.
  void warn(std::vector<std::string> const& warnings) {
    for (std::string const& warning : warnings) {
      auto const kind = warning.substr(0, warning.find(':'));
      auto const same = [&](std::string const& other) { return other.starts_with(kind); };
      if (std::ranges::none_of(report_.warnings, same)) report_.warnings.push_back(warning);
    }
  }

  void store(CacheKey const& key, Candidate const& chosen) const {
    double const usual = report_.default_timing.median;
    keep_tuning({.key = key,
                 .settings = named(chosen.settings),
                 .parameters = {chosen.parameters.begin(), chosen.parameters.end()},
                 .search = search_name(conditions(), cut_short_),
                 .items = items(),
                 .seconds = report_.timing.median,
                 .default_seconds = usual},
                FileAccess::now);
    count_stored_tuning();
  }

  void list_trials(Candidate const& chosen) {
    for (Candidate const& each : set_.candidates()) {
      if (each.samples.empty() && each.fault.empty()) continue;
      Trial trial{.settings = describe(each.settings, each.parameters),
                  .parameters = each.parameters,
                  .status = each.finalist ? TrialStatus::finalist : TrialStatus::dropped,
                  .seconds = median_of(each.samples),
                  .samples = static_cast<int>(each.samples.size()),
                  .reason = each.fault};
      if (&each == &chosen) trial.status = TrialStatus::chosen;
      if (!each.fault.empty()) trial.status = TrialStatus::invalid;
      report_.trials.push_back(std::move(trial));
    }
    std::ranges::sort(report_.trials, {}, [](Trial const& trial) {
      return std::pair(trial.status == TrialStatus::invalid ? HUGE_VAL : trial.seconds,
                       std::string_view(trial.settings));
    });
  }

  Workload const& workload_;
  TuneOptions const& options_;
  CandidateSet set_;
  Elimination elimination_;
  TuningReport report_;
  bool cut_short_ = false;
};

}  // namespace

Tuning tune_workload(std::string_view label, Workload const& workload, TuneOptions const& options) {
  try {
    Job job(label, workload, options);
    Tuning tuning;
    try {
      tuning = job.run();
    } catch (...) {
      if (options.reset) options.reset();
      throw;
    }
    if (options.reset) options.reset();
    return tuning;
  } catch (Error const& error) {
    if (label.empty() || std::string_view(error.what()).starts_with("launch '")) throw;
    fail("tune '", label, "': ", error.what());
  }
}

}  // namespace berth::detail
