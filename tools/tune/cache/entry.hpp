// One stored tuning.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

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

  friend bool operator==(CacheEntry const&, CacheEntry const&) = default;
};

}  // namespace berth::detail
