// The three forms of a profile. Each is valid UTF-8, whatever the labels and the locale.
#pragma once

#include <berth/tools/profile/output_file.hpp>
#include <berth/tools/profile/profile.hpp>

namespace berth::detail::profile {

/// Of the JSON. It changes only if a reader of the last one would misread the file.
inline constexpr int profile_format = 1;

void write_summary(Profile const& profile, Sink sink);
void write_profile_json(Profile const& profile, Sink sink);
/// In Chrome's trace event format.
void write_trace(Profile const& profile, Sink sink);

}  // namespace berth::detail::profile
