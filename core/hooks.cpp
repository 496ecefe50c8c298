#include <berth/core/hooks.hpp>

namespace berth::detail {

constinit Hooks hooks;

void Hooks::set_provider(SettingsProvider* provider) {
  provider_.store(provider, std::memory_order_release);
}

void Hooks::provide_for_all(bool wanted) {
  set_user(slots, wanted);
}

void Hooks::set_observer(ObserverSlot slot, LaunchObserver* observer) {
  auto const index = static_cast<std::size_t>(slot);
  observers_.at(index).store(observer, std::memory_order_release);
  set_user(index, observer != nullptr);
}

bool Hooks::all_idle(bool on_gpu) const {
  constexpr unsigned foreign_tools_alone = 1U << static_cast<unsigned>(ObserverSlot::foreign_tools);
  if (users_.load(std::memory_order_relaxed) != foreign_tools_alone) return false;
  LaunchObserver const* const tools = observer(ObserverSlot::foreign_tools);
  return tools == nullptr || tools->idle(on_gpu);
}

void Hooks::set_user(std::size_t bit, bool active) {
  if (active) {
    users_.fetch_or(1U << bit, std::memory_order_relaxed);
  } else {
    users_.fetch_and(~(1U << bit), std::memory_order_relaxed);
  }
}

}  // namespace berth::detail
