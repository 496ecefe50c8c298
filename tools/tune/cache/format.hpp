// The text of a cache's file. What these throw is an Error that completes "the file ...".
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <berth/tools/tune/cache/contents.hpp>

namespace berth::detail {

inline constexpr int cache_format = 1;
inline constexpr std::size_t max_cache_bytes = std::size_t{8} << 20;
inline constexpr std::size_t max_cache_entries = 10'000;
inline constexpr int max_cache_depth = 16;
/// Of an entry that this process adds, so that no single one pushes the others out.
inline constexpr std::size_t max_entry_bytes = std::size_t{64} << 10;

/// Throws if Berth was built without a JSON library, as all the others then do.
void require_cache_format();

CacheContents parse_cache(std::string_view text);

/// One line of JSON.
std::string format_entry(FiledEntry const& filed);
FiledEntry parse_entry(std::string_view line);

/// Text that `parse_cache` accepts. To stay within the limits, it removes entries from the front.
std::string format_cache(CacheContents& contents, std::size_t max_bytes = max_cache_bytes);

}  // namespace berth::detail
