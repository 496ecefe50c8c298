// The tunings of this process: those of the file, and its own. Safe to use from several threads.
// Trouble with the file is reported once, and never thrown.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <berth/tools/tune/cache/entry.hpp>

namespace berth::detail {

/// Whether a call may spend time on the file. A launch may not, beyond the first reading.
enum class FileAccess : bool { later, now };

/// The last made with this key, and with one of `searches` if any are given. With `now`, it first
/// reads what other processes have saved.
std::optional<CacheEntry> find_tuning(CacheKey const& key, FileAccess access,
                                      std::span<std::string const> searches = {});

/// Sets `entry.made`. With `later`, it is saved by `save_tuning_cache` or at the program's end.
void keep_tuning(CacheEntry entry, FileAccess access);

/// The user's version. Else the executable's build ID, followed by that of the shared object which
/// holds `code`, if one does.
std::string tuning_version(void const* code);

/// Counts the calls of `set_tuning_cache`. One relaxed atomic load.
std::uint64_t cache_generation();

}  // namespace berth::detail
