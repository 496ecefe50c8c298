// The rules of this process, from BERTH_HINTS and from `set_hints`.
#pragma once

#include <string>

#include <berth/core/hooks.hpp>

namespace berth::detail {

/// Reads BERTH_HINTS now if it is set. If not, the first launch looks again, since the program may
/// set it before then.
void watch_for_rules();

/// Gives the launch the hints of the rules that match its name.
void provide_rules(LaunchDescription const& launch, ProvidedSettings& provided);

/// The variant that a rule asks of launches whatever their name; empty if none does.
std::string variant_for_all_launches();

}  // namespace berth::detail
