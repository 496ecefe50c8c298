// Text as people save it: encodings, line ends, fields and numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace berth::apps {

/// Turns UTF-16 and UTF-32 into UTF-8, drops byte-order marks, and replaces typographic minus signs
/// and spaces. Throws Error for bytes that are no text, and so none of the `formats`.
std::string decode_text(std::string bytes, std::string_view formats = "text");

/// Splits text at LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  std::optional<std::string_view> next();

  /// Of the line that `next` last returned, from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  std::int64_t number_ = 0;
};

using Fields = std::vector<std::string_view>;

/// Splits at `separator`, where a space stands for any run of blanks. Fields lose their quotes and
/// outer blanks, and empty ones at the end are dropped.
void split(std::string_view line, char separator, Fields& fields);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// `text` in quotes for a message: shortened, and with control characters replaced.
std::string quote(std::string_view text);

/// Reads all of `text` as a number, with a decimal point or comma. NaN and infinity are numbers.
std::optional<double> parse_number(std::string_view text);

/// Reads all of `text` as a number of things.
std::optional<std::uint64_t> parse_count(std::string_view text);

/// Throws Error, with the line's number in front of `message`.
[[noreturn]] void fail_at(std::int64_t line, std::string const& message);

/// What is wrong with `value` as a coordinate; null if nothing is.
char const* coordinate_fault(double value);

/// Reads the coordinates of one file, which must keep to one decimal mark.
class CoordinateReader {
 public:
  /// Throws Error, naming the line, unless `field` is a usable coordinate.
  double read(std::string_view field, char axis, std::int64_t line);

 private:
  char mark_ = 0;
  std::int64_t mark_line_ = 0;
};

}  // namespace berth::apps
