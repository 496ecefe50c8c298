// The two hooks of the launch pipeline, which the tools fill. A provider may add settings to a
// launch, and observers see it begin and end. backends/launch/pipeline.cpp calls both.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include <berth/core/launch_description.hpp>

namespace berth::detail {

struct ObservedLaunch {
  LaunchContext const& context;
  LaunchContext const* whole;  ///< The composite launch that this is a part of, or null.
  LaunchPlan const* plan;      ///< Null if the launch could not be planned.
  /// Makes the plan again, with an outcome for each property and hint, and with its names.
  FunctionRef<LaunchPlan()> report;
};

/// A span of time within a launch.
enum class Phase : std::uint8_t {
  queue_kernel,  ///< The call that puts a kernel on a GPU's stream.
  fork,          ///< A parallel region on the host, as the launching thread sees it.
  work,          ///< One thread's time in a parallel region.
  wait,          ///< Within `work`: waiting for another thread.
  merge          ///< Combining the threads' private copies.
};

/// How a thread of a parallel region comes by its work.
enum class WorkShare : std::uint8_t { nothing, fixed, tickets };

struct PhaseStart {
  Phase phase;
  int threads = 0;       ///< For `fork`: at most so many start.
  void* fork = nullptr;  ///< For `work`: what the observer returned for the region.
  int thread = 0;        ///< For `work`.
  WorkShare share = WorkShare::nothing;
};

class LaunchObserver {
 public:
  /// Returns whether it wants `end` to be called, with what it left in `event`.
  virtual bool begin(ObservedLaunch const& launch, std::uint64_t& event) = 0;
  /// The launch is not `completed` if it throws.
  virtual void end(ObservedLaunch const& launch, std::uint64_t event, bool completed) noexcept = 0;

  /// Whether it would do nothing for a launch now. Only the observer of foreign tools is asked,
  /// since it cannot tell the hooks when one is loaded.
  [[nodiscard]] virtual bool idle(bool /*on_gpu*/) const { return false; }

  /// Only the profiler is told of phases. Unless it returns null, `end_phase` gets the result.
  virtual void* begin_phase(PhaseStart const& /*start*/) noexcept { return nullptr; }
  virtual void end_phase(Phase /*phase*/, void* /*event*/) noexcept {}

 protected:
  ~LaunchObserver() = default;
};

/// What a provider adds to one launch.
struct ProvidedSettings {
  std::shared_ptr<std::vector<Hint> const> rules{};  ///< The hints of run-time rules; may be null.
  TunerSettings tuned{};
  LaunchObserver* timer = nullptr;  ///< If so, it must observe this launch.
};

/// Why a provider is asked.
enum class Occasion : std::uint8_t {
  launch,
  part,    ///< A launch within a composite one, whose settings it has been given.
  explain  ///< Nothing will run.
};

class SettingsProvider {
 public:
  virtual void provide(LaunchDescription const& launch, Occasion occasion,
                       ProvidedSettings& provided) = 0;

 protected:
  ~SettingsProvider() = default;
};

/// From the outermost to the innermost.
enum class ObserverSlot : std::uint8_t { foreign_tools, profiler };

/// What fills the hooks. Safe to use from several threads.
class Hooks {
 public:
  /// Whether a launch must pass the hooks, even if its policy does not need them.
  [[nodiscard]] bool in_use(bool on_gpu) const {
    return users_.load(std::memory_order_relaxed) != 0 && !all_idle(on_gpu);
  }

  [[nodiscard]] SettingsProvider* provider() const {
    return provider_.load(std::memory_order_acquire);
  }
  [[nodiscard]] LaunchObserver* observer(ObserverSlot slot) const {
    return observers_[static_cast<std::size_t>(slot)].load(std::memory_order_acquire);
  }

  void set_provider(SettingsProvider* provider);
  /// Whether the provider wants to see the launches that do not ask to be tuned, too.
  void provide_for_all(bool wanted);
  /// Null empties the slot.
  void set_observer(ObserverSlot slot, LaunchObserver* observer);

 private:
  static constexpr std::size_t slots = 2;

  [[nodiscard]] bool all_idle(bool on_gpu) const;
  void set_user(std::size_t bit, bool active);

  std::atomic<unsigned> users_ = 0;  ///< A bit for each slot, and one for the provider.
  std::atomic<SettingsProvider*> provider_ = nullptr;
  std::array<std::atomic<LaunchObserver*>, slots> observers_{};
};

extern Hooks hooks;

}  // namespace berth::detail
