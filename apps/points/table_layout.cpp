#include "points/table_layout.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <berth/core/error.hpp>

namespace berth::apps {
namespace {

using Positions = std::array<std::size_t, 3>;

/// In order of preference: a comma may be a decimal mark, and a blank may only be padding.
constexpr std::string_view separators = ";|\t, ";
constexpr int most_leading_lines = 100;
constexpr std::string_view advice = "name x, y and z by header or number, as in --columns 2,3,4";

bool is_number(std::string_view field) {
  return parse_number(field).has_value();
}

Fields fields_of(std::string_view line, char separator) {
  Fields fields;
  split(line, separator, fields);
  return fields;
}

/// Whether a column's name, such as "X", "pos_x", "x (m)" or "Points:0", mentions an axis.
bool mentions(std::string_view name, std::size_t axis) {
  std::string words = lower_case(name);
  if (words == fmt::format("points:{}", axis) || words == fmt::format("points_{}", axis)) {
    return true;
  }
  std::ranges::replace_if(
      words, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  return std::ranges::any_of(fields_of(words, ' '), [&](std::string_view word) {
    for (std::string_view const affix : {"position", "pos", "coordinate", "coord"}) {
      if (word.starts_with(affix)) word.remove_prefix(affix.size());
      if (word.ends_with(affix)) word.remove_suffix(affix.size());
    }
    return word.size() == 1 && word[0] == "xyz"[axis];
  });
}

/// The position of the only name that passes `test`.
template <class Test>
std::optional<std::size_t> only(Fields const& names, Test const& test) {
  if (std::ranges::count_if(names, test) != 1) return std::nullopt;
  return std::ranges::find_if(names, test) - names.begin();
}

/// The columns that the user asked for, or else those that `names` call x, y and z.
std::optional<Positions> named_columns(Fields const& names, Columns const& asked) {
  Positions columns{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::string const wanted =
        asked.empty() ? std::string(1, "xyz"[axis]) : lower_case(trim(asked[axis]));
    auto found = only(names, [&](std::string_view name) { return lower_case(name) == wanted; });
    if (auto const number = parse_count(wanted).value_or(0); number > 0) found = number - 1;
    if (!found && asked.empty()) {
      // With a unit, as in "x (m)", before any other mention, as in "normal x".
      found = only(names, [&](auto name) {
        return lower_case(trim(name.substr(0, name.find_first_of("([")))) == wanted;
      });
      if (!found) found = only(names, [&](std::string_view name) { return mentions(name, axis); });
    }
    if (!found) return std::nullopt;
    columns.at(axis) = *found;
  }
  if (columns[0] == columns[1] || columns[1] == columns[2] || columns[0] == columns[2]) {
    return std::nullopt;
  }
  return columns;
}

/// The separator that finds the most numbers in a line, and how many it finds.
std::pair<char, std::ptrdiff_t> best_separator(std::string_view line) {
  // "1,5 2,5 3,5" has decimal commas, though commas would find two numbers in it as well.
  auto const numbers = [&](char separator) {
    return std::ranges::count_if(fields_of(line, separator), is_number);
  };
  for (char const separator : {';', '|', '\t'}) {
    if (numbers(separator) >= std::max<std::ptrdiff_t>(3, numbers(' '))) {
      return {separator, numbers(separator)};
    }
  }
  char const best = numbers(' ') >= 3 && numbers(' ') >= numbers(',')
                        ? ' '
                        : std::ranges::max(separators, {}, numbers);
  return {best, numbers(best)};
}

/// Whether `line` is meant as a point, if perhaps a damaged one. A title has fewer numbers than
/// words.
bool is_point(std::string_view line) {
  auto const [separator, numbers] = best_separator(line);
  auto const fields = fields_of(line, separator);
  std::ptrdiff_t run = 0;
  for (auto const field : fields) {
    run = is_number(field) ? run + 1 : 0;
    if (run == 3) return true;
  }
  bool const starts_like_one =
      !fields.empty() && is_number(fields[0]) && (fields.size() == 3 || !parse_count(fields[0]));
  auto const all_missing = [&](char each) {  // Such as "NA NA NA".
    auto const values = fields_of(line, each);
    return values.size() >= 3 && std::ranges::count(values, values[0]) == std::ssize(values);
  };
  return starts_like_one || std::ranges::any_of(separators, all_missing) ||
         (numbers >= 2 && 2 * numbers >= std::ssize(fields));
}

std::string_view without_marker(std::string_view comment) {
  return trim(comment.substr(std::min(comment.find_first_not_of("#/% \t"), comment.size())));
}

/// Whether `line` names the columns x, y and z, under some separator.
bool is_header(std::string_view line, Columns const& asked) {
  bool const by_name = !std::ranges::all_of(
      asked, [](auto const& column) { return parse_count(column).has_value(); });
  return std::ranges::any_of(separators, [&](char separator) {
    auto const names = fields_of(line, separator);
    return std::ranges::count_if(names, is_number) < 2 &&
           named_columns(names, by_name ? asked : Columns{});
  });
}

/// The lines before the first point.
struct Preamble {
  std::string_view header;   ///< A line that names the columns.
  std::string_view last;     ///< The last line that is not a comment.
  std::string_view comment;  ///< The last comment that names the columns.
  std::int64_t last_number = 0;
  std::optional<PointCount> count;
  std::string_view first_point;
};

/// A molecule's file has a count, a line of any text, and then a row for each atom: its element's
/// symbol and its coordinates.
bool molecule_title_follows(Lines lines) {
  auto const next_is_atom = [&] {
    auto const row = fields_of(lines.next().value_or(""), ' ');
    return row.size() >= 4 && row[0].size() <= 3 && !is_number(row[0]) && is_number(row[1]);
  };
  return !next_is_atom() && next_is_atom();
}

bool is_length_unit(std::string_view word) {
  return std::ranges::count(fields_of("m mm cm km um nm in ft metre metres meter meters feet", ' '),
                            word) > 0;
}

/// `line` in lower case, with blanks for its separators, quotes and brackets.
std::string bare_words(std::string_view line) {
  std::string words = lower_case(line);
  std::ranges::replace_if(
      words, [](char c) { return std::string_view(";|,\"[]()").find(c) != std::string_view::npos; },
      ' ');
  return words;
}

/// Whether `line` has nothing but dashes and units, such as "-,-,-" or "m m [-]".
bool has_only_dashes_and_units(std::string_view line) {
  std::string const text = bare_words(line);
  Fields const words = fields_of(text, ' ');
  return words.size() >= 3 && std::ranges::all_of(words, [](std::string_view word) {
           return word.find_first_not_of('-') == std::string_view::npos || is_length_unit(word);
         });
}

/// A row of units, such as "m,m,m" or "[mm] [mm] [mm]". A dash can stand for no unit, but also for
/// a missing value, so it counts only if the line `above` names the columns.
bool is_units(std::string_view line, std::int64_t number, std::string_view above) {
  if (best_separator(line).second > 0) return false;
  if (std::ranges::count_if(fields_of(bare_words(line), ' '), is_length_unit) >= 3) return true;
  if (!has_only_dashes_and_units(line)) return false;
  auto const as_wide = [&](char separator) {
    std::size_t const width = fields_of(line, separator).size();
    return width >= 3 && width == fields_of(above, separator).size();
  };
  if (is_header(above, {}) || std::ranges::any_of(separators, as_wide)) return true;
  if (!is_point(line)) return false;
  fail_at(number, quote(line) +
                      " could be units or a point without values; units must come right under "
                      "the columns' names");
}

/// Reads a count of the points: alone on the first line, or with their dimensions, as in "8 3".
/// Only the number of points that follow tells the latter from a point that lacks its z.
/// It moves `lines` past a molecule's title.
std::optional<PointCount> read_count(std::string_view line, bool first, Lines& lines) {
  std::int64_t const number = lines.number();
  if (auto const count = parse_count(trim(line)); count && first) {
    if (molecule_title_follows(lines)) lines.next();
    return PointCount{*count, number, false};
  }
  for (char const separator : separators) {
    Fields const fields = fields_of(line, separator);
    if (fields.size() != 2) continue;
    auto const count = parse_count(fields[0]);
    auto const dimensions = parse_count(fields[1]);
    if (!count || !dimensions) continue;
    if (*dimensions == 3) return PointCount{*count, number, true};
    fail_at(number, fmt::format("z is missing; or if {} counts the points and their dimensions, "
                                "there must be 3 dimensions",
                                quote(line)));
  }
  return std::nullopt;
}

/// Like `table_content`, but "#,x,y,z" is a header, whose first column numbers the rows.
std::string_view leading_content(std::string_view line, std::int64_t number) {
  constexpr std::size_t longest_line = std::size_t{1} << 16;
  if (line.size() > longest_line) fail_at(number, "the line is longer than the limit of 64 KiB");
  return line.starts_with("#,") || line.starts_with("#;") ? line : table_content(line);
}

[[noreturn]] void fail_without_points(Preamble const& found) {
  if (found.last.empty() || !found.header.empty()) throw Error("it has no points");
  fail_at(found.last_number, quote(found.last) + " is not three numbers, and no line before it is");
}

Preamble read_preamble(Lines& lines, Columns const& asked) {
  Preamble found;
  int passed = 0;
  int comments = 0;
  std::string_view names;  // The line before, if it could name the columns.
  for (Lines before = lines; auto const next = lines.next(); before = lines) {
    std::string_view const line = leading_content(*next, lines.number());
    if (line.empty()) {
      std::string_view const comment = without_marker(*next);
      if (!comment.empty() && ++comments <= most_leading_lines && is_header(comment, asked)) {
        names = found.comment = comment;
      }
      continue;
    }
    if (++passed > most_leading_lines) break;
    std::string_view const above = std::exchange(names, {});
    if (is_units(line, lines.number(), above) && !is_header(line, asked)) continue;
    if (found.header.empty() && !found.count) {
      found.count = read_count(line, passed == 1, lines);
      if (found.count) continue;
    }
    if (!found.header.empty() || (is_point(line) && !is_header(line, asked))) {
      found.first_point = line;
      lines = before;
      return found;
    }
    if (is_header(line, asked)) found.header = line;
    names = found.last = line;
    found.last_number = lines.number();
  }
  fail_without_points(found);
}

/// The first of three numbers in a row: after an atom's symbol or a label, if there is one.
std::size_t first_coordinate(Fields const& row) {
  return row.size() > 3 && !is_number(row[0]) && is_number(row[1]) ? 1 : 0;
}

}  // namespace

std::string_view table_content(std::string_view line) {
  std::string_view const text = trim(line);
  for (std::string_view const error_value :
       {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?"}) {
    if (text.starts_with(error_value)) return line;
  }
  if (text.starts_with('#') || text.starts_with("//") || text.starts_with('%')) return {};
  // Later in a line, '#' can also be part of a field, such as "Point #1" or the colour #ff0000.
  bool quoted = false;
  for (std::size_t at = 1; at < line.size(); ++at) {
    quoted = quoted != (line[at - 1] == '"');
    if (line[at] != '#' || quoted || !trim(line.substr(at - 1, 1)).empty()) continue;
    auto const word_end = line.find_first_of(separators, at);
    if (word_end == std::string_view::npos || line[word_end] == ' ') line = line.substr(0, at);
  }
  return line.find_first_not_of(";|\t, \"\f\v") == std::string_view::npos ? std::string_view()
                                                                          : line;
}

TableLayout find_layout(Lines& lines, Columns const& asked) {
  if (!asked.empty() && asked.size() != 3) {
    throw Error("--columns needs three columns, for x, y and z");
  }
  Preamble const preamble = read_preamble(lines, asked);
  TableLayout layout{.separator = best_separator(preamble.first_point).first,
                     .header = preamble.header,
                     .claimed_points = preamble.count};
  if (best_separator(preamble.first_point).second < 3 && !layout.header.empty()) {
    // The first point is damaged; split as the header is, its error names the right field.
    auto const width = [&](char separator) { return fields_of(layout.header, separator).size(); };
    layout.separator = std::ranges::max(separators, {}, width);
  }
  // Tabs that only align the numbers leave empty fields, which no header has names for.
  auto row = fields_of(preamble.first_point, layout.separator);
  if (layout.separator == '\t' &&
      (layout.header.empty() || layout.header.find('\t') == std::string_view::npos) &&
      fields_of(preamble.first_point, ' ').size() <= row.size()) {
    layout.separator = ' ';
    row = fields_of(preamble.first_point, ' ');
  }

  // A comment, or a line of other names, is the header only if it has a name for each field.
  for (std::string_view const line : {preamble.comment, preamble.last}) {
    if (layout.header.empty() && fields_of(line, layout.separator).size() == row.size()) {
      layout.header = line;
    }
  }
  Fields names = fields_of(layout.header, layout.separator);
  for (char const separator : separators) {
    if (names.size() < 3) names = fields_of(layout.header, separator);
  }
  layout.width = layout.header.empty() ? row.size() : names.size();

  if (auto const columns = named_columns(names, asked)) {
    layout.columns = *columns;
    return layout;
  }
  if (!asked.empty()) {
    throw Error(fmt::format("it has no three distinct columns {}, {} and {}", quote(asked[0]),
                            quote(asked[1]), quote(asked[2])));
  }
  auto const is_axis = [](std::string_view name) {
    return mentions(name, 0) || mentions(name, 1) || mentions(name, 2);
  };
  if (!layout.header.empty() &&
      (std::ranges::count_if(row, is_number) > 3 || std::ranges::count_if(names, is_axis) == 2)) {
    throw Error(fmt::format("its header {} does not say which columns are the coordinates; {}",
                            quote(layout.header), advice));
  }
  std::size_t const first = first_coordinate(row);
  layout.columns = {first, first + 1, first + 2};
  layout.guessed = true;
  return layout;
}

}  // namespace berth::apps
