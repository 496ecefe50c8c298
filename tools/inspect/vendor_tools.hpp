// Finds the programs that read GPU code. docs/inspect.md gives the order of the search.
#pragma once

#include <optional>
#include <string>

namespace berth::detail {

/// These throw an Error that says how to install the program.
std::string find_cuobjdump();
std::string find_llvm_tool(std::string const& name);

std::optional<std::string> find_in_path(std::string const& name);

}  // namespace berth::detail
