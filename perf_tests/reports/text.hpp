// Pieces of the reports that people read.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "reports/report.hpp"

namespace berth::bench {

/// Empty parts are left out only by `join_said`.
std::string join(std::vector<std::string> const& parts, std::string_view between);
std::string join_said(std::vector<std::string> parts, std::string_view between);

std::string describe(Versions const& versions);

/// With control characters replaced, so that a label cannot break a line or steer a terminal.
std::string printable(std::string text);

/// `alignment` has a '<' or a '>' for each column.
void write_columns(std::ostream& out, std::string_view alignment,
                   std::vector<std::vector<std::string>> const& lines);

}  // namespace berth::bench
