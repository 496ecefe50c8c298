// XYZ text and CSV: a point a line.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <berth/core/error.hpp>

#include "points/read.hpp"
#include "points/table_layout.hpp"

namespace berth::apps {
namespace {

/// Whether x counts 0, 1, 2, ... or 1, 2, 3, ... while y does not look like a lattice's.
bool x_numbers_the_rows(Cloud const& points) {
  constexpr std::size_t fewest_rows = 4;
  if (points.size() < fewest_rows || (points[0].x != 0 && points[0].x != 1)) return false;
  auto const skips = [](auto const& a, auto const& b) { return b.x != a.x + 1; };
  auto const fractional = [](auto const& point) { return point.y != std::floor(point.y); };
  auto const differs = [&](auto const& point) { return point.y != points[0].y; };
  return std::ranges::adjacent_find(points, skips) == points.end() &&
         std::ranges::any_of(points, fractional) && std::ranges::any_of(points, differs);
}

/// Whether a row is labelled as a spreadsheet's summary of the rows above.
bool is_summary(Fields const& fields) {
  return std::ranges::any_of(fields, [](std::string_view field) {
    std::string const label = lower_case(field.substr(0, field.find(':')));
    return label == "total" || label == "totals" || label == "grand total" || label == "sum" ||
           label == "average" || label == "mean";
  });
}

/// Between commas, a quoted "12,345" reads as well with a thousands separator as with a decimal
/// comma. It is taken for the latter only if another number, such as "1,5", settles the matter.
class CommaDoubt {
 public:
  void see(std::string_view field, std::int64_t line) {
    if (field.starts_with('-')) field.remove_prefix(1);
    auto const comma = field.find(',');
    if (comma == std::string_view::npos) return;
    if (first_line_ == 0) first_line_ = line;
    if (comma == 0 || comma > 3 || field.size() != comma + 4 || field[0] == '0') settled_ = true;
  }

  void check() const {
    if (first_line_ == 0 || settled_) return;
    fail_at(first_line_,
            "a comma in a number could be a decimal mark or a thousands separator; "
            "use decimal points, and no thousands separators");
  }

 private:
  std::int64_t first_line_ = 0;
  bool settled_ = false;
};

/// A surplus field shifts the columns, or is a further point. Between blanks, so does a lost one.
void check_width(TableLayout const& layout, std::size_t width, std::int64_t line) {
  if (width > layout.width || (layout.guessed && width < layout.width && layout.separator == ' ')) {
    fail_at(line, fmt::format("it has {} fields, but the {} has {}", width,
                              layout.header.empty() ? "first point" : "header", layout.width));
  }
}

void check_points(TableLayout const& layout, Cloud const& points) {
  if (auto const& claim = layout.claimed_points; claim && claim->points != points.size()) {
    if (claim->with_dimensions) {
      fail_at(claim->line,
              fmt::format("either z is missing, or the line claims {} points in 3 dimensions, but "
                          "the file holds {}",
                          claim->points, points.size()));
    }
    throw Error(fmt::format("its first line claims {} points, but the file holds {}{}",
                            claim->points, points.size(),
                            claim->points > points.size() ? ": it is truncated" : ""));
  }
  if (layout.guessed && layout.width > 3 && layout.columns[0] == 0 && x_numbers_the_rows(points)) {
    throw Error(
        "its first column looks like row numbers; choose with --columns 2,3,4 or --columns 1,2,3");
  }
}

}  // namespace

Cloud parse_table(std::string_view text, Columns const& columns) {
  Lines lines(text);
  TableLayout const layout = find_layout(lines, columns);
  Cloud points;
  CoordinateReader reader;
  CommaDoubt doubt;
  Fields fields;
  std::int64_t number = 0;
  auto const coordinate = [&](std::size_t axis) {
    std::size_t const column = layout.columns.at(axis);
    std::string_view const field = column < fields.size() ? fields[column] : "";
    if (layout.separator == ',') doubt.see(field, number);
    return reader.read(field, "xyz"[axis], number);
  };
  while (auto const next = lines.next()) {
    std::string_view const line = table_content(*next);
    if (line.empty() || line == layout.header) continue;  // Joined files repeat their header.
    number = lines.number();
    split(line, layout.separator, fields);
    points.push_back({coordinate(0), coordinate(1), coordinate(2)});
    check_width(layout, fields.size(), number);
  }
  if (is_summary(fields)) fail_at(number, "this looks like a summary, not a point; remove the row");
  doubt.check();
  check_points(layout, points);
  return points;
}

}  // namespace berth::apps
