#include <algorithm>
#include <iterator>
#include <utility>

#include <berth/tools/tune/cache/contents.hpp>

namespace berth::detail {

EntryTable::Index::iterator EntryTable::find(CacheEntry const& entry) {
  for (auto [place, last] = index_.equal_range(entry.key); place != last; ++place) {
    if (place->second->entry.search == entry.search) return place;
  }
  return index_.end();
}

void EntryTable::erase(Index::iterator place) {
  auto const entry = place->second;
  index_.erase(place);
  entries_.erase(entry);
}

void EntryTable::add(FiledEntry filed) {
  if (auto const old = find(filed.entry); old != index_.end()) {
    if (old->second->entry.made > filed.entry.made) return;
    erase(old);
  }
  auto const added = entries_.insert(entries_.end(), std::move(filed));
  index_.emplace(added->entry.key, added);
}

void EntryTable::add(std::vector<FiledEntry> entries) {
  for (FiledEntry& each : entries) add(std::move(each));
}

void EntryTable::limit_to(std::size_t count) {
  while (entries_.size() > count) erase(find(entries_.front().entry));
}

std::vector<FiledEntry> EntryTable::take_all() {
  index_.clear();
  std::vector<FiledEntry> all(std::make_move_iterator(entries_.begin()),
                              std::make_move_iterator(entries_.end()));
  entries_.clear();
  return all;
}

CacheEntry const* EntryTable::latest(CacheKey const& key,
                                     std::span<std::string const> searches) const {
  CacheEntry const* found = nullptr;
  for (auto [place, last] = index_.equal_range(key); place != last; ++place) {
    CacheEntry const& entry = place->second->entry;
    if (!searches.empty() && std::ranges::count(searches, entry.search) == 0) continue;
    if (found == nullptr || entry.made >= found->made) found = &entry;
  }
  return found;
}

void merge_entries(CacheContents& contents, std::vector<FiledEntry> more) {
  EntryTable table;
  table.add(std::move(contents.entries));
  table.add(std::move(more));
  contents.entries = table.take_all();
}

}  // namespace berth::detail
