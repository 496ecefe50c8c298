#include <array>
#include <charconv>
#include <sstream>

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
  if (time < microsecond) return std::to_string(time) + " ns";
  constexpr std::array<char const*, 3> units{" us", " ms", " s"};
  double value = ratio(time, microsecond);
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  int const decimals = (value < 9.995 ? 1 : 0) + (value < 99.95 ? 1 : 0);
  return with_decimals(value, decimals) + units.at(unit);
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
