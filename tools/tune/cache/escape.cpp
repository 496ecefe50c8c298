#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail {
namespace {

constexpr std::string_view replacement = "\xEF\xBF\xBD";

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  ///< None if the text does not start with valid UTF-8.
};

Character first_character(std::string_view text) {
  auto const lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  std::size_t bytes = 2;
  if (lead >= 0xE0) bytes = lead >= 0xF0 ? 4 : 3;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};

  char32_t code = lead & (0x7FU >> bytes);
  for (char const each : text.substr(1, bytes - 1)) {
    auto const byte = static_cast<unsigned char>(each);
    if ((byte & 0xC0U) != 0x80) return {};
    code = code << 6U | (byte & 0x3FU);
  }
  bool const overlong = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  if (overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return {};
  return {code, bytes};
}

std::string escape(std::string_view bytes, std::string_view mark, bool (*plain)(char32_t)) {
  std::string text;
  while (!bytes.empty()) {
    Character const next = first_character(bytes);
    if (next.bytes > 0 && plain(next.code)) {
      text += bytes.substr(0, next.bytes);
      bytes.remove_prefix(next.bytes);
    } else {
      text.append(mark).append(hexadecimal(bytes.substr(0, 1)));
      bytes.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace

std::string to_unicode(std::string_view bytes) {
  return escape(bytes, replacement, [](char32_t code) { return code != 0xFFFD; });
}

std::string from_unicode(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    auto byte = static_cast<unsigned char>(text.front());
    std::size_t taken = 1;
    if (text.starts_with(replacement) && text.size() >= replacement.size() + 2) {
      char const* const digits = &text[replacement.size()];
      unsigned char value = 0;
      if (std::from_chars(digits, digits + 2, value, 16).ptr == digits + 2) {
        byte = value;
        taken = replacement.size() + 2;
      }
    }
    bytes += static_cast<char>(byte);
    text.remove_prefix(taken);
  }
  return bytes;
}

std::string printable(std::string_view bytes) {
  return escape(bytes, "\\x", [](char32_t code) {
    bool const control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    bool const reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !control && !reorders;
  });
}

std::string hexadecimal(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (char const each : bytes) {
    auto const byte = static_cast<unsigned char>(each);
    text += digits[byte / 16U];
    text += digits[byte % 16U];
  }
  return text;
}

}  // namespace berth::detail
