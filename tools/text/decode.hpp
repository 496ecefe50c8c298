// Turns the bytes of a text file into UTF-8.
#pragma once

#include <string>

namespace berth::detail {

/// The text in UTF-8, without its byte-order mark. A mark of UTF-16 or UTF-32 selects that
/// encoding, and an invalid code unit in it becomes U+FFFD. Other bytes are returned unchecked, so
/// that a comment in Latin-1 does no harm. Throws Error if the text ends inside a code unit.
std::string decode_text(std::string bytes);

}  // namespace berth::detail
