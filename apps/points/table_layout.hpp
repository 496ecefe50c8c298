// Works out how an XYZ or CSV file is laid out, from its lines up to the first point.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "points/read.hpp"
#include "points/text.hpp"

namespace berth::apps {

/// What a leading line says of the number of points.
struct PointCount {
  std::uint64_t points;
  std::int64_t line;
  bool with_dimensions;  ///< As in "8 3", which could also be a point that lacks its z.
};

struct TableLayout {
  char separator = ' ';
  std::array<std::size_t, 3> columns{0, 1, 2};
  bool guessed = false;       ///< Neither a header nor the user named the columns.
  std::size_t width = 0;      ///< The fields of the header, or of the first point.
  std::string_view header{};  ///< Empty if there is none.
  std::optional<PointCount> claimed_points{};
};

/// The line without its comment; empty if it has nothing but separators.
std::string_view table_content(std::string_view line);

/// Leaves `lines` before the first point. Throws Error if there is none, or the columns are
/// unclear.
TableLayout find_layout(Lines& lines, Columns const& asked);

}  // namespace berth::apps
