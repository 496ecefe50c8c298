// `berth cache`.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace berth::apps {

struct CacheOptions {
  std::optional<std::string> file;  ///< With none, it is BERTH_TUNING_CACHE.
  std::vector<std::string> sources;
  // Only entries that match all of these are shown or cleared.
  std::optional<std::string> label;
  std::optional<std::string> device;
  std::optional<std::string> version;
};

void show_cache(CacheOptions const& options, bool json);
void merge_caches(CacheOptions const& options, bool json);
void clear_cache(CacheOptions const& options, bool json);

}  // namespace berth::apps
