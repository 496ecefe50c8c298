// What a cache's file holds, and how tunings are merged into it.
#pragma once

#include <string>
#include <vector>

#include <berth/tools/cache/entry.hpp>

namespace berth::detail {

struct FiledEntry {
  CacheEntry entry{};
  std::string other_fields{};  ///< Those that this Berth does not know, as JSON: `, "name": value`.

  friend bool operator==(FiledEntry const&, FiledEntry const&) = default;
};

struct CacheContents {
  std::vector<FiledEntry> entries{};  ///< One for each key, the longest in the file first.
  std::string other_fields{};

  friend bool operator==(CacheContents const&, CacheContents const&) = default;
};

/// Appends `more`. Of the entries with one key, the last made stays; on a tie, the last appended.
void merge_entries(CacheContents& contents, std::vector<FiledEntry> more);

}  // namespace berth::detail
