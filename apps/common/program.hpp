// What the three programs share: error handling and output.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include <berth/core/plan.hpp>
#include <berth/tools/measure/timing.hpp>

namespace berth::apps {

using Json = nlohmann::ordered_json;

/// Runs `body`. An exception becomes a line on standard error, and the exit status 1.
int run_program(char const* name, std::function<int()> const& body) noexcept;

/// Bytes that are no valid UTF-8, as a file's name may have, become U+FFFD.
void write_json(std::ostream& out, Json const& json);

/// The confidence interval, in percent of the median.
std::string interval_of(Timing const& timing);

Json to_json(LaunchPlan const& plan);

}  // namespace berth::apps
