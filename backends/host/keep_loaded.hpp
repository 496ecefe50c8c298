// Keeps a shared library in memory while something outside it may still call into it.
#pragma once

namespace berth::detail {

/// From now on, `dlclose` does not unload the library whose code or data is at `address`.
/// It does nothing for an address in the program itself. It takes the dynamic loader's lock, so
/// the caller must hold none that a library's constructor could wait for.
void keep_loaded(void const* address) noexcept;

}  // namespace berth::detail
