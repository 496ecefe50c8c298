#include <berth/tools/profile/json_object.hpp>
#include <berth/tools/profile/text.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {

std::string json_string(std::string_view bytes) {
  std::string text = "\"";
  for (char const each : to_unicode(bytes)) {
    if (each == '\n') {
      text += "\\n";
    } else if (static_cast<unsigned char>(each) < 0x20) {
      text.append("\\u00").append(hexadecimal({&each, 1}));
    } else {
      if (each == '"' || each == '\\') text += '\\';
      text += each;
    }
  }
  return text + '"';
}

JsonObject& JsonObject::raw(std::string_view name, std::string_view value) {
  text_.append(text_.size() > 1 ? ", \"" : "\"").append(name).append("\": ").append(value);
  return *this;
}

JsonObject& JsonObject::text(std::string_view name, std::string_view bytes) {
  return raw(name, json_string(bytes));
}

JsonObject& JsonObject::integer(std::string_view name, std::int64_t value) {
  return raw(name, std::to_string(value));
}

JsonObject& JsonObject::flag(std::string_view name, bool value) {
  return raw(name, value ? "true" : "false");
}

JsonObject& JsonObject::seconds(std::string_view name, Nanoseconds time) {
  return raw(name, with_decimals(ratio(time, 1000 * millisecond), 9));
}

JsonObject& JsonObject::array(std::string_view name, std::vector<JsonObject> const& elements) {
  std::string list = "[";
  for (JsonObject const& element : elements) {
    list.append(list.size() > 1 ? ", " : "").append(element.closed());
  }
  return raw(name, list + "]");
}

}  // namespace berth::detail::profile
