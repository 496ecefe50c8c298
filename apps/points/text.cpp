#include "points/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include <berth/core/error.hpp>
#include <berth/core/support/floating_point.hpp>
#include <berth/kernels/neighbors/geometry.hpp>
#include <berth/tools/text/decode.hpp>

namespace berth::apps {
namespace {

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

/// Some programs write UTF-16 with no byte-order mark. It shows in the zeros of the first two
/// characters, which also give the byte order.
void add_missing_utf16_mark(std::string& bytes) {
  if (bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) &&
      (bytes[0] == 0) == (bytes[2] == 0) && (bytes[1] == 0) == (bytes[3] == 0)) {
    bytes.insert(0, bytes[0] == 0 ? "\xFE\xFF" : "\xFF\xFE");
  }
}

void replace_typography(std::string& text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> replacements{{
      {"\xEF\xBB\xBF", ""},   // A byte-order mark; joined files have several.
      {"\xE2\x80\x8B", ""},   // A zero-width space.
      {"\xE2\x88\x92", "-"},  // A minus sign.
      {"\xE2\x80\x93", "-"},  // An en dash.
      {"\xC2\xA0", " "},      // A no-break space.
      {"\xE2\x80\xAF", " "},  // A narrow no-break space.
      {"\xE2\x80\x89", " "},  // A thin space.
  }};
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size();) {
    auto const* found = replacements.end();
    if (static_cast<unsigned char>(text[at]) >= 0x80) {
      std::string_view const rest = std::string_view(text).substr(at);
      found = std::ranges::find_if(replacements,
                                   [&](auto const& each) { return rest.starts_with(each.first); });
    }
    if (found == replacements.end()) {
      text[kept++] = text[at++];
    } else {
      for (char const c : found->second) text[kept++] = c;
      at += found->first.size();
    }
  }
  text.resize(kept);
}

/// The length of the quoted text that `field` starts with; 0 if there is none.
std::size_t quoted_length(std::string_view field) {
  if (field.empty() || (field[0] != '"' && field[0] != '\'')) return 0;
  for (std::size_t end = field.find(field[0], 1); end != std::string_view::npos;
       end = field.find(field[0], end + 2)) {
    if (end + 1 == field.size() || field[end + 1] != field[0]) return end + 1;
  }
  return 0;
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  // Out of range, from_chars gives no value; strtod gives infinity or zero.
  return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
}

}  // namespace

std::string decode_text(std::string bytes, std::string_view formats) {
  add_missing_utf16_mark(bytes);
  bytes = detail::decode_text(std::move(bytes));
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // DOS marks the end of a file so.
  if (auto const zero = bytes.find('\0'); zero != std::string::npos) {
    Lines lines(std::string_view(bytes).substr(0, zero + 1));
    while (lines.next()) {
    }
    fail_at(lines.number(), fmt::format("a zero byte: the file is damaged, or is not {}", formats));
  }
  replace_typography(bytes);
  return bytes;
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  auto const length = static_cast<std::size_t>(
      std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin());
  std::string_view const line = rest_.substr(0, length);
  rest_.remove_prefix(length);
  // CR CR LF is what CRLF becomes when it is written in text mode on Windows.
  for (std::string_view const end : {"\r\r\n", "\r\n", "\r", "\n"}) {
    if (rest_.starts_with(end)) {
      rest_.remove_prefix(end.size());
      break;
    }
  }
  ++number_;
  return line;
}

void split(std::string_view line, char separator, Fields& fields) {
  auto const separates = [&](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  fields.clear();
  while (!line.empty()) {
    while (!line.empty() && is_blank(line[0]) && (separator == ' ' || line[0] != separator)) {
      line.remove_prefix(1);
    }
    std::size_t const quoted = quoted_length(line);
    std::size_t end = quoted;
    while (end < line.size() && !separates(line[end])) ++end;
    std::string_view const field = trim(line.substr(0, end));
    fields.push_back(quoted > 0 && quoted == field.size() ? trim(field.substr(1, quoted - 2))
                                                          : field);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](char c) { return (c < ' ' && c != '\t') || c > '~'; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (auto const value = parse_plain(text)) return value;
  if (text.ends_with(',') || text.find_first_of(",dD") == std::string_view::npos) {
    return std::nullopt;
  }
  std::string usual(text);
  std::ranges::replace(usual, ',', '.');
  std::ranges::replace_if(
      usual, [](char c) { return c == 'd' || c == 'D'; }, 'e');  // Fortran's exponent.
  return parse_plain(usual);
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  return error == std::errc{} ? count : std::numeric_limits<std::uint64_t>::max();
}

void fail_at(std::int64_t line, std::string const& message) {
  throw Error(fmt::format("line {}: {}", line, message));
}

char const* coordinate_fault(double value) {
  if (detail::is_nan(value)) return "is NaN; coordinates must be finite";
  if (!detail::is_finite(value)) return "is infinite; coordinates must be finite";
  return std::abs(value) > max_coordinate<double> ? "is beyond the limit of 1e150" : nullptr;
}

double CoordinateReader::read(std::string_view field, char axis, std::int64_t line) {
  if (field.empty()) fail_at(line, fmt::format("{} is missing", axis));
  auto const is_mark = [](char c) { return c == '.' || c == ','; };
  auto const value = parse_number(field);
  if (!value) {
    fail_at(line,
            fmt::format(
                "{} is {}, which is not a number{}", axis, quote(field),
                std::ranges::count_if(field, is_mark) > 1
                    ? "; remove thousands separators, and use one kind of separator between fields"
                    : ""));
  }
  if (char const* const fault = coordinate_fault(*value)) {
    fail_at(line, fmt::format("{} {}", axis, fault));
  }

  if (auto const* const mark = std::ranges::find_if(field, is_mark); mark != field.end()) {
    if (mark_ == 0) {
      mark_ = *mark;
      mark_line_ = line;
    } else if (*mark != mark_) {
      fail_at(line, fmt::format(
                        "{} is {}, but line {} has '{}' in a number; use one decimal mark, and no "
                        "thousands separators",
                        axis, quote(field), mark_line_, mark_));
    }
  }
  return *value;
}

}  // namespace berth::apps
