// Takes values from the lines that the vendors' tools print.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace berth::detail {

/// What follows the first `key`; empty if there is none.
inline std::string_view text_after(std::string_view line, std::string_view key) {
  auto const at = line.find(key);
  return at == std::string_view::npos ? std::string_view() : line.substr(at + key.size());
}

inline std::optional<int> leading_number(std::string_view text, int base = 10) {
  int number = 0;
  auto const read = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return read.ec == std::errc() && number >= 0 ? std::optional(number) : std::nullopt;
}

}  // namespace berth::detail
