#include "cli/cache.hpp"

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <limits>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <berth/core/error.hpp>
#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/tune/cache/escape.hpp>
#include <berth/tools/tune/cache/file.hpp>
#include <berth/tools/tune/cache/format.hpp>
#include <berth/tools/tune/cache/tuning_cache.hpp>

#include "common/program.hpp"

namespace berth::apps {
namespace {

using detail::CacheContents;
using detail::CacheEntry;
using detail::FiledEntry;
using detail::printable;

std::string cache_path(CacheOptions const& options) {
  std::string path = options.file ? *options.file : tuning_cache().path;
  if (path.empty()) throw Error("name the cache's file, or set BERTH_TUNING_CACHE");
  return path;
}

CacheContents read_existing(std::string const& path) {
  if (detail::cache_file_stamp(path) == detail::FileStamp{}) {
    throw Error("there is no file " + printable(path));
  }
  return detail::read_cache_file(path);
}

bool selects(CacheOptions const& options, FiledEntry const& filed) {
  auto const& key = filed.entry.key;
  return options.label.value_or(key.label) == key.label &&
         options.device.value_or(key.device) == key.device &&
         options.version.value_or(key.version) == key.version;
}

std::string tunings(std::size_t count) {
  return fmt::format("{} tuning{}", count, count == 1 ? "" : "s");
}

/// An entry has no time for a default that was invalid.
std::string time_or_none(double seconds) {
  return seconds > 0 ? detail::as_duration(seconds) : "no time";
}

std::string choice(CacheEntry const& entry) {
  std::string text;
  for (auto const* const numbers : {&entry.settings, &entry.parameters}) {
    for (auto const& [name, value] : *numbers) {
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", printable(name), value);
    }
  }
  return text.empty() ? "the default" : text;
}

void print_entries(std::vector<FiledEntry> const& entries) {
  auto const group = [](CacheEntry const* entry) {
    return std::tie(entry->key.device, entry->key.driver, entry->key.version);
  };
  std::vector<CacheEntry const*> sorted;
  sorted.reserve(entries.size());
  for (FiledEntry const& filed : entries) sorted.push_back(&filed.entry);
  std::ranges::sort(sorted, [&](CacheEntry const* a, CacheEntry const* b) {
    return group(a) != group(b) ? group(a) < group(b) : a->key < b->key;
  });

  CacheEntry const* last = nullptr;
  for (CacheEntry const* const entry : sorted) {
    auto const& key = entry->key;
    if (last == nullptr || group(last) != group(entry)) {
      std::cout << fmt::format("\n{}, {}version {}\n", printable(key.device),
                               key.driver.empty() ? "" : "driver " + printable(key.driver) + ", ",
                               printable(key.version));
    }
    std::cout << fmt::format("  \"{}\": {}\n    {} for {} items, against the default's {}{}\n",
                             printable(key.label), choice(*entry), time_or_none(entry->seconds),
                             entry->items, time_or_none(entry->default_seconds),
                             entry->search == "online" ? "; learnt online" : "");
    std::cout << fmt::format("    {}{}{}\n", printable(key.work), key.kernel.empty() ? "" : "; ",
                             printable(key.kernel));
    last = entry;
  }
}

}  // namespace

void show_cache(CacheOptions const& options, bool json) {
  std::string const path = cache_path(options);
  CacheContents contents = read_existing(path);
  std::erase_if(contents.entries, [&](FiledEntry const& each) { return !selects(options, each); });
  if (json) {
    std::cout << detail::format_cache(contents, std::numeric_limits<std::size_t>::max());
  } else {
    std::cout << printable(path) << ": " << tunings(contents.entries.size()) << '\n';
    print_entries(contents.entries);
  }
}

void merge_caches(CacheOptions const& options, bool json) {
  std::string const path = cache_path(options);
  // Every file is read before any is written, or a lock put beside it.
  detail::read_cache_file(path);
  CacheContents more;
  for (std::string const& source : options.sources) {
    detail::merge_entries(more, read_existing(source).entries);
  }
  auto const update = detail::update_cache_file(path, [&](CacheContents& contents) {
    detail::merge_entries(contents, more.entries);
    std::ranges::stable_sort(contents.entries, {},
                             [](FiledEntry const& each) { return each.entry.made; });
  });

  std::size_t const entries = update.contents.entries.size();
  if (json) {
    write_json(std::cout, {{"file", path},
                           {"read", more.entries.size()},
                           {"dropped", update.dropped},
                           {"entries", entries}});
    return;
  }
  std::cout << fmt::format("Read {}; {} now has {}.\n", tunings(more.entries.size()),
                           printable(path), tunings(entries));
  if (update.dropped > 0) {
    std::cout << fmt::format("It is full: dropped the oldest {}.\n", tunings(update.dropped));
  }
}

void clear_cache(CacheOptions const& options, bool json) {
  std::string const path = cache_path(options);
  auto const selected = [&](FiledEntry const& each) { return selects(options, each); };
  CacheContents left = detail::read_cache_file(path);
  std::size_t removed = 0;
  if (std::ranges::any_of(left.entries, selected)) {
    auto const remove = [&](CacheContents& contents) {
      removed = std::erase_if(contents.entries, selected);
    };
    auto update = detail::update_cache_file(path, remove);
    removed += update.dropped;
    left = std::move(update.contents);
  }

  if (json) {
    write_json(std::cout, {{"file", path}, {"removed", removed}, {"entries", left.entries.size()}});
  } else {
    std::cout << fmt::format("Removed {}; {} now has {}.\n", tunings(removed), printable(path),
                             tunings(left.entries.size()));
  }
}

}  // namespace berth::apps
