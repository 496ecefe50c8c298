// One stored tuning.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace berth::detail {

/// A tuning is applied only where all of this is the same.
struct CacheKey {
  std::string device{};
  std::string driver{};
  std::string label{};
  std::string kernel{};  ///< Its facts, such as "32 registers, 0 bytes shared".
  std::string work{};    ///< The pattern, the kind of policy, and the settings that were fixed.
  int size_class = 0;    ///< The bits in the number of items.
  std::string version{};

  friend auto operator<=>(CacheKey const&, CacheKey const&) = default;
};

using NamedNumbers = std::map<std::string, std::int64_t>;

/// The `search` of the online tuner's entries.
inline constexpr std::string_view online_search = "online";

/// The timed launches with which a search compared two settings.
struct StoredComparison {
  NamedNumbers best{};
  NamedNumbers challenger{};
  /// The items and nanoseconds of the best setting's launch, then those of the challenger's.
  std::vector<std::array<std::int64_t, 4>> pairs{};

  friend bool operator==(StoredComparison const&, StoredComparison const&) = default;
};

struct CacheEntry {
  CacheKey key{};
  NamedNumbers settings{};    ///< Such as "block_size". None if the default won.
  NamedNumbers parameters{};  ///< The user's own.
  /// "online", or a digest of the candidates that `tune` had, and how it timed them. One key has an
  /// entry for each search.
  std::string search{};
  std::int64_t items = 0;  ///< Of the launch that the times are for.
  double seconds = 0;
  double default_seconds = 0;
  std::int64_t made = 0;  ///< Microseconds since 1970. The later of two entries wins.
  /// Empty once the search has ended. Until then, what the next run needs to go on with it.
  std::vector<StoredComparison> unfinished{};

  friend bool operator==(CacheEntry const&, CacheEntry const&) = default;
};

/// The earliest `made` with which an entry replaces one that was made then.
constexpr std::int64_t just_after(std::int64_t made) {
  return made < std::numeric_limits<std::int64_t>::max() ? made + 1 : made;
}

}  // namespace berth::detail
