// A shared library with a hidden copy of Berth. The tests link one, and load another as a plugin.
#pragma once

extern "C" {

/// The address of the state that the library takes for the process's.
[[gnu::visibility("default")]] void const* library_process_state();

/// Adds to element 5 of the 4 at `target`, in the launch 'astray' on a GPU's stream.
[[gnu::visibility("default")]] void library_scatter_astray(void* stream, int* target);
}
