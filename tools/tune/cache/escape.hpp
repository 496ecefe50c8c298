// Labels are any bytes, while JSON and terminals take only some.
#pragma once

#include <string>
#include <string_view>

namespace berth::detail {

/// Valid UTF-8 stays as it is. Each other byte, and each byte of a U+FFFD, becomes U+FFFD and two
/// hexadecimal digits, so that `from_unicode` can undo it.
std::string to_unicode(std::string_view bytes);
std::string from_unicode(std::string_view text);

/// For one line of a terminal: control characters and invalid bytes become `\xNN`.
std::string printable(std::string_view bytes);

std::string hexadecimal(std::string_view bytes);

}  // namespace berth::detail
