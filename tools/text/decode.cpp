#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <system_error>
#include <type_traits>

#include <iconv.h>

#include <berth/core/error.hpp>
#include <berth/tools/text/decode.hpp>

namespace berth::detail {
namespace {

struct MarkedEncoding {
  std::string_view mark;  ///< It is one code unit long.
  char const* name;
};

// UTF-32LE comes first, since its mark starts with that of UTF-16LE.
constexpr std::array<MarkedEncoding, 4> marked_encodings{{{{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
                                                          {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
                                                          {"\xFF\xFE", "UTF-16LE"},
                                                          {"\xFE\xFF", "UTF-16BE"}}};

std::string to_utf8(std::span<char> bytes, MarkedEncoding const& encoding) {
  std::size_t const unit = encoding.mark.size();
  if (bytes.size() % unit != 0) {
    fail("it ends in the middle of a UTF-", 8 * unit, " character: it is truncated");
  }
  auto* const opened = iconv_open("UTF-8", encoding.name);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    fail("it is in ", encoding.name, ", which this system's iconv cannot read (",
         std::generic_category().message(errno), "); save it as UTF-8");
  }
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> const converter(opened,
                                                                                    iconv_close);
  std::string text;
  text.reserve(bytes.size() / unit);
  std::array<char, 4096> buffer{};
  while (!bytes.empty()) {
    char* in = bytes.data();
    std::size_t in_left = bytes.size();
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    bool const invalid =
        iconv(converter.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && errno != E2BIG;
    text.append(buffer.data(), out);
    if (invalid) text += "\xEF\xBF\xBD";
    bytes = bytes.last(invalid ? in_left - unit : in_left);
  }
  return text;
}

}  // namespace

std::string decode_text(std::string bytes) {
  for (MarkedEncoding const& encoding : marked_encodings) {
    if (bytes.starts_with(encoding.mark)) {
      return to_utf8(std::span(bytes).subspan(encoding.mark.size()), encoding);
    }
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace berth::detail
