// Small operations on the text of rules.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {

inline std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\v\f";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Removes the text up to and with the first of `separators`, and returns it without blanks.
inline std::string_view take_until(std::string_view& text, std::string_view separators) {
  auto const part = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return without_blanks(part);
}

/// The user's text for a message. A long one loses its middle, since a rule's hints are at its end.
inline std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t half = 60;
  if (text.size() <= 2 * half) return '"' + printable(text) + '"';
  return '"' + printable(text.substr(0, half)) + "..." +
         printable(text.substr(text.size() - half)) + '"';
}

}  // namespace berth::detail
