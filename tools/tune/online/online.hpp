// The online tuner, as the provider of settings sees it.
#pragma once

#include <berth/core/hooks.hpp>

namespace berth::detail {

/// If the launch's properties or rules ask for tuning, gives it the best settings so far, or ones
/// to try with a timer. Unless it `launches`, it only looks.
void provide_learnt_settings(LaunchDescription const& launch, bool launches,
                             ProvidedSettings& provided);

}  // namespace berth::detail
