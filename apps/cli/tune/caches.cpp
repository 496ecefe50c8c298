#include "cli/tune/caches.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <berth/tools/tune/cache/file.hpp>

namespace berth::apps::tuner {
namespace {

using detail::CacheContents;
using detail::CacheEntry;
using detail::EntryTable;
using detail::FiledEntry;

void add_to_file(std::string const& file, std::vector<FiledEntry> const& entries) {
  detail::update_cache_file(
      file, [&](CacheContents& contents) { detail::merge_entries(contents, entries); });
}

bool holds(EntryTable const& table, CacheEntry const& entry) {
  CacheEntry const* const same = table.latest(entry.key, std::array{entry.search});
  return same != nullptr && *same == entry;
}

}  // namespace

Caches::Caches(std::string users_file, detail::TemporaryFolder const& folder)
    : users_file_(std::move(users_file)),
      untuned_file_(folder.file("untuned.json")),
      search_file_(folder.file("search.json")),
      tuned_file_(folder.file("tuned.json")),
      users_contents_(detail::read_cache_file(users_file_)) {
  users_entries_.add(users_contents_.entries);
  std::vector<FiledEntry> offline = users_contents_.entries;
  std::erase_if(offline,
                [](FiledEntry const& each) { return each.entry.search == detail::online_search; });
  add_to_file(untuned_file_, offline);
  add_to_file(search_file_, offline);
}

std::vector<CacheEntry> Caches::read_search() {
  EntryTable before;
  for (CacheEntry& entry : found_) before.add(FiledEntry{.entry = std::move(entry)});
  found_.clear();
  std::vector<CacheEntry> changed;
  for (FiledEntry const& each : detail::read_cache_file(search_file_).entries) {
    if (holds(users_entries_, each.entry)) continue;
    found_.push_back(each.entry);
    if (!holds(before, each.entry)) changed.push_back(each.entry);
  }
  return changed;
}

std::vector<CacheEntry> Caches::tunings() const {
  std::vector<CacheEntry> tunings;
  for (CacheEntry const& entry : found_) {
    if (entry.search != detail::online_search) continue;
    CacheEntry const* const old = users_entries_.latest(entry.key);
    tunings.push_back(old != nullptr && !entry.unfinished.empty() ? *old : entry);
  }
  return tunings;
}

std::vector<FiledEntry> Caches::results() const {
  std::vector<FiledEntry> results;
  for (CacheEntry entry : found_) {
    CacheEntry const* const old = users_entries_.latest(entry.key);
    if (old != nullptr && !entry.unfinished.empty()) continue;
    // The later entry wins, and the old one may be from a machine whose clock was ahead.
    if (old != nullptr) entry.made = std::max(entry.made, detail::just_after(old->made));
    entry.unfinished.clear();
    results.push_back({.entry = std::move(entry)});
  }
  return results;
}

void Caches::write_tuned_file() const {
  CacheContents contents = users_contents_;
  detail::merge_entries(contents, results());
  add_to_file(tuned_file_, contents.entries);
}

bool Caches::save() const {
  if (found_.empty()) return false;
  add_to_file(users_file_, results());
  return true;
}

std::size_t Caches::save_finished() const {
  std::vector<FiledEntry> added;
  for (CacheEntry const& entry : found_) {
    if (entry.unfinished.empty() && users_entries_.latest(entry.key) == nullptr) {
      added.push_back({.entry = entry});
    }
  }
  if (!added.empty()) add_to_file(users_file_, added);
  return added.size();
}

}  // namespace berth::apps::tuner
