// Reads and replaces a cache's file. What these throw is an Error that names the file and the
// cause.
//
// Replacing a large file takes far longer than a search, so such a file may have a journal beside
// it: FILE.berth-journal, with an entry on each line. The next replacement takes those entries in.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <berth/core/support/function_ref.hpp>
#include <berth/tools/tune/cache/contents.hpp>

namespace berth::detail {

/// Differs once a file has been changed or replaced. All zeros if there is no file.
using FileStamp = std::array<std::int64_t, 5>;

inline constexpr std::chrono::milliseconds lock_patience{10'000};

/// A smaller file has no journal. So one that is left over counts for nothing once the file is
/// gone.
inline constexpr std::size_t least_bytes_for_journal = std::size_t{32} << 10;
inline constexpr std::size_t max_journal_bytes = std::size_t{512} << 10;

FileStamp cache_file_stamp(std::string const& path);

/// The file with its journal. A missing file is an empty cache. It takes no lock, since a file is
/// only ever replaced whole.
CacheContents read_cache_file(std::string const& path);

/// The journal's entries from byte `offset` on, which it moves past them. An offset holds for as
/// long as the file's stamp stays the same.
std::vector<FiledEntry> read_cache_journal(std::string const& path, std::size_t& offset);

/// Under the writers' lock: adds `entries` to the journal, and syncs it. Returns false, having
/// added none, if the file is small or the journal full.
bool append_to_cache_journal(std::string const& path, std::vector<FiledEntry> const& entries,
                             std::chrono::milliseconds patience);

struct CacheUpdate {
  CacheContents contents{};
  FileStamp stamp{};
  std::size_t dropped = 0;  ///< Entries that had to go for the file to stay within its limits.
};

/// Under the writers' lock: reads the file and its journal, lets `edit` change what they hold, and
/// replaces both by one file. If it throws, the file is as it was.
CacheUpdate update_cache_file(std::string const& path, FunctionRef<void(CacheContents&)> edit,
                              std::chrono::milliseconds patience = lock_patience);

}  // namespace berth::detail
