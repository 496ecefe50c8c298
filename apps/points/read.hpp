// Reads point files. docs/programs.md describes the formats.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "points/generate.hpp"

namespace berth::apps {

/// A file is read into memory whole, so a larger one is refused.
inline constexpr std::uintmax_t max_file_bytes = std::uintmax_t{4} << 30;

/// For a table: the columns of x, y and z, each by name or by number from 1. Empty to detect them.
using Columns = std::vector<std::string>;

/// Throws Error, naming the file, the cause and, in text, the line.
Cloud read_points(std::string const& path, Columns const& columns = {});

/// The same for a file's contents. They decide the format; `extension` only hints at it.
Cloud parse_points(std::string bytes, std::string_view extension, Columns const& columns = {});

// One for each format. The first two take decoded text.
Cloud parse_table(std::string_view text, Columns const& columns);
Cloud parse_obj(std::string_view text);
Cloud parse_ply(std::string_view bytes);

}  // namespace berth::apps
