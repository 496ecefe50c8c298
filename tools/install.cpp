// Fills the pipeline's hooks: the provider with run-time hints and the online tuner, and the
// observer with the profiler.

#include <berth/tools/hints/active_rules.hpp>
#include <berth/tools/install.hpp>
#include <berth/tools/profile/session.hpp>
#include <berth/tools/tune/online/online.hpp>

namespace berth::detail {
namespace {

class ToolsProvider final : public SettingsProvider {
 public:
  /// The rules come first, since they may ask for tuning, and fix what it must leave alone.
  void provide(LaunchDescription const& launch, Occasion occasion,
               ProvidedSettings& provided) override {
    if (occasion != Occasion::part) provide_rules(launch, provided);
    if (launch.context.traits.tunes_online) {
      provide_learnt_settings(launch, occasion != Occasion::explain, provided);
    }
  }
};

constinit ToolsProvider provider;

}  // namespace

bool install_tools() {
  static bool const installed = [] {
    hooks.set_provider(&provider);
    watch_for_rules();
    profile::install_observer();
    return true;
  }();
  return installed;
}

}  // namespace berth::detail
