#include <array>
#include <charconv>
#include <sstream>

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/profile/text.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (std::string_view const part : parts) text += part;
  return text;
}

std::string with_decimals(double number, int decimals) {
  std::array<char, 64> digits{};
  auto const [end, error] = std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                          std::chars_format::fixed, decimals);
  return error == std::errc{} ? std::string(digits.data(), end) : "0";
}

std::string time_text(Nanoseconds time) {
  double const seconds = ratio(time, 1000 * millisecond);
  // Four digits would put a run of some hours in scientific notation.
  return seconds < 9999 ? as_duration(seconds) : as_duration(seconds, 7);
}

std::string percent_text(std::int64_t part, std::int64_t whole) {
  return with_decimals(100 * ratio(part, whole), 0) + "%";
}

std::string counted(std::int64_t count, std::string_view noun) {
  return joined({std::to_string(count), " ", noun, count == 1 ? "" : "s"});
}

std::string space_text(Row const& row) {
  return printable(row.space) + (row.on_gpu() ? " " + std::to_string(row.device) : "");
}

std::string subject_text(Row const& row) {
  if (row.parent == nullptr) return joined({"'", row.shown, "'"});
  return joined({"'", row.shown, "' in '", row.parent->shown, "'"});
}

std::string plan_text(LaunchPlan const& plan) {
  std::ostringstream text;
  text << plan;
  return text.str();
}

}  // namespace berth::detail::profile
