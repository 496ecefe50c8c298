// Prints what `berth tune` found. docs/tuning-a-program.md lists the JSON's fields.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "cli/tune/results.hpp"

namespace berth::apps::tuner {

void print_table(std::ostream& out, Results const& results);
void print_json(std::ostream& out, Results const& results, std::vector<std::string> const& command);

}  // namespace berth::apps::tuner
