#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include <berth/backends/host/memory.hpp>
#include <berth/backends/host/run.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/hooks.hpp>
#include <berth/core/planner/planner.hpp>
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

  // For the pipeline; the type is not public.
  [[nodiscard]] detail::LaunchObserver* observer() const { return state_.get(); }

 private:
  friend struct detail::Backend<Recording>;

  struct State final : detail::LaunchObserver {
    State(DeviceFacts const& posed, KernelFacts const& assumed) : device(posed), kernel(assumed) {}

    /// A composite launch is kept in the place of its parts. One whose plan is from an earlier time
    /// leaves that to them, since its caller has the plan already.
    bool begin(detail::ObservedLaunch const& launch, std::uint64_t& /*event*/) override {
      bool const kept = !launch.context.planned_earlier &&
                        (launch.whole == nullptr || launch.whole->planned_earlier);
      if (kept && launch.plan != nullptr) {
        LaunchPlan plan = launch.report();
        plan.label = detail::intern_label(plan.label);
        std::scoped_lock const lock(mutex);
        launches.push_back(plan);
      }
      return false;
    }

    void end(detail::ObservedLaunch const& /*launch*/, std::uint64_t /*event*/,
             bool /*completed*/) noexcept override {}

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
  static LaunchPlan plan(Recording const& space, Kernel const& /*kernel*/,
                         LaunchRequest const& request) {
    return plan_launch(space.state_->device, space.state_->kernel, request);
  }

  template <class Tag, class Domain, class Functor>
  static void run_loop(Recording const& /*space*/, Kernel const& /*kernel*/, LaunchPlan const& plan,
                       Domain const& domain, Functor const& functor) {
    run_on_this_thread<Tag>(plan, domain, functor);
  }

  template <Pattern pattern, class Domain, class Reduction>
  static void run_combining(Recording const& /*space*/, Kernel const& /*kernel*/,
                            LaunchPlan const& posed, Domain const& domain,
                            Reduction const& reduction) {
    // One thread takes the items in order, which is deterministic as it is.
    LaunchRequest request = posed.request;
    request.team_size = posed.team_size;
    request.deterministic = false;
    combine_on_host<pattern, ThisThread>(plan_host_launch(Recording::name(), 1, request), domain,
                                         reduction);
  }
};

}  // namespace berth
