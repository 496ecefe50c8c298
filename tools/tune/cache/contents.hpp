// What a cache's file holds, and how tunings are merged into it.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <berth/tools/tune/cache/entry.hpp>

namespace berth::detail {

struct FiledEntry {
  CacheEntry entry{};
  std::string other_fields{};  ///< Those that this Berth does not know, as JSON: `, "name": value`.

  friend bool operator==(FiledEntry const&, FiledEntry const&) = default;
};

struct CacheContents {
  std::vector<FiledEntry> entries{};  ///< One for each key and search, the oldest addition first.
  std::string other_fields{};

  friend bool operator==(CacheContents const&, CacheContents const&) = default;
};

/// Entries in the order of their addition, with an index by key.
class EntryTable {
 public:
  EntryTable() = default;
  // The index refers to the entries, so a copy would refer to those of the original.
  EntryTable(EntryTable&&) = default;
  EntryTable& operator=(EntryTable&&) = default;
  ~EntryTable() = default;

  /// Of the entries with one key and search, the last made stays; on a tie, the last added.
  void add(FiledEntry filed);
  void add(std::vector<FiledEntry> entries);
  /// Removes the oldest additions until at most `count` are left.
  void limit_to(std::size_t count);
  /// Leaves the table empty.
  std::vector<FiledEntry> take_all();

  /// The last made with this key, and with one of `searches` if any are given. Null if none is.
  [[nodiscard]] CacheEntry const* latest(CacheKey const& key,
                                         std::span<std::string const> searches = {}) const;

 private:
  using Entries = std::list<FiledEntry>;
  // NOLINTNEXTLINE(modernize-use-transparent-functors): a reference_wrapper has no operator<.
  using KeyOrder = std::less<CacheKey>;
  using Index = std::multimap<std::reference_wrapper<CacheKey const>, Entries::iterator, KeyOrder>;

  /// The place of the entry with the same key and search, or the end.
  Index::iterator find(CacheEntry const& entry);
  void erase(Index::iterator place);

  Entries entries_;
  Index index_;
};

/// Adds `more` as an EntryTable does.
void merge_entries(CacheContents& contents, std::vector<FiledEntry> more);

}  // namespace berth::detail
