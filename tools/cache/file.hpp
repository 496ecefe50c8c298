// Reads and replaces a cache's file. What these throw is an Error that names the file and the
// cause.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include <berth/core/function_ref.hpp>
#include <berth/tools/cache/contents.hpp>

namespace berth::detail {

/// Differs once a file has been changed or replaced. All zeros if there is no file.
using FileStamp = std::array<std::int64_t, 5>;

inline constexpr std::chrono::milliseconds lock_patience{10'000};

FileStamp cache_file_stamp(std::string const& path);

/// A missing file is an empty cache. It takes no lock, since a file is only ever replaced whole.
CacheContents read_cache_file(std::string const& path);

struct CacheUpdate {
  CacheContents contents{};
  FileStamp stamp{};
  std::size_t dropped = 0;  ///< Entries that had to go for the file to stay within its limits.
};

/// Under the writers' lock: reads the file, lets `edit` change what it holds, and replaces it. If
/// it throws, the file is as it was.
CacheUpdate update_cache_file(std::string const& path, FunctionRef<void(CacheContents&)> edit,
                              std::chrono::milliseconds patience = lock_patience);

}  // namespace berth::detail
