#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>
#include <unordered_map>

#include <berth/backends/gpu/fault_table.hpp>
#include <berth/backends/gpu/launcher.hpp>
#include <berth/backends/gpu/pattern_launch.hpp>
#include <berth/backends/gpu/plan_cache.hpp>
#include <berth/backends/gpu/ticket_pool.hpp>
#include <berth/backends/gpu/work_distribution.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/core/support/hash.hpp>

namespace berth::detail {
namespace {

std::atomic<std::uint64_t> launchers_made = 0;

WorkDistribution distribution_of(DeviceFacts const& device, LaunchPlan const& plan) {
  auto const [warps, lanes] = work_units_in_block(device, plan);
  int const steps = plan.items_per_thread > 0 ? plan.items_per_thread : plan.chunk / lanes;
  int const chunk = plan.chunk > 0 ? plan.chunk : steps * lanes;
  std::int64_t const blocks = plan.arrays.blocks > 0 ? plan.arrays.blocks : plan.grid_size;
  return {.items = static_cast<std::uint64_t>(plan.request.items),
          .grid_stride = static_cast<std::uint64_t>(blocks * warps * chunk),
          .chunk = static_cast<std::uint32_t>(chunk),
          .lanes = static_cast<std::uint32_t>(lanes),
          .steps = static_cast<std::uint32_t>(steps),
          .warps = static_cast<std::uint32_t>(warps)};
}

Dim3 block_of(LaunchPlan const& plan) {
  if (!plan.request.teams || !plan.request.foreign) return {static_cast<unsigned>(plan.block_size)};
  return {static_cast<unsigned>(plan.request.vector_length), static_cast<unsigned>(plan.team_size)};
}

LaunchConfig config_of(LaunchPlan const& plan) {
  return {.grid = {static_cast<unsigned>(plan.grid_size)},
          .block = block_of(plan),
          .dynamic_shared = static_cast<std::size_t>(plan.dynamic_shared),
          .carveout_percent = plan.carveout_percent,
          .overlap = plan.overlap};
}

std::array<void*, 3> arguments(void const* functor, void const* domain,
                               WorkDistribution& distribution) {
  // The runtime takes pointers to non-const, but only reads through them.
  return {const_cast<void*>(functor), const_cast<void*>(domain), &distribution};
}

}  // namespace

struct GpuLauncher::Device {
  std::atomic<bool> known = false;  ///< Cheaper to test on each launch than a once_flag.
  DeviceFacts facts;
  std::mutex mutex;
  std::unordered_map<void const*, KernelFacts> kernels;
  TicketPool tickets;
  WorkspacePool workspaces;
  FaultTable* faults = nullptr;
  std::unique_ptr<FaultTable> own_faults;
  std::set<std::string> subjects;  ///< Of its alarms.
};

GpuLauncher::GpuLauncher(std::string_view vendor, GpuRuntime& runtime,
                         std::span<FaultTable> shared_faults)
    : vendor_(vendor), runtime_(runtime), serial_(++launchers_made) {
  DeviceCensus census = runtime.count_devices();
  why_none_ = std::move(census.why_none);
  for (std::size_t i = 0; std::cmp_less(i, census.count); ++i) {
    Device& device = *devices_.emplace_back(std::make_unique<Device>());
    if (i >= shared_faults.size()) device.own_faults = std::make_unique<FaultTable>();
    device.faults = i < shared_faults.size() ? &shared_faults[i] : device.own_faults.get();
  }
}

GpuLauncher::~GpuLauncher() = default;

/// Calls `function` with `device` current, and leaves the thread's current device as it was.
template <class Function>
void GpuLauncher::on_device(int device, Function const& function) const {
  int const before = devices_.size() == 1 ? device : runtime_.current_device();
  if (before == device) {
    function();
    return;
  }
  runtime_.set_device(device);
  try {
    function();
  } catch (...) {
    runtime_.set_device(before);
    throw;
  }
  runtime_.set_device(before);
}

Queue GpuLauncher::queue_on(int device, Stream stream) const {
  if (devices_.empty()) fail("no ", vendor_, " device is available: ", why_none_);
  return {checked("the device's number", device, 0, device_count() - 1), stream};
}

Queue GpuLauncher::default_queue() const {
  return queue_on(device_count() > 1 ? runtime_.current_device() : 0, nullptr);
}

Queue GpuLauncher::queue_of(Stream stream) const {
  return queue_on(device_count() > 1 ? runtime_.device_of(stream) : 0, stream);
}

DeviceFacts const& GpuLauncher::facts(int device) const {
  Device& state = *devices_.at(static_cast<std::size_t>(device));
  if (!state.known.load(std::memory_order_acquire)) {
    std::scoped_lock const lock(state.mutex);
    if (!state.known.load(std::memory_order_relaxed)) state.facts = runtime_.device_facts(device);
    state.known.store(true, std::memory_order_release);
  }
  return state.facts;
}

KernelFacts GpuLauncher::kernel_facts(int device, void const* kernel) {
  DeviceFacts const& limits = facts(device);
  Device& state = *devices_.at(static_cast<std::size_t>(device));
  std::scoped_lock const lock(state.mutex);
  if (!state.kernels.contains(kernel)) {
    on_device(device,
              [&] { state.kernels.emplace(kernel, runtime_.prepare_kernel(kernel, limits)); });
  }
  return state.kernels.at(kernel);
}

LaunchPlan GpuLauncher::plan_variant(int device, void const* variant, LaunchRequest const& request,
                                     bool has_item_loop) {
  DeviceFacts const& limits = facts(device);
  LaunchRequest key = request;
  key.items = class_of_items(limits, request);
  return PlanCache::with_entry(
      [&] {
        return mixed_hash(reinterpret_cast<std::uintptr_t>(variant), device, key.items,
                          hash_of(key));
      },
      [&](CachedPlan const& cached) {
        return cached.kernel == variant && cached.launcher == serial_ && cached.device == device &&
               cached.request == key;
      },
      [&] {
        KernelFacts const needs = kernel_facts(device, variant);
        return CachedPlan{variant, serial_, device, needs, choose_residency(limits, needs, request),
                          key};
      },
      [&](CachedPlan const& cached) {
        return complete_plan(limits, cached.facts, request, cached.residency, has_item_loop);
      });
}

LaunchPlan GpuLauncher::plan(int device, Kernel const& kernel, LaunchRequest const& request) {
  return plan_best_variant(
      facts(device), kernel, request,
      [&](void const* variant, bool has_item_loop) {
        return plan_variant(device, variant, request, has_item_loop);
      },
      [&](void const* variant) { return kernel_facts(device, variant).registers; });
}

void GpuLauncher::enqueue(Queue queue, Kernel const& kernel, LaunchPlan const& plan,
                          void const* functor, void const* domain, WorkDistribution& distribution) {
  auto const start = [&] {
    QueuedKernel const queued;
    runtime_.launch(kernel.chosen_by(plan), config_of(plan),
                    arguments(functor, domain, distribution).data(), queue.stream);
  };
  if (has_level1(plan.request)) {
    launch_with_level1(runtime_, workspaces(queue.device), queue.device, queue.stream, plan,
                       distribution.level1, start);
  } else {
    start();
  }
}

void GpuLauncher::launch(Queue queue, Kernel const& kernel, LaunchPlan const& plan,
                         void const* functor, void const* domain) {
  if (plan.grid_size == 0) return;
  try {
    on_device(queue.device, [&] {
      DeviceFacts const& limits = facts(queue.device);
      WorkDistribution distribution = distribution_of(limits, plan);
      auto const start = [&](std::uint64_t* counter) {
        distribution.tickets = counter;
        enqueue(queue, kernel, plan, functor, domain, distribution);
      };
      if (plan.chunk > 0) {
        auto& tickets = devices_[static_cast<std::size_t>(queue.device)]->tickets;
        tickets.with_counter(runtime_, queue.stream, start);
      } else {
        start(nullptr);
      }
    });
  } catch (Error const& error) {
    fail_in_launch(plan.name(), error);
  }
}

void GpuLauncher::launch(Queue queue, Kernel const& kernel, LaunchPlan const& plan,
                         void const* functor, void const* domain, Combining& combining,
                         std::span<Target> targets) {
  DeviceFacts const& limits = facts(queue.device);
  WorkDistribution distribution = distribution_of(limits, plan);
  combining = Combining{.partials = static_cast<std::uint32_t>(plan.partials),
                        .rows = distribution.chunk / (distribution.lanes * distribution.steps),
                        .array_blocks = static_cast<std::uint32_t>(plan.arrays.blocks),
                        .deterministic = plan.request.deterministic,
                        .arrays_in_shared = plan.arrays.in_shared};
  auto const start = [&] {
    if (plan.chunk > 0 && combining.counters != nullptr)
      distribution.tickets = &combining.counters->tickets;
    enqueue(queue, kernel, plan, functor, domain, distribution);
  };
  try {
    on_device(queue.device, [&] {
      launch_pattern(runtime_, devices_[static_cast<std::size_t>(queue.device)]->workspaces,
                     queue.device, queue.stream, plan, combining, targets, start);
    });
  } catch (Error const& error) {
    fail_in_launch(plan.name(), error);
  }
}

MeasuredOccupancy GpuLauncher::probe(Queue queue, Kernel const& kernel, LaunchPlan const& plan,
                                     void const* functor, void const* domain) {
  if (plan.grid_size == 0) return {.plan = plan};
  DeviceFacts const& limits = facts(queue.device);
  std::vector<ProbeCount> counts(probe_slots);
  std::size_t const bytes = counts.size() * sizeof(ProbeCount);
  auto const free = [&](void* memory) { deallocate(queue, memory); };
  std::unique_ptr<void, decltype(free)> const memory(allocate(queue, bytes), free);
  zero(queue, memory.get(), bytes);

  // Twice what the device could ever hold shows the peak as well as the whole grid would.
  LaunchPlan shortened = plan;
  shortened.grid_size =
      std::min(plan.grid_size, std::int64_t{2} * limits.max_blocks * limits.multiprocessors);
  WorkDistribution distribution{.probe = static_cast<ProbeCount*>(memory.get())};
  on_device(queue.device, [&] {
    runtime_.launch(kernel.chosen_by(plan), config_of(shortened),
                    arguments(functor, domain, distribution).data(), queue.stream);
  });
  copy(queue, counts.data(), memory.get(), bytes);

  int const most = std::ranges::max(counts, {}, &ProbeCount::most).most;
  return {most, 100.0 * most * warps_in(limits, plan.block_size) / limits.max_warps, plan};
}

void GpuLauncher::with_runtime(int device, FunctionRef<void(GpuRuntime&)> use) const {
  on_device(device, [&] { use(runtime_); });
}

WorkspacePool& GpuLauncher::workspaces(int device) const {
  return devices_.at(static_cast<std::size_t>(device))->workspaces;
}

IndexAlarm GpuLauncher::alarm(Queue queue, std::string_view label, std::string_view noun) const {
  Device& state = *devices_.at(static_cast<std::size_t>(queue.device));
  // Labels that a program makes up as it goes must not fill the memory.
  constexpr std::size_t most_labels = 4096;
  std::string subject(noun);
  if (!label.empty()) subject = "launch '" + std::string(label) + "': " + subject;
  std::unique_lock lock(state.mutex);
  if (state.subjects.size() >= most_labels && !state.subjects.contains(subject)) subject = noun;
  char const* const lasting = state.subjects.insert(subject).first->c_str();
  lock.unlock();

  IndexAlarm alarm;
  on_device(queue.device, [&] { alarm = state.faults->alarm(runtime_, queue.stream, lasting); });
  return alarm;
}

void GpuLauncher::synchronize(Queue queue) const {
  runtime_.synchronize(queue.stream);
  devices_[static_cast<std::size_t>(queue.device)]->faults->throw_if_raised(runtime_, queue.stream);
}

void GpuLauncher::fence(Queue queue) const {
  on_device(queue.device, [&] { synchronize(queue); });
}

void* GpuLauncher::allocate(Queue queue, std::size_t bytes) const {
  void* memory = nullptr;
  on_device(queue.device, [&] {
    try {
      memory = runtime_.allocate(bytes);
    } catch (Error const&) {
      if (!devices_[static_cast<std::size_t>(queue.device)]->workspaces.trim(runtime_)) throw;
      memory = runtime_.allocate(bytes);
    }
  });
  return memory;
}

void* GpuLauncher::allocate_pinned(Queue queue, std::size_t bytes) const {
  void* memory = nullptr;
  on_device(queue.device, [&] { memory = runtime_.allocate_pinned(bytes); });
  return memory;
}

void GpuLauncher::deallocate(Queue queue, void* memory, bool pinned) const noexcept {
  try {
    on_device(queue.device,
              [&] { pinned ? runtime_.deallocate_pinned(memory) : runtime_.deallocate(memory); });
  } catch (std::exception const& error) {
    // A destructor cannot throw, and the failure may be the only sign of a kernel's fault.
    std::fprintf(stderr, "berth: %s\n", error.what());
  }
}

void GpuLauncher::zero(Queue queue, void* memory, std::size_t bytes) const {
  on_device(queue.device, [&] { runtime_.zero(memory, bytes, queue.stream); });
}

void GpuLauncher::copy(Queue queue, void* to, void const* from, std::size_t bytes) const {
  on_device(queue.device, [&] {
    runtime_.copy(to, from, bytes, queue.stream);
    synchronize(queue);
  });
}

}  // namespace berth::detail
