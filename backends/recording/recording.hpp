#pragma once

#include <concepts>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include <berth/backends/gpu/variants.hpp>
#include <berth/backends/host/memory.hpp>
#include <berth/backends/host/run.hpp>
#include <berth/backends/launch/backend.hpp>
#include <berth/backends/recording/kernel_catalog.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/hooks.hpp>
#include <berth/core/planner/user_kernel.hpp>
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

  /// Plans each launch with the facts of its own kernel among `kernels`, which `compiled_kernels`
  /// reads from a binary. A launch throws Error unless exactly one of them fits.
  template <std::same_as<std::vector<CompiledKernel>> Kernels>
  Recording(DeviceFacts const& device, Kernels const& kernels) : Recording(device) {
    state_->catalog = std::make_unique<detail::KernelCatalog>(device, kernels);
  }

  /// The launches with this label take the compiled kernel whose name or symbol `glob` matches,
  /// whatever their functor is. Throws Error if none does.
  void name_kernel(std::string_view label, std::string_view glob) const;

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
    std::unique_ptr<detail::KernelCatalog> catalog;  ///< If so, `kernel` is not used.
    std::mutex mutex;
    std::vector<LaunchPlan> launches;
  };

  std::shared_ptr<State> state_;
};

template <>
struct detail::Memory<Recording> : HostMemory<Recording> {};

namespace detail {

/// The `Code` of KernelsOf for Recording: what a KernelCatalog finds the kernels by.
struct PosedCode {
  static constexpr int widest_warp = 64;

  template <class Functor, class Loop>
  static constexpr bool fits() {
    return true;
  }

  template <class Functor, class Loop>
  static void const* plain() {
    return &PosedKernel<Functor, Loop>::type;
  }

  template <class Functor, class Loop, class Bounds>
  static void const* bounded() {
    return &PosedKernel<Functor, Loop, Bounds::max_threads, Bounds::min_blocks>::type;
  }

  static GpuLauncher* launcher() { return nullptr; }
};

}  // namespace detail

template <>
struct detail::Backend<Recording> : KernelsOf<PosedCode> {
  static LaunchPlan plan(Recording const& space, Kernel const& kernel,
                         LaunchRequest const& request);

  // For a user's own kernel, as in GpuLauncher.
  static UserKernelInfo look_up(Recording const& space, std::string_view label,
                                KernelType& signature);
  static LaunchPlan plan(Recording const& space, KernelFacts const& kernel,
                         LaunchRequest const& request, KernelShapes const& shapes);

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
