#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <berth/tools/profile/clock.hpp>

namespace berth::detail::profile {

/// Any bytes as a JSON string, with its quotes. `from_unicode` gets them back from its value.
std::string json_string(std::string_view bytes);

/// Builds one JSON object on one line.
class JsonObject {
 public:
  /// `value` is JSON already.
  JsonObject& raw(std::string_view name, std::string_view value);
  JsonObject& text(std::string_view name, std::string_view bytes);
  JsonObject& integer(std::string_view name, std::int64_t value);
  JsonObject& flag(std::string_view name, bool value);
  JsonObject& seconds(std::string_view name, Nanoseconds time);
  JsonObject& array(std::string_view name, std::vector<JsonObject> const& elements);

  /// Without the closing brace, for more members to follow.
  [[nodiscard]] std::string const& unclosed() const { return text_; }
  [[nodiscard]] std::string closed() const { return text_ + "}"; }

 private:
  std::string text_ = "{";
};

}  // namespace berth::detail::profile
