#include <algorithm>

#include <unistd.h>

#include <berth/config.hpp>
#include <berth/tools/measure/timer.hpp>

#if BERTH_HAS_OPENMP
#include <berth/backends/openmp/openmp.hpp>
#endif

namespace berth::detail {
namespace {

/// Twice the caches of so many threads, as far as the system tells.
std::size_t host_filler_bytes([[maybe_unused]] int threads) {
  constexpr long mebibyte = 1 << 20;
  long bytes = 0;
#if defined(_SC_LEVEL3_CACHE_SIZE)
  bytes = sysconf(_SC_LEVEL3_CACHE_SIZE) + threads * sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
  return static_cast<std::size_t>(std::clamp(2 * bytes, 64 * mebibyte, 1024 * mebibyte));
}

}  // namespace

Timer::Timer(Place const& place, std::function<double()> clock)
    : place_(place), clock_(std::move(clock)), stopwatch_(place) {
  if (place.launcher == nullptr) return;
  place.launcher->with_runtime(place.queue.device, [&](GpuRuntime& runtime) {
    if (!runtime.identify(place.queue.stream)) {
      fail("nothing can be timed on a stream while it is being captured in a graph");
    }
  });
}

Timer::~Timer() {
  if (device_filler_ != nullptr) place_.launcher->deallocate(place_.queue, device_filler_);
}

void Timer::fence() const {
  if (place_.launcher != nullptr) place_.launcher->fence(place_.queue);
}

double Timer::time(FunctionRef<void()> work) {
  if (clock_) {
    fence();
    double const start = clock_();
    work();
    fence();
    return clock_() - start;
  }
  stopwatch_.start(place_.queue.stream);
  work();
  stopwatch_.stop(place_.queue.stream);
  fence();
  return stopwatch_.read().value_or(0);
}

void Timer::evict() {
  if (place_.launcher == nullptr) {
    evict_on_host();
    return;
  }
  if (device_filler_ == nullptr) {
    place_.launcher->with_runtime(place_.queue.device, [&](GpuRuntime& runtime) {
      filler_bytes_ = 2 * runtime.cache_bytes();
    });
    device_filler_ = place_.launcher->allocate(place_.queue, filler_bytes_);
  }
  place_.launcher->zero(place_.queue, device_filler_, filler_bytes_);
}

void Timer::evict_on_host() {
  // Not memset, whose stores may go around the cache.
  constexpr std::int64_t line = 64;
  if (host_filler_.empty()) host_filler_.resize(host_filler_bytes(place_.threads));
  auto const touch = [filler = host_filler_.data()](std::int64_t first, std::int64_t last, int) {
    for (std::int64_t i = first; i < last; ++i) ++filler[i * line];
  };
  std::int64_t const lines = std::ssize(host_filler_) / line;
#if BERTH_HAS_OPENMP
  share_items(lines, std::max(place_.threads, 1), 0, touch);
#else
  touch(0, lines, 0);
#endif
}

}  // namespace berth::detail
