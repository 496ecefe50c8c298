// What the three programs share: error handling and JSON output.
#pragma once

#include <functional>
#include <iosfwd>

#include <nlohmann/json_fwd.hpp>

#include <berth/core/plan.hpp>

namespace berth::apps {

using Json = nlohmann::ordered_json;

/// Runs `body`. An exception becomes a line on standard error, and the exit status 1.
int run_program(char const* name, std::function<int()> const& body) noexcept;

/// Bytes that are no valid UTF-8, as a file's name may have, become U+FFFD.
void write_json(std::ostream& out, Json const& json);

Json to_json(LaunchPlan const& plan);

}  // namespace berth::apps
