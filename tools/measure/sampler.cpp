#include <algorithm>
#include <cmath>
#include <numeric>

#include <berth/core/support/floating_point.hpp>
#include <berth/core/support/integers.hpp>
#include <berth/tools/measure/sampler.hpp>
#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/measure/timer.hpp>

namespace berth::detail {
namespace {

constexpr std::int64_t max_batch = std::int64_t{1} << 24;

MeasureOptions validated(MeasureOptions options) {
  auto const check = [](std::string_view name, double value, bool may_be_infinite) {
    // Comparing a NaN would trap, in a program that has floating-point traps on.
    if (is_nan(value) || value < 0 || (!is_finite(value) && !may_be_infinite)) {
      fail("MeasureOptions::", name, " must be a number from 0 up, but is ", std::to_string(value));
    }
  };
  check("precision", options.precision, true);
  check("budget_seconds", options.budget_seconds, true);
  check("batch_seconds", options.batch_seconds, false);
  check("warm_up_seconds", options.warm_up_seconds, false);
  checked("MeasureOptions::min_samples", options.min_samples, 1);
  checked("MeasureOptions::max_samples", options.max_samples, 1);
  // If the two conflict, the one that the user changed from its default wins.
  if (options.max_samples < options.min_samples) {
    if (options.max_samples == MeasureOptions{}.max_samples) {
      options.max_samples = options.min_samples;
    } else {
      options.min_samples = options.max_samples;
    }
  }
  return options;
}

}  // namespace

Sampler::Sampler(Place const& place, MeasureOptions options)
    : options_(validated(std::move(options))),
      timer_(std::make_unique<Timer>(place, options_.clock)),
      start_(timer_->now()) {}

Sampler::~Sampler() = default;

double Sampler::elapsed() const {
  return timer_->now() - start_;
}

void Sampler::run_once(Subject const& subject) {
  if (subject.select) subject.select();
  if (subject.reset) subject.reset();
  if (subject.run) {
    subject.run();
  } else {
    subject.timed_run();
  }
  timer_->fence();
}

double Sampler::time_batch(Subject const& subject, std::int64_t batch) {
  bool const cold = options_.cache == CacheState::cold;
  if (subject.run && !subject.reset && !cold) {
    return timer_->time([&] {
      for (std::int64_t i = 0; i < batch; ++i) subject.run();
    });
  }
  double seconds = 0;
  for (std::int64_t i = 0; i < batch; ++i) {
    if (subject.reset) subject.reset();
    if (cold) timer_->evict();
    if (subject.run) {
      seconds += timer_->time(subject.run);
    } else {
      timer_->fence();
      seconds += subject.timed_run();
    }
  }
  return seconds;
}

double Sampler::least_readable(double reading) {
  constexpr double ticks = 50;
  if (!is_finite(reading) || reading < 0) {
    fail("the clock must give finite times that never go back, but work took ",
         std::to_string(reading), " seconds");
  }
  if (reading == 0) {
    coarse_ = true;
  } else if (least_reading_ == 0 || reading < least_reading_) {
    least_reading_ = reading;
  }
  return coarse_ ? ticks * least_reading_ : 0;
}

double Sampler::sample(Subject const& subject, std::int64_t& batch, double share) {
  // Resets and cache eviction may make a batch take this many times its timed part, and no more.
  constexpr double most_overhead = 10;
  constexpr double stalled_clock_seconds = 2;
  if (subject.select) subject.select();
  while (true) {
    double const steady_before = steady_seconds();
    double const before = timer_->now();
    double const seconds = time_batch(subject, batch);
    double const readable = least_readable(seconds);
    double const whole = std::max(timer_->now() - before, seconds);
    double growth = 4;
    if (seconds > 0) {
      double const wanted = share * options_.batch_seconds;
      growth = std::max(readable / seconds, wanted / std::max(seconds, whole / most_overhead));
      if (growth < 1.3 || batch == max_batch) return seconds / static_cast<double>(batch);
    } else if (batch == max_batch || steady_seconds() - steady_before > stalled_clock_seconds) {
      fail("the clock stood still during ", batch, " runs, so they cannot be timed");
    }
    batch = static_cast<std::int64_t>(
        std::min(std::ceil(static_cast<double>(batch) * growth), double{max_batch}));
  }
}

void Sampler::warm_up(Subject const& subject, std::int64_t& batch) {
  double const before = elapsed();
  double seconds = 0;
  do {
    seconds += sample(subject, batch) * static_cast<double>(batch);
  } while (!warm_ && std::max(seconds, elapsed() - before) < options_.warm_up_seconds && !spent());
  warm_ = true;
}

std::vector<std::size_t> Sampler::shuffled(std::size_t size) {
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = size; i > 1; --i) std::swap(order[i - 1], order[random_.below(i)]);
  return order;
}

std::vector<Timing> Sampler::measure(std::span<Subject const> subjects) {
  std::vector<std::int64_t> batches(subjects.size(), 1);
  std::vector<std::vector<double>> samples(subjects.size());
  for (std::size_t i = 0; i < subjects.size(); ++i) warm_up(subjects[i], batches[i]);

  auto const precise = [&](std::vector<double> const& each) {
    return std::ssize(each) >= options_.min_samples &&
           estimate_median(each).within(options_.precision);
  };
  int rounds = 0;
  do {
    for (std::size_t const i : shuffled(subjects.size())) {
      if (rounds == 0 || !spent()) samples[i].push_back(sample(subjects[i], batches[i]));
    }
  } while (++rounds < options_.max_samples && !spent() && !std::ranges::all_of(samples, precise));

  std::vector<Timing> timings;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    bool const cut_short = std::ssize(samples[i]) < options_.max_samples && !precise(samples[i]);
    Timing& timing = timings.emplace_back(summarise(std::move(samples[i]), batches[i]));
    if (cut_short) {
      timing.warnings.push_back("budget: the time ran out after " +
                                std::to_string(timing.samples.size()) +
                                (timing.samples.size() == 1 ? " sample" : " samples"));
    }
  }
  return timings;
}

}  // namespace berth::detail
