// Runs a program to read what it prints.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace berth::detail {

/// Passes on each line of the standard output as it comes, without its newline. Throws an Error,
/// with the end of the program's standard error, unless it exits with 0.
void read_output(std::vector<std::string> const& command,
                 std::function<void(std::string_view)> const& take_line);

}  // namespace berth::detail
