// Puts the tools into the pipeline's hooks as a program starts.
#pragma once

namespace berth::detail {

/// It does its work on the first call, and returns true.
bool install_tools();

// Each file has its own, as with <iostream>. So the linker takes the tools from the library, and
// they are in place before the file's own static objects can launch anything.
[[maybe_unused]] static bool const tools_installed = install_tools();

}  // namespace berth::detail
