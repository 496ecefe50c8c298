#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include <berth/backends/host/memory.hpp>
#include <berth/backends/host/run.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/support/intern.hpp>

namespace berth {

/// An execution space for unit tests. It plans each launch as a GPU would, keeps the plan, and runs
/// the functor on the calling thread, with teams of the planned size. Copies share the plans.
class Recording {
 public:
  static constexpr bool is_gpu = true;
  static constexpr std::string_view name() { return "Recording"; }

  /// Poses as `device`. No kernel is compiled for it, so `kernel` stands for every functor's.
  explicit Recording(DeviceFacts const& device, KernelFacts const& kernel = {})
      : state_(std::make_shared<State>(device, kernel)) {
    detail::validate(device, kernel);
    state_->device.name = detail::intern(device.name);
  }

  [[nodiscard]] DeviceFacts const& facts() const { return state_->device; }
  [[nodiscard]] int max_scratch() const { return detail::shared_room(facts(), state_->kernel); }

  /// The plans so far, oldest first. Do not read them while another thread launches.
  [[nodiscard]] std::vector<LaunchPlan> const& launches() const { return state_->launches; }

  void clear() const {
    std::scoped_lock const lock(state_->mutex);
    state_->launches.clear();
  }

  /// A launch is complete when it returns, so there is nothing to wait for.
  void fence() const {}

 private:
  friend struct detail::Backend<Recording>;

  struct State {
    State(DeviceFacts const& posed, KernelFacts const& assumed) : device(posed), kernel(assumed) {}

    DeviceFacts device;
    KernelFacts kernel;
    std::mutex mutex;
    std::vector<LaunchPlan> launches;
  };

  std::shared_ptr<State> state_;
};

template <>
struct detail::Memory<Recording> : HostMemory<Recording> {};

template <>
struct detail::Backend<Recording> {
  template <Purpose purpose, class Functor, Policy P>
  static LaunchPlan plan(std::string_view label, P const& policy, PatternFacts const& facts = {}) {
    auto const& state = *policy.space().state_;
    return plan_policy<purpose>(label, policy, facts, [&](LaunchRequest const& request) {
      return plan_launch(state.device, state.kernel, request);
    });
  }

  template <Policy P, class Functor>
  static void run(std::string_view label, P const& policy, Functor const& functor) {
    run_on_this_thread(record(label, policy, {}), policy, functor);
  }

  template <Pattern pattern, Policy P, class Reduction>
  static LaunchPlan plan_pattern(std::string_view label, P const& policy,
                                 Reduction const& reduction) {
    return plan<Purpose::report, void>(label, policy, reduction.facts(pattern));
  }

  template <Pattern pattern, Policy P, class Reduction>
  static void run_pattern(std::string_view label, P const& policy, Reduction const& reduction) {
    LaunchPlan const posed = record(label, policy, reduction.facts(pattern));
    // One thread takes the items in order, which is deterministic as it is.
    LaunchRequest request = posed.request;
    request.team_size = posed.team_size;
    request.deterministic = false;
    combine_on_host<pattern, ThisThread>(plan_host_launch(Recording::name(), 1, request), policy,
                                         reduction);
  }

  static KernelFacts const& kernel_of(Recording const& space) { return space.state_->kernel; }

  static LaunchPlan keep(std::string_view label, Recording const& space, LaunchPlan planned) {
    planned.label = intern_label(label);
    std::scoped_lock const lock(space.state_->mutex);
    space.state_->launches.push_back(planned);
    return planned;
  }

 private:
  template <Policy P>
  static LaunchPlan record(std::string_view label, P const& policy, PatternFacts const& facts) {
    return keep(label, policy.space(), plan<Purpose::report, void>(label, policy, facts));
  }
};

}  // namespace berth
