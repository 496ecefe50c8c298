// The user's tuning cache, and the copies of it that the runs work on.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <berth/tools/tune/cache/contents.hpp>

#include "cli/tune/work_folder.hpp"

namespace berth::apps::tuner {

/// No run is given the user's file, so none can damage it.
class Caches {
 public:
  /// Throws an Error if `users_file` exists and is no tuning cache.
  Caches(std::string users_file, detail::TemporaryFolder const& folder);

  /// It has what the program's own calls of `tune` stored, and nothing that was learnt online.
  [[nodiscard]] std::string const& untuned_file() const { return untuned_file_; }
  /// It starts as the untuned one.
  [[nodiscard]] std::string const& search_file() const { return search_file_; }
  /// It has what the user's file will have after `save`.
  [[nodiscard]] std::string const& tuned_file() const { return tuned_file_; }

  /// Reads what the search has stored so far, and returns the entries that have changed.
  std::vector<detail::CacheEntry> read_search();
  /// The online tuner's entries as of that reading. Where the search has not finished, and the
  /// user's file has a tuning, it is that one.
  [[nodiscard]] std::vector<detail::CacheEntry> tunings() const;
  void write_tuned_file() const;

  /// Adds the search's results to the user's file. Returns whether there were any.
  [[nodiscard]] bool save() const;
  /// Adds only the finished results that replace nothing. Returns how many those are.
  [[nodiscard]] std::size_t save_finished() const;

 private:
  [[nodiscard]] std::vector<detail::FiledEntry> results() const;

  std::string users_file_;
  std::string untuned_file_;
  std::string search_file_;
  std::string tuned_file_;
  detail::CacheContents users_contents_;
  detail::EntryTable users_entries_;
  std::vector<detail::CacheEntry> found_;
};

}  // namespace berth::apps::tuner
