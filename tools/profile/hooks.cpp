// Nothing is recorded yet: these only let the hooks link.

#include <berth/backends/profiled.hpp>

namespace berth::detail {

constinit std::atomic<bool> profiler_wanted = false;

profile::Launch* Profiled::begin(std::string_view, Place const&, FunctionRef<LaunchPlan()>,
                                 Parts) noexcept {
  return nullptr;
}
void Profiled::end(profile::Launch&) noexcept {}
profile::Launch* Merging::begin() noexcept {
  return nullptr;
}
void Merging::end(profile::Launch&) noexcept {}
profile::Lane* Waiting::begin() noexcept {
  return nullptr;
}
void Waiting::end(profile::Lane&) noexcept {}

}  // namespace berth::detail
