// Writes a report's file whole or not at all. What these throw is an Error that names the cause.
#pragma once

#include <string>
#include <string_view>

#include <berth/core/support/function_ref.hpp>

namespace berth::detail::profile {

/// Takes a text piece by piece.
using Sink = FunctionRef<void(std::string_view)>;

/// Throws if `write_output` would, as far as that can be told. It changes nothing.
void check_output(std::string const& path);

/// A regular file is replaced once the new one is complete, and keeps its permissions. A device, a
/// pipe, or the file behind standard output or error is written to as it is.
void write_output(std::string const& path, FunctionRef<void(Sink)> write);

}  // namespace berth::detail::profile
