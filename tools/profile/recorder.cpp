#include <algorithm>
#include <cmath>

#include <berth/tools/profile/recorder.hpp>

namespace berth::detail::profile {

Recorder::Recorder(RecorderOptions const& options)
    : gpu_times([this](GpuTicket const& ticket, Nanoseconds start, Nanoseconds duration) {
        add_kernel(ticket, start, duration);
      }),
      options_(options) {
  if (!options.trace) return;
  // Its pages are touched now, so that no launch waits for one.
  constexpr std::size_t for_launches_under_way = 30'000;
  profile_.spans.resize(most_launch_spans + for_launches_under_way + most_region_spans);
  profile_.spans.clear();
}

Row const* Recorder::region_of(std::uint64_t thread) const {
  auto const found = open_.find(thread);
  return found == open_.end() ? nullptr : found->second.back().row;
}

/// A pair of events holds a stream up for microseconds, so of many short launches only some are
/// timed. Chance picks them, since a program's own rhythm could match a fixed stride.
int Recorder::weight_for(Row const& row) {
  constexpr std::int64_t always_timed = 256;
  constexpr double time_per_sample = 600.0 * microsecond;
  constexpr double longest_stride = 32;
  if (options_.every || row.calls < always_timed || row.times.samples() == 0) return 1;
  auto const stride = static_cast<std::uint64_t>(
      std::ceil(std::min(time_per_sample / std::max(row.times.mean(), 1.0), longest_stride)));
  random_ = random_ * 6'364'136'223'846'793'005U + 1'442'695'040'888'963'407U;  // Knuth's MMIX.
  return (random_ >> 33U) % stride == 0 ? static_cast<int>(stride) : 0;
}

void Recorder::begin(Call& call, LaunchIdentity const& identity, Place const& place,
                     Row const* region) {
  std::string_view const kernel = identity.kernel->name();
  std::scoped_lock const lock(mutex_);
  Row& row =
      profile_.row_for(call.nested ? region : region_of(call.thread), identity.name(), kernel,
                       place.space, place.launcher != nullptr ? place.queue.device : -1);
  call.ticket.row = &row;
  call.ticket.traced = options_.trace && launch_spans_ < most_launch_spans;
  if (options_.trace && !call.ticket.traced) ++profile_.untraced;
  if (row.on_gpu()) call.ticket.weight = call.ticket.traced ? 1 : weight_for(row);

  if (spare_forks_.empty()) spare_forks_.push_back(&forks_.emplace_back());
  call.forks = spare_forks_.back();
  spare_forks_.pop_back();
  call.forks->reset(row.parent, call.ticket.traced);
}

void Recorder::end(Call const& call, LaunchPlan const& plan) {
  Forks const& forks = *call.forks;
  Row& row = *call.ticket.row;
  Nanoseconds const duration = call.end - call.start;
  std::scoped_lock const lock(mutex_);
  spare_forks_.push_back(call.forks);
  if (call.failed) {
    ++row.failed;
    return;
  }
  ++row.calls;
  if (call.captured) ++row.captured;
  row.host += duration;
  if (!call.nested) row.outermost += duration;
  if (!plan.device.empty()) row.add_plan(plan);
  if (!row.on_gpu()) {
    row.times.add(duration);
    forks.add_to(row.use, duration, plan);
  }
  if (!call.ticket.traced) return;
  add_span({.kind = SpanKind::launch, .start = call.start, .duration = duration}, row, call.thread);
  for (Span const& span : forks.spans()) add_span(span, row, call.thread);
}

void Recorder::add_kernel(GpuTicket const& ticket, Nanoseconds start, Nanoseconds duration) {
  std::scoped_lock const lock(mutex_);
  ticket.row->times.add(duration, ticket.weight);
  if (!ticket.traced) return;
  add_span({.kind = SpanKind::kernel, .start = start, .duration = duration}, *ticket.row,
           ticket.stream);
}

void Recorder::add_span(Span span, Row const& row, std::uint64_t owner) {
  if (profile_.spans.size() == profile_.spans.capacity()) return;
  span.row = static_cast<std::uint32_t>(row.id);
  span.owner = owner;
  profile_.spans.push_back(span);
  if (span.kind != SpanKind::region) ++launch_spans_;
}

std::uint64_t Recorder::open_region(std::uint64_t thread, std::string_view name) {
  std::scoped_lock const lock(mutex_);
  Row& row = profile_.row_for(region_of(thread), name, {}, {}, -1);
  // Decided now, so that a full trace still has the long regions, which end last.
  bool const traced = options_.trace && regions_opened_ < most_region_spans;
  if (options_.trace && !traced) ++profile_.untraced;
  OpenRegion const region{++regions_opened_, &row, traced, start_marker(row.shown), now()};
  if (auto const [stack, added] = open_.try_emplace(thread, 1, region); !added) {
    stack->second.push_back(region);
  }
  return region.serial;
}

void Recorder::close_region(std::uint64_t thread, std::uint64_t serial) {
  Nanoseconds const time = now();
  std::scoped_lock const lock(mutex_);
  auto const stack = open_.find(thread);
  if (stack == open_.end()) return;
  auto const found = std::ranges::lower_bound(stack->second, serial, {}, &OpenRegion::serial);
  if (found == stack->second.end() || found->serial != serial) return;
  OpenRegion const region = *found;
  stack->second.erase(found);
  if (stack->second.empty()) open_.erase(stack);
  stop_marker(region.marker);
  close(thread, region, time);
}

void Recorder::close(std::uint64_t thread, OpenRegion const& region, Nanoseconds time) {
  Nanoseconds const duration = time - region.start;
  ++region.row->calls;
  region.row->host += duration;
  region.row->times.add(duration);
  if (!region.traced) return;
  add_span({.kind = SpanKind::region, .start = region.start, .duration = duration}, *region.row,
           thread);
}

void Recorder::finish(FunctionRef<void(Profile&)> read) {
  std::scoped_lock const lock(mutex_);
  profile_.end = now();
  for (auto const& [thread, stack] : open_) {
    for (OpenRegion const& region : stack) close(thread, region, profile_.end);
  }
  open_.clear();
  profile_.tell_kernels_apart();
  read(profile_);
}

}  // namespace berth::detail::profile
